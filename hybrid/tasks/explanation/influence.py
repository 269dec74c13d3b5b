"""Which facts matter to a query."""

import math
from collections.abc import Callable, Iterator, Sequence

from hybrid.tasks.explanation.focus import Focus
from hybrid.tasks.explanation.records import Influence

NOISE = 1e-13
"""A difference between lifts that is smaller than this, relative to them, comes from rounding."""


def influences(
    focus: Focus,
    probability: float,
    lifts: Sequence[float],
    evidence_lifts: Callable[[int], Sequence[float]],
) -> list[Influence]:
    """Those with an effect, the strongest first.

    `lifts` has P(query, evidence | outcome) / P(query, evidence) for each slot of the focus, and
    `evidence_lifts` gives the same for the evidence alone, for a choice of the grounding.
    """
    program = focus.program

    def each() -> Iterator[tuple[float, int, Influence]]:
        for choice, weights in enumerate(program.choices):
            own = lifts[program.slots[choice] : program.slots[choice + 1]]
            before = evidence_lifts(focus.choices[choice])
            gains = [a - b for a, b in zip(own, before, strict=True)]
            for pick, name in focus.names.outcomes[focus.choices[choice]].items():
                slope = _slope(weights, gains, pick)
                if abs(slope) > NOISE * max(1.0, own[pick]):
                    posterior = min(1.0, weights[pick] * own[pick])
                    found = Influence(name, weights[pick], posterior, probability * slope)
                    yield -float(f"{abs(slope):.10g}"), focus.rank(choice), found

    return [found for _, _, found in sorted(each())]


def _slope(weights: Sequence[float], gains: Sequence[float], pick: int) -> float:
    """The derivative by one weight, if the choice's other weights give way in proportion."""
    others = [other for other, weight in enumerate(weights) if weight and other != pick]
    if not (weights[pick] and others):
        return 0.0
    rest = math.fsum(weights[other] for other in others)
    return gains[pick] - math.fsum(weights[other] * gains[other] for other in others) / rest
