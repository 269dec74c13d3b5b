"""From text to result, in every mode and on every engine, against enumeration."""

import math
import random
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import product

import pytest
from pytest import approx

from hybrid import Program
from tests.first_order import (
    EVERYTHING,
    Clause,
    agrees,
    conditioned,
    distribution,
    each_world,
    random_program,
    seeds,
    some_evidence,
    source,
    text,
)

ENGINES = ("auto", "pyeda", "bdd", "tree")


class Case:
    def __init__(self, seed):
        self.seed, self.rng = seed, random.Random(seed)
        self.clauses = random_program(seed)
        self.prior = distribution(self.clauses)
        self.evidence = some_evidence(self.prior, self.rng)
        self.posterior = conditioned(self.prior, self.evidence)
        self.program = Program(source(self.clauses))
        self.atoms = sorted(set().union(*self.prior))

    @cached_property
    def marginals(self):
        return {a: sum(p for w, p in self.posterior.items() if a in w) for a in self.atoms}

    def some_atoms(self, count):
        return self.rng.sample(self.atoms, min(count, len(self.atoms)))

    def joint(self, atoms):
        found = Counter()
        for world, p in self.posterior.items():
            found[world.intersection(atoms)] += p
        return found


@pytest.fixture(scope="module", params=seeds(60))
def case(request):
    return Case(request.param)


def possible(probabilities):
    return {atom: p for atom, p in probabilities.items() if p > 0}


def test_marginals(case):
    for engine in ENGINES:
        found = case.program.marginals(EVERYTHING, case.evidence, engine=engine)
        assert possible(found) == approx(possible(case.marginals))


def test_mpe_is_part_of_a_best_world(case):
    worlds = [(true, p) for true, p in each_world(case.clauses) if agrees(true, case.evidence)]
    for engine in ENGINES:
        found = case.program.mpe(case.atoms, case.evidence, free_queries=True, engine=engine)
        best = max(p for true, p in worlds if agrees(true, found))
        assert best == approx(max(p for _, p in worlds))


def test_map(case):
    atoms = case.some_atoms(4)
    joint = case.joint(atoms)
    for engine in ENGINES:
        found = case.program.map(atoms, case.evidence, engine=engine)
        best = approx(max(joint.values()))
        assert (found.probability, joint[frozenset(filter(found.get, atoms))]) == (best, best)


def test_dt(case):
    options = [("e", "a", "b"), ("f", "b")]
    utilities = {atom: case.rng.randint(-9, 9) for atom in case.some_atoms(4)}
    scores = []
    for taken in product([False, True], repeat=2):
        facts = [Clause(((None, atom),)) for atom, yes in zip(options, taken, strict=True) if yes]
        worlds = each_world(case.clauses + facts)
        scores.append(sum(p * utilities.get(atom, 0) for true, p in worlds for atom in true))
        scores[-1] -= sum(taken) / 2
    lines = [f"?::d{n}. {text(a)} :- d{n}. utility(d{n}, -0.5)." for n, a in enumerate(options)]
    lines += [f"utility({atom}, {value})." for atom, value in utilities.items()]
    program = Program("\n".join([source(case.clauses), *lines]))
    for engine in ENGINES:
        found = program.dt(engine=engine)
        best = approx(max(scores))
        assert (found.utility, scores[2 * found["d0"] + found["d1"]]) == (best, best)


def test_estimates_and_bounds(case):
    found = case.program.estimate(case.atoms, case.evidence, n=20_000, seed=case.seed)
    assert dict(found) == approx(case.marginals, abs=0.02)
    for bounds in case.program.iter_bounds(case.atoms, case.evidence):
        assert all(
            low - 1e-9 <= case.marginals[a] <= high + 1e-9 for a, (low, high) in bounds.items()
        )
    assert bounds.width < 1e-8


def test_proofs(case):
    atoms = case.some_atoms(3)
    found = case.program.explain(atoms, case.evidence, proofs=None, pictures=False)
    totals = [sum(p for _, p in found[atom].proofs) for atom in atoms]
    assert totals == approx([case.marginals[atom] for atom in atoms])


def test_worlds_and_the_ground_program(case):
    worlds = case.program.worlds(case.atoms, case.evidence)
    found = {frozenset(world.true): world.probability for world in worlds}
    assert found == approx(dict(case.joint(worlds.atoms)))
    for break_cycles in (False, True):
        ground = case.program.ground(case.atoms, case.evidence, break_cycles=break_cycles)
        assert dict(Program(ground).marginals()) == approx(case.marginals)


@pytest.mark.filterwarnings("ignore:the examples say nothing")
def test_the_score_of_lfi_is_the_log_likelihood(case):
    def with_labels(labels):
        return [
            replace(clause, heads=((next(labels), clause.heads[0][1]),))
            if clause.heads[0][0] in (0.6, 0.7)
            else clause
            for clause in case.clauses
        ]

    def log_likelihood(worlds):
        return sum(math.log(sum(p for w, p in worlds.items() if agrees(w, e))) for e in examples)

    drawn = case.rng.choices(list(case.prior), list(case.prior.values()), k=8)
    examples = [{atom: atom in world for atom in case.some_atoms(3)} for world in drawn]
    program = Program(source(with_labels(iter(["t(0.6)"] * 99))) + " t(0.5)::idle.")
    for engine in ("bdd", "tree"):
        learnt = program.learn([{"idle": True}, *examples], max_steps=3, engine=engine)
        worlds = distribution(with_labels(iter(learnt.values)))
        assert learnt.log_likelihood == approx(log_likelihood(worlds), abs=1e-7)


def test_collections(case):
    expected = Counter()
    for world, p in case.prior.items():
        count = sum(atom.startswith("q(") for atom in world)
        expected.update({f"counted({count})": p, f"listed({count})": p})
        expected[f"tested({'yes' if 't(a)' in world or 'p(b)' in world else 'no'})"] += p
    program = Program(f"""{source(case.clauses)}
        counted(N) :- all_or_none(X-Y, q(X,Y), L), length(L, N).
        listed(N) :- findall(X-Y, q(X,Y), L), sort(L, Set), length(Set, N).
        tested(V) :- ( t(a) -> V = yes ; \\+ p(b) -> V = no ; V = yes ).
    """)
    found = program.marginals(["counted(_)", "listed(_)", "tested(_)"], timeout=60)
    assert possible(found) == approx(dict(+expected))
