"""Orders of elimination in which the maximised variables come as late as the tables allow.

If all of them come after the summed ones, elimination gives the best score. Each one that comes
earlier may choose with knowledge that it does not have, and so makes that an upper bound.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from hybrid.job import checkpoint

CHEAP_CELLS = 1 << 22
_CELLS_PER_VARIABLE = 256
"""Tables of this size take no longer than calling numpy for them."""
_HOPELESS_DEGREE = 48

type Neighbours = Mapping[int, set[int]]


class Order(NamedTuple):
    variables: list[int]
    bits: list[float]
    """Base 2, of the cells in each one's table."""

    def cells(self, most_bits: float = 200) -> float:
        return sum(2 ** min(bits, most_bits) for bits in self.bits)


def neighbours_in(scopes: Iterable[Sequence[int]]) -> dict[int, set[int]]:
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)
    for variable, others in neighbours.items():
        others.discard(variable)
    return neighbours


def by_distance(neighbours: Neighbours, start: int) -> list[int]:
    """The variables that are connected to one, the nearest first."""
    found, seen = [start], {start}
    for variable in found:
        new = neighbours[variable] - seen
        seen |= new
        found += sorted(new)
    return found


def elimination_order(
    neighbours: Neighbours, sizes: Mapping[int, int], maximised: Collection[int]
) -> Order:
    """For a connected graph."""
    bits = {variable: math.log2(sizes[variable]) for variable in neighbours}
    end = by_distance(neighbours, next(iter(neighbours)))[-1]
    distances = {variable: place for place, variable in enumerate(by_distance(neighbours, end))}
    summed = [variable for variable in neighbours if variable not in maximised]
    cheap = CHEAP_CELLS + _CELLS_PER_VARIABLE * len(neighbours)

    def greedy(*phases: Collection[int], most_cells: float = math.inf) -> Order | None:
        orders = []
        for cost in _Graph.by_fill, _Graph.by_size:
            graph = _Graph(neighbours, bits, distances)
            if all(graph.eliminate_all(phase, cost, most_cells) for phase in phases):
                orders.append(graph.order)
                if graph.order.cells() <= cheap / 4:
                    break
        return min(orders, key=Order.cells, default=None)

    if summed:
        others = [variable for variable in neighbours if variable in maximised]
        if constrained := greedy(summed, others, most_cells=cheap):
            return constrained
    # With one end kept to the last, a chain is eliminated along its length, and searched so too.
    free = greedy(neighbours.keys() - {end}, [end])
    assert free
    if not summed:
        return free
    return _delayed(_Graph(neighbours, bits, distances), free, maximised, cheap / len(summed))


def _delayed(graph: "_Graph", free: Order, maximised: Collection[int], cells: float) -> Order:
    """Follow an order, but put off each maximised variable until a table outgrows so many cells."""
    most_bits = math.log2(cells)
    turns: dict[int, int] = {}
    for variable in free.variables:
        checkpoint()
        if variable in maximised:
            turns[variable] = len(turns)
            continue
        while due := sorted(graph.neighbours[variable] & turns.keys(), key=turns.__getitem__):
            excess = graph.bits(variable) - most_bits
            if excess <= 0:
                break
            for delayed in due:
                if excess > 0:
                    excess -= graph.own_bits[delayed]
                    graph.eliminate(delayed)
        graph.eliminate(variable)
    graph.eliminate_all(list(graph.neighbours), _Graph.by_fill, math.inf)
    return graph.order


class _Graph:
    """Joins the variables that share a table, and records the order in which they go."""

    def __init__(
        self, neighbours: Neighbours, bits: Mapping[int, float], distances: Mapping[int, int]
    ) -> None:
        self.neighbours = {variable: set(others) for variable, others in neighbours.items()}
        self.own_bits = bits
        self._distances = distances
        self.order = Order([], [])
        self._cells = 0.0

    def bits(self, variable: int) -> float:
        bits = self.own_bits
        return bits[variable] + sum(map(bits.__getitem__, self.neighbours[variable]))

    def by_size(self, variable: int) -> tuple[float, float]:
        return round(self.bits(variable), 6), 0

    def by_fill(self, variable: int) -> tuple[float, float]:
        others = self.neighbours[variable]
        missing = sum([len(others - self.neighbours[other]) - 1 for other in others])
        return missing, round(self.bits(variable), 6)

    def eliminate(self, variable: int) -> set[int]:
        self.order.variables.append(variable)
        self.order.bits.append(self.bits(variable))
        self._cells += 2 ** min(self.order.bits[-1], 200)
        others = self.neighbours.pop(variable)
        for other in others:
            self.neighbours[other] |= others
            self.neighbours[other] -= {other, variable}
        return others

    def eliminate_all(
        self,
        variables: Collection[int],
        cost: Callable[["_Graph", int], tuple[float, float]],
        most_cells: float,
    ) -> bool:
        """The cheapest first, and of equals the farthest. False if the tables grow too large."""

        def entry(variable: int) -> tuple[tuple[float, float], int, int]:
            degree = len(self.neighbours[variable])
            rank = cost(self, variable) if degree < _HOPELESS_DEGREE else (math.inf, degree)
            return rank, -self._distances[variable], variable

        entries = {variable: entry(variable) for variable in variables}
        queue = list(entries.values())
        heapify(queue)
        while queue and self._cells <= most_cells:
            checkpoint()
            first = heappop(queue)
            if entries.get(first[-1]) is first:
                del entries[first[-1]]
                for other in entries.keys() & self.eliminate(first[-1]):
                    entries[other] = entry(other)
                    heappush(queue, entries[other])
        return self._cells <= most_cells
