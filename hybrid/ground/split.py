"""Cuts a ground program into parts that share no atom and no choice."""

from collections.abc import Iterable, Sequence
from itertools import count
from operator import neg
from typing import NamedTuple

from hybrid.ground.program import FALSE, TRUE, Atom, Dnf, GroundProgram, Literal, Outcome
from hybrid.job import checkpoint

_NOBODY = -1


class Part(NamedTuple):
    """Some of a program's atoms, as a program of their own."""

    program: GroundProgram
    literals: dict[Literal, Literal]
    """The new number of each old literal."""
    choices: list[int]
    """The old number of each new choice. A choice keeps all its outcomes."""


def independent_parts(program: GroundProgram, roots: Iterable[Literal]) -> list[list[Atom]]:
    """The atoms that the roots reach, but for `TRUE`, grouped into independent parts."""
    rules, outcomes = program.rules, program.outcomes
    owners = [_NOBODY] * len(rules)  # each root's walk claims what no earlier one has reached
    choice_owners: dict[int, int] = {}
    claims: list[list[Atom]] = []
    leaders: list[int] = []  # a union-find over the walks

    def leader(walk: int) -> int:
        while leaders[walk] != walk:
            leaders[walk] = leaders[leaders[walk]]
            walk = leaders[walk]
        return walk

    for root in map(abs, roots):
        if owners[root] != _NOBODY or root == TRUE:
            continue
        walk = owners[root] = len(claims)
        if not walk % 256:
            checkpoint()
        claimed, met = [root], set()
        for atom in claimed:
            if outcome := outcomes.get(atom):
                met.add(choice_owners.setdefault(outcome.choice, walk))
                continue
            for body in rules[atom]:
                for literal in body:
                    other = abs(literal)
                    if owners[other] != _NOBODY:
                        met.add(owners[other])
                    elif other != TRUE:
                        owners[other] = walk
                        claimed.append(other)
        claims.append(claimed)
        leaders.append(walk)
        for earlier in met:
            leaders[leader(earlier)] = walk

    parts: dict[int, list[Atom]] = {}
    for walk, claimed in enumerate(claims):
        parts.setdefault(leader(walk), []).extend(claimed)
    return list(parts.values())


def extract(program: GroundProgram, atoms: Sequence[Atom]) -> Part:
    """The program of these atoms, which include all that they use and exclude `TRUE`."""
    new = {TRUE: TRUE, FALSE: FALSE}
    new.update(zip(atoms, count(TRUE + 1)))
    new.update(zip(map(neg, atoms), count(FALSE - 1, -1)))
    renumber = new.__getitem__
    rules: list[Dnf] = [(), ((),), *[()] * len(atoms)]
    outcomes: dict[Atom, Outcome] = {}
    choices: dict[int, int] = {}
    for atom in atoms:
        if outcome := program.outcomes.get(atom):
            choice = choices.setdefault(outcome.choice, len(choices))
            outcomes[new[atom]] = Outcome(choice, outcome.pick)
        else:
            bodies = [
                (new[body[0]], new[body[1]]) if len(body) == 2 else tuple(map(renumber, body))
                for body in program.rules[atom]
            ]
            rules[new[atom]] = tuple(bodies)
    kept = tuple(map(program.choices.__getitem__, choices))
    return Part(GroundProgram(tuple(rules), outcomes, kept), new, list(choices))


def restrict(program: GroundProgram, atoms: Sequence[Atom]) -> GroundProgram:
    """The same without renumbering or copying: other atoms become false, and all choices stay."""
    rules: list[Dnf] = [(), ((),), *[()] * (len(program.rules) - 2)]
    outcomes = {}
    for atom in atoms:
        if dnf := program.rules[atom]:
            rules[atom] = dnf
        elif outcome := program.outcomes.get(atom):
            outcomes[atom] = outcome
    return GroundProgram(tuple(rules), outcomes, program.choices)
