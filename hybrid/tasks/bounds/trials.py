"""Exact inference that is given up if it takes too long."""

import threading
from collections.abc import Callable

from hybrid import job
from hybrid.errors import LimitError

BYTES_AT_ONCE = 1 << 25
BYTES_PER_SECOND = 1 << 27
"""An engine cannot be stopped within one operation, so its memory is limited in step with time."""


class TooHard(Exception):
    def __init__(self, for_good: bool) -> None:
        self.for_good = for_good
        """Whether more time would not help."""


def within[T](seconds: float, work: Callable[[], T]) -> T:
    """Do the work as a silent job of its own, or raise `TooHard`."""
    outer, most = job.current_job.get() or job.Job(), job.memory_limit()
    inner = job.Job(min(most, BYTES_AT_ONCE + int(BYTES_PER_SECOND * seconds)))
    timer = threading.Timer(seconds, inner.cancel)
    timer.daemon = True
    interrupt, outer.interrupt = outer.interrupt, inner.cancel
    token = job.current_job.set(inner)
    try:
        timer.start()
        return work()
    except (job.Cancelled, LimitError, MemoryError) as reason:
        for_good = inner.memory_limit == most and not isinstance(reason, job.Cancelled)
        raise TooHard(for_good) from None
    finally:
        timer.cancel()
        outer.interrupt = interrupt
        job.current_job.reset(token)
        job.checkpoint()
