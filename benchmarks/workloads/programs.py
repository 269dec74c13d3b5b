"""Models whose difficulty lies in their clauses: sums, joins, parses, wide heads and bodies."""

import random
from collections.abc import Iterator

from benchmarks.workloads.parts import chance, one_of

GRAMMAR = """\
0.5::rule(np,I,D,noun); 0.3::rule(np,I,D,modified); 0.2::rule(np,I,D,joined) :- at(I,D).
0.6::rule(vp,I,D,verb); 0.4::rule(vp,I,D,modified) :- at(I,D).
at(_,_).
s(I,K) :- np(I,J,0), vp(J,K,0).
np(I,J,D) :- word(I,n), J is I+1, rule(np,I,D,noun).
np(I,K,D) :- room(I,D,E), rule(np,I,D,modified), np(I,J,E), pp(J,K).
np(I,K,D) :- room(I,D,E), rule(np,I,D,joined), np(I,J,E), word(J,c), L is J+1, np(L,K,0).
vp(I,K,D) :- word(I,v), J is I+1, rule(vp,I,D,verb), np(J,K,0).
vp(I,K,D) :- room(I,D,E), rule(vp,I,D,modified), vp(I,J,E), pp(J,K).
pp(I,K) :- word(I,p), J is I+1, np(J,K,0).
room(I,D,E) :- E is D+1, Last is I+2*E, word(Last,_)."""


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


def grammar(n: int, rng: random.Random) -> Iterator[str]:
    """The chance of an ambiguous sentence with n phrases, under a context-free grammar.

    A node of the parse is named by its first word and by how many of its kind above it share that.
    """
    words = ["n", "v", "n"]
    for _ in range(n):
        words += [rng.choice("ppc"), "n"]
    yield GRAMMAR
    yield from (f"word({place},{word})." for place, word in enumerate(words))
    yield f"query(s(0,{len(words)}))."


def heads(n: int, rng: random.Random) -> Iterator[str]:
    """Three bids, each one of n amounts: the first, given that they rise."""
    for bidder in "abc":
        yield one_of([f"bid({bidder},{amount})" for amount in range(n)], rng) + "."
    yield "below(P,Q) :- bid(P,X), bid(Q,Y), X < Y."
    yield "evidence(below(a,b)).\nevidence(below(b,c)).\nquery(bid(a,_))."


def negation(n: int, rng: random.Random) -> Iterator[str]:
    """Which of n rules in a list fires first. Each denies all before it, and they share signals."""
    yield from (f"{chance(rng)}::signal({signal})." for signal in range(n + 6))
    for rule in range(n):
        first, second = rng.sample(range(rule, rule + 6), 2)
        yield f"0.1::applies({rule}) :- signal({first}), \\+signal({second})."
        earlier = (f", \\+applies({other})" for other in range(rule))
        yield f"fires({rule}) :- applies({rule}){''.join(earlier)}."
    yield "query(fires(_))."


def faults(n: int, rng: random.Random) -> Iterator[str]:
    """A fault tree over n events, with a predicate for each gate."""
    yield from (f"{rng.uniform(0.1, 0.6):.3f}::g{event}." for event in range(n, 2 * n))
    for gate in range(1, n):
        joint = ", " if gate.bit_length() % 2 else f".\ng{gate} :- "
        yield f"g{gate} :- g{2 * gate}{joint}g{2 * gate + 1}."
    yield "query(g1)."


def subqueries(n: int, rng: random.Random) -> Iterator[str]:
    """A program that asks n small probabilities of itself."""
    yield from (f"{chance(rng)}::works({part})." for part in range(n + 1))
    yield "served(I) :- works(I).\nserved(I) :- J is I+1, works(J)."
    yield f"safe(I) :- between(0,{n - 1},I), subquery(served(I),P), P > 0.7.\nquery(safe(_))."
