"""The Python door, as far as all tasks share it."""

import datetime
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas
import pytest

import hybrid
from benchmarks.workloads import workload
from hybrid import Program, String, Term, TimeLimitError, Variable

WEATHER = "0.3::cloudy. 0.8::rain :- cloudy. query(rain)."
ENDLESS = WEATHER + " spin :- between(1, inf, _), fail."


def test_every_exported_name_exists():
    assert all(getattr(hybrid, name) for name in hybrid.__all__)


def test_terms_as_problog_users_write_them():
    program = Program(WEATHER + " 0.5::edge(a, b).")
    assert program.marginals(evidence=[(Term("cloudy"), True)])[Term("rain")] == 0.8
    found = program.marginals(Term("edge", Variable(), Variable()))
    assert found[Term("edge", Term("a"), Term("b"))] == 0.5


def test_a_lone_argument_or_library_is_not_spelt_out():
    program = Program("q :- cmd_args([abc]), sum([], 0).", arguments="abc", libraries="aggregate")
    assert program.probability("q") == 1


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Program(WEATHER).mpe({"rain": False}), "evidence="),
        (lambda: Program(WEATHER).sample(1, {"rain": False}), "evidence="),
        (lambda: Program(WEATHER).marginals("rain", [("rain", 1), ("rain", 0)]), "two values"),
        (lambda: Program(WEATHER).marginals("rain", params=["a"]), "params must be a dict"),
        (lambda: Program(WEATHER).marginals(timeout="5"), "a number of seconds"),
        (lambda: Program(WEATHER, memory_limit=2), "in bytes"),
        (lambda: Program(WEATHER, max_rules=None), "max_rules must be"),
        (lambda: Program(WEATHER, trusted="false"), "True or False"),
        (lambda: Program("asia.net"), "from_file"),
        (lambda: Program.from_file(["a.pl"]), "paths are expected"),
        (lambda: Program().add_clauses(["a."]), "a string of clauses"),
        (lambda: Program().add_facts(Term("f"), [1]), "the name of a predicate"),
        (lambda: Program().predicate("name"), "name="),
        (lambda: Program().predicate(lambda x: x), "name="),
    ],
)
def test_misplaced_arguments_are_named(mistake, words):
    with pytest.raises(hybrid.InputError, match=words):
        mistake()


def test_results_are_looked_up_by_text_or_term():
    found = Program("0.5::p('A b', [1, 2.5], \"s\", f(x)). query(p(_,_,_,_)).").marginals()
    term = Term("p", "A b", [1, 2.5], String("s"), Term("f", "x"))
    assert found["p( 'A b',[1,2.5], \"s\", f('x') )"] == found[term] == 0.5
    assert found.answers[0].args == term.args
    assert "p('Ab',[1,2.5],\"s\",f(x))" not in found
    assert pickle.loads(pickle.dumps(found)) == found


def test_results_as_a_frame_and_as_html():
    found = Program("0.5::e('<b>',1). 0.25::e(c,2). query(e(_,_)).").marginals()
    assert found.to_frame().to_dict("list") == {
        "atom": ["e('<b>',1)", "e(c,2)"],
        "arg1": ["<b>", "c"],
        "arg2": [1, 2],
        "probability": [0.5, 0.25],
    }
    assert "&lt;b&gt;" in found._repr_html_()


def test_evidence_adds_to_the_models():
    program = Program(WEATHER + " 0.5::cold. 0.4::snow :- rain, cold. evidence(cloudy).")
    assert program.probability("snow", {"cold": True}) == pytest.approx(0.32)
    assert program.probability("snow", {"rain": np.False_}) == 0


@pytest.mark.parametrize(
    "value", ["a), halt, (b", "X", "it's", "", "eval(1)", "\n", 2**70, Fraction(1, 3), [1, ["a"]]]
)
def test_a_parameter_stays_a_value(value):
    found = Program("0.5::p(_).").marginals("p(X)", params={"X": value})
    assert [(answer.args, answer.probability) for answer in found.answers] == [((value,), 0.5)]


def test_a_parameter_that_no_goal_has_is_refused():
    with pytest.raises(hybrid.InputError, match="Whom"):
        Program("0.5::p(a).").probability("p(Who)", params={"Whom": "b"})


def test_a_goal_with_several_answers_has_no_one_probability():
    with pytest.raises(hybrid.InputError, match="2 answers"):
        Program("0.5::p(1). 0.5::p(2).").probability("p(_)")


def test_facts_from_rows_and_frames():
    program = Program("path(X,Z) :- edge(X,Y), edge(Y,Z), open(Y).")
    frame = pandas.DataFrame({"from": ["a", "B c"], "p": [0.5, 0.4], "to": ["B c", "d"]})
    program.add_facts("edge", frame, "p").add_facts("open", iter(["B c"]))
    assert dict(program.marginals("path(_,_)")) == {"path(a,d)": pytest.approx(0.2)}


def test_two_equal_rows_are_two_coins():
    assert Program().add_facts("p", np.array([[1], [1]]), 0.5).probability("p(1)") == 0.75


@pytest.mark.parametrize(
    ("rows", "probabilities", "cause"),
    [
        ([(1,), (2,)], [0.5, 1.5], "row 1"),
        ([(1,), (2, 3)], None, "row 1"),
        ([(1,), (2,)], [0.5], "2 rows"),
        ([(1,), (None,)], None, "None"),
        (pandas.DataFrame({"x": [1, None]}), None, "row 1"),
        ("ab", None, "rows"),
        ([0, 1], {0: 0.3, 1: 0.4}, "labelled"),
        (pandas.Series([1, 2]), pandas.Series([0.1, 0.2], index=[1, 0]), "labelled"),
    ],
)
def test_bad_rows_add_nothing(rows, probabilities, cause):
    program = Program("p(0).")
    with pytest.raises(hybrid.InputError, match=cause):
        program.add_facts("p", rows, probabilities)
    assert list(program.marginals("p(_)")) == ["p(0)"]


def test_bad_clauses_add_nothing():
    program = Program(WEATHER)
    with pytest.raises(hybrid.ParseError):
        program.add_clauses("rain. rain :- .")
    assert program.add_clauses("0.5::rain.").probability("rain") == pytest.approx(0.62)


def test_rows_as_a_database_gives_them():
    rows = [(datetime.date(2020, 1, 31), Decimal("1.5"))]
    program = Program().add_facts("sale", rows, [Decimal("0.25")]).add_facts("p", {"a": 0.3})
    assert program.marginals(["sale(_,_)", "p(_)"]) == {"sale('2020-01-31',1.5)": 0.25, "p(a)": 0.3}
    assert program.add_facts("none", pandas.DataFrame({"x": []})).probability("none(a)") == 0


def test_evidence_may_be_a_row_of_a_frame():
    program = Program("0.3::a. 0.5::b. c :- a ; b.")
    row = pandas.DataFrame({"c": [1], "b": [None]}, dtype=float).iloc[0]
    assert program.probability("a", row) == pytest.approx(0.3 / 0.65)
    assert all(each["c"] for each in program.sample(20, "c", row))
    with pytest.raises(hybrid.InputError, match="must be a dict"):
        program.probability("a", ["c"])


def test_no_copy_shares_a_program():
    program = Program("0.3::a.")
    for original in (program, program.compile("a")):
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(original)


def test_errors_have_positions_and_can_be_pickled():
    with pytest.raises(hybrid.ParseError) as raised:
        Program("a.\nb :- (c.\nd e.\n")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.position.line, len(copy.others), str(copy)) == (2, 1, str(raised.value))


def test_a_file_name_in_place_of_text_gets_a_hint():
    with pytest.raises(hybrid.HybridError, match="from_file"):
        Program("examples/likes.pl")
    with pytest.raises(hybrid.HybridError, match="from_file"):
        Program(Path("examples/likes.pl"))


def test_text_that_is_not_unicode_is_refused():
    with pytest.raises(hybrid.InputError, match="not valid Unicode"):
        Program("p(_).").probability("p(X)", params={"X": "caf\udce9"})


def test_programs_do_not_see_each_other():
    first, second = Program(":- op(700, xfx, likes). 0.1::a. x likes y."), Program("0.2::a.")
    assert (first.probability("a"), second.probability("a")) == (0.1, 0.2)
    with pytest.raises(hybrid.UndefinedPredicateError):
        second.probability("likes(x,y)")
    with pytest.raises(hybrid.ParseError):
        second.probability("x likes y")


def test_what_else_the_process_has_seen_changes_no_result():
    text = workload("smokers", 8, 1)
    first = Program(text).sample(20, seed=1, with_facts=True)
    renamed = Program(text.replace("(p", "(person").replace(",p", ",person"))
    again = renamed.sample(20, seed=1, with_facts=True)
    assert [list(world.values()) for world in again] == [list(world.values()) for world in first]


@pytest.mark.parametrize(
    "clauses",
    [
        "make. " + " ".join(f"f({i},K) :- K = {i}." for i in range(400)),
        "make :- forall(between(0,399,I), assertz(f(I,I))).",
    ],
    ids=["compiled", "asserted"],
)
def test_threads_that_add_clauses_to_one_program_see_each_once(clauses):
    goal = "make, forall(between(0,399,I), findall(K, f(I,K), [_]))"
    with ThreadPoolExecutor(2) as pool:
        for _ in range(15):
            assert set(pool.map(Program(clauses).probability, [goal] * 6)) == {1}


def test_a_question_that_waits_for_another_can_time_out():
    program = Program("0.5::a. spin :- start, between(1,inf,_), fail.", max_rules=10**12)
    started = threading.Event()
    program.predicate(lambda: started.set() or True, name="start")
    with ThreadPoolExecutor(1) as pool:
        spinning = pool.submit(program.probability, "spin", timeout=2)
        assert started.wait(10)
        with pytest.raises(TimeLimitError):
            while not spinning.done():
                program.probability("a", timeout=0.05)
    assert program.probability("a") == 0.5


def test_a_python_predicate_that_never_ends_does_not_block_the_program():
    program, released = Program("0.5::a."), threading.Event()
    program.predicate(lambda: released.wait(), name="stuck")
    with pytest.raises(TimeLimitError):
        program.probability("stuck", timeout=0.1)
    assert program.probability("a", timeout=5) == 0.5
    released.set()


def test_threads_share_a_program_and_make_their_own():
    rules = "0.5::step(_). far(0). far(N) :- down(N,M), step(N), far(M). down(N,M) :- succ(M,N)."
    shared = Program(rules)

    def ask(n):
        return (shared if n % 2 else Program(rules)).probability("far(N)", params={"N": n})

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, range(60))) == pytest.approx([0.5**n for n in range(60)])


def test_a_timeout_leaves_it_usable():
    program = Program(ENDLESS)
    with pytest.raises(hybrid.TimeLimitError):
        program.probability("spin", timeout=0.2)
    assert program.probability("rain") == pytest.approx(0.24)


def test_ctrl_c_leaves_it_usable():
    program = Program(ENDLESS)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        program.probability("spin")
    assert program.probability("rain") == pytest.approx(0.24)


def test_it_changes_no_global_state():
    script = """
import gc, os, signal, sys, threading, warnings
def state():
    return (sys.getrecursionlimit(), dict(os.environ), list(sys.path), gc.get_threshold(),
            signal.getsignal(signal.SIGINT), threading.stack_size(), list(warnings.filters))
before = state()
from hybrid import Program
assert state() == before and "janus_swi" not in sys.modules
assert Program("0.5::a.").probability("a") == 0.5
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_missing_prolog_gives_one_instruction():
    script = "import sys; sys.modules['janus_swi'] = None; from hybrid.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script], input="a.", capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "conda install" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="needs /proc")
def test_ten_thousand_programs_leave_memory_flat():
    def megabytes_after(numbers):
        for n in numbers:
            text = f"0.5::e(a{n},b). r(X) :- e(X,Y), ok(Y). ok(Y) :- atom(Y)."
            assert Program(text).probability("r(_)") == 0.5
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    warm = megabytes_after(range(3000))
    assert megabytes_after(range(3000, 10_000)) - warm < 2


def test_the_cell_magic():
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    try:
        shell.run_cell("%load_ext hybrid")
        shown = shell.run_cell(f"%%hybrid weather\n{WEATHER}").result
        assert "<table>" in shown._repr_html_()
        assert shell.user_ns["weather"].probability("cloudy") == 0.3
    finally:
        InteractiveShell.clear_instance()


def test_what_earlier_programs_left_does_not_count_against_a_memory_limit(monkeypatch):
    monkeypatch.setattr("hybrid.bridge.workers._idle", [])
    Program("0.5::p(0). p(N) :- N > 0, M is N-1, p(M).").probability("p(20000)")
    assert "path(n0_0,n8_8)" in Program(workload("mesh", 9, 1), memory_limit=1 << 20).ground()


def test_one_programs_memory_limit_does_not_bind_the_next(monkeypatch):
    monkeypatch.setattr("hybrid.bridge.workers._idle", [])
    Program("a.", memory_limit=1 << 22)
    assert Program("a :- numlist(1, 500000, L), length(L, _).").probability("a") == 1
