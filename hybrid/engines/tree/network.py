"""A product of factors: what the junction tree makes of a ground program."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import compress, count
from math import comb
from typing import TYPE_CHECKING, NamedTuple

from hybrid.ground.program import Atom, GroundProgram

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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
    cells: Sequence[int]
    owners: Sequence[int]
    """The place of the term's choice among the factor's, or -1 for the number 1."""
    ranks: Sequence[int]
    """The place of the term's outcome among those of its choice that are possible."""

    @classmethod
    def constant(cls, allowed: Sequence[int], level_cells: int = 1) -> Template:
        """A table of zeros and ones."""
        cells = list(compress(count(), allowed))
        shape = len(allowed) // level_cells, level_cells
        return cls(shape, cells, [-1] * len(cells), [0] * len(cells))

    def restricted(self, size: int, mask: int) -> Template:
        """Without the last variable, of which only the values in the mask count."""
        kept = [mask >> cell % size & 1 for cell in self.cells]
        cells = [cell // size for cell in compress(self.cells, kept)]
        owners, ranks = list(compress(self.owners, kept)), list(compress(self.ranks, kept))
        return Template((self.shape[0] // size, 1), cells, owners, ranks)

    @cached_property
    def cell_count(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def arrays(self) -> tuple[Indices, Indices, Indices]:
        """The cells, owners and ranks."""
        import numpy as np

        cells, owners, ranks = np.array([self.cells, self.owners, self.ranks], np.intp)
        return cells, owners, ranks


class Factor(NamedTuple):
    scope: tuple[Variable, ...]
    """Ordinary variables in the table's order, then levels in rising order."""
    template: Template
    choices: tuple[int, ...] = ()
    """The choices that are summed into this table. No other factor depends on them."""

    def table(self, program: GroundProgram, weights: Sequence[float]) -> list[float]:
        slots, template = program.slots, self.template
        possible = [
            list(compress(weights[slots[choice] : slots[choice + 1]], program.choices[choice]))
            for choice in self.choices
        ]
        possible.append([1.0])
        table = [0.0] * template.cell_count
        for cell, owner, rank in zip(template.cells, template.owners, template.ranks, strict=True):
            table[cell] += possible[owner][rank]
        return table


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

    def port_values(self, atom: Atom, truth: bool) -> tuple[int, Sequence[int]]:
        """The port of an atom's variable, and the values at which the atom has this truth."""
        variable, mask = self.tests[atom]
        if not truth:
            mask ^= (1 << self.sizes[variable]) - 1
        return self.ports[variable], values_in(mask)

    def cells(self, scope: Iterable[Variable]) -> int:
        """The size of a table over these variables."""
        cells, levels, sizes = 1, 0, self.sizes
        for variable in scope:
            if sizes[variable] == LEVEL:
                levels += 1
            else:
                cells *= sizes[variable]
        return cells * order_count(min(levels, 30)) if levels else cells


@cache
def order_count(atoms: int) -> int:
    """The cells of a table over the levels of so many atoms: 1, 3, 11, 51, 299, 2163, ..."""
    # Some atoms share the lowest inner level, unless all are at 0 or ∞.
    return int(2**atoms) + sum(comb(atoms, tied) * order_count(tied) for tied in range(atoms))


@lru_cache(512)
def values_in(mask: int) -> tuple[int, ...]:
    if not mask & (mask - 1):
        return (mask.bit_length() - 1,) if mask else ()
    return tuple(value for value, bit in enumerate(bin(mask)[:1:-1]) if bit == "1")
