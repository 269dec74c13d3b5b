"""Paths and influence in uncertain graphs."""

import random
from collections.abc import Iterator

from benchmarks.workloads.parts import REACH, chance, edge_facts, lattice, scale_free


def grid(n: int, rng: random.Random) -> Iterator[str]:
    """Corner to corner on a directed n x n grid with diagonals: no cycles."""
    yield from edge_facts(lattice(n, [(1, 0), (0, 1), (1, 1)]), rng)
    yield "path(X,Y) :- edge(X,Y).\npath(X,Y) :- edge(X,Z), path(Z,Y)."
    yield f"query(path(n0_0,n{n - 1}_{n - 1}))."


def mesh(n: int, rng: random.Random) -> Iterator[str]:
    """Corner to corner on an undirected n x n grid: cycles everywhere."""
    yield from edge_facts(lattice(n, [(1, 0), (0, 1)]), rng)
    yield REACH
    yield f"query(path(n0_0,n{n - 1}_{n - 1}))."


def network(n: int, rng: random.Random) -> Iterator[str]:
    """Two-terminal reliability of an undirected scale-free network."""
    yield from edge_facts(scale_free(n, rng), rng)
    yield REACH
    yield f"query(path(n{n - 2},n{n - 1}))."


def smokers(n: int, rng: random.Random) -> Iterator[str]:
    """Influence that spreads through a cyclic social network; every marginal, given evidence."""
    yield from (f"person(p{i})." for i in range(n))
    yield from (f"friend(p{a},p{b}).\nfriend(p{b},p{a})." for a, b in scale_free(n, rng))
    yield "0.2::stress(X) :- person(X).\n0.3::influences(X,Y) :- friend(X,Y)."
    yield "smokes(X) :- stress(X).\nsmokes(X) :- friend(X,Y), influences(Y,X), smokes(Y)."
    yield "0.3::asthma(X) :- smokes(X).\n0.1::asthma(X) :- person(X)."
    for i in range(n):
        if i % 4 == 0:
            yield f"evidence(asthma(p{i}),{rng.choice(['true', 'false'])})."
        yield f"query(smokes(p{i}))."


def feeder(n: int, rng: random.Random) -> Iterator[str]:
    """Which nodes have power, in an undirected tree of n nodes with some local loops."""
    parents = [max(0, node - rng.randint(1, 8)) for node in range(n)]
    edges = {(parents[node], node) for node in range(1, n)}
    edges |= {
        (max(0, node - rng.randint(9, 30)), node) for node in rng.sample(range(1, n), n // 10)
    }
    facts = [f"{rng.uniform(0.9, 0.999):.3f}::line(n{a},n{b})." for a, b in sorted(edges)]
    yield from rng.sample(facts, len(facts))
    yield "powered(n0).\npowered(Y) :- powered(X), (line(X,Y) ; line(Y,X)).\nquery(powered(_))."


def closure(n: int, rng: random.Random) -> Iterator[str]:
    """Doubly recursive reachability on a directed ring of n nodes with n/2 chords."""
    edges = {(node, (node + 1) % n) for node in range(n)}
    while len(edges) < min(n + n // 2, n * (n - 1)):
        start, end = rng.sample(range(n), 2)
        edges.add((start, end))
    yield from edge_facts(sorted(edges), rng)
    yield "path(X,Y) :- edge(X,Y).\npath(X,Y) :- path(X,Z), path(Z,Y).\nquery(path(n0,_))."


def ancestors(n: int, rng: random.Random) -> Iterator[str]:
    """The descendants of one of n people: many answers, and nothing hard in any."""
    for child in range(1, n):
        yield f"{chance(rng)}::parent(p{rng.randrange(max(0, child - 30), child)},p{child})."
    yield "ancestor(X,Y) :- parent(X,Y).\nancestor(X,Y) :- parent(X,Z), ancestor(Z,Y)."
    yield "query(ancestor(p0,_))."


def chain(n: int, rng: random.Random) -> Iterator[str]:
    """A recursion n deep, along nearly certain links."""
    yield from (f"{rng.uniform(0.999, 1):.5f}::link({node},{node + 1})." for node in range(n))
    yield f"path(X,X).\npath(X,Y) :- link(X,Z), path(Z,Y).\nquery(path(0,{n}))."
