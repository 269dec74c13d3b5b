"""Orders in which to sum the variables out, most of them from goatd's tree decompositions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import chain, combinations
from math import log2
from typing import NamedTuple

import goatd

from hybrid.engines.tree.network import LEVEL, Network, Variable

_HOPELESS_WIDTH = 120
"""No other heuristic brings a width this large down to one whose tables fit."""
_PORTFOLIO_SIZE = 15_000
"""On larger decompositions goatd's portfolio may run into its clock, and so not repeat."""
_ROUNDS = 48
KINDS = 4
"""The first attempts, each of a different kind. The later ones only vary them."""


class Attempt(NamedTuple):
    seconds: float
    """A prediction."""
    find: Callable[[], list[Variable]]


def attempts(network: Network) -> Iterator[Attempt]:
    """Ways to find an order, the quick ones first. There are none if no order can do."""
    plain = _Graph(network)
    # The clock only ends the work on a graph that is far too wide, which can take gigabytes.
    first = goatd.decompose(plain.graph, order="mindegree", budget_ms=3000 + plain.size // 50)
    if first.treewidth > _HOPELESS_WIDTH:
        return
    quick = 6e-7 * first.total_bag_size + 7e-6 * len(network.factors)
    yield Attempt(quick, partial(plain.leaves_first, first))
    yield Attempt(quick, partial(plain.decompose, "minfill", 0))
    yield Attempt(quick, plain.sweep)
    yield Attempt(quick, partial(_cause_by_cause, network))
    graphs = [plain]
    if len({_bits(network.sizes[variable]) for variable in plain.variables}) > 1:
        graphs.insert(0, _Graph(network, by_size=True))
    for seed in range(1, _ROUNDS):
        for graph in graphs:
            yield Attempt(quick, partial(graph.decompose, "minfill", seed))
            size = first.total_bag_size * graph.size // plain.size
            if seed % 6 == 0 and size <= _PORTFOLIO_SIZE:
                yield Attempt(quick + 3e-5 * size, partial(graph.decompose, "portfolio", seed))


def _cause_by_cause(network: Network) -> list[Variable]:
    """Take up the shared causes in turn, each with all that follows from it and those before.

    The chains of wide disjunctions are in this order too, so they advance side by side.
    """
    scopes = [factor.scope for factor in network.factors if len(factor.scope) > 1]
    users = Counter(chain.from_iterable(scope[:-1] for scope in scopes))
    starts: dict[Variable, int] = {}
    ends = {variable: (0, 0) for factor in network.factors for variable in factor.scope}
    for place, (*parents, child) in enumerate(scopes):
        starts[child] = start = max(starts.get(v, v if users[v] > 1 else 0) for v in parents)
        for variable in *parents, child:
            ends[variable] = max(ends[variable], (start, place))
    return sorted(ends, key=ends.__getitem__)


def _bits(size: int) -> int:
    return 3 if size == LEVEL else max(1, round(log2(size)))


class _Graph:
    """Joins the variables that share a factor.

    goatd counts vertices, not cells. To stand for its size, a variable can have several vertices.
    """

    def __init__(self, network: Network, by_size: bool = False) -> None:
        scopes = [factor.scope for factor in network.factors]
        self.variables = sorted(set(chain.from_iterable(scopes)))
        """By vertex."""
        if by_size:
            self.variables = [v for v in self.variables for _ in range(_bits(network.sizes[v]))]
        vertices = defaultdict(list)
        for vertex, variable in enumerate(self.variables):
            vertices[variable].append(vertex)
        edges: dict[tuple[int, int], None] = {}
        for scope in scopes:
            if by_size or len(scope) > 1:
                for edge in combinations([v for each in sorted(scope) for v in vertices[each]], 2):
                    edges[edge] = None
        self.size = len(edges) + len(self.variables) + 1
        self.graph = goatd.Graph(len(self.variables), sorted(edges))
        self._degrees = [0] * len(network.sizes)
        for vertex in chain.from_iterable(edges):
            self._degrees[self.variables[vertex]] += 1

    def decompose(self, method: str, seed: int) -> list[Variable]:
        return self.leaves_first(goatd.decompose(self.graph, order=method, seed=seed))

    def leaves_first(self, decomposition: goatd.TreeDecomposition) -> list[Variable]:
        """Each variable goes with the bag nearest to the root that holds it."""
        bags, neighbours = decomposition.bags, _neighbours(decomposition.edges)
        placed: dict[Variable, None] = {}
        variables, visited = self.variables, set()
        stack = list(range(len(bags)))
        while stack:
            bag = stack.pop()
            if bag not in visited:
                visited.add(bag)
                stack += neighbours[bag]
                new = [variables[v] for v in bags[bag] if variables[v] not in placed]
                if len(new) > 1:
                    new.sort(key=self._degrees.__getitem__, reverse=True)
                for variable in new:
                    placed[variable] = None
        return list(reversed(placed))

    def sweep(self) -> list[Variable]:
        """A maximum cardinality search. On a long strip, greedy orders are twice as wide."""
        neighbours = _neighbours(self.graph.edges)
        scores = [0] * len(self.variables)
        queue = [(0, 0, vertex) for vertex in range(len(scores))]
        placed: dict[int, None] = {}
        while queue:
            *_, vertex = heappop(queue)
            if vertex not in placed:
                placed[vertex] = None
                for other in neighbours[vertex]:
                    scores[other] += 1
                    heappush(queue, (-scores[other], len(placed), other))
        return [self.variables[vertex] for vertex in reversed(placed)]


def _neighbours(edges: Sequence[tuple[int, int]]) -> dict[int, list[int]]:
    neighbours = defaultdict(list)
    for one, other in edges:
        neighbours[one].append(other)
        neighbours[other].append(one)
    return neighbours
