"""Each function gives a row for each query root or sample, and the warnings."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.prolog import locate
from hybrid.bridge.workers import run_job
from hybrid.ground.grounding import Grounding
from hybrid.job import Job
from hybrid.tasks.bounds import search
from hybrid.tasks.intervals import last_in_time
from hybrid.tasks.sampling import estimates as estimation
from hybrid.tasks.sampling.stream import Batches, Settings, batches


class _Call:
    def __init__(self, data: Any, timeout: float | None = None) -> None:
        self.grounding: Grounding = decode_grounding(data, locate)
        self.texts = [text for text, *_ in data[1]]
        self.warnings: list[str] = []
        self._timeout = timeout

    def run[T](self, work: Callable[[], T]) -> T:
        return run_job(work, Job(on_warning=self.warnings.append, advice=""), self._timeout)

    def batches(self, settings: list[int], weighted: bool) -> Batches:
        count, seed, jobs = settings
        return batches(self.grounding, Settings(count, seed, jobs=jobs), weighted=weighted)


def samples(data: Any, settings: list[int]) -> list[Any]:
    """A row has the places of the roots that hold, counted from 1."""
    call, rows = _Call(data), []
    places = {text: place for place, text in enumerate(call.texts, 1)}
    for batch in call.run(lambda: list(call.batches(settings, weighted=False))):
        numbers = np.array([places[atom.text] for atom in batch.atoms], int)
        rows += [list(filter(None, row)) for row in (batch.states * numbers).tolist()]
    return [rows, call.warnings]


def estimates(data: Any, settings: list[int]) -> list[Any]:
    call = _Call(data)
    found = last_in_time(estimation.estimates(call.batches(settings, weighted=True)), call.run)
    rows = [[found[text], *found.intervals[text]] for text in call.texts]
    return [rows, [*call.warnings, *filter(None, [found.caveat])]]


def shares(hits: list[int], count: int) -> list[Any]:
    """The estimates for answers that held so often in Prolog's own samples."""
    found = np.array(hits) / count
    low, high = estimation.wilson(found, np.full(len(hits), float(count)))
    return [np.column_stack([found, low, high]).tolist(), []]


def bounds(data: Any, convergence: float, timeout: float) -> list[Any]:
    call = _Call(data, timeout)
    found = last_in_time(search.bounds(call.grounding, convergence), call.run)
    return [[list(found[text]) for text in call.texts], call.warnings]
