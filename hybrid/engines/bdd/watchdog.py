"""Gives up on a native operation that has stalled.

An operation on two diagrams may visit far more pairs of nodes than it makes nodes. Once those pairs
overflow the cache it takes exponential time in constant memory, and OxiDD cannot be interrupted.
"""

import os
import queue
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from hybrid import job
from hybrid.engines.bdd.manager import Stalled


def watched[T](
    work: Callable[[], T], progress: Callable[[], object], patience: float, stack_bytes: int
) -> T:
    """Work in a thread, which is left behind if `progress` stands still for `patience` seconds.

    Those are seconds of CPU time, so a busy machine does not look like a stall.
    """
    outbox: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
    context = copy_context()

    def serve() -> None:
        try:
            outbox.put((context.run(work), None))
        except BaseException as error:
            outbox.put((None, error))

    thread = job.start_thread(serve, stack_bytes)
    state, since = progress(), time.process_time()
    while True:
        with suppress(queue.Empty):
            result, error = outbox.get(timeout=0.05)
            break
        job.checkpoint()
        if (current := progress()) != state:
            state, since = current, time.process_time()
        elif time.process_time() - since > patience:
            if sys.platform == "linux" and thread.native_id:  # only there is priority by thread
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, thread.native_id, 19)
            raise Stalled
    try:
        if error:
            raise error
        return result  # type: ignore[no-any-return]
    finally:
        del error  # its traceback holds this frame, and the cycle would keep the diagrams alive
