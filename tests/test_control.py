"""Random nests of control constructs give, world by world, what SWI-Prolog itself gives."""

import os
import random
import subprocess
from collections import Counter
from itertools import product
from math import prod

import pytest

from hybrid import Program

SEEDS = range(int(os.environ.get("HYBRID_TEST_SEEDS", 600)))
COINS = {"u": 0.25, "v": 0.6}
FACTS = "i(1). i(2). i(3). j(2). j(1). j(2).\n"


def goal(rng, depth, callees, coins):
    """A condition or a cut that has variables takes no coin: there we differ on purpose."""

    def part():
        return goal(rng, depth - 1, callees, coins)

    def certain():
        return goal(rng, depth - 1, callees[:1], [])

    def condition():
        return rng.choice(coins) if coins and rng.random() < 0.3 else certain()

    if depth == 0 or rng.random() < 0.2:
        term = rng.choice("XXY")
        plain = [f"i({term})", f"j({term})", f"{term} = {rng.randint(1, 3)}", "true", "fail"]
        return rng.choice([*plain, *plain[:3], *coins, *(f"{name}({term})" for name in callees)])
    return rng.choice([
        lambda: f"({part()}, {part()})",
        lambda: f"({part()}, {part()})",
        lambda: f"({part()} ; {part()})",
        lambda: f"({part()} ; {part()})",
        lambda: f"(({condition()} -> {part()}), true)",
        lambda: f"({condition()} -> {part()} ; {part()})",
        lambda: f"({condition()} *-> {part()} ; {part()})",
        lambda: f"\\+ ({part()})",
        lambda: f"not({part()})",
        lambda: f"once({condition()})",
        lambda: f"ignore({condition()})",
        lambda: f"call({part()})",
        lambda: f"call(({certain()}, !, {part()}))",
        lambda: f"call(once, {certain()})",
        lambda: f"catch({part()}, _, fail)",
        lambda: f"forall({part()}, {part()})",
        lambda: f"findall(Y, {part()}, [Y|_])",
        lambda: "({0} = ({1}), call({0}))".format(f"G{rng.getrandbits(30)}", part()),
    ])()  # fmt: skip


def clauses(seed):
    rng = random.Random(seed)
    cut = rng.choice(["", ", !"])
    return (
        f"c(X) :- {goal(rng, 2, [], [])}{cut}, i(X).\nc(X) :- {goal(rng, 2, [], [])}, j(X).\n"
        f"p(X) :- {goal(rng, 2, ['c'], list(COINS))}, i(X).\n"
        f"q(X-Y) :- {goal(rng, 3, ['c', 'p'], list(COINS))}, ignore(X = 0), ignore(Y = 0).\n"
        f"q(L) :- findall(X-Y, ({goal(rng, 3, ['c'], [])}, ignore(X = 0), ignore(Y = 0)), L).\n"
    )


@pytest.fixture(scope="module")
def by_prolog(tmp_path_factory):
    """For each seed, the probability of each answer."""
    directory, expected = tmp_path_factory.mktemp("control"), {seed: Counter() for seed in SEEDS}
    driver = [":- dynamic u/0, v/0, c/1, p/1, q/1.\n", FACTS]
    driver.append("""
        try(Seed, Text, Coins) :-
            forall(member(Head, [u, v, c(_), p(_), q(_)]), retractall(Head)),
            split_string(Text, "\\n", "", Lines),
            forall(( member(Line, Lines), Line \\== "" ), ( term_string(C, Line), assertz(C) )),
            maplist(assertz, Coins),
            forall(distinct(X, q(X)), format("~w q(~w) ~w~n", [Seed, X, Coins])).
    """)
    chances = {}
    for world in product([True, False], repeat=len(COINS)):
        true = f"[{','.join(name for name, up in zip(COINS, world, strict=True) if up)}]"
        chances[true] = prod(
            p if up else 1 - p for p, up in zip(COINS.values(), world, strict=True)
        )
        driver += [f":- try({seed}, {clauses(seed)!r}, {true}).\n" for seed in SEEDS]
    (directory / "driver.pl").write_text("".join(driver), "utf-8")
    command = ["swipl", "--on-error=status", "-g", "halt", directory / "driver.pl"]
    for line in subprocess.check_output(command, text=True).splitlines():
        seed, answer, true = line.split()
        expected[int(seed)][answer] += chances[true]
    return expected


def test_control_constructs(by_prolog):
    coins = "".join(f"{p}::{name}.\n" for name, p in COINS.items())
    for seed in SEEDS:
        found = Program(coins + FACTS + clauses(seed)).marginals("q(_)")
        possible = {atom.replace(" ", ""): p for atom, p in found.items() if p}
        assert possible == pytest.approx(dict(by_prolog[seed])), clauses(seed)
