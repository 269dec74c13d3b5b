"""Samples without a ground program: from fresh worlds or from memory, whichever is faster.

That is judged by counted work and not by time, so a seed fixes the samples.
"""

import random
from collections.abc import Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hybrid import job
from hybrid.bridge.sampling import LazySource
from hybrid.tasks.sampling.settings import Settings
from hybrid.tasks.sampling.sparse import Sparse

if TYPE_CHECKING:
    from hybrid.tasks.sampling.memory import Memory

FIRST_BUDGET, MOST_BUDGET = 5_000, 300_000
"""Of work for one batch."""
HEAD_START = 400_000
"""The work that fresh worlds get first, since memory needs numpy, which is slow to import."""
TRIAL_SHARE = 1 / 16
"""Of the work, for memory while it is the slower."""


@dataclass
class _Record:
    work: float = 0.0
    rate: float = 0.0
    """Samples for a unit of work, in the last batch."""

    def add(self, samples: int, work: float) -> None:
        self.work += work
        self.rate = samples / work


def lazy_batches(source: LazySource, settings: Settings) -> Generator[Sparse]:
    job.report("sampling lazily, one world at a time")
    if settings.jobs != 1 or settings.executor:
        job.warn("this model is sampled one world at a time, which uses one core")
    rng, memory = random.Random(settings.entropy), None
    fresh, recalled = _Record(), _Record()
    left, budget = settings.count or 1 << 60, FIRST_BUDGET
    while True:
        seed, before = rng.getrandbits(62), source.work
        allowed = TRIAL_SHARE * (fresh.work - HEAD_START) if fresh.rate else fresh.work
        if recalled.rate > fresh.rate or recalled.work < allowed:
            memory = memory or _new_memory(source)
            batch, own_work = memory.draw(
                MOST_BUDGET if recalled.rate > fresh.rate else budget, seed
            )
            recalled.add(len(batch), source.work - before + own_work)
        else:
            was_compiled = source.is_compiled
            batch = Sparse(*source.worlds(left, budget, seed))
            fresh.add(len(batch), source.work - before)
            budget = min(3 * budget, MOST_BUDGET)
            if was_compiled and not source.is_compiled:
                job.report("the interpreter draws the worlds, as compiled code cannot")
        if len(batch):
            left -= len(batch)
            yield batch


def _new_memory(source: LazySource) -> "Memory":
    from hybrid.tasks.sampling.memory import Memory

    return Memory(source)
