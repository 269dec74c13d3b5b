"""Climbing the likelihood: EM, with quasi-Newton steps wherever they do raise it.

EM alone crawls where much is hidden. Its expected counts are also the gradient, so L-BFGS needs no
further pass. A step is kept only if the value has not fallen.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from hybrid.engines.protocol import Floats
from hybrid.tasks.learning.objective import Objective, Point

PLAIN_STEPS = 3
"""Far from an optimum, EM's own steps are long and the curvature tells little."""
MEMORY = 20
LONGEST_STEP = 2.0
"""In logarithms. A share that is pushed to 0 too soon would take long to come back."""
ROUNDING = 1e-14


def climb(
    objective: Objective, evaluate: Callable[[Floats], Point], start: Point, tolerance: float
) -> Iterator[Point]:
    """The point after each step, until an EM step gains no more than the tolerance."""
    memory: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    point, plain_steps = start, PLAIN_STEPS
    while not np.allclose(point.after_em, point.vector, rtol=ROUNDING, atol=0):
        new = None
        if plain_steps <= 0:
            step = _direction(point, memory).clip(-LONGEST_STEP, LONGEST_STEP)
            tries = (evaluate(objective.moved(point.vector, step * part)) for part in (1, 0.25))
            new = next((tried for tried in tries if tried.value > point.value), None)
        is_em = new is None
        new = new or evaluate(point.after_em)
        gain = new.value - point.value
        if not gain >= 0:  # only rounding is left
            return
        yield new
        if gain <= tolerance and is_em:
            return
        plain_steps = 1 if gain <= tolerance else plain_steps - 1
        step, change = objective.step_between(point.vector, new.vector), point.slope - new.slope
        if step @ change > 0:
            memory.append((step, change))
        point = new


def _direction(point: Point, memory: deque[tuple[Floats, Floats]]) -> Floats:
    """The two-loop recursion of L-BFGS, which starts from the point's own scales."""
    direction, factors = point.slope.copy(), []
    for step, change in reversed(memory):
        factors.append(step @ direction / (step @ change))
        direction -= factors[-1] * change
    direction *= point.reach
    if memory:
        step, change = memory[-1]
        if (scaled := change @ (point.reach * change)) > 0:
            direction *= step @ change / scaled
    for step, change in memory:
        direction += step * (factors.pop() - change @ direction / (step @ change))
    return np.nan_to_num(direction)
