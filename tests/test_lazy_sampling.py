"""Distributions, and models whose grounding is infinite."""

import math
import statistics

import pytest

from hybrid import (
    HybridError,
    ImpossibleEvidenceError,
    LimitError,
    ModelError,
    NegativeCycleError,
    Program,
)
from hybrid.tasks.sampling import lazy, memory

SIZE = 800
GEOMETRIC = "0.5::s(_). n(N,N) :- s(N). n(N,K) :- \\+s(N), M is N+1, n(M,K)."
MOMENTS = {
    "normal(10,3)": (10, 3),
    "uniform(2,8)": (5, 3**0.5),
    "in_range(1,6)": (3.5, (35 / 12) ** 0.5),
    "poisson(0.7)": (0.7, 0.7**0.5),
    "poisson(400)": (400, 20),
    "exponential(4)": (0.25, 0.25),
    "beta(2,6)": (0.25, (1 / 48) ** 0.5),
    "beta(0.5,0.5)": (0.5, 0.125**0.5),
    "gamma(3,2)": (6, 12**0.5),
    "weibull(2,2)": (math.pi**0.5, (4 - math.pi) ** 0.5),
    "triangular(0,9,3)": (4, 3.5**0.5),
    "vonmises(3,100)": (3, 0.1003),
    "vonmises(3,0)": (math.pi, math.pi / 3**0.5),
}


def test_distributions_have_their_mean_and_deviation():
    program = Program(" ".join(f"{label}::x({label})." for label in MOMENTS))
    samples = program.sample(SIZE, "x(_)", seed=1).to_frame()
    for label, (mean, deviation) in MOMENTS.items():
        values = samples[f"x({label})"].tolist()
        assert statistics.mean(values) == pytest.approx(mean, abs=4 * deviation / SIZE**0.5), label
        assert statistics.stdev(values) == pytest.approx(deviation, rel=0.15), label


def test_a_value_is_drawn_once_in_a_world_and_can_shape_another():
    program = Program(
        "uniform(0,1)::p. P::coin(_) :- value(p,P). two :- coin(1), coin(2). "
        "constant(P)::copy :- sample(p,P). high :- value(p,P), P > 0.5."
    )
    assert all(each["p"] == each["copy"] for each in program.sample(20, ["p", "copy"]))
    found = program.estimate("high", {"two": True}, n=SIZE, seed=1)
    assert found["high"] == pytest.approx(7 / 8, abs=0.05)


def test_an_infinite_grounding_is_sampled_lazily_and_repeatably():
    program = Program(GEOMETRIC, max_rules=2000)
    found = program.estimate("n(0,_)", {"s(0)": False}, n=SIZE, seed=1)
    assert [found[f"n(0,{k})"] for k in (1, 2, 3)] == pytest.approx([0.5, 0.25, 0.125], abs=0.06)
    assert program.sample(50, "n(0,_)", seed=2) == program.sample(50, "n(0,_)", seed=2)


def estimated_lazily(text, n=1000):
    """The endless query keeps the model from being grounded."""
    program = Program(f"{GEOMETRIC} query(n(0,_)). {text}", max_rules=2000)
    return program.estimate(n=n, seed=1)


@pytest.mark.parametrize("prefix", ["", "write(''), "], ids=["compiled", "interpreted"])
def test_conditions_and_possible_mean_what_they_do_in_exact_inference(prefix):
    text = f"""
        0.5::on(1). 0.5::on(2). 0.5::p(0,a). p(1,b). p(1,c). 0.5::two. 0.5::two. i(1). i(2).
        q(X) :- {prefix}r(X). query(q(_)).
        r(once(X)) :- once(on(X)).
        r(else(X)) :- ( on(X) -> true ; X = none ).
        r(certain(X)) :- once(p(1,X)).
        r(built(X)) :- member(P, [on,i]), G =.. [P,Y], once(G), X = P-Y.
        r(proofs(N)) :- findall(x, once(two), L), length(L,N).
    """
    for model in (text, f"{text} r(possible(X)) :- possible(on(X))."):
        found = estimated_lazily(model, 400)
        found = {atom: p for atom, p in found.items() if atom.startswith("q")}
        assert found == pytest.approx(dict(Program(model).marginals()), abs=0.1)


@pytest.mark.parametrize("nodes", [0, 30, memory.MOST_NODES])
def test_remembered_worlds_keep_their_probabilities(nodes, monkeypatch):
    monkeypatch.setattr(memory, "MOST_NODES", nodes)
    monkeypatch.setattr(lazy, "SHORT_RUN", -math.inf)  # so memory draws all but the first batch
    text = (
        "0.2::c(r); 0.5::c(g). 0.3::e(1,2). 0.6::e(2,1). 0.4::e(2,3). 0.5::e(1,3) :- \\+c(g). "
        "p(X,Y) :- e(X,Y). p(X,Y) :- e(X,Z), p(Z,Y). seen :- p(1,3) ; c(r). evidence(seen). "
        "query(p(_,_)). query(c(_))."
    )
    found = estimated_lazily(text, n=20_000 if nodes > 30 else 1000)
    for atom, exact in {**Program(text).marginals(), "n(0,1)": 0.25}.items():
        spread = math.sqrt(exact * (1 - exact) / found.samples)
        assert found[atom] == pytest.approx(exact, abs=4 * spread), atom


def test_a_long_run_takes_most_of_its_samples_from_memory():
    program = Program(GEOMETRIC, max_rules=2000)
    found = program.estimate("n(0,_)", n=2_000_000, seed=1)
    assert [found[f"n(0,{k})"] for k in (0, 3)] == pytest.approx([0.5, 1 / 16], abs=0.002)


def test_a_world_that_the_interpreter_takes_over_keeps_its_draws(capsys):
    program = Program("uniform(0,1)::x. low :- value(x,X), X < 0.2, writenl(X).")
    samples = program.sample(300, ["x", "low"], seed=1)
    printed = list(map(float, capsys.readouterr().out.split()))
    assert printed == [each["x"] for each in samples if each["low"]]
    assert len(printed) == pytest.approx(60, abs=25)


def test_an_error_in_a_rare_world_is_raised_at_its_place():
    program = Program("in_range(0,500)::n.\nq :- value(n,N), 1/N > 0.")
    with pytest.raises(HybridError, match="zero") as caught:
        program.estimate("q", n=20_000, seed=1)
    assert caught.value.positions[0].line == 2


def test_values_in_answers_are_listed_with_their_worlds():
    samples = Program("uniform(0,1)::x. got(X) :- value(x,X).").sample(700, ["x", "got(_)"], seed=1)
    assert len(samples) == 700
    for sample in samples:
        (answer,) = sample.keys() - {"x"}
        assert float(answer[4:-1]) == sample["x"]


def test_a_chain_of_values_has_its_closed_form():
    program = Program(
        "normal(0,1)::x(0). normal(X,1)::x(T) :- T > 0, S is T-1, value(x(S),X). "
        "up(T) :- value(x(T),X), X > 0."
    )
    found = program.estimate("up(11)", {"up(2)": True}, n=4000, seed=1)
    assert found["up(11)"] == pytest.approx(2 / 3, abs=0.03)  # their correlation is 1/2


def test_rare_evidence_is_met_by_dropping_the_worlds_that_fail():
    program = Program(
        "0.5::b. 0.1::h(_) :- b. 0.12::h(_) :- \\+b. evidence(h(I)) :- between(1,8,I). "
        "uniform(0,1)::x."
    )
    found = program.estimate(["b", "x"], n=SIZE, seed=1)
    assert found["b"] == pytest.approx(1 / (1 + 1.2**8), abs=0.05)


def test_evidence_that_fails_in_each_world_is_impossible():
    with pytest.raises(ImpossibleEvidenceError, match="holds in no world"):
        text = "0.33::a; 0.56::b; 0.11::c. d :- a; b; c. uniform(0,1)::x."
        Program(text).sample(1, "x", {"d": False})


def test_an_uncertain_body_of_a_declaration_only_selects_instances():
    found = estimated_lazily("0.5::a. 0.5::b. c. evidence(b) :- a. query(b). query(c) :- a.", n=100)
    assert (found["b"], found["c"]) == (1, 1)


def test_a_declaration_may_read_a_value():
    program = Program("constant(2)::x. p(_). query(p(X)) :- value(x,X).")
    assert program.sample() == [{"p(2)": True}]


def test_one_proof_ends_a_goal_that_has_endlessly_many():
    program = Program("0.1::s(_). up(N) :- s(N). up(N) :- M is N+1, up(M).", max_rules=2000)
    assert program.sample(20, "up(0)") == [{"up(0)": True}] * 20


def test_a_world_without_an_end_is_an_error():
    with pytest.raises(LimitError, match="must end in each world"):
        Program("0.5::up(-1). up(N) :- M is N+1, up(M).", max_rules=500).sample(1, "up(0)")


def test_facts_are_only_the_heads_that_the_model_names():
    program = Program(
        ":- use_module(library(lists)). constant(1)::x. 0.5::\\+x :- fail. "
        "q :- x, select_uniform(key, [a,b], _, _)."
    )
    assert program.sample(1, "q", with_facts=True) == [{"q": True, "x": 1}]


def test_what_one_sample_asserts_is_not_seen_by_the_next():
    program = Program(
        ":- use_module(library(assert)). :- dynamic mark/1. uniform(0,1)::x. "
        "marks(N) :- value(x,X), assertz(mark(X)), findall(M, mark(M), L), length(L,N).",
    )
    assert [list(each) for each in program.sample(5, "marks(_)")] == [["marks(1)"]] * 5


def test_negation_in_a_recursion_is_settled_in_each_world():
    text = "normal(0,1)::x. 0.5::c. a :- \\+b, c. b :- \\+a, \\+c. p :- \\+q. q :- \\+p."
    samples = Program(text).sample(20, ["x", "a", "b", "c"], seed=1)
    assert {(each["a"], each["b"], each["c"]) for each in samples} == {(1, 0, 1), (0, 1, 0)}
    with pytest.raises(NegativeCycleError):
        Program(text).sample(1, ["x", "p"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("normal(0,-1)::x.", "a deviation of at least 0"),
        ("normal(a,1)::x.", "cannot be drawn"),
        ("normal(0,1)::x. normal(5,1)::x.", "two distributions"),
        ("normal(0,1)::x; 0.5::y.", "several heads"),
        ("y. x :- value(y,_).", "has no value"),
        ("normal(0,1)::x. 0.5::e(1). 0.5::e(2). evidence(e(_)).", "has variables"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(ModelError, match=cause):
        Program(text).sample(1, "x")


def test_a_negated_query_with_variables_is_refused():
    with pytest.raises(ModelError, match="only the instances that hold"):
        estimated_lazily("0.5::e(1). query(\\+e(_)).")


def test_evidence_on_one_real_number_is_an_error():
    program = Program("normal(0,1)::x. zero :- value(x,0.0). evidence(zero).", max_rules=50_000)
    with pytest.raises(ImpossibleEvidenceError, match="none of"):
        program.sample(1, "x")
