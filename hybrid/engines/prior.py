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

    bounds = np.asarray(slots, dtype=np.intp)
    ranges = np.broadcast_to(np.arange(len(slots) - 1)[:, None], (len(slots) - 1, count))
    return draw(np.asarray(weights, dtype=float), bounds[:-1], bounds[1:], ranges, rng)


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
