"""What the command line says on stderr, and how the process ends."""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from hybrid.bridge.workers import run_job
from hybrid.errors import HybridError
from hybrid.job import Job

QUIET_SECONDS = 1.0
"""Progress is shown only for work that takes longer than this."""


class Terminal:
    def __init__(self, verbose: bool = False, memory_limit: int | None = None) -> None:
        self.verbose = verbose
        self.memory_limit = memory_limit
        self._next_progress = time.monotonic() + QUIET_SECONDS
        self._showing_progress = False

    def run[T](self, work: Callable[[], T], timeout: float | None = None) -> T:
        job = Job(
            self.memory_limit,
            on_report=self.say if self.verbose else None,
            on_progress=self._progress if sys.stderr.isatty() else None,
            on_warning=lambda message: self.say(f"warning: {message}"),
        )
        try:
            return run_job(work, job, timeout)
        finally:
            self.clear_progress()

    def say(self, message: str) -> None:
        self.clear_progress()
        print(message, file=sys.stderr, flush=True)

    def error(self, error: HybridError) -> None:
        self.say(f"error: {error}")

    def _progress(self, message: str, fraction: float | None) -> None:
        if time.monotonic() < self._next_progress:
            return
        self._next_progress = time.monotonic() + 0.1
        bar = "" if fraction is None else f"[{'#' * round(20 * fraction):<20}] "
        print(f"\r\x1b[K{bar}{message}"[:83], end="", file=sys.stderr, flush=True)
        self._showing_progress = True

    def clear_progress(self) -> None:
        if self._showing_progress:
            self._showing_progress = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def run_and_exit(terminal: Terminal, main: Callable[[], int]) -> NoReturn:
    """End at once with main's status: a worker may still be deep in native code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # UTF-8 in any locale, and buffered even under -u, where a short write would go unnoticed.
        sys.stdout, sys.stderr = (
            open(number, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
            for number in (1, 2)
        )
        try:
            status = main()
        except HybridError as error:
            terminal.error(error)
            status = 1
        sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.say("interrupted")
        status = 130
    except BrokenPipeError:
        status = 141
    except OSError as error:
        terminal.say(f"error: cannot write the output: {error.strerror}")
        status = 1
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        terminal.say(f"error: a fault in Hybrid itself: {error!r}")
        terminal.say("hint: please report it, with what PYTHONDEVMODE=1 prints")
        status = 70
    sys.stderr.flush()
    os._exit(status)
