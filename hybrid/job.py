"""The job that the current thread is doing: its limits, and where it reports.

Long loops call `checkpoint()`, so that a timeout or Ctrl-C can end them. Outside any job it does
nothing, and reports go nowhere.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hybrid.machine import available_memory


class Cancelled(BaseException):
    """Unwinds a job for which nobody is waiting any more."""


@dataclass
class Job:
    memory_limit: int | None = None
    """Bytes that an engine may use."""
    on_report: Callable[[str], None] | None = None
    on_progress: Callable[[str, float | None], None] | None = None
    on_warning: Callable[[str], None] | None = None
    advice: str = "`hybrid bounds` and `hybrid sample --estimate` can answer harder models"
    """The hint for running out of time or memory."""
    cancelled: bool = False
    interrupt: Callable[[], object] | None = None
    """Stops the job while it is in Prolog, where there are no checkpoints."""

    def cancel(self) -> None:
        self.cancelled = True
        if self.interrupt:
            self.interrupt()


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def checkpoint() -> None:
    job = current_job.get()
    if job and job.cancelled:
        raise Cancelled


def advice() -> str:
    return (current_job.get() or Job()).advice


def advise(hint: str) -> None:
    """Say what else the user can try, if what follows runs out of time or memory."""
    if job := current_job.get():
        job.advice = hint


def memory_limit() -> int:
    """Bytes that an engine may use: what the job says, or half of what this process can have."""
    job = current_job.get()
    return job.memory_limit if job and job.memory_limit else available_memory() // 2


@contextmanager
def lower_memory_limit(limit: int) -> Iterator[None]:
    """Change the job's own limit, since a copy of the job would not hear that it is cancelled."""
    job = current_job.get() or Job()
    before, job.memory_limit = job.memory_limit, min(limit, memory_limit())
    token = current_job.set(job)
    try:
        yield
    finally:
        job.memory_limit = before
        current_job.reset(token)


def report(message: str) -> None:
    """Say something that `-v` shows."""
    job = current_job.get()
    if job and job.on_report:
        job.on_report(message)


def progress(message: str, fraction: float | None = None) -> None:
    """Say how far long work has come. A terminal shows it in passing."""
    job = current_job.get()
    if job and job.on_progress:
        job.on_progress(message, fraction)


def warn(message: str) -> None:
    """Tell the user of something that is probably a mistake."""
    job = current_job.get()
    if job and job.on_warning:
        job.on_warning(message)


@contextmanager
def stage(name: str) -> Iterator[list[str]]:
    """Report a stage's time, with the sizes that the body adds to the list."""
    sizes: list[str] = []
    progress(name)
    start = time.perf_counter()
    yield sizes
    report(", ".join([f"{name}: {time.perf_counter() - start:.3f} s", *sizes]))
