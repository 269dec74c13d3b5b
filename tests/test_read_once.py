"""Queries that are answered without an engine."""

import random

import pytest

from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Problem
from hybrid.engines.read_once import ReadOnce
from tests.engine_checks import check_every_method, close
from tests.worlds import Builder, random_choice


def random_formulas(rng):
    """Each atom takes its literals from those before it, and now and then one a second time."""
    b = Builder()
    unused = [rng.choice(b.choice(*random_choice(rng, rng.choice([2, 2, 3])))) for _ in range(6)]

    def literal():
        is_fresh = unused and rng.random() < 0.9
        atom = unused.pop() if is_fresh else rng.randrange(1, len(b.rules))
        return rng.choice([atom, -atom])

    for _ in range(4):
        bodies = [[literal() for _ in range(rng.randint(1, 2))] for _ in range(rng.randint(0, 2))]
        unused.insert(rng.randint(0, len(unused)), b.atom(*bodies))
    atoms = range(1, len(b.rules))
    return Problem(b.program(), tuple(atoms[-6:]), tuple(rng.sample(atoms, rng.randint(0, 1))))


def test_every_method_agrees_with_enumeration():
    shares = set()
    for seed in range(50):
        problem = random_formulas(random.Random(seed))
        check_every_method(compile_problem(problem), problem, seed, cases=3)
        shares.add((len(ReadOnce(problem).queries), bool(problem.observed)))
    assert {(0, False), (5, False), (6, False), (4, True)} <= shares


def test_a_tiny_probability_survives_negation():
    b = Builder()
    nearly_certain = b.choice(1 - 1e-30, 1e-30)[0], b.choice(1e-40, 1 - 1e-40)[1]
    neither = b.atom([-b.atom(*zip(nearly_certain))])
    program = b.program()
    read_once = ReadOnce(Problem(program, (neither,)))
    assert read_once.probabilities(program.weights) == close([1e-70])


@pytest.mark.parametrize("length", [5, 500])
def test_queries_that_mostly_overlap_are_left_to_an_engine(length):
    b = Builder()
    chain = [b.coin(0.5)]
    for _ in range(length):
        chain.append(b.atom([chain[-1], b.coin(0.5)]))
    taken = ReadOnce(Problem(b.program(), tuple(chain))).queries
    assert taken == (chain if length == 5 else [])
