"""A binary tree over the factors, which says which two tables to multiply next.

Any such tree gives the same result. A node's table is over the variables that the factors below
it share with the rest, and every other variable has been summed out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import chain, combinations
from math import inf

from hybrid.engines.tree.network import LEVEL, Network, Variable
from hybrid.job import checkpoint

type Node = int

_SECONDS_PER_PRODUCT = 1.5e-10
SECONDS_PER_CELL = 1.2e-8
_SECONDS_PER_LEVEL_CELL = 1e-7
_BEYOND_REACH = 1 << 200
"""More cells are counted as so many, which a float can hold."""
_FEW_TABLES = 8
_LONG_PATH = 32
_CHEAP_CELLS = 2048
"""A product of this size takes about as long as calling numpy for it."""


class Pairing:
    """The first nodes are the network's factors."""

    def __init__(self, network: Network, order: Sequence[Variable], to_beat: float = inf) -> None:
        """It is left unfinished once its `seconds` exceed those to beat."""
        self._network = network
        self.scopes = [frozenset(factor.scope) for factor in network.factors]
        self.children: dict[Node, tuple[Node, Node]] = {}
        """The higher child comes first."""
        self.roots: list[Node] = []
        self._cells = [factor.template.cell_count for factor in network.factors]
        self._heights = [0] * len(self.scopes)
        self._holders = dict(Counter(chain.from_iterable(self.scopes)))
        self.seconds = 0.0
        """A prediction for the products of the two passes."""
        self.largest = 0
        """The cells of the largest table that a product makes."""
        self._eliminate(order, to_beat)

    def _eliminate(self, order: Sequence[Variable], to_beat: float) -> None:
        last = len(order)
        turns = [last] * len(self._network.sizes)
        for turn, variable in enumerate(order):
            turns[variable] = turn
        buckets: dict[int, list[Node]] = defaultdict(list, {last: self.roots})

        def file(node: Node) -> None:
            earliest = last
            for variable in self.scopes[node]:
                if turns[variable] < earliest:
                    earliest = turns[variable]
            buckets[earliest].append(node)

        for node in range(len(self.scopes)):
            file(node)
        for turn in range(last):
            if turn in buckets and self.seconds <= to_beat:
                checkpoint()
                file(self._join_all(buckets.pop(turn)))

    def _join_all(self, nodes: list[Node]) -> Node:
        """Multiply a bucket's tables, so that few of the products are large."""
        if len(nodes) > _FEW_TABLES:
            nodes = self._join_smallest(nodes)
        scopes, cells = self.scopes, self._network.cells
        while len(nodes) > 2:
            nodes.sort(key=self._cells.__getitem__)
            one, other = nodes[:2]
            if not scopes[one] <= scopes[other]:  # or else no product is smaller
                pairs = combinations(nodes, 2)
                one, other = min(pairs, key=lambda pair: cells(scopes[pair[0]] | scopes[pair[1]]))
            nodes.remove(one)
            nodes.remove(other)
            nodes.append(self._join(one, other))
        return self._join(*nodes) if len(nodes) == 2 else nodes[0]

    def _join_smallest(self, nodes: list[Node]) -> list[Node]:
        """Bring many tables down to a few. Those over the same variables meet first."""

        def entry(node: Node) -> tuple[int, list[Variable], int, Node]:
            return self._cells[node], sorted(self.scopes[node]), self._heights[node], node

        queue = sorted(map(entry, nodes))
        while len(queue) > _FEW_TABLES:
            heappush(queue, entry(self._join(heappop(queue)[-1], heappop(queue)[-1])))
        return [node for *_, node in queue]

    def _join(self, one: Node, other: Node) -> Node:
        scopes, holders, heights = self.scopes, self._holders, self._heights
        small, large = (one, other) if self._cells[one] < self._cells[other] else (other, one)
        if scopes[small] <= scopes[large]:
            union, shared, work = scopes[large], scopes[small], self._cells[large]
        else:
            union, shared = scopes[one] | scopes[other], scopes[one] & scopes[other]
            work = self._network.cells(union)
        summed = []
        for variable in shared:
            holders[variable] -= 1
            if holders[variable] == 1:
                summed.append(variable)
        scope = union.difference(summed) if summed else union
        cells = self._network.cells(scope) if summed else work
        self._count(union, work, cells)
        if heights[one] < heights[other]:
            one, other = other, one
        node = len(scopes)
        self.children[node] = one, other
        scopes.append(scope)
        heights.append(heights[one] + 1)
        self._cells.append(cells)
        return node

    def _count(self, union: frozenset[Variable], work: int, cells: int) -> None:
        network = self._network
        if work > _BEYOND_REACH:
            work = cells = _BEYOND_REACH
        if network.signed and any(network.sizes[variable] == LEVEL for variable in union):
            self.seconds += work * _SECONDS_PER_LEVEL_CELL
            cells = work
        else:
            seconds = work * _SECONDS_PER_PRODUCT + cells * SECONDS_PER_CELL
            self.seconds += 2 * seconds if network.signed else seconds
        if cells > self.largest:
            self.largest = cells

    def shorten_paths(self) -> None:
        """Turn long runs of small products into balanced trees, whose layers run side by side."""
        tops = list(self.roots)
        while tops:
            node = tops.pop()
            if self._heights[node] >= _LONG_PATH:
                path = []
                while node in self.children:
                    path.append(node)
                    node, side = self.children[node]
                    tops.append(side)
                path.reverse()
                while len(shorter := self._halve(path)) < 0.9 * len(path):
                    path = shorter

    def _halve(self, path: list[Node]) -> list[Node]:
        """Rewrite (a·b)·c as a·(b·c) at every other node, where that is cheap."""
        checkpoint()
        scopes, children = self.scopes, self.children
        kept = []
        lower = None
        for upper in path:
            if lower is not None:
                (a, b), c = children[lower], children[upper][1]
                both = scopes[b] | scopes[c]
                everything = both | scopes[a]
                if self._network.cells(everything) <= _CHEAP_CELLS:
                    scopes[lower] = both & (scopes[a] | scopes[upper])
                    children[lower], children[upper] = (b, c), (a, lower)
                    kept.append(upper)
                    lower = None
                    continue
                kept.append(lower)
            lower = upper
        return kept if lower is None else [*kept, lower]

    def bottom_up(self) -> list[Node]:
        """The products, each after its operands."""
        found = []
        stack = list(self.roots)
        while stack:
            node = stack.pop()
            if node in self.children:
                found.append(node)
                stack += self.children[node]
        return found[::-1]
