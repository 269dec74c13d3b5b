"""Orders of elimination in which the maximised variables come as late as the tables allow.

If all of them come after the summed ones, elimination gives the best score. Each one that comes
earlier may choose with knowledge that it does not have, and so makes that an upper bound.
"""

import math
import random
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from hybrid.job import checkpoint

CHEAP_CELLS = 1 << 22
_CELLS_PER_VARIABLE = 256
"""Tables of this size take at most as long as calling numpy for them."""
_ORDERING_CELLS = 1024
"""Nor do these, than finding one variable's place in an order."""
_ATTEMPTS = 8
_MOST_DELAYED_BITS = 23
_HOPELESS_CELLS = 1 << 40
_HOPELESS_DEGREE = 48

type Neighbours = Mapping[int, set[int]]


class Order(NamedTuple):
    variables: list[int]
    bits: list[float]
    """Base 2, of the cells in each one's table."""
    contexts: list[set[int]]
    """The other variables in that table."""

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
    neighbours: Neighbours, sizes: Mapping[int, int], maximised: Collection[int], scale: int
) -> Order:
    """For a connected graph. The tables may take `scale` times as many cells as are cheap."""
    bits = {variable: math.log2(sizes[variable]) for variable in neighbours}
    end = by_distance(neighbours, next(iter(neighbours)))[-1]
    distances = {variable: place for place, variable in enumerate(by_distance(neighbours, end))}
    summed = [variable for variable in neighbours if variable not in maximised]
    cheap = scale * CHEAP_CELLS + _CELLS_PER_VARIABLE * len(neighbours)

    def greedy(*phases: Collection[int], most_cells: float = math.inf) -> Order | None:
        """Tries again, with ties broken in other ways, while that is cheaper than the tables."""
        best = None
        for attempt in range(_ATTEMPTS if most_cells == math.inf else 2):
            ties = distances
            if attempt > 1:
                shuffled = random.Random(attempt).sample(list(ties), len(ties))
                ties = dict(zip(shuffled, ties.values(), strict=True))
            graph = _Graph(neighbours, bits, ties)
            cost = _Graph.by_size if attempt == 1 else _Graph.by_fill
            if all(graph.eliminate_all(phase, cost, most_cells) for phase in phases):
                best, most_cells = graph.order, graph.order.cells()
            spent = (attempt + 1) * _ORDERING_CELLS * len(neighbours)
            if best and not spent < most_cells < _HOPELESS_CELLS:
                break
        return best

    if summed:
        others = [variable for variable in neighbours if variable in maximised]
        if constrained := greedy(summed, others, most_cells=cheap):
            return constrained
    # With one end kept to the last, a chain is eliminated along its length, and searched so too.
    free = greedy(neighbours.keys() - {end}, [end])
    assert free
    if not summed or free.cells() > _HOPELESS_CELLS:
        return free

    def delayed(most_bits: float) -> Order:
        graph = _Graph(neighbours, bits, distances)
        for variable in _delayed(free, bits, maximised, most_bits):
            graph.eliminate(variable)
        return graph.order

    # Most tables stay small, so the others can have more than an equal share.
    most_bits = min(_MOST_DELAYED_BITS, math.log2(cheap / len(summed)))
    order = delayed(most_bits)
    while 4 * order.cells() <= cheap and (most_bits := most_bits + 2) <= _MOST_DELAYED_BITS:
        order = delayed(most_bits)
    return order


def _delayed(
    free: Order, bits: Mapping[int, float], maximised: Collection[int], most_bits: float
) -> Iterator[int]:
    """Follow an order, but carry each maximised variable along until a table grows too large."""
    turn = {variable: place for place, variable in enumerate(free.variables)}.__getitem__
    carried: dict[int, list[int]] = defaultdict(list)
    for variable, size, context in zip(*free, strict=True):
        checkpoint()
        load = deque(sorted(carried.pop(variable, ()), key=turn))
        size += sum(map(bits.__getitem__, load))
        while load and size > most_bits:
            size -= bits[load[0]]
            yield load.popleft()
        if variable in maximised:
            load.append(variable)
        else:
            yield variable
        if context:
            carried[min(context, key=turn)] += load
        else:
            yield from load


class _Graph:
    """Joins the variables that share a table, and records the order in which they go."""

    def __init__(
        self, neighbours: Neighbours, bits: Mapping[int, float], distances: Mapping[int, int]
    ) -> None:
        self.neighbours = {variable: set(others) for variable, others in neighbours.items()}
        self._bits = bits
        self._distances = distances
        self.order = Order([], [], [])
        self._cells = 0.0

    def bits(self, variable: int) -> float:
        bits = self._bits
        return bits[variable] + sum(map(bits.__getitem__, self.neighbours[variable]))

    def by_size(self, variable: int) -> tuple[float, float]:
        return round(self.bits(variable), 6), 0

    def by_fill(self, variable: int) -> tuple[float, float]:
        others = self.neighbours[variable]
        missing = sum([len(others - self.neighbours[other]) - 1 for other in others])
        return missing, round(self.bits(variable), 6)

    def eliminate(self, variable: int) -> set[int]:
        """Returns the variables whose cost this changes."""
        self.order.variables.append(variable)
        self.order.bits.append(self.bits(variable))
        self._cells += 2 ** min(self.order.bits[-1], 200)
        others = self.neighbours.pop(variable)
        self.order.contexts.append(others)
        changed = set(others)
        for other in others:
            own = self.neighbours[other]
            own.remove(variable)
            new = others - own - {other}
            if len(others) < _HOPELESS_DEGREE:
                changed.update(*[own & self.neighbours[each] for each in new])
            own |= new
        return changed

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
