"""Names the conjunctions that long bodies have in common.

A list of n rules of which each denies all before it has n * n / 2 literals. With an atom for "none
so far", it has 4 * n.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, count, groupby
from operator import itemgetter

from hybrid.ground.program import Body, Dnf, GroundProgram
from hybrid.job import checkpoint

LONG_BODY = 16
"""Shorter ones may be the rows of a table, which the junction tree should see as they are."""
LEAST_GAIN = 4
"""The long bodies are left as they are, unless they become this many times smaller."""

type _Word = tuple[int, ...]
"""A body as the ranks of its literals, in order."""


def factor_long_bodies(program: GroundProgram) -> GroundProgram:
    """A program with the same meaning for each atom; the very same one if little is gained."""
    long = [body for body in chain.from_iterable(program.rules) if len(body) >= LONG_BODY]
    shortened, helpers = _factored(long, len(program.rules))
    left = sum(map(len, chain(shortened.values(), *helpers)))
    if LEAST_GAIN * left >= sum(map(len, long)):
        return program
    rules = (tuple(map(shortened.get, dnf, dnf)) for dnf in program.rules)
    return replace(program, rules=(*rules, *helpers))


def _factored(bodies: Collection[Body], first_atom: int) -> tuple[dict[Body, Body], list[Dnf]]:
    """Each body's new form, and the rules of the new atoms.

    Spelt with their commonest literals first, the bodies form a trie. Each fork becomes an atom.
    """
    literals = [literal for literal, _ in Counter(chain.from_iterable(bodies)).most_common()]
    rank = dict(zip(literals, count())).__getitem__
    words = {body: tuple(sorted(map(rank, body))) for body in bodies}
    spelt: dict[_Word, Body] = {}
    helpers: list[Dnf] = []
    forks: list[tuple[Body, int, list[_Word]]] = [((), 0, sorted(set(words.values())))]
    while forks:
        checkpoint()
        start, depth, below = forks.pop()  # `start` stands for the first `depth` letters of each
        for _, group in groupby(below, itemgetter(slice(depth, depth + 1))):
            branch = list(group)
            end = _common_length(branch[0], branch[-1], depth)
            body = (*start, *map(literals.__getitem__, branch[0][depth:end]))
            if len(branch) == 1:
                spelt[branch[0]] = body
                continue
            if len(body) > 1:
                helpers.append((body,))
                body = (first_atom + len(helpers) - 1,)
            forks.append((body, end, branch))
    return {body: spelt[word] for body, word in words.items()}, helpers


def _common_length(one: _Word, other: _Word, known: int) -> int:
    while known < min(len(one), len(other)) and one[known] == other[known]:
        known += 1
    return known
