"""Threads that do jobs.

Python cannot interrupt Prolog or native code. So the caller only waits, which Ctrl-C and a
timeout can always end, and a worker does the job. A worker also has the deep stack that a BDD of
many levels needs.
"""

import contextvars
import math
import queue
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hybrid.bridge import prolog
from hybrid.errors import LimitError, TimeLimitError
from hybrid.job import Job, available_memory, current_job, start_thread

STACK_BYTES = 1 << 30  # address space: only what is used takes memory. Under a cap, an eighth.
WAKE_SECONDS = 0.1

_idle: list["_Worker"] = []


class _Worker:
    def __init__(self) -> None:
        self.inbox: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self.outbox: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
        start_thread(self._serve, min(STACK_BYTES, available_memory() >> 23 << 20))

    def reply(self, timeout: float | None) -> tuple[Any, BaseException | None]:
        """Wait in short spells, since Ctrl-C does not always wake the main thread."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while (left := deadline - time.monotonic()) > WAKE_SECONDS:
            with suppress(queue.Empty):
                return self.outbox.get(timeout=WAKE_SECONDS)
        return self.outbox.get(timeout=max(0, left))

    def _serve(self) -> None:
        while work := self.inbox.get():
            try:
                self.outbox.put((work(), None))
            except BaseException as error:
                self.outbox.put((None, error))
            del work  # it may hold the last reference to a program
        prolog.release_thread()


def time_limit_error(seconds: float, hint: str) -> TimeLimitError:
    return TimeLimitError(f"timeout exceeded: no answer in {seconds:g} s", hint=hint)


def run_job[T](work: Callable[[], T], job: Job, timeout: float | None = None) -> T:
    """Do the work as a job. Within another job and with no timeout, it is a part of that one."""
    if current_job.get() and timeout is None:
        return work()
    context = contextvars.copy_context()
    context.run(current_job.set, job)
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    try:
        worker.inbox.put(lambda: context.run(work))
        result, error = worker.reply(timeout)
    except BaseException as reason:
        # The worker is retired, so that a late interrupt cannot hit another job.
        job.cancel()
        worker.inbox.put(None)
        if isinstance(reason, queue.Empty):
            raise time_limit_error(timeout or 0, job.advice) from None
        raise
    _idle.append(worker)
    if isinstance(error, MemoryError):
        raise LimitError("out of memory", hint=job.advice) from None
    if error:
        raise error
    return result  # type: ignore[no-any-return]
