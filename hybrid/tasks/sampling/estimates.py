"""Probabilities estimated from samples, with confidence intervals."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing

import numpy as np

from hybrid.engines.protocol import Floats
from hybrid.ground.grounding import Root
from hybrid.tasks.intervals import Interval, Intervals, paced
from hybrid.tasks.marginals import Probabilities
from hybrid.tasks.sampling.batches import Batch
from hybrid.tasks.sampling.stream import Batches

Z = 1.959963984540054
"""Standard deviations that hold 95%."""
TRUSTED_SAMPLES = 200
"""Uneven weights that are worth fewer samples than this also misjudge their own spread."""


class Estimates(Probabilities):
    """The share of the samples in which each query held."""

    def __init__(
        self,
        roots: Sequence[Root],
        shares: Floats,
        intervals: Intervals,
        samples: int,
        effective_samples: float,
    ) -> None:
        super().__init__(roots, shares.tolist(), math.nan)
        self.intervals = intervals
        """Wilson's, at 95%."""
        self.samples = samples
        self.effective_samples = effective_samples
        """The number of unweighted samples that would tell as much."""

    @property
    def caveat(self) -> str:
        """Why the estimates cannot be trusted, or nothing."""
        if self.effective_samples >= min(TRUSTED_SAMPLES, self.samples):
            return ""
        return (
            f"the evidence makes these {self.samples:,} weighted samples worth only "
            f"{self.effective_samples:.1f}, which is too few to trust the estimates or their "
            "intervals"
        )


def estimates(batches: Batches) -> Generator[Estimates]:
    """Ever better estimates. The last is from all the samples."""
    tally = _Tally()
    with closing(batches):
        yield from paced(map(tally.add, batches), tally.estimates)


class _Tally:
    def __init__(self) -> None:
        self._roots: list[Root] = []
        self._places: dict[str, int] = {}
        self._samples = 0
        self._scale = -math.inf  # the logarithm of the unit of weight
        self._totals = np.zeros(2)  # of the weights, and of their squares
        self._hits = np.zeros((2, 0))  # the same, where each atom holds

    def add(self, batch: Batch) -> None:
        for atom in batch.atoms:
            if self._places.setdefault(atom.text, len(self._roots)) == len(self._roots):
                self._roots.append(atom)
        if (missing := len(self._roots) - self._hits.shape[1]) > 0:
            self._hits = np.pad(self._hits, [(0, 0), (0, max(missing, len(self._roots) // 2))])
        places = [self._places[atom.text] for atom in batch.atoms]
        holds = batch.states == 1
        self._samples += len(batch)
        if batch.log_weights is None:
            self._totals += len(batch)
            self._hits[:, places] += np.count_nonzero(holds, axis=0)
            return
        scale = max(self._scale, batch.log_weights.max())
        shrink = np.exp(np.array([1, 2]) * (self._scale - scale))
        weights = np.exp(np.array([[1], [2]]) * (batch.log_weights - scale))
        self._scale, self._totals = scale, self._totals * shrink + weights.sum(axis=1)
        self._hits *= shrink[:, None]
        self._hits[:, places] += weights @ holds

    def estimates(self) -> Estimates:
        roots = list(self._roots)
        (total, squares), (hits, hit_squares) = self._totals, self._hits[:, : len(roots)]
        shares = np.minimum(hits / total, 1.0)
        effective = total / squares * total
        # A query may depend on the heaviest worlds more than the others do.
        variances = (hit_squares * (1 - 2 * shares) + squares * shares**2) / total**2
        with np.errstate(all="ignore"):
            own = np.where(variances > 0, shares * (1 - shares) / variances, np.inf)
        low, high = wilson(shares, np.where(own > 0, np.minimum(own, effective), effective))
        intervals = Intervals(roots, map(Interval, low.tolist(), high.tolist()))
        return Estimates(roots, shares, intervals, self._samples, float(effective))


def wilson(shares: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The ends of the confidence intervals of shares that were seen in so many samples."""
    pull = Z**2 / sizes
    centre = (shares + pull / 2) / (1 + pull)
    radius = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([centre - radius, centre + radius], 0, 1)
    return np.where(shares > 0, low, 0.0), np.where(shares < 1, high, 1.0)
