"""Bayesian networks, written as programs."""

import random
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from benchmarks.workloads.parts import one_of, shares

INHERITANCE = """\
0.3::gene(P,S,a); 0.1::gene(P,S,b); 0.6::gene(P,S,o) :- founder(P), side(S).
0.5::passes(P,S,mother); 0.5::passes(P,S,father) :- parent(P,S,_).
gene(P,S,G) :- parent(P,S,Q), passes(P,S,T), gene(Q,T,G).
side(mother). side(father).
blood(P,T) :- gene(P,mother,G), gene(P,father,H), shows(G,H,T).
shows(a,a,a). shows(a,o,a). shows(o,a,a). shows(b,b,b). shows(b,o,b). shows(o,b,b).
shows(a,b,ab). shows(b,a,ab). shows(o,o,o)."""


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


def pedigree(n: int, rng: random.Random) -> Iterator[str]:
    """The blood types of n relatives, some of whom marry each other, given half of them."""
    genes: list[list[str]] = []

    def founder() -> int:
        genes.append(rng.choices("abo", [3, 1, 6], k=2))
        return len(genes) - 1

    yield INHERITANCE
    yield f"founder(p{founder()})."
    while len(genes) < n:
        recent = range(len(genes))[-12:]
        if len(genes) > 4 and rng.random() < 0.25:
            couple = rng.sample(recent, 2)
        else:
            couple = [rng.choice(recent), founder()]
            yield f"founder(p{couple[1]})."
        for _ in range(rng.randint(1, 3)):
            for side, parent in zip(("mother", "father"), couple, strict=True):
                yield f"parent(p{len(genes)},{side},p{parent})."
            genes.append([rng.choice(genes[parent]) for parent in couple])
    for person, pair in enumerate(genes):
        blood = "".join(sorted(set(pair) - {"o"})) or "o"
        seen = rng.random() < 0.5
        yield f"evidence(blood(p{person},{blood}))." if seen else f"query(blood(p{person},_))."


def diagnosis(n: int, rng: random.Random) -> Iterator[str]:
    """n diseases, given 2n findings that are noisy-ors of five each. At most 14 are present."""
    yield from (f"{rng.uniform(0.01, 0.1):.3f}::disease(d{d})." for d in range(n))
    yield "P::finding(F) :- causes(D,F,P), disease(D).\n0.01::finding(_).\nquery(disease(_))."
    present = rng.sample(range(2 * n), min(14, n // 2))
    for finding in range(2 * n):
        for disease in rng.sample(range(n), min(5, n)):
            yield f"causes(d{disease},f{finding},{rng.uniform(0.2, 0.9):.2f})."
        yield f"evidence(finding(f{finding}),{str(finding in present).lower()})."


class Node(NamedTuple):
    size: int
    parents: list[int]
    rows: dict[tuple[int, ...], list[float]]
    """By the parents' values."""


def random_network(n: int, rng: random.Random) -> list[Node]:
    """Nodes of two to four values, each with up to three parents among the dozen before it."""
    nodes: list[Node] = []
    for node in range(n):
        size = rng.randint(2, 4)
        parents = rng.sample(range(node)[-12:], min(node, rng.randint(1, 3)))
        values = product(*(range(nodes[parent].size) for parent in parents))
        nodes.append(Node(size, parents, {row: shares(size, rng) for row in values}))
    return nodes


def bayes(n: int, rng: random.Random) -> Iterator[str]:
    """Every marginal of a network of n tables, given a tenth of its nodes."""
    for node, (_, parents, rows) in enumerate(random_network(n, rng)):
        for row, chances in rows.items():
            heads = "; ".join(f"{p}::x{node}(v{value})" for value, p in enumerate(chances))
            body = ", ".join(f"x{p}(v{value})" for p, value in zip(parents, row, strict=True))
            yield f"{heads} :- {body or 'true'}."
        yield f"evidence(x{node}(v0))." if node % 10 == 9 else f"query(x{node}(_))."
