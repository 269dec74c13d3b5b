"""Orders a graph's vertices so that few of those passed have neighbours still to come."""

import heapq
import random
from collections.abc import Sequence

from hybrid.job import checkpoint

type Graph = Sequence[Sequence[int]]
"""Each vertex's neighbours, without repeats or itself. It is connected."""

GROWTH = 3.0
"""About how many times larger a diagram is for one more vertex on the frontier."""


def sweep(graph: Graph, effort: int) -> list[int]:
    """The best of several greedy sweeps.

    The search stops after `effort` steps, or once it has cost a fraction of what building will.
    """
    rng = random.Random(0)
    size = len(graph) + sum(map(len, graph))
    best = _greedy(graph, _farthest(graph, _farthest(graph, 0)), rng, 0)
    lowest = _cost(graph, best)
    latest, spent = best, size
    while spent < min(effort, lowest / 2):
        checkpoint()
        start = latest[-1] if rng.random() < 0.3 else rng.randrange(len(graph))
        latest = _greedy(graph, start, rng, rng.choice([0, 0.5, 1.5]))
        spent += size
        if (cost := _cost(graph, latest)) < lowest:
            best, lowest = latest, cost
    return best


def _frontier_sizes(graph: Graph, order: Sequence[int]) -> list[int]:
    """After each vertex, how many of those passed have a neighbour still to come."""
    places = {vertex: place for place, vertex in enumerate(order)}
    leaving = [0] * len(order)
    sizes, size = [], 0
    for place, vertex in enumerate(order):
        leaving[max(place, max(map(places.__getitem__, graph[vertex]), default=0))] += 1
        size += 1 - leaving[place]
        sizes.append(size)
    return sizes


def _cost(graph: Graph, order: Sequence[int]) -> float:
    return sum(GROWTH ** min(size, 200) for size in _frontier_sizes(graph, order))


def _farthest(graph: Graph, start: int) -> int:
    found, seen = [start], {start}
    for vertex in found:
        fresh = [other for other in graph[vertex] if other not in seen]
        seen.update(fresh)
        found += fresh
    return found[-1]


def _greedy(graph: Graph, start: int, rng: random.Random, noise: float) -> list[int]:
    """Take the vertex that leaves the smallest frontier, then the one with most edges behind it."""
    ahead = [len(neighbours) for neighbours in graph]
    closes = [0] * len(graph)  # the passed vertices whose last neighbour this is
    passed = [False] * len(graph)
    luck = [noise * rng.random() for _ in graph]
    order: list[int] = []
    queue: list[tuple[float, float, int, int]] = [(0, 0, 0, start)]

    def offer(vertex: int) -> None:
        growth = (ahead[vertex] > 0) - closes[vertex]
        balance = 2 * ahead[vertex] - len(graph[vertex]) + luck[vertex]
        heapq.heappush(queue, (growth, balance, len(order), vertex))

    while queue:
        vertex = heapq.heappop(queue)[-1]
        if passed[vertex]:
            continue
        passed[vertex] = True
        order.append(vertex)
        for other in graph[vertex]:
            ahead[other] -= 1
        for other in (vertex, *graph[vertex]):
            if not passed[other]:
                offer(other)
            elif ahead[other] == 1:
                last = next(v for v in graph[other] if not passed[v])
                closes[last] += 1
                offer(last)
    return order
