"""The rows of a table, as prolog/hybrid/program/rows.pl asks for them."""

from collections.abc import Sequence
from typing import Any

from hybrid.job import checkpoint

type Row = tuple[Any, ...]
"""Its number, and then its cells."""

BATCH_ROWS = 20_000
LOOKUP_COST = 10
"""Loading so many rows into Prolog takes as long as one lookup."""
SCANS = 100
"""Sorting a column takes about as long as so many scans of it."""
FEW = 16


class Rows:
    """Each column is a list, or an array of numbers."""

    def __init__(self, columns: Sequence[Any]) -> None:
        self.columns = columns
        self.count = len(columns[0]) if columns else 0
        self.indexes: dict[int, _Index] = {}
        self.spent = 0


def batch(rows: Rows, number: int) -> list[Row]:
    checkpoint()
    part = slice(number * BATCH_ROWS, (number + 1) * BATCH_ROWS)
    cells = (
        column[part] if type(column) is list else column[part].tolist() for column in rows.columns
    )
    return list(zip(range(rows.count)[part], *cells, strict=True))


def lookup(rows: Rows, known: list[tuple[int, Any]]) -> list[Row] | None:
    """In order, the rows that have these cells and maybe some more.

    None says that lookups have now cost as much as loading all rows would.
    """
    candidates = []
    for place, value in known:
        if place not in rows.indexes:
            rows.indexes[place] = _Index(rows.columns[place])
        candidates.append(rows.indexes[place].rows_with(value))
        if len(candidates[-1]) <= FEW:
            break
    found = min(candidates, key=len)
    rows.spent += LOOKUP_COST + len(found)
    if rows.spent > rows.count:
        return None
    numbers = sorted(found.tolist())
    getters = (
        column.__getitem__ if type(column) is list else column.item for column in rows.columns
    )
    return list(zip(numbers, *(map(get, numbers) for get in getters), strict=True))


class _Index:
    def __init__(self, column: Any) -> None:
        import numpy as np

        self._hashed = type(column) is list
        self._keys = np.fromiter(map(hash, column), int, len(column)) if self._hashed else column
        self._scans = 0
        self._sorted: tuple[Any, Any] | None = None

    def rows_with(self, value: str | int | float) -> Any:
        key = hash(value) if self._hashed else value
        if type(key) is not type(self._keys.item(0)):
            return self._keys[:0]
        if self._sorted is None:
            self._scans += 1
            if self._scans <= SCANS:
                return (self._keys == key).nonzero()[0]
            order = self._keys.argsort()
            self._sorted = order, self._keys[order]
        order, keys = self._sorted
        return order[keys.searchsorted(key) : keys.searchsorted(key, "right")]
