"""Truth values go back as 1 and 0, by the atom's text."""

from collections.abc import Mapping
from typing import Any

from hybrid.host import run_task
from hybrid.tasks.optimisation.results import Search

type Values = list[tuple[str, int]]


def worlds(data: Any, count: int, flags: list[str]) -> list[tuple[Values, float, float]]:
    from hybrid.tasks.optimisation.worlds import best_worlds

    free, full = "free_queries" in flags, "full" in flags
    found = run_task(data, lambda each: best_worlds(each, count, free_queries=free, full=full))
    return [(_values(world), world.probability, world.log_probability) for world in found]


def assignment(data: Any, search: Search) -> tuple[list[int], float, float]:
    """The value of each query root, in Prolog's order."""
    from hybrid.tasks.optimisation.assignments import best_assignment

    found = run_task(data, lambda grounding: best_assignment(grounding, search))
    return [int(found[text]) for text, *_ in data[1]], found.probability, found.log_probability


def strategy(data: Any, search: Search) -> tuple[Values, float]:
    from hybrid.tasks.optimisation.decisions import best_decisions

    found = run_task(data, lambda grounding: best_decisions(grounding, search))
    return _values(found), found.utility


def _values(found: Mapping[str, bool]) -> Values:
    return [(atom, int(value)) for atom, value in found.items()]
