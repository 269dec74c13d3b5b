"""A ground program together with the question that it was made for, in the user's words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hybrid.errors import Position
from hybrid.ground.program import Atom, GroundProgram, Literal
from hybrid.terms import Term

type Place = int | Position
"""Where a clause stands. A number is turned into a position only for a message; 0 is nowhere."""


class Root(NamedTuple):
    """An answer to a query, or an observation."""

    text: str
    """As it is printed. Something seen to be false reads `\\+atom`."""
    literal: Literal
    """Holds in the worlds where the text does."""
    place: Place
    term: Any
    """As a value of `hybrid.terms`."""

    def unnegated(self) -> "Root":
        """The goal of a root that reads `\\+goal`, and any other root as it is."""
        match self.term:
            case Term("\\+", [goal]):
                return Root(self.text.removeprefix("\\+").strip(), -self.literal, self.place, goal)
        return self


class Utility(NamedTuple):
    root: Root
    value: float


class Origin(NamedTuple):
    """The probabilistic clause that a choice is an instance of."""

    clause: int | str
    """The same for all instances of one clause."""
    place: Place
    heads: tuple[str, ...]
    """Empty unless names were asked for."""
    labels: tuple[Any, ...]
    """Empty if all are numbers. Otherwise by head: None for a number, "?" for a decision, or a
    `t(...)` term. Such heads share the mass that is left; a learnt choice keeps a share for "no
    head", and so does a lone decision."""


@dataclass(frozen=True)
class Grounding:
    program: GroundProgram
    origins: tuple[Origin, ...]
    """By choice."""
    queries: tuple[Root, ...]
    """Without repeats, in the order in which they were asked."""
    evidence: tuple[Root, ...] = ()
    utilities: tuple[Utility, ...] = ()
    names: Mapping[Atom, str] = field(default_factory=dict)
    """The text of each atom that stands for a ground goal, if names were asked for. Atoms that
    grounding made up have none, and two atoms can have the same."""
    negations: Mapping[Atom, Place] = field(default_factory=dict)
    """Where each atom is negated that may lie on a cycle."""
    locate: Callable[[int], Position | None] = field(default=lambda _: None, compare=False)

    def positions(self, *places: Place) -> list[Position]:
        found = (self.locate(at) if isinstance(at, int) else at for at in dict.fromkeys(places))
        return [position for position in found if position]
