"""Aggregates over uncertain facts, against the enumeration of worlds."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from hybrid import Program


def total(values):
    exact = sum(Fraction(str(value)) for value in values)
    return float(exact) if float in map(type, values) else int(exact)


def mean(values):
    return float(sum(Fraction(str(value)) for value in values) / len(values))


COLLECTED = "group(G), findall(X, v(G,_,X), L)"
# The rule for q(G, Result), the result for the values of a group, and whether those may be none.
FORMS = {
    "count": ("q(G, count<X>) :- v(G,_,X).", len, False),
    "sum": ("q(G, sum<X>) :- v(G,_,X).", total, False),
    "avg": ("q(G, avg<X>) :- v(G,_,X).", mean, False),
    "min": ("q(G, min<X>) :- v(G,_,X).", min, False),
    "max": ("q(G, max<X>) :- v(G,_,X).", max, False),
    "two": (
        "r(G, min<X>, count<X>) :- v(G,_,X). q(G,R) :- r(G,A,B), R is A*B.",
        lambda xs: min(xs) * len(xs),
        False,
    ),
    "own": ("max(L,N) :- last(L,N). q(G, max<X>) :- v(G,_,X).", lambda xs: xs[-1], False),
    "bagof": ("q(G,R) :- bagof(X, I^v(G,I,X), [R|_]).", lambda xs: xs[0], False),
    "setof": ("q(G,R) :- setof(X, I^v(G,I,X), L), length(L,R).", lambda xs: len(set(xs)), False),
    "aggregate/3": ("q(G,R) :- aggregate(count, I^X^v(G,I,X), R).", len, False),
    "aggregate_all": (
        "q(G,R) :- group(G), aggregate_all(sum(X), v(G,_,X), R).",
        lambda xs: [0, *itertools.accumulate(xs)][-1],
        True,
    ),
    "threshold": (
        f"q(G,R) :- {COLLECTED}, length(L,N), N > 0, 3 > N, R = 1.",
        lambda xs: 1 if 0 < len(xs) < 3 else None,
        True,
    ),
    "threshold and count": (
        f"q(G,N) :- {COLLECTED}, length(L,N), N >= 1.",
        lambda xs: len(xs) or None,
        True,
    ),
    "given length": (
        f"q(G,1) :- {COLLECTED}, length(L,1).",
        lambda xs: 1 if len(xs) == 1 else None,
        True,
    ),
    "absence": (
        f"q(G,N) :- {COLLECTED}, \\+ member(2,L), length(L,N).",
        lambda xs: None if 2 in xs else len(xs),
        True,
    ),
    "distinct": (
        f"q(G,N) :- {COLLECTED}, sort(L,S), length(S,N), N > 0.",
        lambda xs: len(set(xs)) or None,
        True,
    ),
    "distinct and all": (
        f"q(G,R) :- {COLLECTED}, sort(L,S), length(S,N), length(L,M), R is M-N.",
        lambda xs: len(xs) - len(set(xs)),
        True,
    ),
    "least": (f"q(G,R) :- {COLLECTED}, sort(L,S), S = [R|_].", min, False),
    "set of a group": (
        "q(G,R) :- group(G), setof(X, I^v(G,I,X), L), length(L,R).",
        lambda xs: len(set(xs)),
        False,
    ),
    "two lists": (
        f"q(G,R) :- {COLLECTED}, findall(Y, (v(G,_,Y), Y > 1), K), "
        "length(L,N), length(K,M), R is N-M.",
        lambda xs: sum(x <= 1 for x in xs),
        True,
    ),
}


def random_facts(seed):
    """Facts that depend on coins, on the outcomes of one die, or on nothing."""
    chance = random.Random(seed)
    coins = [chance.randint(1, 9) / 10 for _ in range(4)]
    causes = ["true", "d(0)", "d(1)", "\\+c(0)", *(f"c({i})" for i in range(4))]
    facts = [
        (chance.choice("ab"), chance.choice([-1, 2, 3, 0.1, 0.2, 0.3]), chance.choice(causes))
        for _ in range(8)
    ]
    text = "group(a). group(b). 0.3::d(0); 0.5::d(1). "
    text += " ".join(f"{p}::c({i})." for i, p in enumerate(coins))
    text += "".join(f" v({g},{i},{x}) :- {cause}." for i, (g, x, cause) in enumerate(facts))
    worlds = []
    for die, *tosses in itertools.product(range(3), *[[True, False]] * 4):
        odds = (p if up else 1 - p for p, up in zip(coins, tosses, strict=True))
        true = {
            "true",
            f"d({die})",
            *(f"c({i})" if up else f"\\+c({i})" for i, up in enumerate(tosses)),
        }
        worlds.append(([0.3, 0.5, 0.2][die] * math.prod(odds), [f for f in facts if f[2] in true]))
    return text, worlds


@pytest.mark.parametrize("form", FORMS)
def test_against_enumeration(form):
    rule, function, takes_none = FORMS[form]
    for seed in range(4):
        text, worlds = random_facts(seed)
        expected = Counter()
        for (weight, facts), group in itertools.product(worlds, "ab"):
            values = [value for name, value, _ in facts if name == group]
            if (values or takes_none) and (result := function(values)) is not None:
                expected[f"q({group},{result})"] += weight
        found = Program(f"{text} {rule}").marginals("q(_,_)")
        assert {atom: p for atom, p in found.items() if p > 1e-12} == pytest.approx(expected)


MANY = "0.5::c(I) :- between(1,50,I). "


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("s(count<I>) :- c(I). q :- s(25).", math.comb(50, 25) / 2**50),
        ("s(sum<X>) :- c(I), X is I mod 2. q :- s(25).", 0.5**25),
        ("s(avg<X>) :- c(I), X is I mod 2. q :- s(1.0).", 0.5**25 * (1 - 0.5**25)),
        ("s(max<I>) :- c(I). q :- s(48).", 0.125),
        ("s(G, min<I>) :- c(I), G is I mod 25. q :- s(_, 26).", 0.25),
        ("0.5::s(max<I>) :- c(I). q :- s(50).", 0.25),
        ("q :- findall(X, (c(I), X is I mod 25), L), sort(L, S), length(S, 25).", 0.75**25),
        ("q :- setof(X, I^(c(I), X is I mod 25), S), length(S, N), N > 24.", 0.75**25),
        ("P::q :- findall(I, c(I), L), length(L, N), P is N/50.", 0.5),
    ],
)
def test_no_worlds_are_enumerated(rule, expected):
    assert Program(MANY + rule, max_rules=100_000).probability("q") == pytest.approx(expected)


def test_a_threshold_keeps_the_count_small():
    text = "0.001::c(I) :- between(1,1000,I). q :- findall(I, c(I), L), length(L, N), N < 2."
    found = Program(text, max_rules=20_000).probability("q")
    assert found == pytest.approx(0.999**1000 + 0.999**999)
