"""The Python end of library(hybrid) and of subquery: tasks on a grounding that Prolog has made.

Prolog calls these functions by name, with plain data, and gets plain data back.
"""

from collections.abc import Callable
from typing import Any

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.prolog import locate, print_warning
from hybrid.bridge.workers import run_job
from hybrid.ground.grounding import Grounding
from hybrid.job import Job


def run_task[T](data: Any, task: Callable[[Grounding], T]) -> T:
    return run_work(lambda: task(decode_grounding(data, locate)))


def run_work[T](work: Callable[[], T], timeout: float | None = None) -> T:
    said: list[str] = []
    try:
        return run_job(work, Job(on_warning=said.append), timeout)
    finally:
        for message in said:
            print_warning(message)
