"""The ground program: what Prolog hands to Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

type Atom = int
"""Atoms are numbered from 1."""
type Literal = int
"""An atom, or minus an atom for its negation."""
type Body = tuple[Literal, ...]
"""A conjunction. The empty one is true."""
type Dnf = tuple[Body, ...]
"""An atom's one-step explanations. With none, the atom is false."""
type Choice = tuple[float, ...]
"""The probabilities of a choice's outcomes, which add up to 1.

As grounding makes it, a choice has an outcome for each head of its clause and a last one for
"no head", whose probability may be 0.
"""

TRUE: Literal = 1
FALSE: Literal = -1


class Outcome(NamedTuple):
    choice: int
    pick: int
    """The outcome's place in its choice."""


@dataclass(frozen=True)
class GroundProgram:
    """Independent choices, and rules over them.

    An atom either stands for one outcome of a choice, or is derived by its rules. A world picks an
    outcome for each choice, and a derived atom holds in it if it is in the least model. Rules may
    form positive cycles.
    """

    rules: tuple[Dnf, ...]
    """By atom. Place 0 is unused, place `TRUE` is `((),)`, and an outcome's atom has no rules."""
    outcomes: Mapping[Atom, Outcome]
    """No outcome has two atoms. One that no rule mentions may have none."""
    choices: tuple[Choice, ...]

    @cached_property
    def slots(self) -> tuple[int, ...]:
        """Where each choice starts in a flat sequence of weights, and then that sequence's size."""
        return tuple(accumulate(map(len, self.choices), initial=0))

    @cached_property
    def size(self) -> int:
        """The atoms, and the literals of all bodies."""
        return len(self.rules) + sum(map(len, chain.from_iterable(self.rules)))

    @cached_property
    def weights(self) -> tuple[float, ...]:
        """The program's own probabilities, by slot."""
        return tuple(chain.from_iterable(self.choices))


def with_conjunctions(
    program: GroundProgram, bodies: Iterable[Sequence[Literal]]
) -> tuple[GroundProgram, list[Atom]]:
    """The program with a new atom for each body."""
    rules = program.rules + tuple((tuple(body),) for body in bodies)
    extended = GroundProgram(rules, program.outcomes, program.choices)
    return extended, list(range(len(program.rules), len(rules)))
