"""Gives up on a native operation that has stalled.

An operation on two diagrams may visit far more pairs of nodes than it makes nodes. Once those pairs
overflow the cache it takes exponential time in constant memory, and OxiDD cannot be interrupted.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from hybrid.engines.bdd.manager import Stalled
from hybrid.threads import Errand, start_thread


def watched[T](
    work: Callable[[], T], progress: Callable[[], object], patience: float, stack_bytes: int
) -> T:
    """Work in a thread, which is left behind if `progress` stands still for `patience` seconds.

    Those are seconds of CPU time, so a busy machine does not look like a stall.
    """
    errand = Errand(work)
    thread = start_thread(errand.do, stack_bytes)
    state, since = progress(), time.process_time()

    def seconds_left() -> float:
        nonlocal state, since
        if (current := progress()) != state:
            state, since = current, time.process_time()
        return since + patience - time.process_time()

    if errand.wait(seconds_left):
        return errand.result()
    if sys.platform == "linux" and thread.native_id:  # only there is priority by thread
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, thread.native_id, 19)
    raise Stalled
