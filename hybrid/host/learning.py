"""Learning for library(hybrid). Prolog grounds between the two calls, in the caller's thread."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hybrid.bridge.learning import decode_observed, encode_goals
from hybrid.bridge.prolog import release_thread
from hybrid.bridge.values import decode
from hybrid.bridge.workers import run_job
from hybrid.files import write_text
from hybrid.host import run_work
from hybrid.job import Job
from hybrid.tasks.learning.examples import Examples
from hybrid.tasks.learning.learnt import learn
from hybrid.tasks.learning.reading import read_examples
from hybrid.tasks.learning.rewriting import learnt_text
from hybrid.tasks.learning.settings import Settings


@dataclass
class _Lesson:
    """What Prolog holds on to while it grounds."""

    module: str
    examples: Examples
    settings: Settings


def read(module: str, files: list[str], listed: Any, options: list[Any]) -> list[Any]:
    """A handle, the goals to ground, and their leaks. A listed example pairs goals with values."""
    given = dict(options)
    given["normalize"] = given.get("normalize") == "true"
    settings = Settings(**given)
    examples = run_work(_releasing(lambda: read_examples(module, [*files, *decode(listed)])))
    lesson = _Lesson(module, examples, settings)
    return [lesson, encode_goals(examples.goals), settings.leaks(examples)]


def fit(lesson: _Lesson, data: Any, outputs: list[str]) -> list[Any]:
    """Each weight's head, value and whether it was touched; the history; and the warnings."""
    said: list[str] = []

    def work() -> list[Any]:
        examples = lesson.examples
        found = learn(decode_observed(data, examples.first_position), examples, lesson.settings)
        for path in outputs:
            write_text(path, [learnt_text(lesson.module, found, os.path.dirname(path) or ".")])
        weights = [
            [found.weights[n].head, found.values[n], found.touched[n]] for n in found.shown()
        ]
        return [weights, found.history, said]

    return run_job(_releasing(work), Job(on_warning=said.append))


def _releasing[T](work: Callable[[], T]) -> Callable[[], T]:
    """swipl would not halt cleanly if an idle worker kept its engine."""

    def released() -> T:
        try:
            return work()
        finally:
            release_thread()

    return released
