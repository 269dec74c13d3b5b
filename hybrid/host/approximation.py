"""Each function gives a row for each query root, or for each sample."""

from collections import deque
from typing import Any

from hybrid import job
from hybrid.ground.grounding import Grounding
from hybrid.host import run_task, run_work
from hybrid.tasks.bounds import search
from hybrid.tasks.intervals import last_in_time
from hybrid.tasks.sampling import estimates as estimation
from hybrid.tasks.sampling.settings import Settings


def _settings(count: int, seed: int, jobs: int) -> Settings:
    return Settings(count, seed, jobs=jobs)


def samples(data: Any, settings: list[int]) -> list[list[int]]:
    """A row has the places of the roots that hold, counted from 1."""
    import numpy as np

    from hybrid.tasks.sampling.stream import batches

    rows = []
    places = {text: place for place, (text, *_) in enumerate(data[1], 1)}
    for batch in run_task(data, lambda each: list(batches(each, _settings(*settings)))):
        numbers = np.array([places[atom.text] for atom in batch.atoms], int)
        rows += [list(filter(None, row)) for row in (batch.states * numbers).tolist()]
    return rows


def estimates(data: Any, settings: list[int]) -> list[list[float]]:
    def task(grounding: Grounding) -> estimation.Estimates:
        (found,) = deque(estimation.estimates(grounding, _settings(*settings)), 1)
        if found.caveat:
            job.warn(found.caveat)
        return found

    found = run_task(data, task)
    return [[found[text], *found.intervals[text]] for text, *_ in data[1]]


def shares(hits: list[int], count: int) -> Any:
    """The estimates for answers that held so often in Prolog's own samples."""
    return [[each / count, *estimation.wilson(each / count, count)] for each in hits]


def bounds(data: Any, convergence: float, timeout: float) -> list[list[float]]:
    improving = run_task(data, lambda grounding: search.bounds(grounding, convergence))
    found = last_in_time(improving, lambda work: run_work(work, timeout))
    return [list(found[text]) for text, *_ in data[1]]
