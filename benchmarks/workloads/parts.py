"""What generated models are made of."""

import random
from collections.abc import Sequence

REACH = """link(X,Y) :- edge(X,Y).
link(X,Y) :- edge(Y,X).
path(X,Y) :- link(X,Y).
path(X,Y) :- link(X,Z), path(Z,Y)."""


def scale_free(n: int, rng: random.Random) -> list[tuple[int, int]]:
    """Edges of a Barabasi-Albert graph in which each new node attaches to two others."""
    edges, ends = [], [0]
    for new in range(1, n):
        targets: set[int] = set()
        while len(targets) < min(2, new):
            targets.add(rng.choice(ends))
        for old in sorted(targets):
            edges.append((old, new))
            ends += [old, new]
    return sorted(edges)


def lattice(n: int, steps: Sequence[tuple[int, int]]) -> list[tuple[str, str]]:
    return [
        (f"{x}_{y}", f"{x + dx}_{y + dy}")
        for x in range(n)
        for y in range(n)
        for dx, dy in steps
        if x + dx < n and y + dy < n
    ]


def chance(rng: random.Random) -> str:
    return f"{rng.uniform(0.05, 0.95):.3f}"


def edge_facts(edges: Sequence[tuple[object, object]], rng: random.Random) -> list[str]:
    facts = [f"{chance(rng)}::edge(n{a},n{b})." for a, b in edges]
    rng.shuffle(facts)
    return facts


def shares(count: int, rng: random.Random) -> list[float]:
    """Short decimals that add up to 1."""
    whole = 1000 if count <= 50 else 1_000_000
    weights = [rng.uniform(0.1, 1) for _ in range(count)]
    total = sum(weights)
    parts = [int(whole * weight / total) for weight in weights[:-1]]
    return [part / whole for part in (*parts, whole - sum(parts))]


def one_of(heads: Sequence[str], rng: random.Random) -> str:
    pairs = zip(shares(len(heads), rng), heads, strict=True)
    return "; ".join(f"{share}::{head}" for share, head in pairs)
