"""Probabilities estimated from samples, with confidence intervals."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from hybrid.bridge.sampling import LazySource
from hybrid.ground.grounding import Grounding
from hybrid.tasks.intervals import Interval, Intervals, paced
from hybrid.tasks.marginals import Probabilities
from hybrid.tasks.sampling.lazy import lazy_batches
from hybrid.tasks.sampling.settings import Settings
from hybrid.tasks.sampling.sparse import Sparse
from hybrid.tasks.sampling.tally import Sums, Tally

if TYPE_CHECKING:
    from hybrid.tasks.sampling.batches import Batch

Z = 1.959963984540054
"""Standard deviations that hold 95%."""
TRUSTED_SAMPLES = 200
"""Uneven weights that are worth fewer samples than this also misjudge their own spread."""


class Estimates(Probabilities):
    """The share of the samples in which each query held."""

    def __init__(self, sums: Sums) -> None:
        total, squares = sums.total, sums.squares
        shares = [min(hits / total, 1.0) for hits in sums.hits]
        super().__init__(sums.atoms, shares, math.nan)
        self.samples = sums.samples
        self.effective_samples = effective = total / squares * total
        """The number of unweighted samples that would tell as much."""

        def interval(share: float, hit_squares: float) -> Interval:
            # A query may depend on the heaviest worlds more than the others do.
            variance = (hit_squares * (1 - 2 * share) + squares * share**2) / total**2
            own = share * (1 - share) / variance if variance > 0 else 0
            return wilson(share, min(own, effective) if own > 0 else effective)

        self.intervals = Intervals(sums.atoms, map(interval, shares, sums.hit_squares))
        """Wilson's, at 95%."""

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


def estimates(source: Grounding | LazySource, settings: Settings) -> Generator[Estimates]:
    """Ever better estimates. The last is from all the samples."""
    batches: Generator[Batch] | Generator[Sparse]
    if isinstance(source, Grounding):
        from hybrid.tasks.sampling.stream import weighted_batches

        batches = settings.limited(weighted_batches(source, settings))
    else:
        batches = settings.limited(lazy_batches(source, settings))
    tally = Tally()
    with closing(batches):
        steps = map(tally.add, (batch.sums() for batch in batches))
        yield from paced(steps, lambda: Estimates(tally.sums))


def wilson(share: float, size: float) -> Interval:
    """The confidence interval of a share that was seen in so many samples."""
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    radius = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(
        max(0.0, centre - radius) if share > 0 else 0.0,
        min(1.0, centre + radius) if share < 1 else 1.0,
    )
