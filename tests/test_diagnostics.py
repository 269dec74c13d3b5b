"""What an error says, and where it points."""

import random
import re
from pathlib import Path

import pytest

from hybrid import HybridError, HybridWarning, ParseError, Program

# A model, the line and the text that its error points at, and words of its message or hint.
FAULTS = [
    ("0.5::a\n0.3::b.", "1:7", "full stop is missing"),
    ("a.\nquery(a)", "2:9", "full stop is missing"),
    ("a :- (b, c.\nd.", "1:6", "never closed"),
    ("a :- b c.", "1:8", "comma is missing"),
    ("a :- b,, c.", "1:8", "before this comma"),
    ("a('b).\nc.", "1:3", "quote is never closed"),
    ("a(\u2018b\u2019).", "1:3", "typographic"),
    ("a. /* b", "1:4", "comment is never closed"),
    ("// b\na.", "1:1", "comments start with %"),
    ("a :- 1 <= 2.", "1:8", "=<"),
    ("a :- X #= 1.", "1:8", "library(clpfd)"),
    ("a (b).", "1:2", "blank"),
    ("Query(a).", "1:1", "capital"),
    ("50%::a.\nb.", "1:1", "percentage"),
    ("a\u200b.", "1:2", "invisible"),
    ("0,5::a.", "1:1", "decimal point"),
    ("a::0.5.", "1:4", "probability comes first"),
    ("0.5::A.", "1:1", "a variable cannot be the head"),
    ("0.3::a, 0.7::b.", "1:7", "between two heads"),
    ("a -> q.", "1:1", "`q :- a.`"),
    ("q :- a and b.", "1:8", "`,` for and"),
    ("q :- /+ a.", "1:6", "negates with"),
    ("q :- a,.", "1:7", "nothing follows"),
    ("a := b.\nq :- a.", "2:6", "`a :- ...`"),
    ("q :- 3 => 2.", "1:6", "did you mean >="),
    ("q :- [a].", "1:6", "a list is not a goal"),
    ("a. q :- -a.", "1:9", "negation is written \\+ a"),
    ("a(1,2). q :- a/2.", "1:14", "such as a(_,_)"),
    ("a. q :- prob(a, _).", "1:9", "subquery(Goal, P)"),
    ("a. q :- call_in_scope([], a).", "1:9", "Scope:Goal"),
    ("q :- random(X), X < 0.5.", "1:6", "select_uniform/4"),
    ("0.3::call(john).", "1:6", "choose another"),
    ("0.5::(q :- a).", "1:7", "no brackets"),
    ("q :- ~a.", "1:6", "negates with"),
    ("q :- .", "1:5", "lacks its argument"),
    ("0.5::a; .", "1:8", "lacks its argument"),
    ("0.5::c(1..3).", "1:8", "between("),
    ("0.5::a.0.5::b.", "1:7", "followed by a blank"),
    ("evidence(a).\n---\nevidence(b).", "2:1", "file of examples"),
    ("t::q.", "1:1", "written t(_)"),
    ('q :- _ is "10" + 1.', "1:6", '"10" is not a number'),
    ("q :- Rain.", "1:1", "capital"),
    (":- use_module(lists).", "1:15", "did you mean library(lists)"),
    (":- table p(_,min).", "1:1", "has modes"),
    ("0.5:a.", "1:1", "did you mean 0.5::a"),
    ("0.5::a; b.", "1:9", "b has no probability"),
    ("a :- b,\n0.5::c.", "2:1", "0.5::c stands in a body"),
    ("0.5::rain.\nq :- rian.", "2:6", "did you mean rain/0"),
    ("q :- subquery(absent, _).", "1:15", "absent/0"),
    ("q :- a().", "1:6", "no brackets"),
    ("a:0.3.\nq :- a.", "2:6", "did you mean 0.3::a"),
    ("q :- findal(X, a, X).", "1:6", "did you mean findall/3"),
    ("q :- select_uniform(1, [a], _, _).", "1:6", "library(lists)"),
    ("q :- label([]).", "1:6", "library(clpfd)"),
    (":- query(q).", "1:4", "as a fact"),
    (":- use_module(library(list)).", "1:15", "did you mean lists"),
    (":- consult(absent).", "1:1", "cannot read absent"),
    ("1.2::q.", "1:1", "1.2, which is not between 0 and 1"),
    ("0.7::q; 0.6::b.", "1:1", "add up to 1.3"),
    ("0.5::p(X,Y) :- X = 1.\nq :- p(_,_).", "1:10", "the variable Y is unbound"),
    ("q :- X = 1, Y is X+Z, Y > 0.", "1:13", "the variable Z is unbound"),
    ("0.5::a.\nq :- a, 1 > Limit.", "2:9", "the variable Limit is unbound"),
    ("q :- 0 is random(2).", "1:6", "another value each time"),
    ("0.5::a.\nq :- a, \\+ r.\nr :- q.", "2:1", "q -> r -> q"),
    ("0.5::a. 0.5::b. q :- a.\nevidence(b).\nevidence(q).\nevidence(\\+a).",
     "3:1", "q, \\+a cannot"),
    ("q.\nevidence(q, flase).", "2:13", "flase"),
    ("0.5::a.\nq :- a, !.\nq.", "2:9", "( Goal -> Then ; Else )"),
    ("0.5::a.\nq :- catch((a, throw(x)), x, true).", "2:6", "in some worlds only"),
    ("0.5::n(0).\nn(Y) :- n(X), Y is X+1.\nq :- n(_).", "2:1", "n/1"),
    ("q :- up(0).\nup(N) :- M is N+1, up(M).", "2:1", "--max-rules"),
    ("q :- repeat, fail.", "1:1", "repeat/0"),
    ("q :- between(1, inf, X), X < 0.", "1:1", "between/3"),
    ("q :- length(_, N), N < 0.", "1:1", "length/2"),
    ("q :- append(_, _, _), fail.", "1:1", "append/3"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "place", "words"), FAULTS)
def test_faults(text, place, words):
    with pytest.raises(HybridError) as raised:
        Program(text, max_rules=2000).probability("q")
    position = raised.value.position
    assert f"{position.line}:{position.column}" == place
    assert position.text == text.splitlines()[position.line - 1]
    assert words in str(raised.value)


def test_all_faults_of_form_come_at_once():
    text = (
        "a :- b c.\n:- op(700, xfx, likes).\na likes b.\n0.5:d.\n:- consult(absent).\ne :- 3.\nf(."
    )
    with pytest.raises(ParseError) as raised:
        Program(text)
    assert [error.position.line for error in (raised.value, *raised.value.others)] == [1, 4, 6, 7]


def test_a_term_that_contains_itself():
    with pytest.raises(HybridError, match="contains itself"):
        Program("q(X) :- X = f(X).").marginals("q(_)")


@pytest.mark.parametrize(("written", "meant"), [("querry", "query"), ("evidense", "evidence")])
def test_a_misspelt_declaration(written, meant):
    with pytest.warns(HybridWarning, match=f"did you mean {meant}"):
        Program(f"0.5::a. {written}(a).")


def test_two_goals_in_one_query():
    with pytest.warns(HybridWarning, match="nothing uses query/2"):
        Program("0.5::a. 0.5::b. query(a, b).")


def test_a_constraint_that_nothing_enforces():
    with pytest.warns(HybridWarning, match="nothing uses false/0"):
        Program("0.5::a. 0.5::b. false :- a, b.")
    enforced = Program("0.5::a. 0.5::b. false :- a, b. evidence(\\+false).")
    assert enforced.probability("a") == pytest.approx(1 / 3)


def test_a_directive_that_fails():
    with pytest.warns(HybridWarning, match="(?s)1>2 failed.*:2:1"):
        assert Program("0.5::a.\n:- 1 > 2.").probability("a") == 0.5


def test_the_command_line_in_an_ascii_locale(hybrid_command, model_file, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    empty = model_file("0.5::a.", "empty.pl")
    faulty = model_file("\ufeff% é\r\nq :- trübe.\r\nquery(q).", encoding="utf-16-le")
    done = hybrid_command(empty, faulty)
    assert done.returncode == 1
    assert "has no query" in done.stderr
    assert f"{faulty}:2:6\n2 | q :- trübe.\n  |      ^^^^^\n" in done.stderr


PIECES = [
    *".,;()[]{}|'\"`%\\\n _0",
    "::",
    ":-",
    "\\+",
    "/*",
    "0'",
    "-->",
    "<X>",
    "é",
    "\0",
    "X",
    "1e999",
    "?",
]


def mutated(text, chance):
    tokens = re.findall(r"\w+|\W", re.sub(r"%.*\n", "", text))
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(tokens))
        replacement = [[], [chance.choice(PIECES)], [chance.choice(tokens)]]
        tokens[at : at + chance.randint(0, 2)] = chance.choice(replacement)
    return "".join(tokens)


@pytest.mark.filterwarnings("ignore::hybrid.HybridWarning")
def test_mutated_examples_load_or_are_refused_with_a_place():
    chance = random.Random(1)
    paths = sorted((Path(__file__).parent.parent / "examples").glob("*.pl"))
    texts = [path.read_text("utf-8") for path in paths]
    refused = 0
    for _ in range(1000):
        text = mutated(chance.choice(texts), chance)
        try:
            Program(text)
        except HybridError as error:
            assert error.position, text
            refused += 1
    assert 300 < refused < 1000
