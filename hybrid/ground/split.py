"""Cuts a ground program into parts that share no atom and no choice."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hybrid.ground.graph import body_atoms
from hybrid.ground.program import FALSE, TRUE, Atom, Dnf, GroundProgram, Literal, Outcome
from hybrid.job import checkpoint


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
    owners: dict[Atom, int] = {}  # each root's walk claims what no earlier one has reached
    choice_owners: dict[int, int] = {}
    claims: list[list[Atom]] = []
    leaders: list[int] = []  # a union-find over the walks

    def leader(walk: int) -> int:
        while leaders[walk] != walk:
            leaders[walk] = leaders[leaders[walk]]
            walk = leaders[walk]
        return walk

    for root in map(abs, roots):
        if root in owners or root == TRUE:
            continue
        checkpoint()
        walk = owners[root] = len(claims)
        claimed, met = [root], set()
        for atom in claimed:
            if not rules[atom]:
                if atom in outcomes:
                    met.add(choice_owners.setdefault(outcomes[atom].choice, walk))
                continue
            for other in body_atoms(rules[atom]):
                if other in owners:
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
    literals = {TRUE: TRUE, FALSE: FALSE}
    for new, old in enumerate(atoms, TRUE + 1):
        literals[old] = new
        literals[-old] = -new
    renumber = literals.__getitem__
    rules: list[Dnf] = [(), ((),)]
    outcomes: dict[Atom, Outcome] = {}
    choices: dict[int, int] = {}
    for atom in atoms:
        if dnf := program.rules[atom]:
            dnf = tuple([tuple(map(renumber, body)) for body in dnf])
        elif atom in program.outcomes:
            choice, pick = program.outcomes[atom]
            outcomes[len(rules)] = Outcome(choices.setdefault(choice, len(choices)), pick)
        rules.append(dnf)
    kept = tuple(map(program.choices.__getitem__, choices))
    return Part(GroundProgram(tuple(rules), outcomes, kept), literals, list(choices))
