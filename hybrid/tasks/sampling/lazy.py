"""Samples without a ground program: from fresh worlds or from memory, whichever is faster.

That is judged by counted work and not by time, so a seed fixes the samples.
"""

import random
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING

from hybrid import job
from hybrid.bridge.sampling import LazySource
from hybrid.tasks.sampling.settings import Settings
from hybrid.tasks.sampling.sparse import Sparse

if TYPE_CHECKING:
    from hybrid.tasks.sampling.memory import Memory

FIRST_BUDGET, MOST_BUDGET = 5_000, 300_000
"""Of work for one batch."""
TRIAL_SHARE = 1 / 16
"""Of the work, for memory while it is the slower."""
SHORT_RUN, LONG_RUN = 400_000, 2_000_000
"""A short run is not worth importing numpy for memory. A long one tries memory early."""


def lazy_batches(source: LazySource, settings: Settings) -> Generator[Sparse]:
    job.report("sampling lazily, one world at a time")
    if settings.jobs != 1 or settings.executor:
        job.warn("this model is sampled one world at a time, which uses one core")
    rng, memory = random.Random(settings.entropy), None
    left, budget = settings.count or sys.maxsize, FIRST_BUDGET
    fresh_samples, fresh_work, memory_work, memory_leads = 0, 0, 0.0, False
    while True:
        seed, before, was_compiled = rng.getrandbits(62), source.work, source.is_compiled
        if memory_leads or memory_work < _trial_work(fresh_work, fresh_samples, left):
            memory = memory or _new_memory(source)
            batch, work = memory.draw(MOST_BUDGET if memory_leads else budget, seed)
            work += source.work - before
            memory_work += work
            memory_leads = len(batch) / work > fresh_samples / fresh_work
        else:
            batch = Sparse(*source.worlds(left, budget, seed))
            fresh_samples += len(batch)
            fresh_work += source.work - before
            budget = min(3 * budget, MOST_BUDGET)
        if was_compiled and not source.is_compiled:
            job.report("the interpreter takes over from compiled code")
        if len(batch):
            left -= len(batch)
            yield batch


def _trial_work(work: int, samples: int, left: int) -> float:
    """What memory may have taken, after fresh worlds took this work for so many samples."""
    if not samples:
        return work
    expected = max(work, min(LONG_RUN, work + left * work / samples))
    return TRIAL_SHARE * (expected - SHORT_RUN)


def _new_memory(source: LazySource) -> "Memory":
    from hybrid.tasks.sampling.memory import Memory

    return Memory(source)
