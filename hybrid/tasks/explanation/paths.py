"""What a diagram's paths to true say: the likeliest of them, and the weight of each outcome."""

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from hybrid.engines.bdd.diagram import TRUE_NODE, Diagram
from hybrid.engines.prior import log
from hybrid.job import checkpoint

type Conditions = dict[int, list[int]]
"""For some choices, the outcomes that are allowed."""
type _Trail = tuple[int, _Trail] | None
"""The labels of the edges taken, last first."""


class Path(NamedTuple):
    conditions: Conditions
    log_probability: float


class Paths:
    """All numbers are logarithms, since the evidence may be less likely than any float."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.root = diagram.nodes.roots[0]
        layout = diagram.layout
        weights = [layout.program.weights[slot] for slot in layout.slots]
        self._logs = [*(log(sum(weights[a:b])) for a, b in layout.branches), 0.0]
        self.totals = [-math.inf, 0.0]
        """By node: the weight of all its paths."""
        self._bests = [-math.inf, 0.0]
        self._weigh_nodes()

    @property
    def log_probability(self) -> float:
        return self.totals[self.root]

    def likeliest(self, limit: int) -> tuple[list[Path], float]:
        """The heaviest paths in order, and the weight of all others.

        Each entry of the queue is a way into the diagram that no listed path has taken. It is
        ranked by the best path that it leads to, so a path costs only its own length.
        """
        bests, found = self._bests, list[Path]()
        queue: list[tuple[float, int, int, float, _Trail]] = []
        if bests[self.root] > -math.inf:
            queue.append((0.0, 0, self.root, 0.0, None))
        pushed = 0
        while queue and len(found) < limit:
            checkpoint()
            _, _, node, weight, trail = heapq.heappop(queue)
            while node != TRUE_NODE:
                ways = [(weight + self._logs[label], label, to) for label, to in self._edges(node)]
                ways.sort(key=lambda way: way[0] + bests[way[2]])
                other, label, to = ways[0]
                if other + bests[to] > -math.inf:
                    pushed += 1
                    heapq.heappush(queue, (-other - bests[to], pushed, to, other, (label, trail)))
                weight, label, node = ways[1]
                trail = (label, trail)
            found.append(Path(self._conditions(trail), weight))
        return found, _log_sum([weight + self.totals[node] for _, _, node, weight, _ in queue])

    @cached_property
    def shares(self) -> list[float]:
        """By node: the part of the root's weight that passes through it."""
        totals, shares = self.totals, [0.0] * len(self.totals)
        shares[self.root] = 1.0
        for node in range(self.root, TRUE_NODE, -1):
            if share := shares[node]:
                for label, to in self._edges(node):
                    shares[to] += share * math.exp(self._logs[label] + totals[to] - totals[node])
        return shares

    def lifts(self) -> list[list[float]]:
        """P(root | outcome) / P(root), by choice and outcome. An impossible one's is unknown."""
        layout, totals, logs = self.diagram.layout, self.totals, self._logs
        flows = [0.0] * len(logs)
        for node in range(TRUE_NODE + 1, self.root + 1):
            if share := self.shares[node]:
                for label, to in self._edges(node):
                    flows[label] += share * math.exp(logs[label] + totals[to] - totals[node])
        untested = [1.0] * len(layout.program.choices)
        lifts = [0.0] * len(layout.program.weights)
        for label, (start, stop) in enumerate(layout.branches):
            if flows[label]:
                untested[layout.variables[label // 2].choice] -= flows[label]
                for slot in layout.slots[start:stop]:
                    lifts[slot] += flows[label] / math.exp(logs[label])
        starts = layout.program.slots
        skipped = (share if share > 1e-14 else 0.0 for share in untested)  # or it is rounding
        spans = zip(skipped, pairwise(starts), strict=True)
        return [[lift + share for lift in lifts[start:stop]] for share, (start, stop) in spans]

    def _edges(self, node: int) -> tuple[tuple[int, int], tuple[int, int]]:
        nodes, (low_labels, high_labels) = self.diagram.nodes, self.diagram.labels
        return (low_labels[node], nodes.lows[node]), (high_labels[node], nodes.highs[node])

    def _weigh_nodes(self) -> None:
        logs, totals, bests, nodes = self._logs, self.totals, self._bests, self.diagram.nodes
        rows = zip(nodes.lows, nodes.highs, *self.diagram.labels, strict=True)
        for low, high, a, b in islice(rows, 2, None):
            bests.append(max(logs[a] + bests[low], logs[b] + bests[high]))
            less, more = logs[a] + totals[low], logs[b] + totals[high]
            if less > more:
                less, more = more, less
            totals.append(more + math.log1p(math.exp(less - more)) if less > -math.inf else more)
        checkpoint()

    def _conditions(self, trail: _Trail) -> Conditions:
        layout = self.diagram.layout
        tests = [divmod(label, 2) for label in _labels(trail) if label >= 0]
        return {layout.variables[v].choice: layout.picks(v, bool(side)) for v, side in tests[::-1]}


def _labels(trail: _Trail) -> Iterator[int]:
    while trail:
        label, trail = trail
        yield label


def _log_sum(logs: list[float]) -> float:
    top = max(logs, default=-math.inf)
    return top + math.log(math.fsum(math.exp(each - top) for each in logs)) if logs else top
