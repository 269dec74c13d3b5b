"""Sums of array rows in a fixed pattern, prepared once. None of them subtracts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.protocol import Floats

type Indices = NDArray[np.signedinteger[Any]]


class KeyedSum:
    """Adds up the rows that have equal keys."""

    def __init__(self, keys: Indices, rows: Indices) -> None:
        order = np.argsort(keys, kind="stable")
        self._rows = rows[order]
        self.keys, self._starts = np.unique(keys[order], return_index=True)

    def __call__(self, values: Floats) -> Floats:
        """A row for each of `keys`."""
        sums: Floats = np.add.reduceat(values[self._rows], self._starts)
        return sums


class RangeSum:
    """Adds row `i` to the places `starts[i]:stops[i]`, through a segment tree."""

    def __init__(self, starts: Indices, stops: Indices, size: int) -> None:
        self._size = size
        self._leaves = 1 << size.bit_length()
        rows = np.flatnonzero(starts < stops)
        self._by_range = KeyedSum(starts[rows] * self._leaves + stops[rows], rows)
        left, right = (end + self._leaves for end in np.divmod(self._by_range.keys, self._leaves))
        ranges = np.arange(len(left))
        segments, sources = [left[:0]], [ranges[:0]]
        while len(ranges):
            odd_left, odd_right = left % 2 == 1, right % 2 == 1
            segments += [left[odd_left], right[odd_right] - 1]
            sources += [ranges[odd_left], ranges[odd_right]]
            left, right = (left + 1) // 2, right // 2
            ranges, left, right = ranges[left < right], left[left < right], right[left < right]
        self._by_segment = KeyedSum(np.concatenate(segments), np.concatenate(sources))

    def __call__(self, values: Floats) -> Floats:
        tree = np.zeros((2 * self._leaves, values.shape[1]))
        tree[self._by_segment.keys] = self._by_segment(self._by_range(values))
        width = 1
        while width < self._leaves:
            for side in range(2):
                tree[2 * width + side : 4 * width : 2] += tree[width : 2 * width]
            width *= 2
        return tree[self._leaves : self._leaves + self._size]
