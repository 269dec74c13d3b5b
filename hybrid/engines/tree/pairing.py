"""A binary tree over the factors, which says which two tables to multiply next.

Any such tree gives the same result. A node's table is over the variables that the factors below
it share with the rest, and every other variable has been summed out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from itertools import chain, combinations
from math import inf

from hybrid.engines.tree.network import LEVEL, Network, Variable
from hybrid.job import checkpoint

type Node = int

_SECONDS_PER_PRODUCT = 1.5e-10
_SECONDS_PER_CELL = 1.2e-8
_SECONDS_PER_LEVEL_CELL = 1e-7
_LONG_PATH = 32
_CHEAP_CELLS = 2048
"""A product of this size takes about as long as calling numpy for it."""


class Pairing:
    """The first nodes are the network's factors."""

    def __init__(self, network: Network, order: Sequence[Variable], to_beat: float = inf) -> None:
        """It is left unfinished once its `seconds` exceed those to beat."""
        self._network = network
        self.scopes = [frozenset(factor.scope) for factor in network.factors]
        self.children: dict[int, tuple[int, int]] = {}
        self._heights = [0] * len(self.scopes)
        self._holders = Counter(chain.from_iterable(self.scopes))
        self.roots: list[int] = []
        self.seconds = 0.0
        """A prediction for the two passes."""
        self.largest = 0
        """The cells of the largest table that a product makes."""
        self._signed = network.signed
        self._eliminate(order, to_beat)

    def _eliminate(self, order: Sequence[Variable], to_beat: float) -> None:
        turn = {variable: place for place, variable in enumerate(order)}.__getitem__
        buckets: dict[int, list[int]] = defaultdict(list)

        def file(node: int) -> None:
            scope = self.scopes[node]
            (buckets[min(map(turn, scope))] if scope else self.roots).append(node)

        for node in range(len(self.scopes)):
            file(node)
        for place in range(len(order)):
            if place in buckets and self.seconds <= to_beat:
                checkpoint()
                file(self._join_all(buckets.pop(place)))

    def _join_all(self, nodes: list[int]) -> int:
        """Multiply a bucket's tables, so that few of the products are large."""
        scopes, cells = self.scopes, self._network.cells
        if len(nodes) > 8:
            queue = [(cells(scopes[n]), sorted(scopes[n]), self._heights[n], n) for n in nodes]
            heapify(queue)
            while len(queue) > 8:
                node = self._join(heappop(queue)[-1], heappop(queue)[-1])
                heappush(
                    queue, (cells(scopes[node]), sorted(scopes[node]), self._heights[node], node)
                )
            nodes = [entry[-1] for entry in queue]
        while len(nodes) > 2:
            pair = min(combinations(nodes, 2), key=lambda p: cells(scopes[p[0]] | scopes[p[1]]))
            nodes = [*(node for node in nodes if node not in pair), self._join(*pair)]
        return self._join(*nodes) if len(nodes) == 2 else nodes[0]

    def _join(self, one: int, other: int) -> int:
        first, second = self.scopes[one], self.scopes[other]
        scope = union = first | second
        for variable in first & second:
            self._holders[variable] -= 1
            if self._holders[variable] == 1:
                scope -= {variable}
        self._count(union, scope)
        if self._heights[one] < self._heights[other]:
            one, other = other, one
        self.children[len(self.scopes)] = one, other
        self.scopes.append(scope)
        self._heights.append(self._heights[one] + 1)
        return len(self.scopes) - 1

    def _count(self, union: frozenset[Variable], scope: frozenset[Variable]) -> None:
        network = self._network
        work = min(network.cells(union), 1 << 200)
        if self._signed and any(network.sizes[variable] == LEVEL for variable in union):
            self.seconds += work * _SECONDS_PER_LEVEL_CELL
            self.largest = max(self.largest, work)
        else:
            cells = min(network.cells(scope), work)
            seconds = work * _SECONDS_PER_PRODUCT + cells * _SECONDS_PER_CELL
            self.seconds += 2 * seconds if self._signed else seconds
            self.largest = max(self.largest, cells)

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

    def _halve(self, path: list[int]) -> list[int]:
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

    def bottom_up(self) -> list[int]:
        """The products, each after its operands."""
        found = []
        stack = list(self.roots)
        while stack:
            node = stack.pop()
            if node in self.children:
                found.append(node)
                stack += self.children[node]
        return found[::-1]
