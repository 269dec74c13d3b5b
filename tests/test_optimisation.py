"""mpe, map and dt as users meet them."""

import json
import math
import random
from itertools import product
from pathlib import Path

import pytest

from benchmarks.workloads import workload
from hybrid import (
    HybridWarning,
    ImpossibleEvidenceError,
    InputError,
    LimitError,
    ModelError,
    Program,
)
from hybrid.cli.mpe import world_text

EXAMPLES = Path(__file__).parent.parent / "examples"
CAUSES = "0.1::a. 0.2::b. bad :- a. bad :- b. evidence(bad)."


def test_a_world_shows_heads_and_with_full_the_rest():
    program = Program(CAUSES)
    assert program.mpe() == {"a": False, "b": True}
    assert program.mpe(full=True) == {"a": False, "b": True, "bad": True}
    assert program.mpe(evidence={"b": False}).probability == pytest.approx(0.08)


def test_a_head_is_false_if_its_body_is_or_if_it_is_inhibited():
    program = Program(r"0.1::r. 0.9::w :- r. 0.9::v. 0.8::\+v.")
    world = program.mpe(["w", r"\+v"], free_queries=True, full=True)
    assert world == {"r": False, "w": False, "v": False}
    assert world.probability == pytest.approx(0.9**3 * 0.8)


def test_a_head_that_nothing_asks_for_is_shown_if_it_holds():
    program = Program("0.6::r. 0.2::x; 0.7::y :- r. evidence(x, false).")
    assert program.mpe() == {"r": True, "x": False, "y": True}
    assert program.mpe(evidence={"r": False}) == {"r": False, "x": False}


def test_worlds_say_where_they_depart_from_the_best():
    best, second, *rest = Program("0.1::r.\n0.6::w :- r.\nevidence(w, false).").best_worlds(9)
    assert best == second and len(rest) == 1
    assert "% line 2 picks no head; in the best world, w\n" in world_text(second)


def test_queries_that_cannot_hold_point_to_free_queries():
    program = Program(r"0.3::a. b :- \+a. 0.5::c. query(a). query(b). query(c).")
    with pytest.raises(ModelError, match=r"(?s)a, b cannot hold together.*--free-queries"):
        program.mpe()
    assert program.mpe(free_queries=True)["b"]


@pytest.mark.parametrize("task", ["mpe", "map", "dt"])
def test_impossible_evidence_is_blamed(task):
    program = Program(CAUSES + " query(a). utility(a, 1).")
    with pytest.raises(ImpossibleEvidenceError):
        getattr(program, task)(evidence={"a": False, "b": False})


def test_scores_below_the_range_of_floats(hybrid_command):
    model = "0.001::c(_). evidence(c(X)) :- between(1, 200, X). 0.25::d. query(d)."
    assert world_text(Program(model).mpe()).endswith("% Probability: 2.5e-601\n")
    many = "0.25::c(X,1); 0.25::c(X,2); 0.5::c(X,3). query(c(X,3)) :- between(1, 1100, X)."
    assert hybrid_command("map", "-", stdin=many).stdout.endswith("SCORE: 7.362151829e-332\n")


def test_map_on_a_hidden_chain_agrees_with_marginals():
    program = Program(workload("hmm", 60, 1))
    found = program.map()
    joint = program.marginals([], dict(found)).log_evidence
    assert found.log_probability == pytest.approx(joint - program.marginals([]).log_evidence)
    assert program.map(engine="bdd") == found
    assert found["state(7, s0)"] is found["state(7,s0)"]


@pytest.mark.parametrize("family, size", [("viral", 10), ("upkeep", 11), ("projects", 10)])
def test_dt_agrees_with_trying_every_strategy(family, size):
    text = workload(family, size, 1)
    found = Program(text).dt()
    chancy = Program(text.replace("?::", "0.5::").replace("evidence(", "required("))
    stated = chancy.marginals("utility(_,_)").answers
    worths = {atom.removeprefix("utility(").rsplit(",", 1)[0]: args[1] for atom, args, _ in stated}
    budget = [f"affords({size},{size})"] * (family == "projects")
    strategies = list(product([0.0, 1.0], repeat=size))
    columns = chancy.compile([*worths, *budget]).batch(
        probabilities=dict(zip(found, zip(*strategies, strict=True), strict=True))
    )
    scores = sum(worth * columns[goal] for goal, worth in worths.items())
    for goal in budget:
        scores[columns[goal] < 0.5] = -math.inf
    assert found.utility == pytest.approx(scores.max())
    assert found.utility == pytest.approx(scores[strategies.index(tuple(found.values()))])


def test_many_loosely_coupled_decisions():
    rng = random.Random(1)
    costs = [rng.uniform(1, 3) for _ in range(200)]
    lines = (
        f"?::d({i}). utility(d({i}), {-cost}). ok({i}) :- d({i}); d({max(0, i - 1)})."
        for i, cost in enumerate(costs)
    )
    off, on = 0.0, 4 - costs[0]
    for cost in costs[1:]:
        off, on = max(off, on + 4), max(off, on) + 4 - cost
    found = Program("\n".join([*lines, "utility(ok(_), 4)."])).dt()
    assert found.utility == pytest.approx(max(off, on))


def test_a_decision_that_gains_nothing_is_not_taken():
    found = Program("?::d. 0.1::a; 0.2::b :- d. utility(a,1). utility(b,1). utility(d,-0.3).").dt()
    assert found == {"d": False}


@pytest.mark.parametrize("count", [3, 40])
def test_a_huge_penalty_does_not_drown_small_gains(count):
    program = Program(f"""
        n(X) :- between(1, {count}, X). ?::d(X) :- n(X).
        all(0). all(X) :- n(X), d(X), Y is X-1, all(Y).
        utility(all({count}), -1.0e30). utility(d(X), X) :- n(X).
    """)
    assert [atom for atom, taken in program.dt().items() if not taken] == ["d(1)"]


def test_decision_declarations():
    program = Program("""
        person(a). person(b). option(z). 0.5::r.
        decision(go). decision(m(X)) :- person(X). decision(D) :- option(D).
        decision(w) :- r. decision(r).
        utility(go,1). utility(m(a),2). utility(m(b),-2). utility(z,1). utility(w,2).
    """)
    for found in program.dt(), program.dt():
        assert found == {"go": True, "m(a)": True, "m(b)": False, "w": True, "z": True}
        assert found.utility == pytest.approx(5)
    with pytest.raises(ModelError):
        program.probability("go")


def test_decisions_with_one_head():
    assert Program("n(1). n(2). ?::d :- n(_). utility(d, 1).").dt() == {"d": True}
    program = Program(r"0.5::r. ?::d :- r. ?::d :- \+r. utility((d,r), 3). utility(d, -1).")
    with pytest.warns(HybridWarning, match="d#1"):
        assert program.dt() == {"d#1": True, "d#2": False}


@pytest.mark.parametrize(
    "text, ask, error, words",
    [
        ("0.5::a.", Program.map, ModelError, "no query"),
        ("?::a; 0.5::b. utility(a, 1).", Program.dt, ModelError, "mixes"),
        ("?::a. utility(a, 1.0e200).", Program.dt, ModelError, "utility of a"),
        (CAUSES, lambda program: program.best_worlds(0), InputError, "number of worlds"),
        (CAUSES, lambda program: program.map("a", search="greedy"), InputError, "greedy"),
    ],
)
def test_refusals(text, ask, error, words):
    with pytest.raises(error, match=words):
        ask(Program(text))


def test_dt_prints_problogs_table(hybrid_command):
    done = hybrid_command("dt", EXAMPLES / "umbrella.pl", "-s", "local", "-k", "sdd")
    assert done.stdout == "raincoat:\t0 \numbrella:\t1 \nSCORE: 43.0\n"
    assert "local search" in done.stderr


def test_json(hybrid_command):
    def printed(*arguments, stdin=""):
        return json.loads(hybrid_command(*arguments, "--format", "json", stdin=stdin).stdout)

    worlds = printed("mpe", "-", "--top", "2", stdin=CAUSES)["worlds"]
    assert [world["probability"] for world in worlds] == pytest.approx([0.18, 0.08])
    assert printed("map", "-", stdin=CAUSES + " query(a).")["atoms"] == {"a": False}
    assert printed("dt", EXAMPLES / "umbrella.pl") == {
        "decisions": {"raincoat": False, "umbrella": True},
        "utility": pytest.approx(43),
        "exact": True,
    }


@pytest.mark.parametrize("limit", [{"timeout": 1}, {"memory_limit": 1 << 22}])
def test_a_search_that_is_too_hard_points_to_the_local_one(limit):
    program = Program(workload("viral", 60, 1), memory_limit=limit.get("memory_limit"))
    with pytest.raises(LimitError) as refusal:
        program.dt(timeout=limit.get("timeout"))
    assert "-s local" in refusal.value.hint
    assert "bounds" not in refusal.value.hint


def test_map_that_is_too_hard_points_to_the_local_search():
    with pytest.raises(LimitError, match="-s local"):
        Program(workload("mesh", 9, 1), memory_limit=1 << 20).map()


@pytest.mark.parametrize("clause", ["utility(d,5) :- rain.", "0.3::utility(d,5)."])
def test_an_uncertain_utility_counts_in_full_with_a_warning(clause):
    with pytest.warns(HybridWarning, match="counts in every world"):
        assert Program(f"0.3::rain. ?::d. {clause}").dt().utility == 5


@pytest.mark.parametrize("engine", ["bdd", "tree"])
def test_the_least_probable_worlds_are_the_best_ones_in_reverse(engine):
    program = Program("0.1::a. 0.25::x; 0.75::y. 0.3::b. bad :- a, x. bad :- b. evidence(bad).")
    scores = [world.probability for world in program.best_worlds(20)]
    least = program.best_worlds(20, least=True, engine=engine)
    assert [world.probability for world in least] == pytest.approx(scores[::-1])
    assert program.mpe(least=True, engine=engine) == {"a": True, "b": True, "x": True}


def test_a_local_search_is_exact_where_that_is_quicker(monkeypatch):
    monkeypatch.delattr("hybrid.engines.optimum.strategy.climb")
    program = Program(workload("upkeep", 60, 1))
    assert program.dt(search="local").utility == pytest.approx(program.dt().utility)


def test_a_world_that_nothing_reaches_gets_a_warning():
    with pytest.warns(HybridWarning, match="the world is empty"):
        assert Program("0.5::a.").mpe() == {}
