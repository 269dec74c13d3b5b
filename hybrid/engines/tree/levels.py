"""Tables over the levels of atoms that lie on a cycle.

A level is in [0, ∞], where ∞ is false, and only the weak order of the levels matters. So a table
over several atoms has one axis, with a cell for each such order. An order with m inner levels has
2m + 3 places for one more atom: the even ones tie with 0, an inner level or ∞, and the odd ones
are the gaps between those. Cells are numbered by inserting one atom at a time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.protocol import Floats
from hybrid.engines.tree.network import order_count


class Orders(NamedTuple):
    places: NDArray[np.int8]
    """By atom and cell: twice the rank of the atom's level."""
    top: NDArray[np.int8]
    """By cell: the place of ∞."""


@cache
def orders(atoms: int) -> Orders:
    if not atoms:
        return Orders(np.zeros((0, 1), np.int8), np.full(1, 2, np.int8))
    places, top = orders(atoms - 1)
    new = _last_places(top)
    shift = (new & 1) * np.int8(2)
    old = np.repeat(places, top + 1, axis=1)
    old += (old > new) * shift
    return Orders(np.vstack([old, new + (new & 1)]), np.repeat(top, top + 1) + shift)


def _first_cells(top: NDArray[np.int8]) -> NDArray[np.int32]:
    """Where the extensions of each order start."""
    return np.cumsum(np.append(np.int8(0), top[:-1] + 1), dtype=np.int32)


def _last_places(top: NDArray[np.int8]) -> NDArray[np.int8]:
    """For each extension of each order, the place that the new atom takes."""
    steps = np.ones(int(top.sum(dtype=np.int64)) + len(top), np.int8)
    steps[0] = 0
    steps[_first_cells(top)[1:]] = -top[:-1]
    return np.cumsum(steps, dtype=np.int8)


class Removal(NamedTuple):
    """What becomes of each cell when one atom is left out."""

    target: NDArray[np.int32]
    sign: NDArray[np.int8]
    """-1 if the atom had an inner level to itself, and otherwise 1."""


type Gap = tuple[int, int]
"""How many atoms a table has, and the position of one that a smaller table lacks."""


class LevelMaps:
    """Moves tables between sets of atoms. The level axis is the last but one.

    The index arrays of wide tables are large, so they live only as long as this object.
    """

    def __init__(self) -> None:
        self._removals: dict[Gap, Removal] = {}

    def spread(self, table: Floats, gaps: tuple[Gap, ...], signed: bool = False) -> Floats:
        """The same table over more atoms. It is the transpose of `collapse`."""
        for gap in reversed(gaps):
            target, sign = self._removal(gap)
            table = table.take(target, axis=-2, mode="clip")
            if signed:
                table *= sign[:, None]
        return table

    def collapse(self, table: Floats, gaps: tuple[Gap, ...], signed: bool = False) -> Floats:
        """Sum atoms out: if signed, add where they tie and subtract where they lie in a gap."""
        for gap in gaps:
            target, sign = self._removal(gap)
            if signed:
                table = table * sign[:, None]
            *outer, _, cases = table.shape
            cells = order_count(gap[0] - 1)
            rows = table.size // (len(target) * cases)
            index = target[:, None]
            if rows * cases > 1:
                index = (np.arange(rows)[:, None, None] * cells + index) * cases + np.arange(cases)
            sums = np.bincount(index.ravel(), table.ravel(), rows * cells * cases)
            table = np.asarray(sums, np.float64).reshape(*outer, cells, cases)
        return table

    def _removal(self, gap: Gap) -> Removal:
        if gap not in self._removals:
            self._removals[gap] = self._find_removal(*gap)
        return self._removals[gap]

    def _find_removal(self, atoms: int, position: int) -> Removal:
        places, top = orders(atoms - 1)
        last = _last_places(top)
        if position == atoms - 1:
            return Removal(
                np.repeat(np.arange(len(top), dtype=np.int32), top + 1), 1 - 2 * (last & 1)
            )
        # Remove the atom from the order of the others but the last, then put the last back. If
        # the atom was alone, its level and the gaps on both sides have become one gap.
        before, sign = self._removal((atoms - 1, position))
        vanished = np.repeat(np.where(sign < 0, places[position], np.int8(100)), top + 1)
        target = np.repeat(_first_cells(orders(atoms - 2).top)[before], top + 1)
        target += last - np.clip(last - vanished + 1, 0, 2)
        alone = (vanished < 100) & (vanished != last)
        return Removal(target, 1 - 2 * alone.view(np.int8))
