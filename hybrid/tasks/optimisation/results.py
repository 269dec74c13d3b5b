"""What the three tasks return: truth values by atom, and a score."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from hybrid.errors import InputError, Position
from hybrid.terms import lookup_key

type Search = Literal["exhaustive", "local"]


def is_exhaustive(search: Search) -> bool:
    if search not in ("exhaustive", "local"):
        raise InputError(f"the search must be 'exhaustive' or 'local', not {search!r}")
    return search == "exhaustive"


class TruthValues(Mapping[str, bool]):
    """By the atom's text, in which spacing does not matter."""

    def __init__(self, values: Mapping[str, bool]) -> None:
        self._values = dict(sorted(values.items()))

    def __getitem__(self, atom: str) -> bool:
        if atom not in self._values and isinstance(atom, str):
            atom = self._texts.get(lookup_key(atom), atom)
        return self._values[atom]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {lookup_key(text): text for text in self._values}

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class Assignment(TruthValues):
    """Values for the queries, and their joint probability given the evidence."""

    def __init__(
        self, values: Mapping[str, bool], log_probability: float, exact: bool = True
    ) -> None:
        super().__init__(values)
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


class Strategy(TruthValues):
    """Which decisions to take."""

    def __init__(self, values: Mapping[str, bool], utility: float, exact: bool) -> None:
        super().__init__(values)
        self.utility = utility
        """Expected, given the evidence."""
        self.exact = exact
        """False if a local search found this, so that there may be something better."""
