"""Generated models: `python -m benchmarks.workloads FAMILY SIZE [SEED]` prints one.

Facts come shuffled, as real data does.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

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


def one_of(heads: Sequence[str], rng: random.Random) -> str:
    weights = [rng.uniform(0.1, 1) for _ in heads]
    shares = [int(1000 * w / sum(weights)) for w in weights]
    shares[-1] = 1000 - sum(shares[:-1])
    return "; ".join(f"{share / 1000}::{head}" for share, head in zip(shares, heads, strict=True))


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


def hmm(n: int, rng: random.Random) -> Iterator[str]:
    """Smoothing in a four-state hidden Markov model with n observations."""
    yield one_of([f"state(0,s{j})" for j in range(4)], rng) + "."
    for i in range(4):
        yield (
            one_of([f"state(T,s{j})" for j in range(4)], rng)
            + f" :- T > 0, U is T-1, state(U,s{i})."
        )
        yield one_of([f"emit(T,o{j})" for j in range(3)], rng) + f" :- state(T,s{i})."
    for t in range(n):
        yield f"evidence(emit({t},o{rng.randrange(3)}),true).\nquery(state({t},s0))."


def dice(n: int, rng: random.Random) -> Iterator[str]:
    """The distribution of the sum of n loaded dice."""
    for die in range(1, n + 1):
        yield one_of([f"die({die},{face})" for face in range(1, 7)], rng) + "."
    yield "total(0,0).\ntotal(N,S) :- N > 0, M is N-1, total(M,R), die(N,V), S is R+V."
    yield f"query(total({n},_))."


def kb(n: int, rng: random.Random) -> Iterator[str]:
    """A join over n uncertain facts, with many answers."""
    k = n // 10
    for _ in range(n // 2):
        yield f"{chance(rng)}::wrote(a{rng.randrange(k)},d{rng.randrange(2 * k)})."
    for _ in range(n // 2):
        yield f"{chance(rng)}::about(d{rng.randrange(2 * k)},t{rng.randrange(50)})."
    yield "expert(A,T) :- about(D,T), wrote(A,D)."
    yield from (f"query(expert(_,t{t}))." for t in range(5))


FAMILIES = {f.__name__: f for f in (grid, mesh, network, smokers, hmm, dice, kb)}


def workload(family: str, size: int, seed: int) -> str:
    return "\n".join(FAMILIES[family](size, random.Random(seed))) + "\n"


def save_workload(directory: Path, family: str, size: int, seed: int) -> Path:
    path = directory / f"{family}-{size}.pl"
    path.write_text(workload(family, size, seed), "utf-8")
    return path


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in FAMILIES:
        families = (f"  {name:10} {family.__doc__}" for name, family in FAMILIES.items())
        sys.exit("\n".join([__doc__, *families]))
    print(workload(sys.argv[1], int(sys.argv[2]), int([*sys.argv, "1"][3])), end="")
