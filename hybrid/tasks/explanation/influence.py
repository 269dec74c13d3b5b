"""Which facts matter to a query."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence

from hybrid.tasks.explanation.focus import Focus
from hybrid.tasks.explanation.records import Influence

type Lifts = Callable[[int], Sequence[float]]
"""For a choice of the focus: P(something | outcome) / P(something), by outcome."""

NOISE = 1e-13
"""A difference between lifts that is smaller than this, relative to them, comes from rounding."""


def influences(
    focus: Focus, probability: float, joint: Lifts, evidence: Lifts, limit: int | None
) -> list[Influence]:
    """Those with an effect, the strongest first. `joint` is for the query with the evidence."""

    def each() -> Iterator[tuple[float, int, str, float, float, float]]:
        for choice, weights in enumerate(focus.program.choices):
            lifts = joint(choice)
            gains = [a - b for a, b in zip(lifts, evidence(choice), strict=True)]
            for pick, name in focus.names.outcomes[focus.choices[choice]].items():
                slope, prior = _slope(weights, gains, pick), weights[pick]
                if abs(slope) > NOISE * max(1.0, lifts[pick]):
                    strength = round(math.log(abs(slope)), 9)  # rounding keeps equals equal
                    yield -strength, choice, name, prior, prior * lifts[pick], slope

    strongest = sorted(each()) if limit is None else heapq.nsmallest(limit, each())
    return [
        Influence(name, prior, min(1.0, posterior), probability * slope)
        for _, _, name, prior, posterior, slope in strongest
    ]


def _slope(weights: Sequence[float], gains: Sequence[float], pick: int) -> float:
    """The derivative by one weight, if the choice's other weights give way in proportion.

    The weighted gains add up to 0, so it follows from this outcome's gain or from the others'.
    """
    weight = weights[pick]
    if weight <= 0.5:
        return gains[pick] / (1 - weight) if weight else 0.0
    others = [other for other, share in enumerate(weights) if share and other != pick]
    gain = math.fsum(weights[other] * gains[other] for other in others)
    return -gain / math.fsum(weights[other] for other in others) / weight if others else 0.0
