"""The Python end of library(hybrid) and of subquery: tasks on a grounding that Prolog has made.

Prolog calls these functions by name, with plain data, and gets plain data back.
"""

from collections.abc import Callable
from typing import Any

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.prolog import locate
from hybrid.bridge.workers import run_job
from hybrid.ground.grounding import Grounding
from hybrid.job import Job


def run_task[T](data: Any, task: Callable[[Grounding], T]) -> T:
    return run_job(lambda: task(decode_grounding(data, locate)), Job())
