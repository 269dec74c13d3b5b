"""Compiled code against the interpreter, in the same worlds."""

import random
from pathlib import Path

import pytest

from hybrid import Program
from hybrid.bridge.prolog import janus, load_module, request
from tests import first_order, test_control

ITEMS = "item(a). item(b). item(c). 0.5::on(X) :- item(X). 0.5::c. 0.5::d. "
COMPILED = {
    "arithmetic": """
        normal(0,2)::x. in_range(1,5)::n. half(1/2).
        r(A,B,C,D,E) :- value(x,X), value(n,N), half(H), A is N/1 + H, B is round(X*3) mod N,
            C is max(N,2.0) - N**2 + X^2, D is -X // 2 + sqrt(abs(X)), E is floor(exp(X)) + 2**(-N).
        one :- value(n,N), 1 is N. query(r(_,_,_,_,_)). query(one). query(x).""",
    "labels": """
        beta(2,2)::p. P::coin(_) :- value(p,P). P/2::k(1); P/2::k(2) :- value(p,P). 1/3::third.
        law(normal(0,1)). D::y :- law(D). gamma(1+P,2)::z :- value(p,P). both :- coin(1), coin(2).
        query(both). query(k(_)). query(y). query(z). query(third).""",
    "values_of_all_answers": ITEMS
    + """uniform(0,1)::w(X) :- on(X). heavy(X) :- value(w(X),W), W > 0.5.
        best(M) :- aggregate_all(max(W), value(w(_),W), M). query(heavy(_)). query(best(_)).""",
    "collections": ITEMS
    + """twice(X) :- on(X). twice(X) :- c, on(X). list(L) :- findall(X, twice(X), L).
        set(L) :- setof(X, twice(X), L). bag(Y,L) :- bagof(X, (on(X), on(Y)), L).
        some(L) :- all(X, on(X), L). n(N) :- aggregate_all(count, twice(_), N).
        every :- forall(item(X), on(X)). kept(L) :- include(on, [a,b,c], L).
        two :- maplist([X]>>on(X), [a,b]). query(list(_)). query(set(_)). query(bag(_,_)).
        query(some(_)). query(n(_)). query(every). query(kept(_)). query(two).""",
    "aggregates": ITEMS
    + """:- use_module(library(aggregate)). in_range(1,9)::w(_). side(a,l). side(b,l). side(c,r).
        load(S,sum<W>) :- on(X), side(X,S), value(w(X),W). query(load(_,_)).""",
    "libraries": ITEMS
    + """:- use_module(library(cpd)). :- use_module(library(cut)). r(1,x) :- c. r(2,y) :- d. r(3,z).
        wet ~ noisy_or(0.1, [0.5*c, 0.3*on(a)]). t ~ tree(if(wet, 0.9, 0.2)).
        best(X) :- cut(r(X)). query(t). query(best(_)).""",
    "control": ITEMS
    + """first(X) :- on(X), !. first(none). pick(X) :- ( on(X) -> true ; X = none ).
        soft(X) :- ( on(X) *-> true ; X = none ). or(X) :- ( once(on(X)) ; X = also ).
        local(X) :- ( call((on(X), !)) ; X = also ). many :- (c;d), (d;on(_)), (c;on(a)), \\+on(b).
        built(X) :- G =.. [on,X], G. apply(P) :- member(P, [c,d]), call(P).
        query(first(_)). query(pick(_)). query(soft(_)). query(or(_)). query(local(_)).
        query(many). query(built(_)). query(apply(_)). query(\\+many).""",
    "negated_heads": ITEMS + "0.5::\\+on(X) :- c, item(X). \\+d :- on(a). query(on(_)). query(d).",
    "picks": """
        :- use_module(library(lists)). uniform(1,2)::w.
        p(X) :- value(w,W), select_weighted(k, [W,1], [a,b], X, _). query(p(_)).""",
    "declarations": ITEMS
    + """in_range(1,3)::n. p(_). query(p(N)) :- value(n,N).
        evidence(c, false) :- d. evidence(on(a)).""",
    "large_terms": """
        0.9::go(_). uniform(0,1)::u(_). walk(L,L) :- length(L,40), !.
        walk(L,M) :- go(L), !, value(u(L),U), walk([U|L],M). walk(L,L).
        n(N) :- walk([],L), length(L,N). query(n(_)).""",
    "many_clauses": " ".join(f"normal({n},1)::x({n})." for n in range(2001))
    + " q :- value(x(7),X), X > 7. query(q).",
    "goals_whose_variables_matter": ITEMS
    + """twice(a). twice(a). odd(X) :- X mod 2 =:= 1, \\+ twice(X).
        all :- c, foreach(member(X, [1,2]), (X mod 3 > 0, \\+ twice(X))).
        n(N) :- d, aggregate_all(count, distinct((twice(_), \\+ odd(2))), N).
        query(all). query(n(_)).""",
    "catch": "normal(0,1)::x. q(Y) :- catch((value(x,X), Y is abs(X)), _, fail). query(q(_)).",
}
LEFT_TO_THE_INTERPRETER = {
    "negation_in_a_loop": "0.5::c. 0.5::d. a :- d, \\+b, c. b :- \\+a, \\+c. b :- a, \\+d, \\+c. "
    "p :- \\+q, d. q :- p, fail. query(a). query(p).",
    "collection_of_a_loop": "0.5::e(1,2). 0.5::e(2,1). p(X,Y) :- e(X,Y). p(X,Y) :- e(X,Z), p(Z,Y). "
    "n(N) :- findall(Y, p(1,Y), L), length(L,N). query(n(_)).",
    "error": "in_range(0,1)::n. q(Y) :- catch((value(n,N), r(N,Y)), _, Y = none). "
    "r(N,Y) :- Y is 1/N. 0.5::r(_,2). query(q(_)).",
}


def both_ways(text, worlds):
    program = Program(text)

    def work():
        load_module("sampling/sampler")
        janus().query_once("use_module(F)", {"F": str(Path(__file__).with_name("both_ways.pl"))})
        return request("both_ways", program._model.name, worlds)

    def plain(result):
        return result and (result[0], sorted(set(map(tuple, result[1]))))

    pairs = program._run(work)
    assert all(plain(ours) == plain(theirs) for ours, theirs in pairs if ours != "gave_up"), text
    return [ours for ours, _ in pairs]


@pytest.mark.parametrize("name", COMPILED)
def test_compiled_code_answers_as_the_interpreter_does(name):
    results = both_ways(COMPILED[name], 30)
    assert "gave_up" not in results
    assert len(set(map(repr, results))) > 1


@pytest.mark.parametrize("name", LEFT_TO_THE_INTERPRETER)
def test_it_gives_up_on_what_it_cannot_do(name):
    assert "gave_up" in both_ways(LEFT_TO_THE_INTERPRETER[name], 30)


def test_random_first_order_programs():
    queries = " ".join(f"query({goal})." for goal in first_order.EVERYTHING)
    for seed in first_order.seeds(30):
        source = first_order.source(first_order.random_program(seed))
        assert "gave_up" not in both_ways(f"{source} {queries}", 5)


def test_random_control_constructs():
    for seed in first_order.seeds(150):
        text = f"0.5::u. 0.5::v. {test_control.FACTS} {test_control.clauses(seed)} query(q(_))."
        both_ways(text, 4)


def tangle(rng):
    """Several predicates that call each other in loops, with and without variables."""

    def atom(terms):
        return f"{rng.choice('pqr')}({rng.choice(terms)},{rng.choice(terms)})"

    edges = [f"0.4::e({a},{b})." for a in range(4) for b in range(4) if rng.random() < 0.6]
    bodies = [
        "e(X,Z), {}(Z,Y)",
        "{}(X,Z), e(Z,Y)",
        "{}(X,Z), {}(Z,Y)",
        "{}(Y,X)",
        "e(X,Y), {}(Y,_)",
    ]
    rules = [
        f"{name}(X,Y) :- {body.format(*rng.choices('pqr', k=2))}."
        for name in "pqr"
        for body in rng.sample([*bodies, "e(X,Y)", "e(X,Y)"], 3)
    ]
    return " ".join(["0.5::e(0,1).", *edges, *rules, *(f"query({atom('0123_')})." for _ in "1234")])


def test_random_loops():
    for seed in first_order.seeds(60):
        assert "gave_up" not in both_ways(tangle(random.Random(seed)), 5)


def test_tables_of_a_loop_leave_the_references_to_atoms_as_they_were():
    def references():
        collect = "forall(between(1,3,_), (garbage_collect_clauses, garbage_collect_atoms))"
        goal = f"{collect}, '$atom_references'(A, N)"
        return Program("a.")._run(lambda: janus().query_once(goal, {"A": "counted"})["N"])

    keeper = Program("pin(counted). " * 1000)
    before = references()
    rules = "0.7::q(Z,X) :- q(X,Z). q(X,counted) :- f(X), q(X,_). q(counted,Y) :- q(_,Y), f(Y)."
    both_ways(f"0.6::f(a). {rules} r(Y) :- q(Y,Y). query(q(_,_)). query(r(_)).", 200)
    assert references() >= before
    assert keeper.probability("pin(counted)") == 1
