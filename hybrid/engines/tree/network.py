"""A product of factors: what the junction tree makes of a ground program."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.tree.levels import order_count
from hybrid.ground.program import Atom

type Indices = NDArray[np.intp]

type Variable = int
"""The first variables are the program's choices, with a value for each possible outcome."""
type Test = tuple[Variable, int]
"""That a variable has one of the values in a bit mask."""
type Cube = tuple[Test, ...]
"""A conjunction of tests on different variables."""

LEVEL = 0
"""In place of a size: the variable is the level of an atom on a cycle."""


@dataclass(frozen=True, eq=False)
class Template:
    """A table as a function of the weights, which factors of one form share.

    Each cell is the sum of its terms. A term is the weight of an outcome of one of the factor's
    own choices, or 1. The terms are sorted by cell, and the level axis comes last.
    """

    shape: tuple[int, int]
    """The cells of the ordinary variables, and those of the level axis."""
    cells: Indices
    owners: Indices
    """The place of the term's choice among the factor's, or -1 for the number 1."""
    ranks: Indices
    """The place of the term's outcome among those of its choice that are possible."""

    @classmethod
    def constant(cls, allowed: NDArray[np.bool_]) -> "Template":
        """A table of zeros and ones, by ordinary cell and level cell."""
        cells = np.flatnonzero(allowed)
        rows, columns = allowed.shape
        return cls((rows, columns), cells, np.full_like(cells, -1), np.zeros_like(cells))


class Factor(NamedTuple):
    scope: tuple[Variable, ...]
    """Ordinary variables in the table's order, then levels in rising order."""
    template: Template
    choices: tuple[int, ...] = ()
    """The choices that are summed into this table. No other factor depends on them."""


@dataclass(frozen=True)
class Network:
    """The sum of the factors' product, over all values of the variables, is 1."""

    sizes: Sequence[int]
    """By variable. One that no factor mentions is not summed over."""
    factors: Sequence[Factor]
    tests: Mapping[Atom, Test]
    """What each queried or observed atom says."""
    ports: Mapping[Variable, int]
    """For the variables of those tests, a factor of ones: evidence goes in, marginals come out."""

    @cached_property
    def signed(self) -> bool:
        return LEVEL in self.sizes

    @cached_property
    def is_noisy(self) -> bool:
        """Whether most variables have a coin of their own, which leaves no determinism to use."""
        tables = [factor for factor in self.factors if len(factor.scope) > 1]
        return not self.signed and 2 * sum(bool(table.choices) for table in tables) > len(tables)

    def cells(self, scope: Iterable[Variable]) -> int:
        """The size of a table over these variables."""
        sizes = [self.sizes[variable] for variable in scope]
        if LEVEL not in sizes:
            return prod(sizes)
        return prod(filter(None, sizes)) * order_count(min(sizes.count(LEVEL), 30))


def values_in(mask: int) -> list[int]:
    if not mask & (mask - 1):
        return [mask.bit_length() - 1] if mask else []
    return [value for value in range(mask.bit_length()) if mask >> value & 1]
