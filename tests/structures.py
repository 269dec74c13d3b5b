"""Ground programs of particular shapes, too large to enumerate."""

import math
from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from hybrid.engines.protocol import Problem
from tests.worlds import Builder


def shares(rng, count):
    drawn = [rng.uniform(0.1, 1) for _ in range(count)]
    return [share / sum(drawn) for share in drawn]


class Network(NamedTuple):
    problem: Problem
    nodes: list[list[int]]
    """Each node's values."""


def bayesian_network(rng, nodes, most_worlds=math.inf):
    """Many rows are certain, and siblings often share all their parents."""
    builder = Builder()
    values, parents = [], []
    for node in range(nodes):
        if rng.random() < 0.6:
            parents = rng.sample(values, min(len(values), rng.choice([1, 2, 2])))
        rows = list(product(*parents))
        own = [builder.atom() for _ in range(rng.randint(2, 3))]
        for number, row in enumerate(rows):
            heads = [own[number % len(own)]]
            if number == len(rows) - 1 and number < len(own):
                heads = own[number:]
            elif most_worlds > 8 and node and rng.random() < 0.4:
                heads += rng.sample([atom for atom in own if atom not in heads], 1)
            most_worlds /= len(heads)
            for head, outcome in zip(heads, builder.choice(*shares(rng, len(heads))), strict=True):
                builder.rule(head, *row, outcome)
        values.append(own)
    atoms = tuple(atom for own in values for atom in own)
    problem = Problem(builder.program(), atoms, tuple(rng.sample(atoms, 3)))
    return Network(problem, values)


def tangle(rng):
    """Two cycles of six atoms, some with long recursive bodies; one uses the other's negation."""
    builder = Builder()
    lower = [builder.coin(rng.uniform(0.2, 0.8)) for _ in range(3)]
    for _ in range(2):
        atoms = [builder.atom() for _ in range(6)]
        for atom in rng.sample(atoms, 3):
            builder.rule(atom, rng.choice(lower) * rng.choice([1, -1]), builder.coin(0.6))
        for place, atom in enumerate(atoms):
            builder.rule(atom, atoms[place - 1], builder.coin(rng.uniform(0.2, 0.8)))
        for length in 1, 2, 3:
            builder.rule(rng.choice(atoms), *rng.sample(atoms, length), rng.choice(lower))
        lower = [*lower, *rng.sample(atoms, 2)]
    return Problem(builder.program(), tuple(atoms), tuple(rng.sample(lower, 3)))


def wide_rules(rng):
    """Long bodies, wide disjunctions, and many-valued heads that depend on either."""
    builder = Builder()
    atoms = [builder.coin(rng.uniform(0.2, 0.8)) for _ in range(9)]

    def body(length):
        return [atom * rng.choice([1, 1, -1]) for atom in rng.sample(atoms, length)]

    for _ in range(2):
        atoms.append(
            builder.atom(*[[*body(rng.randint(1, 3)), builder.coin(0.3)] for _ in range(8)])
        )
        long = body(8)
        atoms += [builder.atom([*long, outcome]) for outcome in builder.choice(0.2, 0.3, 0.5)[:2]]
        heads, tests = [builder.atom() for _ in range(3)], body(7)
        for depth, test in enumerate(tests):  # a decision list
            for head, outcome in zip(heads, builder.choice(*shares(rng, 3)), strict=True):
                builder.rule(head, *[-earlier for earlier in tests[:depth]], test, outcome)
        atoms += heads
    return Problem(builder.program(), tuple(atoms), tuple(rng.sample(atoms[9:], 3)))


class Chain(NamedTuple):
    problem: Problem
    evidence: dict[int, bool]
    log_evidence: float
    last_state: float


def hidden_chain(length):
    """A hidden Markov model, with the answers of the forward algorithm."""
    moves = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.3, 0.3, 0.4]])
    signals, belief = np.array([0.9, 0.5, 0.2]), np.array([0.5, 0.3, 0.2])
    builder = Builder()
    states, queries, evidence, log_evidence = builder.choice(*belief), [], {}, 0.0
    for time in range(length):
        rows = [builder.choice(*row) for row in moves.tolist()]
        states = [
            builder.atom(*zip(states, column, strict=True)) for column in zip(*rows, strict=True)
        ]
        signal = builder.atom(*zip(states, map(builder.coin, signals.tolist()), strict=True))
        evidence[signal] = seen = time % 3 == 0
        queries.append(states[0])
        belief = belief @ moves * (signals if seen else 1 - signals)
        log_evidence += math.log(belief.sum())
        belief /= belief.sum()
    problem = Problem(builder.program(), tuple(queries), tuple(evidence))
    return Chain(problem, evidence, log_evidence, belief[0])


def grid(side):
    """A path from corner to corner, along rows, columns and diagonals."""
    builder = Builder()
    path = defaultdict(builder.atom)
    builder.rule(path[side - 1, side - 1])
    for x, y, (right, down) in product(range(side), range(side), [(1, 0), (0, 1), (1, 1)]):
        if max(x + right, y + down) < side:
            builder.rule(path[x, y], builder.coin(0.5), path[x + right, y + down])
    return Problem(builder.program(), (path[0, 0],))


def diagnosis(rng, diseases, findings):
    """Two layers: each finding is a noisy-or of six diseases and a leak."""
    builder = Builder()
    causes = [builder.coin(0.1) for _ in range(diseases)]
    effects = [
        builder.atom([builder.coin(0.01)], *[(c, builder.coin(0.5)) for c in rng.sample(causes, 6)])
        for _ in range(findings)
    ]
    return Problem(builder.program(), tuple(causes), tuple(effects))


def fan(heads, own_causes=False):
    """A disjunction with a queried child for each head. The first child may be observed."""
    builder = Builder()
    picks = builder.choice(*[1 / heads] * heads)
    causes = [builder.coin(0.5) for _ in picks]
    children = [builder.atom(body) for body in zip(picks, causes, strict=True)]
    anything = [builder.atom(*zip(causes))] if own_causes else []
    return Problem(builder.program(), (*children, *anything), (children[0],))


def at_least(wanted, tosses):
    """A threshold, which a diagram counts in few nodes although its treewidth is high."""
    builder = Builder()
    reached = [builder.atom([])] + [builder.atom() for _ in range(wanted)]
    for _ in range(tosses):
        coin = builder.coin(0.5)
        reached[1:] = [builder.atom([reached[n + 1]], [reached[n], coin]) for n in range(wanted)]
    return Problem(builder.program(), (reached[-1],))
