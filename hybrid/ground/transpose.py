"""Replaces many copies of one linear cycle with a single cycle that runs the other way.

`path(X,Y) :- edge(X,Z), path(Z,Y)` asked for `path(a,_)` grounds to a cycle for each Y. All are
x = b | A x with the same matrix A of edges, and of each only x[a] is read. That is y & b, where
y = {a} | y A is the same for all of them: what can be reached from a.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from hybrid.ground.graph import body_atoms
from hybrid.ground.program import Atom, Body, Dnf, GroundProgram
from hybrid.job import checkpoint

_REFINEMENTS = 4

type _Role = int
"""The same for an atom and for its counterparts in the copies of its cycle."""
type _Matrix = frozenset[tuple[_Role, Body, _Role]]
"""Each recursive rule: its head, the rest of its body, and the atom of the cycle that it uses."""


class _Cycle(NamedTuple):
    roles: dict[Atom, _Role]
    matrix: _Matrix
    bases: list[tuple[_Role, Body]]
    """The rules that use no atom of the cycle."""


class _Reader(NamedTuple):
    """An atom that holds if one of some atoms of a cycle does. It may be that atom itself."""

    atom: Atom
    roles: frozenset[_Role]


def transpose_cycles(
    program: GroundProgram, components: Sequence[list[Atom]], roots: Collection[Atom]
) -> GroundProgram:
    """A program with the same meaning for each atom; the very same one if nothing is gained."""
    cyclic = [component for component in components if len(component) > 1]
    if len(cyclic) < 2:
        return program
    colours: dict[Hashable, _Role] = {}
    copies: dict[_Matrix, list[_Cycle]] = defaultdict(list)
    for component in cyclic:
        checkpoint()
        if cycle := _linear_cycle(program.rules, component, colours):
            copies[cycle.matrix].append(cycle)
    groups = [cycles for cycles in copies.values() if len(cycles) > 1]
    if not groups:
        return program
    readers = _readers(program.rules, components, roots, chain.from_iterable(groups))
    rules = list(program.rules)
    for cycles in groups:
        if len({reader.roles for cycle in cycles for reader in readers[id(cycle)]}) < len(cycles):
            _transpose(rules, [(cycle, readers[id(cycle)]) for cycle in cycles])
    return replace(program, rules=tuple(rules)) if len(rules) > len(program.rules) else program


def _linear_cycle(
    rules: Sequence[Dnf], component: list[Atom], colours: dict[Hashable, _Role]
) -> _Cycle | None:
    """None if it is not linear and positive, or if its rules do not tell its atoms apart."""
    members = set(component)
    steps, bases = [], []
    for head in component:
        for body in rules[head]:
            inside = [literal for literal in body if abs(literal) in members]
            if len(inside) > 1 or (inside and inside[0] < 0):
                return None
            if inside:
                steps.append((head, tuple(sorted(set(body) - members)), inside[0]))
            else:
                bases.append((head, body))
    roles = dict.fromkeys(component, -1)
    for _ in range(_REFINEMENTS):
        traits: dict[Atom, set[Hashable]] = {atom: {role} for atom, role in roles.items()}
        for head, guard, used in steps:
            traits[head].add((guard, roles[used]))
            traits[used].add((roles[head], guard))
        roles = {a: colours.setdefault(frozenset(own), len(colours)) for a, own in traits.items()}
        if len(set(roles.values())) == len(roles):
            matrix = frozenset((roles[head], guard, roles[used]) for head, guard, used in steps)
            return _Cycle(roles, matrix, [(roles[head], body) for head, body in bases])
    return None


def _readers(
    rules: Sequence[Dnf],
    components: Sequence[list[Atom]],
    roots: Collection[Atom],
    cycles: Iterable[_Cycle],
) -> dict[int, list[_Reader]]:
    """By the `id` of the cycle: all that the rest of the program takes from it."""
    cycle_of = {atom: cycle for cycle in cycles for atom in cycle.roles}
    wanted = set(cycle_of.keys() & roots)
    readers = defaultdict(list)
    for component in components:
        checkpoint()
        for head in component:
            alternatives: dict[int, set[_Role]] = defaultdict(set)
            for body in rules[head]:
                if len(component) == len(body) == 1 and (cycle := cycle_of.get(body[0])):
                    alternatives[id(cycle)].add(cycle.roles[body[0]])
                    continue
                used = cycle_of.keys() & body_atoms((body,))
                wanted.update(atom for atom in used if cycle_of[atom] is not cycle_of.get(head))
            for key, roles in alternatives.items():
                readers[key].append(_Reader(head, frozenset(roles)))
    for atom in sorted(wanted):
        readers[id(cycle_of[atom])].append(_Reader(atom, frozenset([cycle_of[atom].roles[atom]])))
    return readers


def _transpose(rules: list[Dnf], copies: Sequence[tuple[_Cycle, list[_Reader]]]) -> None:
    first = copies[0][0]
    steps = sorted(first.matrix)
    reached_from: dict[frozenset[_Role], dict[_Role, Atom]] = {}
    for cycle, readers in copies:
        checkpoint()
        for reader, starts in readers:
            if starts not in reached_from:
                atoms = {role: atom for atom, role in enumerate(first.roles.values(), len(rules))}
                bodies: dict[_Role, list[Body]] = {r: [()] if r in starts else [] for r in atoms}
                for head, guard, used in steps:
                    bodies[used].append((*guard, atoms[head]))
                rules += map(tuple, bodies.values())
                reached_from[starts] = atoms
            reached = reached_from[starts]
            others = () if reader in cycle.roles else rules[reader]
            rules[reader] = (
                *(body for body in others if len(body) != 1 or body[0] not in cycle.roles),
                *((*body, reached[role]) for role, body in cycle.bases),
            )
