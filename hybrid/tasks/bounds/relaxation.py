"""Programs whose probabilities bound those of a larger one."""

from collections.abc import Sequence, Set
from functools import cached_property

from hybrid.ground.graph import body_atoms, components
from hybrid.ground.program import FALSE, TRUE, Atom, Dnf, GroundProgram, Literal
from hybrid.job import checkpoint


class Relaxer:
    def __init__(self, program: GroundProgram) -> None:
        """The program must have no cycle through negation."""
        self._program = program

    @cached_property
    def _components(self) -> list[tuple[list[Atom], set[Atom]]]:
        """Each with the atoms that it uses."""
        rules = self._program.rules
        return [
            (atoms, {used for atom in atoms for used in body_atoms(rules[atom])})
            for atoms in components(rules, range(TRUE, len(rules)))
        ]

    def relaxed(
        self, literals: Sequence[Literal], kept: Set[int], hopeful: bool
    ) -> tuple[GroundProgram, list[Literal]]:
        """A program over the kept choices, and what stands there for each literal.

        If `hopeful`, a stand-in holds wherever the literal may, however the other choices fall.
        Otherwise it holds only where the literal must. Under a negation the two change places.
        """
        program = self._program
        doubtful = {
            atom for atom, outcome in program.outcomes.items() if outcome.choice not in kept
        }
        for atoms, used in self._components:
            if not doubtful.isdisjoint(used):
                doubtful.update(atoms)
        copies: dict[tuple[Atom, bool], Atom] = {}
        pending: list[tuple[Atom, bool]] = []

        def stand_in(literal: Literal, hope: bool) -> Literal:
            atom = abs(literal)
            if atom not in doubtful:
                return literal
            if atom in program.outcomes:
                return TRUE if hope else FALSE
            key = atom, hope == (literal > 0)
            if key not in copies:
                copies[key] = len(program.rules) + len(pending)
                pending.append(key)
            return copies[key] if literal > 0 else -copies[key]

        roots = [stand_in(literal, hopeful) for literal in literals]
        added: list[Dnf] = []
        for atom, hope in pending:
            checkpoint()
            bodies = (
                tuple([stand_in(each, hope) for each in body]) for body in program.rules[atom]
            )
            added.append(tuple(body for body in bodies if FALSE not in body))
        return GroundProgram((*program.rules, *added), program.outcomes, program.choices), roots
