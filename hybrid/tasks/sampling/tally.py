"""Counting the samples in which each atom holds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hybrid.ground.grounding import Root


class Sums(NamedTuple):
    """Of the weights of some samples, and of their squares: in all, and where each atom holds."""

    atoms: Sequence[Root]
    samples: int
    scale: float
    """The logarithm of the unit of weight."""
    total: float
    squares: float
    hits: Sequence[float]
    hit_squares: Sequence[float]

    @staticmethod
    def plain(atoms: Sequence[Root], hits: Sequence[int], samples: int) -> "Sums":
        return Sums(atoms, samples, 0.0, samples, samples, hits, hits)


class Tally:
    def __init__(self) -> None:
        self._atoms: list[Root] = []
        self._places: dict[str, int] = {}
        self._samples = 0
        self._scale = -math.inf
        self._total = self._squares = 0.0
        self._hits: list[float] = []
        self._hit_squares: list[float] = []

    def add(self, sums: Sums) -> None:
        if sums.scale > self._scale:
            self._rescale(sums.scale)
        unit = math.exp(sums.scale - self._scale)
        self._samples += sums.samples
        self._total += sums.total * unit
        self._squares += sums.squares * unit**2
        for atom, hits, squares in zip(sums.atoms, sums.hits, sums.hit_squares, strict=True):
            place = self._places.setdefault(atom.text, len(self._atoms))
            if place == len(self._atoms):
                self._atoms.append(atom)
                self._hits.append(0.0)
                self._hit_squares.append(0.0)
            self._hits[place] += hits * unit
            self._hit_squares[place] += squares * unit**2

    def _rescale(self, scale: float) -> None:
        shrink, self._scale = math.exp(self._scale - scale), scale
        self._total *= shrink
        self._squares *= shrink**2
        self._hits = [each * shrink for each in self._hits]
        self._hit_squares = [each * shrink**2 for each in self._hit_squares]

    @property
    def sums(self) -> Sums:
        """They change with the next `add`."""
        totals = self._samples, self._scale, self._total, self._squares
        return Sums(self._atoms, *totals, self._hits, self._hit_squares)
