"""What programs mean. Each answer is worked out by hand, or is what plain Prolog gives."""

import math

import pytest

from hybrid import (
    LimitError,
    ModelError,
    NegativeCycleError,
    Program,
    UndefinedPredicateError,
)
from hybrid.bridge.workers import run_job
from hybrid.job import Job

COINS = "0.5::c(1). 0.5::c(2). 0.5::c(3). "
MANY = "0.5::c(I) :- between(1,40,I). "
RING = "e(a,b). e(b,c). e(c,a). "
FIB = "fib(0,0). fib(1,1). fib(N,F) :- N>1, A is N-1, B is N-2, fib(A,X), fib(B,Y), F is X+Y. "

ANSWERS = {
    # Recursion
    "certain left recursion": (
        RING + "p(X,Y) :- p(X,Z), e(Z,Y). p(X,Y) :- e(X,Y).",
        "p(a,_)",
        {"p(a,a)": 1, "p(a,b)": 1, "p(a,c)": 1},
    ),
    "certain cycle that fails": (
        RING + "p(X,X). p(X,Y) :- e(X,Z), p(Z,Y).",
        "p(a,z)",
        {"p(a,z)": 0},
    ),
    "mutual certain loop": ("a :- b. b :- a. q :- \\+ a.", "q", {"q": 1}),
    "naive Fibonacci": (FIB, "fib(80,_)", {"fib(80,23416728348467685)": 1}),
    "many proofs of few answers": (
        "n(a). n(b). w(0,a). w(N,X) :- N>0, M is N-1, w(M,_), n(X). q :- w(60,X), X == z.",
        "q",
        {"q": 0},
    ),
    "a long list": (
        "len([],0). len([_|T],N) :- len(T,M), N is M+1. q(N) :- numlist(1,200000,L), len(L,N).",
        "q(_)",
        {"q(200000)": 1},
    ),
    "a long uncertain list": (
        "0.999::ok(_). every([]). every([H|T]) :- ok(H), every(T). "
        "q :- numlist(1,1500,L), every(L).",
        "q",
        {"q": 0.999**1500},
    ),
    "declared tabling": (
        ":- table p/1.\np(1). p(1). q(L) :- findall(X,p(X),L).",
        "q(_)",
        {"q([1])": 1},
    ),
    # Negation
    "a game without a cycle": (
        "m(a,b). m(b,c). win(X) :- m(X,Y), \\+ win(Y).",
        "win(_)",
        {"win(b)": 1},
    ),
    "a certain negated goal prunes": (
        "stop(3). 0.5::stop(0). p(N) :- stop(N). p(N) :- \\+ stop(N), M is N+1, p(M).",
        "p(0)",
        {"p(0)": 1},
    ),
    "negation on a cycle that is not there": (
        "0.5::a. p :- a, \\+ q. q :- p, fail. q :- \\+ a.",
        "p",
        {"p": 0.5},
    ),
    "a negated conjunction": (COINS + "q :- \\+(c(1), c(2)).", "q", {"q": 0.75}),
    "a tiny negation": ("1e-18::a. b :- \\+ a.", "\\+b", {"\\+b": 1e-18}),
    "forall": (MANY + "q :- forall(between(1,40,I), c(I)).", "q", {"q": 0.5**40}),
    "forall over uncertain answers": (COINS + "q :- forall(c(X), X < 3).", "q", {"q": 0.5}),
    "disjunctions in a row": (
        MANY + "q :- " + ", ".join(f"(c({i}) ; c({i + 20}))" for i in range(1, 21)) + ".",
        "q",
        {"q": 0.75**20},
    ),
    # Cuts and conditions
    "if-then-else on an uncertain condition": (
        COINS + "q(X) :- (c(1) -> X = y ; c(2) -> X = m ; X = n).",
        "q(_)",
        {"q(y)": 0.5, "q(m)": 0.25, "q(n)": 0.25},
    ),
    "a certain condition commits": (
        COINS + "q(X) :- (member(X,[1,2]) -> c(X) ; X = 0).",
        "q(_)",
        {"q(1)": 0.5},
    ),
    "a condition that turns out certain": (
        "0.5::p(0,a). p(1,b). p(1,c). q(X) :- (p(1,X) -> true ; X = n).",
        "q(_)",
        {"q(b)": 1},
    ),
    "a soft cut": (
        COINS + "q(X) :- (member(X,[1,2]) *-> c(X) ; X = 0).",
        "q(_)",
        {"q(1)": 0.5, "q(2)": 0.5},
    ),
    "a cut before an uncertain goal": (
        COINS + "p(N) :- N > 0, !, c(N). p(_).",
        ["p(1)", "p(0)"],
        {"p(1)": 0.5, "p(0)": 1},
    ),
    "a cut with nothing to prune": (COINS + "p :- c(1), !.", "p", {"p": 0.5}),
    "a cut stops a generator": (
        "nat(0). nat(N) :- nat(M), N is M+1. 0.5::q(N) :- nat(N), N > 4, !.",
        "q(_)",
        {"q(5)": 0.5},
    ),
    "a cut in a called goal is local": (
        COINS + "p(X) :- G = (member(X,[1,2]), !), G, c(X). p(9).",
        "p(_)",
        {"p(1)": 0.5, "p(9)": 1},
    ),
    "a cut after a looping goal": (
        RING + "p(X,Y) :- p(X,Z), e(Z,Y). p(X,Y) :- e(X,Y). q :- p(a,a), !.",
        "q",
        {"q": 1},
    ),
    # Goals as data
    "a goal built at run time": (
        COINS + "holds(G) :- G. q :- G =.. [c,1], holds(G), holds(true).",
        "q",
        {"q": 0.5},
    ),
    "maplist": (COINS + "q :- maplist(c, [1,2,3]).", "q", {"q": 0.125}),
    "include": (
        COINS + "q(L) :- include(c, [1,2], L).",
        "q(_)",
        {"q([])": 0.25, "q([1])": 0.25, "q([2])": 0.25, "q([1, 2])": 0.25},
    ),
    "a lambda": (
        COINS + "q(S) :- foldl([X,A,B]>>(c(X) -> B is A+X ; B = A), [1,1], 0, S).",
        "q(_)",
        {"q(0)": 0.5, "q(1)": 0, "q(2)": 0.5},
    ),
    "catch": (
        COINS + "q :- catch((_ is foo+1, c(1)), error(type_error(_,_),_), c(2)).",
        "q",
        {"q": 0.5},
    ),
    "a probabilistic grammar": (
        "0.4::s --> [a], s. 0.5::s --> []. q :- phrase(s, [a,a]).",
        "q",
        {"q": 0.08},
    ),
    # Collections
    "findall keeps order and duplicates": (
        "r(b). r(a). r(b). s(X) :- r(X). q(L) :- findall(X,s(X),L).",
        "q(_)",
        {"q([b, a, b])": 1},
    ),
    "findall over a loop": (
        RING + "p(X,Y) :- e(X,Y). p(X,Y) :- e(X,Z), p(Z,Y). "
        "q(N) :- findall(Y,p(a,Y),L), length(L,N).",
        "q(_)",
        {"q(3)": 1},
    ),
    "findall over an uncertain loop": (
        "0.5::e(a,b). 0.5::e(b,a). p(X,Y) :- e(X,Y). p(X,Y) :- e(X,Z), p(Z,Y). "
        "q(N) :- findall(Y,p(a,Y),L), length(L,N).",
        "q(_)",
        {"q(0)": 0.5, "q(1)": 0.25, "q(2)": 0.25},
    ),
    "findall over a dense left recursion": (
        "e(X,Y) :- between(1,6,X), between(1,6,Y). p(X,Y) :- e(X,Y). p(X,Y) :- p(X,Z), e(Z,Y). "
        "q(N) :- findall(Y,p(1,Y),L), length(L,N).",
        "q(_)",
        {"q(6)": 1},
    ),
    "findall over a dense uncertain left recursion": (
        "0.5::e(X,Y) :- between(1,3,X), between(1,3,Y). p(X,Y) :- e(X,Y). "
        "p(X,Y) :- p(X,Z), e(Z,Y). q :- findall(Y,p(1,Y),[]).",
        "q",
        {"q": 0.125},
    ),
    "counting needs no lists": (
        MANY + "q :- findall(I,c(I),L), length(L,N), N =:= 20.",
        "q",
        {"q": math.comb(40, 20) / 2**40},
    ),
    "nor does a sum": (MANY + "q :- aggregate_all(sum(I), c(I), 3).", "q", {"q": 2 / 2**40}),
    "nor a given list": (MANY + "q :- findall(I,c(I),[1,40]).", "q", {"q": 0.5**40}),
    "nor membership": (MANY + "q :- all(I,c(I),L), member(7,L).", "q", {"q": 0.5}),
    "exclusive answers make few lists": (
        "; ".join(f"1/30::d({i})" for i in range(30))
        + ". l(L) :- findall(X,d(X),L). q :- l([X]), X < 3.",
        "q",
        {"q": 0.1},
    ),
    "setof": (
        COINS + "q(L) :- setof(Y, X^(c(X), X < 3, Y is -X), L).",
        "q(_)",
        {"q([-2, -1])": 0.25, "q([-1])": 0.25, "q([-2])": 0.25},
    ),
    "all": ("0.5::p(a). 0.5::p(a). q(L) :- all(X,p(X),L).", "q(_)", {"q([a])": 0.75}),
    # Answers
    "a general answer covers a special one": ("p(_). 0.5::p(1).", "p(_)", {"p(X1)": 1, "p(1)": 1}),
    "a conjunction": (COINS, "c(X), X > 2", {"c(3), 3>2": 0.5}),
    "arithmetic": (
        "q([A,B,C,D,E,F]) :- A is 4/2, B is -7//2, C is round(2.5), D is 7.5 mod 2, E is 2** -1, "
        "X = 1/2, F is X+integer(2.7).",
        "q(_)",
        {"q([2.0, -4, 2, 1.5, 0.5, 2.5])": 1},
    ),
    "ProbLog's spellings": (".5::a.b:-\\+a,X=-1,X>=-2.".replace(".b", ". b"), "b", {"b": 0.5}),
    "words that SWI-Prolog reserves": (
        "0.5::table; 0.5::dynamic. length(a,b). q :- table, length(a,_).",
        "q",
        {"q": 0.5},
    ),
}

REFUSALS = {
    "a cut over a later clause": (COINS + "q :- c(1), !. q :- c(2).", ModelError, "cut"),
    "a cut over another answer": (COINS + "q :- c(_), !.", ModelError, "cut"),
    "a cut over another branch": (COINS + "q :- (c(1), ! ; c(2)).", ModelError, "cut"),
    "a certain negative cycle": (
        "m(a,b). m(b,a). w(X) :- m(X,Y), \\+ w(Y). q :- w(a).",
        NegativeCycleError,
        r"w\(b\)",
    ),
    "a cycle through findall": ("0.5::q. q :- findall(a,q,_).", ModelError, "cycle"),
    "a cycle through subquery": ("q :- subquery(q,_).", ModelError, "cycle"),
    "an unbound goal": ("q :- call(_).", ModelError, "unbound"),
    "an unbound closure": ("0.5::a. q :- a, call(_, 1).", ModelError, "unbound"),
    "a wrong arity": ("p(1). q :- p(1,2).", UndefinedPredicateError, "did you mean p/1"),
    "division by zero": ("0.5::a. q :- a, X = 0, _ is 1/X.", ModelError, "division by zero"),
    "a ball": ("q :- throw(oops).", ModelError, "oops"),
    "a counter without end": ("q :- up(0). up(N) :- M is N+1, up(M).", LimitError, "up/1"),
    "a growing term": ("0.5::q :- g(a). 0.5::g(X) :- g(s(X)).", LimitError, "g/1"),
    "a doubling term": ("0.5::q :- g(a). 0.5::g(X) :- g(f(X,X)).", LimitError, "g/1"),
    "endless answers": ("0.5::n(0). n(s(X)) :- n(X). q :- n(_).", LimitError, "n/1"),
    "a limit cannot be caught": (
        "q :- catch(up(0),_,true). up(N) :- M is N+1, up(M).",
        LimitError,
        "up/1",
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_answers(name):
    text, goal, expected = ANSWERS[name]
    found = dict(Program(text).marginals(goal, timeout=100))
    found = {atom: p for atom, p in found.items() if p or atom in expected}
    assert found == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(name):
    text, error, words = REFUSALS[name]
    with pytest.raises(error, match=words):
        Program(text, max_rules=50_000).probability("q", timeout=100)


def test_one_coin_for_each_clause():
    text = "b(1). b(2). 0.5::h(X) :- b(X). q :- h(1), h(2)."
    assert Program(text).probability("q") == 0.25
    assert Program(text, semantics="clause").probability("q") == 0.5


def test_a_deep_derivation():
    text = "p(0). 0.99999::p(N) :- N > 0, M is N-1, p(M)."
    assert Program(text).probability("p(100000)") == pytest.approx(0.99999**100000)


def test_output_appears_once_when_a_goal_is_run_again(capsys):
    assert Program(FIB + "q :- writenl(start), fib(40,_).").probability("q") == 1
    assert capsys.readouterr().out == "start\n"


def test_progress_names_the_predicate_that_grows():
    shown = []
    program = Program("0.5::a. n(0) :- a. n(M) :- n(N), M is N+1.", max_rules=70_000)
    job = Job(on_progress=lambda message, _: shown.append(message))
    with pytest.raises(LimitError):
        run_job(lambda: program.marginals("n(_)"), job)
    assert shown[-1] == "grounding: 62,463 steps, now mostly of n/1"
