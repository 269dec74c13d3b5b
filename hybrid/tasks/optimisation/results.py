"""What the three tasks return: truth values by atom, and a score."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from hybrid.errors import InputError, Position
from hybrid.job import advise
from hybrid.terms import ByAtom

type Search = Literal["exhaustive", "local"]


def begin_search(search: Search) -> bool:
    """Whether the search is exact. If so, a local one is what to try when it proves too hard."""
    if search not in ("exhaustive", "local"):
        raise InputError(f"the search must be 'exhaustive' or 'local', not {search!r}")
    exact = search == "exhaustive"
    advise("`-s local` looks for a good answer, without proof that it is the best" if exact else "")
    return exact


class Assignment(ByAtom[bool]):
    """Values for the queries, and their joint probability given the evidence."""

    def __init__(
        self, values: Mapping[str, bool], log_probability: float, exact: bool = True
    ) -> None:
        super().__init__(dict(sorted(values.items())))
        self.log_probability = min(0.0, log_probability)
        """The natural logarithm, which holds also where `probability` is too small for a float."""
        self.exact = exact
        """False if a local search found this, so that there may be something better."""

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


class Departure(NamedTuple):
    """A choice that has another outcome than in the best world. None stands for "no head"."""

    head: str | None
    instead_of: str | None
    position: Position | None


class BestWorld(Assignment):
    """What holds in a world, and its probability, which is not divided by that of the evidence."""

    def __init__(
        self, values: Mapping[str, bool], log_probability: float, departures: Sequence[Departure]
    ) -> None:
        super().__init__(values, log_probability)
        self.departures = tuple(departures)
        """A clause whose body is false has an outcome too, so two worlds may differ only here."""


class Strategy(ByAtom[bool]):
    """Which decisions to take."""

    def __init__(self, values: Mapping[str, bool], utility: float, exact: bool) -> None:
        super().__init__(dict(sorted(values.items())))
        self.utility = utility
        """Expected, given the evidence."""
        self.exact = exact
        """False if a local search found this, so that there may be something better."""
