"""Large tables give what small ones do, though they are read by numpy and stay in Python."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from hybrid import InputError, Program
from hybrid.formats import facts, large_tables, rows

COUNT = 50_000
CELLS = {
    "integers": ["1", "-20", "007", "123456"],
    "decimals": ["0.5", "1.250", "3", "1e-3"],
    "thousands": ["1.234", "5.678"],
    "commas": ['"0,5"', '"1,234"'],
    "words": ["ann", "José", " a b ", '"x,y"', '"say ""hi"""', "#1", "12"],
    "dates": ["2020-01-05", "01.02.2020"],
}
ODD_CELLS = [
    *["", " ", "1.5", "2.0", "nan", "inf", "1e400", "1_0", "0x1", "+3", " 4 ", "9" * 30, "\u0663"],
    *['"', '"a\nb"', ' "c"', 'a"b', '"7"', "5%", "n/a", "1,5", '"1,5"', "\n", "\u00a08", "1."],
]


def random_table(rng):
    kinds = rng.choices(list(CELLS.values()), k=rng.randint(1, 3))
    lines = [[rng.choice(kind) for kind in kinds] for _ in range(120)]
    for _ in range(rng.randrange(3)):
        line = lines[rng.choice([-1, rng.randrange(120)])]
        line[rng.randrange(len(kinds))] = rng.choice(ODD_CELLS)
    text = "\n".join(map(rng.choice(",;\t").join, [["x", "y", "z"][: len(kinds)], *lines]))
    return rng.choice(["", "", "\n", "Title\n\n"]) + text + rng.choice(["", "\n", "\n\n"])


def test_numpy_reads_what_the_csv_module_does(model_file, monkeypatch):
    def read(path, large):
        monkeypatch.setattr(facts, "_LARGE_CHARACTERS", large)
        try:
            table = facts.csv_facts(str(path), "t", [])[-1]
        except InputError as error:
            return str(error), False
        return repr(rows.batch(table, 0)), any(type(each) is not list for each in table.columns)

    monkeypatch.setattr(large_tables, "SAMPLE_CHARACTERS", 200)
    monkeypatch.setattr("hybrid.tables.SAMPLE_CHARACTERS", 200)
    monkeypatch.setattr(large_tables, "_CHUNK_CHARACTERS", 100)
    with_arrays = 0
    for seed in range(600):
        path = model_file(random_table(random.Random(seed)), "data.csv")
        found, has_arrays = read(path, 0)
        assert found == read(path, 10**9)[0], seed
        with_arrays += has_arrays
    assert with_arrays > 60


@pytest.fixture
def program(model_file):
    def with_table(clauses="", options="[]", last=""):
        lines = (f"{i},somebody{i % 1000},{i % 4 / 4}\n" for i in range(COUNT))
        model_file(f"x,y,p\n{''.join(lines)}{last}", "data.csv")
        return Program.from_file(model_file(f":- csv_load('data.csv', t, {options}).\n{clauses}"))

    return with_table


def test_rows_are_looked_up_by_any_cells(program):
    table = program()
    assert list(table.marginals("t(1001,_,_)")) == ["t(1001,somebody1,0.25)"]
    assert len(table.marginals("t(_,somebody7,0.75)")) == 50
    for absent in ["t(1.0,_,_)", "t(_,_,0)", "t(f(1),_,_)", 't(_,"somebody7",_)', "t([],_,_)"]:
        assert table.probability(f"\\+ {absent}") == 1
    assert table.probability(f"\\+ t({10**30},_,_)") == 1


def test_many_lookups_give_the_same_in_the_same_order(program):
    """These scan a column, then use it sorted, and at last have the table loaded."""
    table = program("""
        expected(K, Xs) :- findall(X, (between(0,49,I), X is 1000*I+K), Xs).
        same(K) :- atom_concat(somebody, K, Y), findall(X, t(X,Y,_), Xs), expected(K, Xs).
    """)
    with ThreadPoolExecutor(2) as threads:
        found = list(threads.map(table.probability, ["forall(between(0,999,K), same(K))"] * 3))
    assert found == [1, 1, 1]
    assert table.probability(f"aggregate_all(count, t(_,_,_), {COUNT})") == 1


def test_a_table_is_loaded_once_for_all_questions(program, monkeypatch):
    table, batches, batch = program(), [], rows.batch
    monkeypatch.setattr(rows, "batch", lambda *both: batches.append(both[1]) or batch(*both))
    for _ in range(2):
        assert table.probability(f"aggregate_all(count, t(_,_,_), {COUNT})") == 1
    assert batches.count(0) == 1


def test_a_row_is_the_same_coin_before_and_after_the_table_is_loaded(program):
    table = program("all :- between(100,9000,X), t(X,_), fail.", "[probability(p)]")
    both = "t(2,somebody2), \\+ all, t(2,_), t(3,_)"
    assert list(table.marginals(both).values()) == [0.5 * 0.75]


def test_rows_can_be_read_and_retracted_as_clauses(program):
    table = program("t(5,other,0.5).")
    assert table.probability("findall(Y, clause(t(5,Y,_), true), [somebody5, other])") == 1
    assert table.probability("retract(t(5,somebody5,_)), findall(Y, t(5,Y,_), [other])") == 1
    assert table.probability("retractall(t(6,_,_)), \\+ t(6,_,_), t(5,somebody5,0.25)") == 1
    assert table.probability("t(6,somebody6,0.5)") == 1


def test_a_table_that_a_goal_loads_goes_with_the_question(program):
    def tables():
        return sum(type(each) is rows.Rows for each in gc.get_objects())

    table = program("late :- csv_load('data.csv', u), u(_,somebody7,_).")
    assert table.probability("late") == 1
    before = tables()
    assert table.probability("late") == 1
    assert tables() <= before


def test_a_bad_probability_far_down_is_found_at_once(program):
    with pytest.raises(InputError, match=rf"(?s)is 1\.5.*data\.csv:{COUNT + 2}|:{COUNT + 2}.*1\.5"):
        program(options="[probability(p)]", last="1,a,1.5\n")
