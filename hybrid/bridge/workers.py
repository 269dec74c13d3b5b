"""Threads that do jobs.

Python cannot interrupt Prolog or native code. So the caller only waits, which Ctrl-C and a
timeout can always end, and a worker does the job. A worker also has the deep stack that a BDD of
many levels needs.
"""

import gc
import math
import os
import queue
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from hybrid.bridge import prolog
from hybrid.errors import LimitError, TimeLimitError
from hybrid.job import Job, current_job
from hybrid.machine import available_memory
from hybrid.threads import Errand, start_thread

STACK_BYTES = 1 << 30  # address space: only what is used takes memory. Under a cap, an eighth.
OBJECTS_PER_COLLECTION = 200_000

type _Inbox = queue.SimpleQueue[Errand[Any] | None]
"""All that is known of a worker. None retires it."""

_idle: list[_Inbox] = []
os.register_at_fork(after_in_child=_idle.clear)  # a forked process has none of their threads


def time_limit_error(seconds: float, hint: str) -> TimeLimitError:
    return TimeLimitError(f"timeout exceeded: no answer in {seconds:g} s", hint=hint)


def run_job[T](work: Callable[[], T], job: Job, timeout: float | None = None) -> T:
    """Do the work as a job. Within another job and with no timeout, it is a part of that one."""
    if current_job.get() and timeout is None:
        return work()

    def as_job() -> T:
        current_job.set(job)
        return work()

    errand, worker = Errand(as_job), _hire()
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    try:
        with _collecting_seldom():
            worker.put(errand)
            if not errand.wait(lambda: deadline - time.monotonic()):
                raise time_limit_error(timeout or 0, job.advice)
    except BaseException:
        # The worker is retired, so that a late interrupt cannot hit another job.
        job.cancel()
        worker.put(None)
        raise
    _idle.append(worker)
    try:
        return errand.result()
    except MemoryError:
        raise LimitError("out of memory", hint=job.advice) from None


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A ground program is millions of tuples, and none is garbage."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < OBJECTS_PER_COLLECTION:  # by the user's wish, or for another job
        yield
        return
    gc.set_threshold(OBJECTS_PER_COLLECTION, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _hire() -> _Inbox:
    try:
        return _idle.pop()
    except IndexError:
        inbox: _Inbox = queue.SimpleQueue()
    start_thread(lambda: _serve(inbox), min(STACK_BYTES, available_memory() >> 23 << 20))
    return inbox


def _serve(inbox: _Inbox) -> None:
    while errand := inbox.get():
        errand.do()
        del errand  # it may hold the last reference to a program
    prolog.release_thread()
