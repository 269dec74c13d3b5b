import numpy as np
import pandas
import pytest

from hybrid import ImpossibleEvidenceError, InputError, ModelError, Program, Term

MODEL = """
{rain}::rain. {wind}::wind. 0.1::other.
{low}::level(low); {high}::level(high).
0.8::wet :- rain.
0.5::wet :- level(high), wind.
slippery :- wet, \\+ level(low).
query(wet). query(slippery). query(level(_)).
"""
OWN = {"rain": 0.3, "wind": 1.0, "low": 0.4, "high": 0.6}
HEADS = {"rain": "rain", "wind": "wind", "low": "level(low)", "high": "level( high )"}


def afresh(evidence=None, **changes):
    return Program(MODEL.format(**OWN | changes)).marginals(evidence=evidence)


@pytest.fixture(params=["auto", "bdd", "tree"])
def compiled(request):
    return Program(MODEL.format(**OWN)).compile(engine=request.param)


@pytest.mark.parametrize("evidence", [{}, {"wet": True}, {"wind": True, "other": False}])
def test_new_evidence_and_probabilities_give_what_a_new_program_gives(compiled, evidence):
    for changes in [{}, {"rain": 0.9}, {"wind": 0.5, "low": 0.1}, {"rain": 0.0}, {}]:
        found = compiled.marginals(evidence, {HEADS[name]: p for name, p in changes.items()})
        assert dict(found) == pytest.approx(dict(afresh(evidence, **changes)))


def test_announced_atoms_need_no_more_grounding(monkeypatch):
    program = Program(MODEL.format(**OWN))
    compiled = program.compile("wet", observe=["level(_)", "other"], vary="wind")
    monkeypatch.setattr(program, "_model", None)
    found = compiled.marginals({Term("level", "high"): True, "other": True}, {"wind": 0.5})
    assert found == {"wet": pytest.approx(1 - 0.76 * 0.75)}


def test_evidence_replaces_the_models_own():
    compiled = Program("0.3::a. 0.5::b. c :- a ; b. evidence(c, false). query(a).").compile()
    assert compiled.marginals()["a"] == 0
    assert compiled.marginals({"c": True})["a"] == pytest.approx(0.3 / 0.65)
    assert compiled.marginals({"c": None})["a"] == pytest.approx(0.3)


def test_it_follows_a_program_that_grows():
    program = Program("0.5::f(0). q :- f(_).")
    compiled = program.compile(["q", "f(_)"])
    program.add_facts("f", [1], 0.5)
    assert compiled.marginals() == {"q": 0.75, "f(0)": 0.5, "f(1)": 0.5}
    program.add_clauses("q.")
    assert compiled.batch()["q"] == [1]


def test_a_pattern_stands_for_each_instance():
    compiled = Program(
        "0.5::a(1). 0.4::a(2). 0.1::b. q :- a(_) ; b. query(q). query(a(_))."
    ).compile()
    assert compiled.heads("a(_)") == ["a(1)", "a(2)"]
    assert compiled.marginals({"a(_)": False})["q"] == pytest.approx(0.1)
    assert compiled.marginals(None, {"a(_)": 0.2})["q"] == pytest.approx(1 - 0.64 * 0.9)
    assert list(compiled.gradient("q", heads="a(_)")) == ["a(1)", "a(2)"]


def test_what_a_subquery_has_used_cannot_vary():
    compiled = Program("0.5::a. 0.5::c. b :- c, subquery(a, P), P > 0.4.").compile("b")
    assert compiled.marginals(None, {"c": 0.2}) == {"b": 0.2}
    with pytest.raises(InputError, match="subquery"):
        compiled.marginals(None, {"a": 0.1})


def test_an_atom_that_cannot_be_compiled_is_forgotten():
    compiled = Program("0.5::a. odd :- a, \\+odd.").compile("a")
    with pytest.raises(ModelError, match="negation"):
        compiled.marginals({"odd": True})
    assert compiled.marginals() == {"a": 0.5}


def test_a_batch_from_data_frames(compiled):
    found = compiled.batch(pandas.DataFrame({"level(low)": [True, False]}))
    assert found[Term("level", "high")] == pytest.approx([0, 1])


def test_a_batch_agrees_with_single_cases(compiled):
    rain, seen = [0.0, 0.2, 1.0], [True, None, False]
    found = compiled.batch({"wet": seen}, {"rain": rain, "level(low)": 0.25})
    for case in range(3):
        single = compiled.marginals({"wet": seen[case]}, {"rain": rain[case], "level(low)": 0.25})
        assert {atom: row[case] for atom, row in found.items()} == pytest.approx(dict(single))


@pytest.mark.parametrize("evidence", [{}, {"wind": True}, {"wet": True}])
def test_gradients_agree_with_finite_differences(compiled, evidence):
    at = {"rain": np.array([0.3, 0.0]), "wind": np.array([0.9, 0.2]), "level(high)": 0.5}
    gradient = compiled.gradient("slippery", evidence, at)
    here = compiled.batch(evidence, at)["slippery"]
    for head in at:
        there = compiled.batch(evidence, at | {head: at[head] + 1e-7})["slippery"]
        assert gradient[head] == pytest.approx((there - here) / 1e-7, abs=1e-4)


@pytest.mark.parametrize("evidence", [{}, {"wet": [True, False, None]}])
def test_the_gradient_of_a_weighted_sum(compiled, evidence):
    at = {"rain": np.array([0.3, 0.0, 0.6]), "level(high)": 0.5}
    factors = {query: np.array([n - 1.5, n % 2, 0]) for n, query in enumerate(compiled.queries)}
    together = compiled.gradient(factors, evidence, at)
    for head in at:
        parts = [f * compiled.gradient(query, evidence, at)[head] for query, f in factors.items()]
        assert together[head] == pytest.approx(sum(parts))


def test_the_gradient_of_an_impossible_query():
    compiled = Program("0.0::a. 0.5::b. c :- a, b.").compile("c")
    assert compiled.gradient("c", heads=["a", "b"]) == {"a": [0.5], "b": [0.0]}


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"probabilities": {"rain": 1.5}}, ModelError, "between 0 and 1"),
        ({"probabilities": {"rain": float("nan")}}, ModelError, "between 0 and 1"),
        ({"probabilities": {"level(low)": 0.5}}, ModelError, "more than 1"),
        ({"probabilities": {"slippery": 0.5}}, InputError, "not the head"),
        ({"probabilities": {"wet": 0.5}}, InputError, "more than one probability"),
        ({"probabilities": {"rian": 0.5}}, ModelError, "rian/0"),
        ({"evidence": {"wet": "yes"}}, InputError, "True, False or None|numbers"),
        ({"evidence": {"slippery": True, "wet": False}}, ImpossibleEvidenceError, "impossible"),
    ],
)
def test_bad_changes_are_refused_and_leave_it_usable(arguments, error, words):
    compiled = Program(MODEL.format(**OWN)).compile()
    for method in (compiled.marginals, compiled.batch):
        with pytest.raises(error, match=words):
            method(**arguments)
    assert dict(compiled.marginals()) == pytest.approx(dict(afresh()))
