"""Marginals in plain Python, which for a small tree are done before numpy could be loaded."""

from collections.abc import Sequence
from functools import cache
from math import inf, log

from hybrid.engines.protocol import Evidence, Marginals, Problem
from hybrid.engines.tree.contraction import Contraction
from hybrid.engines.tree.limits import SMALLEST_CELL, Underflow
from hybrid.engines.tree.plan import Plan

type _Table = list[float]


def scalar_marginals(
    problem: Problem, plan: Plan, weights: Sequence[float], evidence: Evidence
) -> Marginals:
    """For a network without levels, in which no cell exceeds 1. Nothing is scaled."""
    network = plan.network
    tables = [factor.table(problem.program, weights) for factor in network.factors]
    for atom, seen in evidence.items():
        port, values = network.port_values(atom, not seen)
        for value in values:
            tables[port][value] = 0.0
    tables += [[]] * (plan.node_count - len(tables))
    terms_of = cache(Contraction.terms)
    products = [
        (terms_of(step.contraction), step.cells, *nodes)
        for step in plan.steps
        for nodes in zip(step.nodes, step.lefts, step.rights, strict=True)
    ]

    for terms, cells, node, left, right in products:
        first, second = tables[left], tables[right]
        tables[node] = result = [0.0] * cells
        for i, j, k in zip(*terms, strict=True):
            result[k] += first[i] * second[j]
    if any(min(filter(None, table), default=1) < SMALLEST_CELL for table in tables):
        raise Underflow
    totals = {root: tables[root][0] for root in plan.roots}
    if not all(totals.values()):
        return Marginals(-inf, [0.0] * len(problem.queries))

    adjoints: dict[int, _Table] = {root: [1 / total] for root, total in totals.items()}
    for terms, _, node, left, right in reversed(products):
        first, second, outer = tables[left], tables[right], adjoints.pop(node)
        adjoints[left] = of_first = [0.0] * len(first)
        adjoints[right] = of_second = [0.0] * len(second)
        for i, j, k in zip(*terms, strict=True):
            of_first[i] += outer[k] * second[j]
            of_second[j] += outer[k] * first[i]

    @cache
    def posterior(port: int) -> _Table:
        shares = [a * b for a, b in zip(adjoints[port], tables[port], strict=True)]
        whole = sum(shares)
        return [share / whole for share in shares]

    asked = (network.port_values(query, True) for query in problem.queries)
    found = [min(1.0, sum([posterior(port)[v] for v in values], 0.0)) for port, values in asked]
    return Marginals(sum(map(log, totals.values()), 0.0), found)
