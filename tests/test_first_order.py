"""From text to number, against enumeration. HYBRID_TEST_SEEDS sets how many programs."""

import os
import random
from collections import Counter

import pytest

from hybrid import Program
from tests.first_order import ARITY, distribution, random_program, source

SEEDS = range(int(os.environ.get("HYBRID_TEST_SEEDS", "120")))
EVERYTHING = [f"{name}({','.join('_' * n)})" if n else name for name, n in ARITY.items()]


def some_evidence(worlds, rng):
    """True of one possible world, so that it is never impossible."""
    possible = [world for world, p in worlds.items() if p > 0]
    atoms = sorted(set().union(*possible))
    world = rng.choice(possible)
    return {atom: atom in world for atom in rng.sample(atoms, min(len(atoms), rng.randint(0, 2)))}


def conditioned(worlds, evidence):
    kept = {w: p for w, p in worlds.items() if all((a in w) == v for a, v in evidence.items())}
    total = sum(kept.values())
    return {world: p / total for world, p in kept.items() if p > 0}


@pytest.mark.parametrize("seed", SEEDS)
def test_marginals(seed):
    clauses = random_program(seed)
    worlds = distribution(clauses)
    evidence = some_evidence(worlds, random.Random(seed))
    expected = Counter()
    for world, p in conditioned(worlds, evidence).items():
        expected.update(dict.fromkeys(world, p))
    program = Program(source(clauses))
    for engine in ("pyeda", "bdd", "tree"):
        found = program.marginals(EVERYTHING, evidence, engine=engine)
        assert {atom: p for atom, p in found.items() if p > 0} == pytest.approx(dict(expected))


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_collections(seed):
    clauses = random_program(seed)
    expected = Counter()
    for world, p in distribution(clauses).items():
        count = sum(atom.startswith("q(") for atom in world)
        expected.update({f"counted({count})": p, f"listed({count})": p})
        expected[f"tested({'yes' if 't(a)' in world or 'p(b)' in world else 'no'})"] += p
    program = Program(f"""{source(clauses)}
        counted(N) :- all_or_none(X-Y, q(X,Y), L), length(L, N).
        listed(N) :- findall(X-Y, q(X,Y), L), sort(L, Set), length(Set, N).
        tested(V) :- ( t(a) -> V = yes ; \\+ p(b) -> V = no ; V = yes ).
    """)
    found = program.marginals(["counted(_)", "listed(_)", "tested(_)"], timeout=60)
    assert {a: p for a, p in found.items() if p > 0} == pytest.approx(dict(+expected))
