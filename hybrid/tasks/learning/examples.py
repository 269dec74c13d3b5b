"""Examples as arrays, whatever they were read from."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.bridge.model import Goal
from hybrid.errors import Position

type Indices = NDArray[np.intp]


class Sightings(NamedTuple):
    """What was seen in which example, in the order of the examples."""

    examples: Indices
    atoms: Indices
    signs: NDArray[np.int8]
    """1 for true and -1 for false."""

    def where(self, wanted: NDArray[np.bool_] | Indices | slice) -> "Sightings":
        return Sightings(self.examples[wanted], self.atoms[wanted], self.signs[wanted])


class Collection(NamedTuple):
    """The examples of one file, frame or list, numbered from 0."""

    sightings: Sightings
    counts: Sequence[int]
    """How often each example occurs."""
    name: Callable[[int], str]
    """What a message calls an example."""
    position: Callable[[int, int], Position | None] = lambda example, atom: None
    heading: Position | None = None
    """Where the atoms are named, if that is not in each example."""


@dataclass(frozen=True)
class Examples:
    goals: Sequence[Goal]
    """The atoms that the sightings number."""
    sightings: Sightings
    counts: NDArray[np.float64]
    collections: Sequence[Collection]
    firsts: Sequence[int]
    """The number of each collection's first example."""

    @classmethod
    def of(cls, goals: Sequence[Goal], collections: Sequence[Collection]) -> "Examples":
        firsts = np.cumsum([0, *(len(each.counts) for each in collections[:-1])]).tolist()
        parts = [each.sightings for each in collections]
        sightings = Sightings(
            np.concatenate([p.examples + first for p, first in zip(parts, firsts, strict=True)]),
            np.concatenate([part.atoms for part in parts]),
            np.concatenate([part.signs for part in parts]),
        )
        counts = np.concatenate([np.asarray(each.counts, float) for each in collections])
        return cls(goals, sightings, counts, collections, firsts)

    def name(self, example: int) -> str:
        collection, number = self._home(example)
        return collection.name(number)

    def position(self, example: int, atom: int) -> Position | None:
        collection, number = self._home(example)
        return collection.position(number, atom)

    def first_position(self, atom: int) -> Position | None:
        found = self.sightings.examples[self.sightings.atoms == atom]
        collection, number = self._home(int(found[0]) if len(found) else 0)
        return collection.heading or (collection.position(number, atom) if len(found) else None)

    def seen_true(self) -> list[int]:
        """The atoms that hold in some example."""
        return np.flatnonzero(np.bincount(self.sightings.atoms, self.sightings.signs > 0)).tolist()

    def _home(self, example: int) -> tuple[Collection, int]:
        index = bisect_right(self.firsts, example) - 1
        return self.collections[index], example - self.firsts[index]
