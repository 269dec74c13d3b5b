"""The order in which variables are summed out, taken from a tree decomposition by goatd."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log2
from typing import Any, NamedTuple

import goatd

from hybrid.engines.tree.network import LEVEL, Network, Variable
from hybrid.job import checkpoint


class Ordering(NamedTuple):
    variables: list[Variable]
    cells: int
    """Of all the cliques."""


class _Graph:
    """Joins the variables that share a factor.

    goatd counts vertices, not cells. So in a weighted graph a variable has a vertex for each bit.
    """

    def __init__(self, network: Network, weighted: bool) -> None:
        scopes = [factor.scope for factor in network.factors]
        self.variables: list[Variable] = []
        vertices: dict[Variable, range] = {}
        for variable in sorted({variable for scope in scopes for variable in scope}):
            start = len(self.variables)
            self.variables += [variable] * (_bits(network.sizes[variable]) if weighted else 1)
            vertices[variable] = range(start, len(self.variables))
        edges: set[tuple[int, int]] = set()
        for scope in scopes:
            edges.update(combinations([v for each in sorted(scope) for v in vertices[each]], 2))
        self.size = len(edges) + len(self.variables)
        self.graph = goatd.Graph(len(self.variables), sorted(edges))

    def decompose(self, network: Network, **settings: Any) -> Ordering:
        decomposition = goatd.decompose(self.graph, **settings)
        bags = [{self.variables[vertex] for vertex in bag} for bag in decomposition.bags]
        return _ordering(network, bags, decomposition.edges)


def _bits(size: int) -> int:
    return 3 if size == LEVEL else max(1, round(log2(size)))


def _ordering(
    network: Network, bags: Sequence[set[Variable]], edges: Sequence[tuple[int, int]]
) -> Ordering:
    """Leaves first: a variable goes with the last bag that holds it."""
    neighbours = defaultdict(list)
    for one, other in edges:
        neighbours[one].append(other)
        neighbours[other].append(one)
    spread = [0] * len(network.sizes)
    for factor in network.factors:
        for variable in factor.scope:
            spread[variable] += len(factor.scope) - 1
    placed: dict[Variable, None] = {}
    visited = set()
    cells = 0
    for root in reversed(range(len(bags))):
        stack = [root]
        while stack:
            bag = stack.pop()
            if bag not in visited:
                visited.add(bag)
                stack += neighbours[bag]
                if new := [variable for variable in bags[bag] if variable not in placed]:
                    cells += network.cells(bags[bag])
                    placed.update(dict.fromkeys(sorted(new, key=lambda v: (-spread[v], v))))
    return Ordering(list(reversed(placed)), cells)


class OrderSearch:
    """Tries decompositions for as long as that is cheap beside using the best one so far.

    No setting depends on a clock, so the same network always gets the same order.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._plain = _Graph(network, weighted=False)
        self.best = self._plain.decompose(network, order="minfill")
        self._attempts = self._further_attempts()
        self._spent = 0

    def improve(self, effort: float) -> None:
        """Go on until the search has cost as much as so many cells, or a share of the best."""
        while self._spent + _CELLS_PER_EDGE * self._plain.size < min(effort, self.best.cells):
            checkpoint()
            attempt = next(self._attempts, None)
            if attempt is None:
                return
            graph, order, seed = attempt
            self._spent += (
                _CELLS_PER_EDGE * graph.size * (_PORTFOLIO if order == "portfolio" else 1)
            )
            found = graph.decompose(self._network, order=order, seed=seed)
            self.best = min(self.best, found, key=lambda ordering: ordering.cells)

    def _further_attempts(self) -> Iterator[tuple[_Graph, str, int]]:
        graphs = [self._plain]
        sizes = {self._network.sizes[variable] for variable in self._plain.variables}
        if len(set(map(_bits, sizes))) > 1:
            graphs.insert(0, _Graph(self._network, weighted=True))
        for seed in range(1, _ROUNDS):
            for graph in graphs:
                yield graph, "minfill", seed
            if seed % 4 == 2:
                for graph in graphs:
                    yield graph, "portfolio", seed


_CELLS_PER_EDGE = 300
_PORTFOLIO = 10
_ROUNDS = 64
