"""Models with decisions and utilities."""

import random
from collections.abc import Iterator

from benchmarks.workloads.parts import chance, lattice, scale_free


def viral(n: int, rng: random.Random) -> Iterator[str]:
    """Whom to market to, among n people who influence each other in a cyclic network."""
    yield from (f"person(p{i})." for i in range(n))
    yield from (f"trusts(p{a},p{b}).\ntrusts(p{b},p{a})." for a, b in scale_free(n, rng))
    yield "?::marketed(X) :- person(X)."
    yield "0.3::buys(X) :- marketed(X).\n0.3::buys(X) :- trusts(X,Y), buys(Y)."
    yield "utility(buys(X),5) :- person(X)."
    yield from (f"utility(marketed(p{i}),{-rng.uniform(1.5, 3.5):.2f})." for i in range(n))


def sensors(n: int, rng: random.Random) -> Iterator[str]:
    """Where to put sensors on an n x n grid. Each may also detect events next to it."""
    for x in range(n):
        for y in range(n):
            yield f"?::sensor(c{x}_{y}).\n{chance(rng)}::event(c{x}_{y})."
            yield f"utility(sensor(c{x}_{y}),{-rng.uniform(1, 5):.2f}).\nsite(c{x}_{y})."
    for a, b in lattice(n, [(1, 0), (0, 1)]):
        yield f"next(c{a},c{b}).\nnext(c{b},c{a})."
    yield "0.9::detected(C) :- event(C), sensor(C)."
    yield "0.4::detected(C) :- event(C), next(C,D), sensor(D)."
    yield "utility(detected(C),10) :- site(C)."


def upkeep(n: int, rng: random.Random) -> Iterator[str]:
    """When to service a machine over n days. Each day's output depends on all earlier decisions."""
    yield f"day(T) :- between(1,{n},T).\n?::service(T) :- day(T).\nrunning(0)."
    yield "0.85::running(T) :- day(T), U is T-1, running(U).\n0.7::running(T) :- service(T)."
    for day in range(1, n + 1):
        yield f"utility(running({day}),{rng.uniform(1, 10):.2f})."
        yield f"utility(service({day}),{-rng.uniform(3, 9):.2f})."


def projects(n: int, rng: random.Random) -> Iterator[str]:
    """Which of n risky projects to fund, within a budget."""
    for i in range(1, n + 1):
        yield f"?::fund({i}).\ncost({i},{rng.randint(1, 5)})."
        yield f"{chance(rng)}::pays({i}) :- fund({i})."
        yield f"utility(pays({i}),{rng.uniform(1, 20):.2f})."
    yield "affords(0,_).\naffords(I,B) :- I > 0, J is I-1, \\+fund(I), affords(J,B)."
    yield "affords(I,B) :- I > 0, cost(I,C), B >= C, J is I-1, R is B-C, fund(I), affords(J,R)."
    yield f"evidence(affords({n},{n}))."
