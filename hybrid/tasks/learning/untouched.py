"""Which weights the examples say nothing about. These must not keep a random start."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hybrid.bridge.learning import WrittenWeight
from hybrid.tasks.learning.objective import Objective, Point
from hybrid.tasks.learning.parameters import NO_HEAD, Parameters
from hybrid.tasks.learning.settings import Settings
from hybrid.tasks.learning.structures import Structure

NOTHING_LEFT = 1e-9


def mentioned(parameters: Parameters, structures: Sequence[Structure]) -> NDArray[np.bool_]:
    """By parameter, False for the share of an outcome that no observed atom depends on."""
    used = np.zeros(len(parameters.fixed))
    for structure in structures:
        program = structure.problem.program
        used[
            structure.slots[[program.slots[c] + pick for c, pick in program.outcomes.values()]]
        ] = 1
    shares = parameters.shares
    mentions = np.bincount(shares.owners, used[shares.slots], len(shares.groups))
    return np.concatenate([mentions, np.ones(len(parameters.logistics.weights))]) > 0


def final_values(
    weights: Sequence[WrittenWeight],
    parameters: Parameters,
    objective: Objective,
    point: Point,
    known: NDArray[np.bool_],
    settings: Settings,
) -> tuple[list[float], list[bool]]:
    """Outcomes that the examples cannot tell apart divide their total as if there were no data."""
    neutral = _neutral_values(weights, settings)
    values, touched = neutral.copy(), [False] * len(weights)
    found = zip(objective.weights.tolist(), objective.values(point.vector).tolist(), strict=True)
    groups: dict[int, list[tuple[int, float, bool]]] = defaultdict(list)
    for place, (number, value) in enumerate(found):
        if place < len(parameters.shares.groups):
            groups[parameters.shares.groups[place]].append((number, value, known[place]))
        elif known[place]:
            values[number], touched[number] = value, True
    for members in groups.values():
        heads = [number for number, _, _ in members if number != NO_HEAD]
        unused = max(0.0, (weights[heads[0]].room or 0) - sum(neutral[n] for n in heads))
        pool = {n: unused if n == NO_HEAD else neutral[n] for n, _, sure in members if not sure}
        total, parts = sum(value for n, value, _ in members if n in pool), sum(pool.values())
        for number, value, _ in members[: len(heads)]:
            if number not in pool or len(pool) == 1 or total < NOTHING_LEFT:
                values[number], touched[number] = value, True
            elif not math.isclose(total, parts, rel_tol=1e-12):
                values[number] = total * (pool[number] / parts if parts else 1 / len(pool))
    return values, touched


def _neutral_values(weights: Sequence[WrittenWeight], settings: Settings) -> list[float]:
    """The values without data: the start, or else an equal share of what is left."""
    starts = [None if settings.prior else weight.start for weight in weights]
    values = [start or 0.0 for start in starts]
    disjunctions = defaultdict(list)
    for number, weight in enumerate(weights):
        if weight.room is not None:
            disjunctions[weight.key[0], weight.values, weight.room].append(number)
    for (_, _, room), numbers in disjunctions.items():
        exhaustive = settings.normalize and len(numbers) > 1
        unknown = [number for number in numbers if starts[number] is None]
        left = max(0.0, room - math.fsum(values[number] for number in numbers))
        for number in unknown:
            values[number] = left / (len(unknown) + (not exhaustive))
        total = math.fsum(values[number] for number in numbers)
        if total > room + 1e-12 or (exhaustive and total):
            for number in numbers:
                values[number] *= room / total
    return values
