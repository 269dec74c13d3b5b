"""Explanations through the Python API and the command line."""

import json
import pickle
from itertools import product
from pathlib import Path

import pytest
from pyeda.inter import bddvar, expr2bdd, exprvar
from pytest import approx

from benchmarks.workloads import workload
from hybrid import ImpossibleEvidenceError, InputError, LimitError, NegativeCycleError, Program
from hybrid.tasks.explanation import task

EXAMPLES = Path(__file__).parent.parent / "examples"
LIKES = EXAMPLES / "likes.pl"


def explained(text, goal="q", **options):
    return Program(text).explain(goal, **options)[goal]


@pytest.mark.parametrize(
    ("semantics", "coin", "proofs"),
    [("instance", "l(john,tom)#1", [0.2, 0.04]), ("clause", "l#1", [0.2, 0.05])],
)
def test_likes(semantics, coin, proofs):
    each = Program.from_file(LIKES, semantics=semantics).explain()["l(john, tom)"]
    assert [proof.probability for proof in each.proofs] == approx(proofs)
    assert (each.probability, each.remaining) == (approx(sum(proofs)), 0)
    assert set(each.proofs[0].goals) == {"f(john,mary)", "f(mary,tom)", coin}
    assert each.influences[0] == ("f(john,mary)", 0.5, approx(1), approx(2 * sum(proofs)))


def test_equal_facts_and_parts_of_rules_get_names_of_their_own():
    text = "0.5::a. 0.4::a. 0.3::b. 0.2::c. q :- a, \\+ (b, c). query(q). evidence((a ; b))."
    found = Program(text).explain()
    assert {row.fact for row in found["q"].influences} == {"a#1", "a#2", "b", "c"}
    assert "q :- a, \\+q#1." in found.program
    assert Program("\n".join(found.program)).probability("q") == approx(found["q"].probability)


def test_a_negated_head_has_a_readable_name():
    found = Program("0.3::a. 0.6::q(1). 0.5::\\+q(1) :- a. query(q(1)).").explain()
    assert "q(1) :- q(1)#1, \\+not_q(1)." in found.program
    assert Program("\n".join(found.program)).probability("q(1)") == approx(0.51)


def test_espresso_shortens_what_absorption_cannot():
    each = explained("0.5::a. 0.4::b. 0.1::c. q :- a, b. q :- a, \\+b. q :- \\+a, c.")
    assert each.minimal_proofs == ((("a",), 0.5), (("c",), approx(0.1)))


def test_evidence_that_does_not_bear_on_the_query_is_left_out():
    each = explained("0.5::a. 0.4::b. 0.2::z. q :- a.", evidence={"a ; b": True, "z": True})
    assert each.proofs == ((("a",), approx(0.5 / 0.7)),)


def test_evidence_below_the_range_of_floats():
    text = "0.5::q. 0.001::hit(N) :- q. 0.001::hit(N) :- \\+q."
    each = explained(text + " evidence(hit(N)) :- between(1, 120, N).", proofs=3)
    assert [p for _, p in each.proofs] == approx([0.5])


def test_a_large_cyclic_model_lists_its_best_proofs_and_the_rest():
    program = Program(workload("mesh", 5, 1))
    (each,) = program.explain(pictures=False).values()
    assert len(each.proofs) == len(each.minimal_proofs) == 10
    assert each.diagram_nodes and not each.has_all_minimal_proofs
    assert sum(p for _, p in each.proofs) + each.remaining == approx(
        program.probability(each.query)
    )
    assert program.probability(", ".join(each.proofs[3].goals)) == approx(
        each.proofs[3].probability
    )


def test_the_likeliest_of_very_many_facts_are_found():
    each = explained("P::e(X) :- between(1, 2500, X), P is X/1e7. q :- e(_).", proofs=2)
    assert [proof.goals for proof in each.minimal_proofs] == [("e(2500)",), ("e(2499)",)]


def test_all_proofs_are_refused_past_the_limit(monkeypatch):
    monkeypatch.setattr(task, "MAX_PROOFS", 1)
    with pytest.raises(LimitError, match="too many proofs"):
        Program.from_file(LIKES).explain(proofs=None)


@pytest.mark.parametrize("evidence", [None, {"e(1) ; e(3)": True}])
def test_only_a_models_own_queries_are_skipped_after_much_work(evidence, monkeypatch):
    monkeypatch.setattr(task, "WORK", 1)
    monkeypatch.setattr(task, "PASSES", 0)
    program = Program("0.5::e(X) :- between(1, 3, X). query(e(_)).")
    found = program.explain(evidence=evidence)
    assert [each.is_skipped for each in found.values()] == [False, True, True]
    assert found.to_dict()["probabilities"] == approx(dict(program.marginals(evidence=evidence)))
    assert "2 more queries" in str(found) and "not explained" in found.to_html()
    assert all(each.proofs for each in program.explain("e(_)", evidence).values())


FACTS = "0.3::a. 0.0::never. 0.4::seen. 0.5::e(1,2). 0.5::e(1,3). 0.5::c(r); 0.5::c(g).\n"


@pytest.mark.parametrize(
    ("clause", "goal", "reason"),
    [
        ("q :- a, e(2,X).", "e(2,X)", "matches no clause"),
        ("q :- a, X = 3, X > 4.", "3>4", "fails"),
        ("q :- e(1,X), X > 4.", "X>4", "fails in each instance, as 2>4 does"),
        ("q :- a, \\+a.", "\\+a", "cannot hold together with the goals before it"),
        ("q :- c(r), c(g).", "c(g)", "cannot hold together with the goals before it"),
        ("q :- a, never.", "never", "has probability 0"),
        ("0.0::q :- a.", "0.0::q", "has probability 0"),
        ("q :- a, seen.", "seen", "is ruled out by the evidence"),
        ("q :- a. \\+q.", "q", "is overruled by a cut or a negated head"),
    ],
)
def test_where_a_clause_fails(clause, goal, reason):
    each = explained(FACTS + clause, evidence={"seen": False})
    assert (each.probability, each.proofs) == (0, ())
    assert each.failures == ((2, goal, reason, ()),)


def test_a_failure_is_followed_down_and_stops_at_a_cycle():
    text = "0.5::e(a,b). 0.5::e(b,a).\np(X,Y) :- e(X,Y).\np(X,Y) :- e(X,Z), p(Z,Y)."
    direct, onward = explained(text, "p(a,c)").failures
    assert direct[:3] == (2, "e(a,c)", "matches no clause")
    assert [cause[1:] for cause in onward.causes] == [
        ("e(b,c)", "matches no clause", ()),
        ("p(a,c)", "fails", ()),
    ]


def test_a_clause_behind_a_cut_is_not_followed_for_ever():
    text = "down(0) :- !, fail.\ndown(N) :- M is N-1, down(M)."
    _, second = explained(text, "down(0)").failures
    assert (second.line, second.goal) == (2, "down(-1)")
    assert "too much work" in second.reason


def test_a_model_prints_only_once(capsys):
    Program("0.5::a. q :- a, write(hello), fail.", trusted=True).explain("q")
    assert capsys.readouterr().out.count("hello") <= 1


def test_errors():
    with pytest.raises(ImpossibleEvidenceError):
        explained("0.5::q.", evidence={"q": True, "\\+q": True})
    with pytest.raises(NegativeCycleError):
        explained("0.5::a. q :- a, \\+r. r :- \\+q.")
    with pytest.raises(InputError, match="number of proofs"):
        explained("0.5::q.", proofs=-1)


def test_results_are_plain_values():
    found = Program.from_file(EXAMPLES / "weather.pl").explain()
    assert dict(pickle.loads(pickle.dumps(found))) == dict(found)


def test_dnf_and_bdd_are_pyedas_own():
    program = Program.from_file(LIKES)
    direct, first, *longer = map(
        exprvar, ["f(mary,tom)", "f(john,mary)", "f(mary,pedro)", "f(pedro,tom)", "l(mary,tom)#1"]
    )
    expected = first & exprvar("l(john,tom)#1") & (direct | longer[0] & longer[1] & longer[2])
    dnf = program.dnf("l(john,X)", params={"X": "tom"})
    assert dnf.is_dnf() and len(dnf.xs) == 2 and dnf.equivalent(expected)
    assert program.bdd("l(john,tom)") is expr2bdd(expected)
    assert program.dnf("l(tom,john)").is_zero() and program.bdd("\\+l(tom,john)").is_one()
    with pytest.raises(InputError, match="3 answers"):
        program.dnf("l(john,X)")


def test_formulas_over_a_choice_among_heads():
    program = Program("0.2::d(1); 0.3::d(2); 0.1::d(3). 0.5::up. q :- d(1). q :- \\+d(2), up.")
    for formula, variable in [(program.bdd("q"), bddvar), (program.dnf("q"), exprvar)]:
        for face, up in product([1, 2, 3], [False, True]):
            world = {"d(1)": face == 1, "d(2)": face == 2, "up": up}
            value = formula.restrict({variable(name): int(v) for name, v in world.items()})
            assert value.is_one() if face == 1 or (face != 2 and up) else value.is_zero()


def test_a_dnf_that_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr("hybrid.tasks.explanation.objects.MAX_MINIMAL_PROOFS", 100)
    with pytest.raises(LimitError, match="more than 100 proofs"):
        Program(workload("mesh", 5, 1)).dnf("path(n0_0,n4_4)")


def test_command_line_text(hybrid_command):
    output = hybrid_command("explain", EXAMPLES / "weather.pl").stdout
    titles = ["Transformed program", "Proofs", "Probabilities", "Influences", "Failures"]
    places = [output.index(f"{title}\n{'-' * len(title)}\n") for title in titles]
    assert places == sorted(places)
    assert "raining :- cloudy, raining#1.  % P=0.24\n" in output
    assert "funny :- fail.\n" in output
    assert "raining:\t0.24" in output


@pytest.mark.parametrize("flags", [["--format", "json"], ["--web"]])
def test_command_line_json(flags, hybrid_command):
    done = hybrid_command("explain", LIKES, *flags, "-n", "1", "-q", "l(mary,tom)")
    (each,) = json.loads(done.stdout)["explanations"]
    assert each["proofs"] == [{"goals": ["f(mary,tom)"], "probability": approx(0.5)}]
    assert each["remaining"] == approx(0.1)
