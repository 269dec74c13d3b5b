"""Holds any `Compiled` against the enumeration of worlds."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from tests.worlds import Oracle, random_evidence, random_weights


def close(expected):
    """Relative only, so that tiny values and exact zeros count."""
    return pytest.approx(expected, rel=1e-9, abs=0)


def check_every_method(compiled, problem, seed, cases=6, known=None):
    rng, oracle, program = random.Random(seed), Oracle(problem), problem.program
    weights = [program.weights, *(random_weights(rng, program) for _ in range(cases - 1))]
    evidence = [random_evidence(rng, problem) | (known or {}) for _ in range(cases)]
    for case in zip(weights, evidence, strict=True):
        _check_marginals(compiled, oracle, *case)
        _check_best_world(compiled, oracle, [w * rng.uniform(0.2, 3) for w in case[0]], case[1])
    _check_sample(compiled, oracle, weights[0], evidence[0], seed)
    _check_batch(compiled, oracle, weights, evidence)
    _check_batch(compiled, oracle, weights[:1], evidence)
    _check_batch(compiled, oracle, weights, evidence[:1] * cases)


def _check_marginals(compiled, oracle, weights, evidence):
    total, expected = oracle.marginals(weights, evidence)
    result = compiled.marginals(weights, evidence)
    assert math.exp(result.log_evidence) == close(total)
    if total:
        assert list(result.probabilities) == close(expected)


def _check_best_world(compiled, oracle, weights, evidence):
    best = oracle.best_weight(weights, evidence)
    world = compiled.best_world(weights, evidence)
    assert math.exp(world.log_probability) == close(best)
    if best:
        assert oracle.posterior(weights, evidence)[tuple(world.picks)] == close(best)


def _check_sample(compiled, oracle, weights, evidence, seed, count=1000):
    posterior = oracle.posterior(weights, evidence)
    if total := sum(posterior.values()):
        picks = compiled.sample(weights, evidence, count, np.random.default_rng(seed))
        drawn = Counter(map(tuple, picks.T.tolist()))
        assert drawn.total() == count
        assert all(posterior[world] / total > 1e-8 for world in drawn)
        for world, weight in posterior.items():
            mean = count * weight / total
            assert abs(drawn[world] - mean) <= 5 * math.sqrt(mean) + 4


def _check_batch(compiled, oracle, weights, evidence):
    signs = {
        atom: np.array([2 * case[atom] - 1 if atom in case else 0 for case in evidence], np.int8)
        for atom in set().union(*evidence)
    }
    columns = np.array(weights).T
    marginals = compiled.batch_marginals(columns, signs)
    gradient = compiled.gradient(columns, signs)
    possible = np.flatnonzero(oracle.problem.program.weights)
    for case in range(len(evidence) if signs else len(weights)):
        given = weights[case % len(weights)], evidence[case]
        total, expected = oracle.marginals(*given)
        assert math.exp(marginals.log_evidence[case]) == close(total)
        assert math.exp(gradient.log_evidence[case]) == close(total)
        if total:
            assert marginals.values[:, case].tolist() == close(expected)
            slopes = np.array(oracle.gradient(*given))
            assert gradient.values[possible, case].tolist() == close(slopes[possible].tolist())
