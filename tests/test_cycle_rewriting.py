"""Transposed and linearised cycles mean what the originals do, and are cheaper."""

import random
from collections import defaultdict
from itertools import product

import pytest

from hybrid import Program
from hybrid.ground.graph import derived_components
from hybrid.ground.linearise import linearise_closures
from hybrid.ground.transpose import transpose_cycles
from tests.worlds import Builder, model, worlds


def edges_of(builder, rng, size):
    """A ring with chords. Some edges are certain, negated or share their coin."""
    coins = [builder.coin(0.5) for _ in range(5)]
    pairs = [(node, (node + 1) % size) for node in range(size)]
    pairs += [(rng.randrange(size), rng.randrange(size)) for _ in range(3)]
    return [(*pair, rng.choices([*coins, -coins[0]], k=rng.choice([0, 1, 1, 2]))) for pair in pairs]


def assert_same_meaning(program, rewritten):
    atoms = set(range(len(program.rules)))
    for picks, true in worlds(program):
        assert model(rewritten, picks) & atoms == true


def test_transposed_cycles_hold_in_the_same_worlds():
    changed = 0
    for seed in range(60):
        rng, builder = random.Random(seed), Builder()
        edges, path = edges_of(builder, rng, 4), defaultdict(builder.atom)
        read, roots = rng.sample(range(4), rng.choice([1, 2])), []
        for target in range(4):
            for start, end, guard in edges:
                builder.rule(path[start, target], *guard, path[end, target])
                if end == target:
                    builder.rule(path[start, target], *guard)
            if rng.random() < 0.3 and roots:
                builder.rule(path[rng.randrange(4), target], -roots[-1])
            used = [path[node, target] for node in read]
            bodies = [[[atom] for atom in used], [used], [[-used[0]], used[-1:]]][seed % 3]
            roots.append(builder.atom(*bodies) if rng.random() < 0.8 else used[0])
        program = builder.program()
        rewritten = transpose_cycles(program, list(derived_components(program.rules, roots)), roots)
        changed += rewritten is not program
        assert_same_meaning(program, rewritten)
    assert changed > 40


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("complete", [False, True])
def test_only_a_complete_closure_is_made_linear(loops, complete):
    for seed in range(15):
        rng, builder = random.Random(seed), Builder()
        path = defaultdict(builder.atom)
        for start, end, guard in edges_of(builder, rng, 4):
            if loops or start != end:
                builder.rule(path[start, end], *guard)
        missing = None if complete else tuple(rng.sample(range(4), 3))
        for x, y, z in product(range(4), repeat=3):
            if (x, y, z) != missing and (loops or len({x, y, z}) == 3):
                builder.rule(path[x, z], path[x, y], path[y, z])
        program = builder.program()
        components = list(derived_components(program.rules, path.values()))
        rewritten = linearise_closures(program, components)
        assert (rewritten is not program) == complete
        assert_same_meaning(program, rewritten)


@pytest.mark.parametrize("body", ["e(X,Z), p(Z,Y)", "p(X,Z), e(Z,Y)", "p(X,Z), p(Z,Y)"])
@pytest.mark.parametrize("query", ["p(0,_)", "p(_,0)"])
def test_one_to_all_is_narrow_however_the_recursion_is_written(body, query):
    ring = Program(f"""
        0.9::line(X,Y) :- between(0, 19, X), Y is (X+1) mod 20.
        e(X,Y) :- line(X,Y) ; line(Y,X).
        p(X,Y) :- e(X,Y).
        p(X,Y) :- {body}.
    """)
    found = ring.marginals(query, engine="tree")
    for node in range(1, 20):
        expected = 0.9**node + 0.9 ** (20 - node) - 0.9**20
        assert found[query.replace("_", str(node))] == pytest.approx(expected)
