"""The log-likelihood as a function of the vector of parameters: its value, slope and EM step."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.bridge.learning import WrittenWeight
from hybrid.engines.protocol import Floats
from hybrid.tasks.learning.examples import Indices
from hybrid.tasks.learning.expectation import Expectation
from hybrid.tasks.learning.parameters import NO_HEAD, Parameters

LEAST_START = 1e-4
"""EM never moves a share of 0, so none starts there."""
LARGEST_LOGIT = 600.0
"""Beyond this, a sigmoid would round to 0 and make examples impossible."""


class Point(NamedTuple):
    """What is known at one vector. Slopes are by a share's logarithm, and by a logistic weight."""

    vector: Floats
    log_likelihood: float
    value: float
    """The log-likelihood, plus the prior's logarithm."""
    slope: Floats
    reach: Floats
    """About the inverse of the curvature, for each parameter."""
    after_em: Floats
    """A vector whose value is no lower."""
    informed: Floats
    """Positive for the parameters on which some example depends."""


class Objective:
    """`prior` is a count that is added to each share. A logistic weight gets it as so many true and
    so many false cases of a form in which that weight stands alone."""

    def __init__(
        self, parameters: Parameters, weights: Sequence[WrittenWeight], prior: float
    ) -> None:
        self._parameters, self._prior = parameters, prior
        self._shares, self._logistics = parameters.shares, parameters.logistics
        self._split = len(self._shares.groups)
        self.weights: Indices = np.concatenate([self._shares.weights, self._logistics.weights])
        """The number of the weight that each parameter stands for, or `NO_HEAD`."""
        self.is_share = np.arange(len(self.weights)) < self._split
        written = [None if n == NO_HEAD else weights[n].start for n in self.weights.tolist()]
        self._written = np.array(written, float)

    def start(self, rng: np.random.Generator, as_written: bool = True) -> Floats:
        """A random vector, but for the starts that the model gives."""
        written = self._written if as_written else np.full(len(self._written), np.nan)
        shares, logits = np.split(written, [self._split])
        shares = shares / np.maximum(self._shares.rooms, np.finfo(float).tiny)
        drawn = np.isnan(shares) * rng.uniform(0.1, 1, len(shares))
        shares = np.nan_to_num(shares).clip(max=1)
        shares += self._normalised(drawn) * (1 - self._group_sums(shares)).clip(min=0)
        spans = self._by_column(np.abs(self._logistics.features)) / self._by_column(1.0)
        logits = np.where(np.isnan(logits), rng.uniform(-1, 1, len(logits)) / spans, logits)
        shares[shares < np.finfo(float).eps] = LEAST_START
        return np.concatenate([self._normalised(shares), logits])

    def values(self, vector: Floats) -> Floats:
        """The parameters as the model would state them."""
        return np.concatenate([vector[: self._split] * self._shares.rooms, vector[self._split :]])

    def table(self, vector: Floats) -> Floats:
        table = self._parameters.fixed.copy()
        table[self._shares.slots] += self.values(vector)[self._shares.owners]
        logits = self._logits(vector[self._split :])
        table[self._logistics.slots] = _sigmoid(logits)
        table[self._logistics.slots + 1] = _sigmoid(-logits)
        return table

    def moved(self, vector: Floats, step: Floats) -> Floats:
        shares = self._normalised(vector[: self._split] * np.exp(step[: self._split]))
        return np.concatenate([shares, (vector + step)[self._split :]])

    def guess(self, point: Point, slope: Floats) -> Floats:
        """The step that would level this slope, if the parameters were independent."""
        step = slope * point.reach
        step[: self._split] = np.log1p(step[: self._split].clip(min=np.finfo(float).eps - 1))
        return step

    def revived(self, point: Point) -> Iterator[Floats]:
        """Vectors with more for the tiny shares that are growing: their own gains go unnoticed."""
        growing = self.is_share & (point.vector > 0) & (point.slope * point.reach > 0.01)
        for floor in (1e-3, 1e-6):
            if (raised := growing & (point.vector < floor / 100)).any():
                yield self.moved(np.where(raised, floor, point.vector), np.zeros(len(raised)))

    def step_between(self, old: Floats, new: Floats) -> Floats:
        step = new - old
        before, after = old[: self._split], new[: self._split]
        step[: self._split] = np.log(_ratio(after, before * (after > 0), otherwise=1))
        return step

    def point(self, vector: Floats, expected: Expectation) -> Point:
        shares, logits = np.split(vector, [self._split])
        parts = self._at_shares(shares, expected), self._at_logits(logits, expected)
        value = expected.log_likelihood
        if self._prior:
            with np.errstate(divide="ignore"):
                logs = np.log(np.concatenate([shares, _sigmoid(logits), _sigmoid(-logits)]))
            value += self._prior * float(logs.sum())
        return Point(vector, expected.log_likelihood, value, *np.concatenate(parts, axis=1))

    def _at_shares(self, shares: Floats, expected: Expectation) -> list[Floats]:
        slots, owners = self._shares.slots, self._shares.owners
        counts, decisive = (
            shares * self._shares.rooms * np.bincount(owners, sums[slots], len(shares))
            for sums in (expected.gradients, expected.contrasts)
        )
        informed = self._group_sums(counts)
        counts, decisive = counts + self._prior, decisive + self._prior
        total, weight = self._group_sums(counts), self._group_sums(decisive)
        reach = _ratio(np.ones(len(shares)), weight * shares)
        return [decisive - weight * shares, reach, _ratio(counts, total, shares), informed]

    def _at_logits(self, logits: Floats, expected: Expectation) -> list[Floats]:
        slots, _, rows, _, features, _ = self._logistics
        yes, no = _sigmoid(self._logits(logits)), _sigmoid(-self._logits(logits))
        cases = yes * expected.gradients[slots] + no * expected.gradients[slots + 1]
        for_yes, for_no = expected.contrasts[slots], expected.contrasts[slots + 1]
        slope = self._by_column(features * (yes * no * (for_yes - for_no))[rows])
        slope -= self._prior * np.tanh(logits / 2)
        spread = yes * no * (yes * for_yes + no * for_no)
        curvature = self._by_column(features**2 * spread[rows]) + self._prior / 2
        # A diagonal bound on the curvature, so that the step cannot overshoot.
        lengths = np.bincount(rows, np.abs(features), len(slots))
        informed = self._by_column(np.abs(features) * (cases * lengths)[rows] / 4)
        after_em = logits + _ratio(slope, informed + self._prior / 2)
        return [slope, _ratio(np.ones(len(logits)), curvature), after_em, informed]

    def _logits(self, logits: Floats) -> Floats:
        slots, offsets, rows, columns, features, _ = self._logistics
        return offsets + np.bincount(rows, features * logits[columns], len(slots))

    def _by_column(self, values: Floats | float) -> Floats:
        columns = self._logistics.columns
        sums = np.bincount(columns, np.broadcast_to(values, columns.shape))
        return sums.astype(float)

    def _group_sums(self, values: Floats) -> Floats:
        return np.bincount(self._shares.groups, values)[self._shares.groups].astype(float)

    def _normalised(self, shares: Floats) -> Floats:
        return _ratio(shares, self._group_sums(shares))


def _sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT)))


def _ratio(above: Floats, below: Floats, otherwise: Floats | float = 0) -> Floats:
    usable = below > 1e-290
    return np.where(usable, above / np.where(usable, below, 1), otherwise)
