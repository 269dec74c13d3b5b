"""Work in another thread, so that whoever waits for it can give up."""

import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from typing import Any

from hybrid.job import checkpoint
from hybrid.machine import address_limit

SPELL_SECONDS = 0.05
"""Waiting is done in short spells, since Ctrl-C does not always wake the main thread."""

_M_ARENA_MAX = -8
_starting = threading.Lock()


class Errand[T]:
    """Work that one thread does, in the context variables of another that waits for it."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work, self._context = work, copy_context()
        self._outbox: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()

    def do(self) -> None:
        try:
            self._outbox.put((self._context.run(self._work), None))
        except BaseException as error:
            self._outbox.put((None, error))

    def wait(self, patience: Callable[[], float]) -> bool:
        """Whether the work is done before `patience`, the seconds still to wait, runs out."""
        while True:
            seconds = patience()
            with suppress(queue.Empty):
                self._outcome = self._outbox.get(timeout=min(max(0, seconds), SPELL_SECONDS))
                return True
            if seconds <= 0:
                return False
            checkpoint()

    def result(self) -> T:
        """What the finished work returned or raised."""
        result: T
        result, error = self._outcome
        try:
            if error:
                raise error
            return result
        finally:
            del error, self._outcome  # a cycle through the traceback would keep the work's data


def start_thread(target: Callable[[], object], stack_bytes: int) -> threading.Thread:
    """A thread with a deep stack, for which the process does not wait at its end."""
    thread = threading.Thread(target=target, name="hybrid", daemon=True)
    with _starting:
        _spare_addresses()
        usual = threading.stack_size(stack_bytes)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


@cache
def _spare_addresses() -> None:
    """Under `ulimit -v`, keep glibc from reserving 64 MB for the heap of each new thread."""
    if address_limit() and sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
