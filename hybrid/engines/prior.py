"""Picks for choices on which no evidence bears."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from hybrid.engines.protocol import Floats, World

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FEW_OUTCOMES = 24
"""Up to here, comparing with each outcome's limit beats a binary search."""


def log(weight: float) -> float:
    return math.log(weight) if weight > 0 else -math.inf


def best_picks(slots: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Each choice's heaviest outcome; of equals, the first."""
    weight = weights.__getitem__
    return [max(range(start, stop), key=weight) - start for start, stop in pairwise(slots)]


def weighed(slots: Sequence[int], weights: Sequence[float], picks: Sequence[int]) -> World:
    logs = (log(weights[start + pick]) for start, pick in zip(slots, picks, strict=False))
    return World(math.fsum(logs), picks)


def sample_prior(
    slots: Sequence[int], weights: Sequence[float], count: int, rng: np.random.Generator
) -> NDArray[np.int32]:
    """A row of `count` picks for each choice."""
    import numpy as np

    bounds, table = np.asarray(slots, dtype=np.intp), np.asarray(weights, dtype=float)
    sizes = np.diff(bounds)
    picks = np.zeros((len(sizes), count), dtype=np.int32)
    for size in set(sizes[sizes > 1].tolist()):
        rows = np.flatnonzero(sizes == size)
        sums = np.cumsum(table[bounds[rows, None] + np.arange(size)], axis=1)
        limits = sums[:, :-1] / sums[:, -1:]
        if size <= FEW_OUTCOMES:
            picks[rows] = _limits_passed(limits, count, rng)
        else:
            for row, own in zip(rows, limits, strict=True):
                picks[row] = np.searchsorted(own, rng.random(count), side="right")
    return picks


def _limits_passed(limits: Floats, count: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """How many of each row's limits a uniform number reaches. Mostly its first byte decides."""
    import numpy as np

    words = rng.bit_generator.random_raw((len(limits), -(-count // 8)))
    leading = words.view(np.uint8)[:, :count]
    passed, tied = np.zeros(leading.shape, np.uint8), np.zeros(leading.shape, bool)
    for limit in np.minimum(256 * limits, 255).astype(np.uint8).T:
        passed += leading > limit[:, None]
        tied |= leading == limit[:, None]
    rows, columns = np.divmod(np.flatnonzero(tied), count)
    rests = 256 * limits[rows] - leading[rows, columns, None]
    passed[rows, columns] = (rng.random((len(rows), 1)) >= rests).sum(axis=1)
    return passed


def draw(
    weights: Floats,
    starts: NDArray[np.intp],
    stops: NDArray[np.intp],
    ranges: NDArray[np.intp],
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """For each entry `r` of `ranges`, an index into `weights[starts[r]:stops[r]]`, by weight."""
    import numpy as np

    sizes = stops - starts
    picks = np.zeros(ranges.shape, dtype=np.int32)
    for size in np.unique(sizes[sizes > 1]).tolist():
        alike = sizes == size
        sums = np.cumsum(weights[starts[alike, None] + np.arange(size)], axis=1).ravel()
        wanted = alike[ranges]
        first = ((np.cumsum(alike) - 1) * size)[ranges[wanted]]
        target = (1 - rng.random(len(first))) * sums[first + size - 1]
        found = np.zeros(len(first), dtype=np.intp)
        for bit in reversed(range((size - 1).bit_length())):  # a binary search in every row
            probe = np.minimum(found + (1 << bit), size)
            found = np.where(sums[first + probe - 1] < target, probe, found)
        picks[wanted] = found
    return picks
