"""Evaluates a diagram for one set of weights, in plain Python: for small or narrow diagrams."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from hybrid.engines.bdd.diagram import TRUE_NODE, Diagram
from hybrid.engines.prior import log
from hybrid.engines.protocol import Marginals

type Number = Any
"""A float, or a Decimal where floats would underflow."""


def probabilities(diagram: Diagram, weights: Sequence[float]) -> list[float]:
    """The probability of each root."""
    values = _upward(diagram, _branch_weights(diagram, weights))
    return [min(1.0, float(values[root])) for root in diagram.nodes.roots]


def conditionals(diagram: Diagram, weights: Sequence[float], selectors: range) -> Marginals:
    """The root's value, and relative to it the derivative by each selector."""
    total, joints = _joints(diagram, _branch_weights(diagram, weights), selectors)
    if total > 1e-10 or min([total, *joints]) > 1e-290:
        return Marginals(math.log(total), [min(1.0, joint / total) for joint in joints])

    import decimal

    with decimal.localcontext(decimal.Context(prec=19, Emin=decimal.MIN_EMIN)) as context:
        table = list(map(context.create_decimal_from_float, _branch_weights(diagram, weights)))
        total, joints = _joints(diagram, table, selectors)
        if not total:
            return Marginals(-math.inf, [0.0] * len(joints))
        return Marginals(float(total.ln()), [min(1.0, float(joint / total)) for joint in joints])


def best_slots(diagram: Diagram, weights: Sequence[float]) -> list[int] | None:
    """The outcomes on the root's heaviest path, or None if every path weighs 0.

    A choice that the path skips is free to take its heaviest outcome.
    """
    layout, (_, lows, highs, (node,)) = diagram.layout, diagram.nodes
    heaviest = [max(layout.slots[a:b], key=weights.__getitem__) for a, b in layout.branches]
    logs = [log(weights[slot]) for slot in heaviest]
    table = [0.0] * (len(logs) + 1)
    for branch, weight in enumerate(logs):
        root = 2 * layout.roots[layout.variables[branch // 2].choice]
        table[branch] = weight - max(logs[root : root + 2]) if weight > -math.inf else weight
    low_labels, high_labels = diagram.labels
    values = [-math.inf, 0.0]
    for low, high, a, b in islice(zip(lows, highs, *diagram.labels, strict=True), 2, None):
        values.append(max(table[a] + values[low], table[b] + values[high]))
    if values[node] == -math.inf:
        return None
    slots = []
    while node != TRUE_NODE:
        if table[high_labels[node]] + values[highs[node]] == values[node]:
            label, node = high_labels[node], highs[node]
        else:
            label, node = low_labels[node], lows[node]
        if label >= 0:
            slots.append(heaviest[label])
    return slots


def _branch_weights(diagram: Diagram, weights: Sequence[float]) -> list[float]:
    """By label. Each is a sum of weights, never a difference, so tiny ones are kept."""
    ordered = list(map(weights.__getitem__, diagram.layout.slots))
    branches = diagram.layout.branches
    return [*[ordered[a] if b - a == 1 else sum(ordered[a:b]) for a, b in branches], 1.0]


def _upward(diagram: Diagram, table: list[Number]) -> list[Number]:
    nodes = zip(diagram.nodes.lows, diagram.nodes.highs, *diagram.labels, strict=True)
    values = [0 * table[-1], table[-1]]
    for low, high, a, b in islice(nodes, 2, None):
        values.append(table[a] * values[low] + table[b] * values[high])
    return values


def _joints(diagram: Diagram, table: list[Number], selectors: range) -> tuple[Number, list[Number]]:
    variables, lows, highs, (root,) = diagram.nodes
    values = _upward(diagram, table)
    if not selectors:
        return values[root], []
    zero, one = values[:2]
    joints = {diagram.layout.roots[selector]: zero for selector in selectors}
    low_labels, high_labels = diagram.labels
    reach = [zero] * len(values)
    reach[root] = one
    for node in range(root, TRUE_NODE, -1):
        if mass := reach[node]:
            reach[lows[node]] += mass * table[low_labels[node]]
            reach[highs[node]] += mass * table[high_labels[node]]
            if variables[node] in joints:
                joints[variables[node]] += mass * values[highs[node]]
    return values[root], list(joints.values())
