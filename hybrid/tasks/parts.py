"""Cuts a question into questions that do not bear on each other."""

from collections.abc import Iterator

from hybrid.engines.compiler import SMALL_PART
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import FALSE, TRUE, Atom
from hybrid.ground.simplify import simplify
from hybrid.ground.split import extract, independent_parts
from hybrid.tasks.compiling import conflict_error, naming_cycles, observations


def independent_questions(grounding: Grounding) -> Iterator[tuple[Grounding, list[int]]]:
    """Each with a simplified program of its own, and the old numbers of that program's choices.

    The first holds all the small parts, and the queries that are certain. It may be empty.
    """
    asked = [abs(query.literal) for query in grounding.queries]
    with naming_cycles(grounding):
        seen = observations(grounding, grounding.evidence)
        program, stand_ins = simplify(grounding.program, [*seen, *asked])

    def by_atom(roots: tuple[Root, ...]) -> dict[Atom, list[Root]]:
        found: dict[Atom, list[Root]] = {}
        for root in roots:
            literal = stand_ins[root.literal] if root.literal > 0 else -stand_ins[-root.literal]
            found.setdefault(abs(literal), []).append(root._replace(literal=literal))
        return found

    queries, evidence = by_atom(grounding.queries), by_atom(grounding.evidence)
    for root in evidence.pop(TRUE, ()):
        if root.literal == FALSE:
            raise conflict_error(grounding, [root])

    def question(atoms: list[Atom], owned: list[Atom]) -> tuple[Grounding, list[int]]:
        part = extract(program, atoms)

        def own(roots: dict[Atom, list[Root]]) -> tuple[Root, ...]:
            found = (root for atom in owned for root in roots.get(atom, ()))
            return tuple(root._replace(literal=part.literals[root.literal]) for root in found)

        smaller = Grounding(part.program, (), own(queries), own(evidence), locate=grounding.locate)
        return smaller, part.choices

    parts = independent_parts(program, [*evidence, *queries])
    small = [atom for part in parts if len(part) <= SMALL_PART for atom in part]
    yield question(small, [TRUE, *small])
    yield from (question(part, part) for part in parts if len(part) > SMALL_PART)
