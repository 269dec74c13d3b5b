"""The searches for the best worlds, values and strategies, against enumeration."""

import math
import random
from collections import defaultdict
from functools import cache
from unittest.mock import Mock

import numpy as np
import pytest

from hybrid.engines.optimum import (
    assignment,
    diagrams,
    elimination,
    ordering,
    search,
    strategy,
    tables,
)
from hybrid.engines.optimum.assignment import best_values
from hybrid.engines.optimum.ranking import ranked_worlds
from hybrid.engines.optimum.search import Effort
from hybrid.engines.optimum.strategy import best_strategy
from hybrid.engines.optimum.utility import DecisionProblem
from hybrid.errors import LimitError
from hybrid.ground.program import GroundProgram
from tests.worlds import Builder, agrees, random_choice, random_evidence, random_problem, worlds

SEEDS = range(60)


@pytest.fixture(params=["auto", "bdd", "cramped", "cramped bdd"])
def engine(request, monkeypatch):
    """When cramped, small models take the ways that only large ones would: loose bounds,
    narrow beams and many batches."""
    if request.param.startswith("cramped"):
        monkeypatch.setattr(ordering, "CHEAP_CELLS", 1)
        monkeypatch.setattr(ordering, "_CELLS_PER_VARIABLE", 1)
        monkeypatch.setattr(search, "_BEAMS", (1,))
        monkeypatch.setattr(search, "_BATCH_CELLS", 40)
        monkeypatch.setattr(tables, "_ROOMY_CELLS", 4)
        monkeypatch.setattr(diagrams.DiagramSpace, "_columns", lambda _: 2)
        monkeypatch.setattr(assignment, "_FIRST_TURN_CELLS", 4)
    if request.param == "cramped bdd":
        monkeypatch.setattr(assignment, "FEW_QUERIES", 0)
        monkeypatch.setattr(assignment, "_DIAGRAM_BYTES_PER_CELL", 1 << 24)
        monkeypatch.setattr(strategy, "FEW_CASES", 0)
        monkeypatch.setattr(strategy, "MANY_CASES", 0)
    return "bdd" if request.param.endswith("bdd") else "auto"


def tangled_program(rng):
    """Every choice matters to several atoms; half of the programs have cycles."""
    builder = Builder()
    atoms = [builder.coin(rng.uniform(0.2, 0.8)) for _ in range(5)]
    atoms += builder.choice(*random_choice(rng, 3))[:2]
    leaves, cyclic = list(atoms), rng.random() < 0.5
    for _ in range(7):
        bodies = [rng.sample(atoms, 2) for _ in range(2)]
        signs = [[-x if x in leaves and rng.random() < 0.4 else x for x in b] for b in bodies]
        atoms.append(builder.atom(*signs))
    for _ in range(3 * cyclic):
        builder.rule(rng.choice(atoms[7:10]), rng.choice(atoms[10:]), rng.choice(leaves))
    return builder.program()


@cache
def random_case(seed):
    """A program and possible evidence, with the picks and model of each world that agrees."""
    rng = random.Random(seed)
    while True:
        problem = random_problem(rng.random(), max_worlds=100)
        program, evidence = problem.program, random_evidence(rng, problem)
        if seed % 2:
            program = tangled_program(rng)
            seen = rng.sample(range(2, len(program.rules)), rng.randrange(3))
            evidence = {atom: rng.random() < 0.5 for atom in seen}
        kept = [(picks, true) for picks, true in worlds(program) if agrees(true, evidence)]
        if any(weight(program, picks) for picks, _ in kept):
            return program, evidence, kept


def weight(program, picks, without=()):
    return math.prod(program.choices[c][pick] for c, pick in enumerate(picks) if c not in without)


def holds(literal, true):
    return (abs(literal) in true) == (literal > 0)


def random_literals(rng, program, count):
    return [rng.choice([1, 1, -1]) * rng.randrange(1, len(program.rules)) for _ in range(count)]


@pytest.mark.parametrize("engine", ["auto", "bdd"])
def test_worlds_are_ranked_as_enumeration_ranks_them(engine):
    for seed in SEEDS:
        rng, (program, evidence, kept) = random.Random(seed), random_case(seed)
        weights = {picks: weight(program, picks) for picks, _ in kept}
        count = rng.choice([2, 5, 200])
        found = list(map(tuple, ranked_worlds(program, evidence, count, engine)))
        expected = sorted(filter(None, weights.values()), reverse=True)[:count]
        assert len(set(found)) == len(found), seed
        assert [weights[picks] for picks in found] == pytest.approx(expected, rel=1e-9, abs=0), seed


@pytest.mark.parametrize("prove", [True, False])
def test_best_values_are_those_of_enumeration(engine, prove):
    for seed in SEEDS if prove else SEEDS[:10]:
        rng, (program, evidence, kept) = random.Random(seed), random_case(seed)
        queries = random_literals(rng, program, rng.randint(1, 9))
        joint = defaultdict(float)
        for picks, true in kept:
            joint[tuple(holds(query, true) for query in queries)] += weight(program, picks)
        log_probability, values = best_values(program, queries, evidence, engine, prove)
        own = joint[tuple(map(values.get, queries))]
        assert math.exp(log_probability) == pytest.approx(own, rel=1e-9, abs=0), seed
        assert own >= max(joint.values()) * (1 - 1e-9) if prove else own > 0, seed


def decision_case(seed):
    """A decision problem, and the expected utility of each strategy that the evidence allows."""
    rng, (program, evidence, kept) = random.Random(seed), random_case(seed)
    decided = [choice for choice in range(len(program.choices)) if rng.random() < 0.65]
    decisions = {c: [pick for pick, p in enumerate(program.choices[c]) if p] for c in decided}
    choices = [
        tuple(bool(p) / len(decisions[c]) for p in choice) if c in decisions else choice
        for c, choice in enumerate(program.choices)
    ]
    program = GroundProgram(program.rules, program.outcomes, tuple(choices))
    utilities = {x: rng.uniform(-5, 5) for x in random_literals(rng, program, rng.randint(0, 9))}
    totals, masses = defaultdict(float), defaultdict(float)
    for picks, true in kept:
        if mass := weight(program, picks):
            taken = tuple(picks[choice] for choice in decided)
            masses[taken] += mass
            totals[taken] += mass * sum(u for x, u in utilities.items() if holds(x, true))
    scores = {taken: totals[taken] / masses[taken] for taken in masses}
    return DecisionProblem(program, decisions, utilities, evidence), scores


def test_best_strategy_is_that_of_enumeration(engine):
    for seed in SEEDS:
        problem, scores = decision_case(seed)
        score, picks = best_strategy(problem, engine)
        assert score == pytest.approx(scores[tuple(map(picks.get, problem.decisions))]), seed
        assert score == pytest.approx(max(scores.values())), seed


@pytest.mark.parametrize("scored_by", ["engine", "tables"])
def test_no_single_change_improves_a_local_optimum(scored_by, monkeypatch):
    if scored_by == "engine":
        monkeypatch.setattr(strategy, "FEW_CASES", 0)
        monkeypatch.setattr(strategy, "MANY_CASES", 0)
        monkeypatch.setattr(strategy, "_by_diagram", Mock(side_effect=LimitError("too large")))
    else:
        monkeypatch.setattr(elimination, "_MOST_BITS", 0)
    for seed in SEEDS:
        problem, scores = decision_case(seed)
        score, picks = best_strategy(problem, "auto", prove=False)
        taken = tuple(map(picks.get, problem.decisions))
        assert score == pytest.approx(scores[taken]), seed
        for other, rival in scores.items():
            if sum(a != b for a, b in zip(taken, other, strict=True)) == 1:
                assert rival <= score + 1e-9, seed


def random_tables(rng, count, density):
    """Pairs along a random tree, and more; some cells are ruled out, but never all zeros."""
    pairs = {(a, int(rng.integers(a))) for a in range(1, count)}
    pairs |= {(a, b) for a in range(count) for b in range(a) if rng.random() < density}
    given = [elimination.Table(pair, rng.normal(size=(2, 2))) for pair in sorted(pairs)]
    given[0].values[1] = given[-1].values[1, 0] = -np.inf
    return given, sum(table.over(range(count)) for table in given)


def test_split_tables_still_give_the_best_sum(monkeypatch):
    monkeypatch.setattr(elimination, "_MOST_BITS", 3)
    for seed in range(20):
        given, sums = random_tables(np.random.default_rng(seed), 10, 0.6)
        score, picks = search.best_of_each(
            tables.table_spaces(given, range(10), may_split=True), Effort()
        )
        assert score == pytest.approx(sums.max()) == sums[tuple(map(picks.get, range(10)))]


@pytest.mark.parametrize("engine", ["cramped"], indirect=True)
def test_branching_sums_give_the_best_sum(engine):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        given, sums = random_tables(rng, 15, 0.06)
        maximised = sorted(rng.permutation(15)[:6].tolist())
        sums = np.logaddexp.reduce(sums, axis=tuple(set(range(15)).difference(maximised)))
        score, picks = search.best_of_each(tables.table_spaces(given, maximised), Effort())
        assert score == pytest.approx(sums.max()) == sums[tuple(map(picks.get, maximised))]
