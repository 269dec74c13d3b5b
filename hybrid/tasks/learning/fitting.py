"""Climbing the likelihood: EM, and longer steps wherever they do raise it.

EM alone crawls where much is hidden. Its expected counts are also the gradient, so L-BFGS needs no
further pass. A step is kept only if the value has not fallen.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from hybrid.engines.protocol import Floats
from hybrid.tasks.learning.objective import Objective, Point

MEMORY = 10
LONGEST_STEP = 3.0
"""In logarithms. A share that is pushed to 0 too soon would take long to come back."""
NEAR = 0.5
"""For a share that is about to change by more, past curvature says nothing."""
FRACTIONS = (1, 0.25, 0.05)
ROUNDING = 1e-14

type _Memory = deque[tuple[Floats, Floats]]
"""Past steps, each with the fall in the slope."""


def climb(
    objective: Objective, evaluate: Callable[[Floats], Point], point: Point, tolerance: float
) -> Iterator[Point]:
    """The point after each step, until no kind of step gains more than the tolerance."""
    memory: _Memory = deque(maxlen=MEMORY)

    def em_step() -> Iterator[Floats]:
        if not np.allclose(point.after_em, point.vector, rtol=ROUNDING, atol=0):
            yield point.after_em

    def long_step() -> Iterator[Floats]:
        step = _direction(objective, point, memory)
        if np.abs(step).max(initial=0) > ROUNDING:
            yield from (objective.moved(point.vector, step * part) for part in FRACTIONS)

    def revival() -> Iterator[Floats]:
        return objective.revived(point)

    kinds, stalled = deque([em_step, revival, long_step]), 0
    while stalled < len(kinds):
        new = next((new for new in map(evaluate, kinds[0]()) if new.value > point.value), point)
        stalled = stalled + 1 if new.value - point.value <= tolerance else 0
        if stalled or kinds[0] is not long_step:
            kinds.rotate(-1)
        if new is not point:
            memory.append(
                (objective.step_between(point.vector, new.vector), point.slope - new.slope)
            )
            point = new
            yield point


def _direction(objective: Objective, point: Point, memory: _Memory) -> Floats:
    """The two-loop recursion of L-BFGS, around the objective's own guess at a step."""
    far = objective.is_share & (np.abs(objective.guess(point, point.slope)) > NEAR)
    pairs = []
    for step, fall in memory:
        kept = ~(far | (objective.is_share & (np.abs(step) > 4 * NEAR)))
        if (curvature := _dot(step * kept, fall)) > 0:
            pairs.append((step * kept, fall * kept, curvature))
    slope, factors = point.slope.copy(), []
    for step, fall, curvature in reversed(pairs):
        factors.append(_dot(step, slope) / curvature)
        slope -= factors[-1] * fall
    direction = objective.guess(point, slope).clip(min=-LONGEST_STEP)
    for step, fall, curvature in pairs:
        direction += step * (factors.pop() - _dot(fall, direction) / curvature)
    return np.nan_to_num(direction).clip(-LONGEST_STEP, LONGEST_STEP)


def _dot(left: Floats, right: Floats) -> float:
    """Not by BLAS, whose sums depend on how many threads it has."""
    return float((left * right).sum())
