"""Posteriors and their derivatives, for a batch of cases that differ in evidence or weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hybrid.engines.protocol import Compiled, EvidenceBatch, Floats
from hybrid.errors import ImpossibleEvidenceError
from hybrid.ground.grounding import Root

type Signs = Sequence[tuple[Root, Any]]
"""Each observed root, with 1 for the cases in which it holds, -1 where it fails, and else 0."""


def _by_atom(signs: Signs) -> tuple[EvidenceBatch, Any]:
    """The batch's evidence, and the cases in which two roots contradict each other."""
    evidence: dict[int, Any] = {}
    contradictory = np.False_
    for root, sign in signs:
        new, old = sign * np.sign(root.literal), evidence.get(abs(root.literal), 0)
        contradictory = contradictory | (new * old < 0)
        evidence[abs(root.literal)] = np.where(new, new, old).astype(np.int8)
    return evidence, contradictory


def posteriors(compiled: Compiled, weights: Floats, signs: Signs) -> Floats:
    evidence, contradictory = _by_atom(signs)
    log_evidence, values = compiled.batch_marginals(weights, evidence)
    impossible = contradictory | (log_evidence == -math.inf)
    if impossible.any():
        raise ImpossibleEvidenceError(f"the evidence is impossible in case {impossible.argmax()}")
    return values


def slopes(
    compiled: Compiled,
    weights: Floats,
    signs: Signs,
    asked: Sequence[Root],
    p: Floats,
    factors: Floats,
) -> Floats:
    """By slot and case. One pass serves every query and case whose factor is not 0."""
    slope = np.zeros((len(weights), p.shape[1]))
    queries, cases = np.nonzero(factors)
    if not len(cases):
        return slope
    # d log P is undefined where P is 0, so there the query's negation stands in.
    chance = p[queries, cases]
    own = [(root, (queries == n) * np.where(chance > 0, 1, -1)) for n, root in enumerate(asked)]
    given = [(root, sign[cases]) for root, sign in signs]
    columns = weights[:, cases] if weights.shape[1] > 1 else weights
    joint = compiled.gradient(columns, _by_atom([*given, *own])[0]).values
    if signs:
        joint = joint - compiled.gradient(weights, _by_atom(signs)[0]).values[:, cases]
    scales = factors[queries, cases] * np.where(chance > 0, chance, -1.0)
    np.add.at(slope.T, cases, (joint * scales).T)
    return slope
