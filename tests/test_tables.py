"""Facts from CSV files and SQLite databases."""

import sqlite3
from contextlib import closing

import pytest

from hybrid import HybridWarning, InputError, Program

CLEAN = "name,size,p\nann,1200,0.25\nJosé,35,1\n"
FACTS = {"t(ann,1200)": 0.25, "t('José',35)": 1}
SAVED = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": "name;size;p\nann;1200;0,25\nJosé;35;1\n",
    "quoted decimal commas": 'name,size,p\nann,1200,"0,25"\nJosé,35,1\n',
    "thousands": 'name,size,p\nann,"1,200",0.25\nJosé,35,1\n',
    "thousands with points": "name;size;p\nann;1.200;0,25\nJosé;35;1\n",
    "thousands with blanks": "name;size;p\nann;1\u00a0200;0,25\nJosé;35;1\n",
    "percentages": "name,size,p\nann,1200,25%\nJosé,35,100%\n",
    "announced separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "empty rows": "\nname,size,p\n,,\nann,1200,0.25\n\nJosé,35,1\n,,\n \n",
    "empty columns": ",name,size,p,,\n,ann,1200,0.25,,\n,José,35,1\n",
    "titles": "People;;\nof Monday;;\n;;\nname;size;p\nann;1200;0,25\nJosé;35;1\n",
    "a comment": "# People\n" + CLEAN,
    "blanks and quotes": '"name" , "size", P\n"ann"  ,"1200" , 0.25\n José , 35, 1\n',
}


@pytest.fixture
def load(model_file):
    def facts(text, options="[probability(p)]", query="t(_,_)", encoding="utf-8"):
        model_file(text, "data.csv", encoding)
        program = Program.from_file(model_file(f":- csv_load('data.csv', t, {options})."))
        return dict(program.marginals(query))

    return facts


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms(form, load):
    assert load(SAVED[form]) == FACTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, load):
    assert load(CLEAN, encoding=encoding) == FACTS


@pytest.mark.parametrize(
    ("text", "options", "facts"),
    [
        ("x\n1\n2.5\n", "[]", ["t(1.0)", "t(2.5)"]),
        ("x\n0,5\n2\n", "[]", ["t(0.5)", "t(2.0)"]),
        ("x\n007\nn/a\n7\nnan\n", "[]", ["t('007')", "t('n/a')", "t(7)", "t(nan)"]),
        ("x\nSmith, J\nDoe, K\n", "[]", ["t('Smith, J')", "t('Doe, K')"]),
        ("x\n192.168.100.200\n", "[]", ["t('192.168.100.200')"]),
        ("x\nf(X). :- halt\n", "[]", ["t('f(X). :- halt')"]),
        ("1\n2\n", "[header(false)]", ["t(1)", "t(2)"]),
        ('x\n"1,234"\n', "[decimal(',')]", ["t(1.234)"]),
    ],
)
def test_values(text, options, facts, load):
    assert load(text, options, "t(_)") == dict.fromkeys(facts, 1)


def test_each_row_is_a_coin_of_its_own(load):
    assert load("p,x\n0.5,a\n0.5,a\n", "[probability(1)]", "t(a)") == {"t(a)": 0.75}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,p\n1,2,0.5\n\n1,2,0,5\n", "4 cells.*data.csv:4"),
        ("a,b,p\n1,0.5\n", "2 cells.*data.csv:2"),
        ("a,b,p\n1,2,1.5\n", "is 1.5.*data.csv:2"),
        ("a,b,p\n1,2,\n", "is missing.*data.csv:2"),
        ('a,b,p\n1,2,1\n1,"2,1\n3,4,1\n', "never closed.*data.csv:3"),
        ('a,b,p\n"1,234",2,1\n', "fraction or a number of thousands.*data.csv:2"),
        ("a,b,q\n1,2,1\n", "no column p.*a, b, q"),
        ("\n", "no rows"),
    ],
)
def test_refusals(text, words, load):
    with pytest.raises(InputError, match=f"(?s){words}"):
        load(text)


@pytest.mark.parametrize("header", ["name,size,p\n,kg,share", "Person,,Chance\nname,size,p"])
def test_a_header_of_two_rows(header, load):
    text = CLEAN.replace("name,size,p", header)
    with pytest.raises(InputError, match=r"(?s)second row of the header.*data.csv:2.*header\(2\)"):
        load(text, "[probability(3)]")
    assert load(text, "[header(2), probability(p)]") == FACTS


def test_a_missing_value_is_no_header(load):
    assert load("x,y\na,NA\nb,1\n", "[]") == {"t(a,'NA')": 1, "t(b,1)": 1}


def test_a_header_of_numbers_is_doubted(load):
    with pytest.warns(HybridWarning, match="header"):
        assert load("1,2\n3,4\n", "[]") == {"t(3,4)": 1}


def test_a_table_of_several_batches(load):
    text = "x,y,p\n" + "".join(f"{i},{i % 7},0.5\n" for i in range(45_000))
    assert load(text, query="t(0,0), t(20000,1), t(44999,3)").popitem()[1] == 0.125


def test_sqlite(model_file, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a b?.db")) as base, base:
        base.execute('CREATE TABLE "odd "" name" (x, y)')
        base.execute("CREATE TABLE likes (who TEXT, p REAL)")
        base.execute('INSERT INTO "odd "" name" VALUES (1, NULL)')
        base.executemany("INSERT INTO likes VALUES (?, ?)", [("ann", 0.5), ("Bob", 0.25)])
    text = ":- use_module(library(db)). :- sqlite_load('a b?.db'). P::q(X) :- likes(X, P)."
    found = Program.from_file(model_file(text)).marginals(["q(_)", "'odd \" name'(1, null)"])
    assert sorted(found.values()) == [0.25, 0.5, 1]


def test_a_file_that_is_no_database(model_file):
    model_file(CLEAN * 20, "data.db")
    with pytest.raises(InputError, match="not a database"):
        Program.from_file(model_file(":- sqlite_load('data.db')."))
