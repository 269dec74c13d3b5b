"""Loading a program, and the steps that all questions to it share."""

import math
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self

from hybrid.api.arguments import (
    Goals,
    Observations,
    Parameters,
    as_list,
    as_question,
    as_source,
    check_number,
)
from hybrid.bridge.model import (
    MAX_RULES,
    Model,
    Semantics,
    Source,
    file_source,
    library_source,
)
from hybrid.bridge.workers import run_job
from hybrid.errors import HybridWarning, InputError
from hybrid.files import PathLike
from hybrid.ground.grounding import Grounding
from hybrid.job import Job

MIN_MEMORY = 1 << 20


class ProgramBase:
    def __init__(
        self,
        text: str = "",
        *,
        semantics: Semantics = "instance",
        trusted: bool = False,
        arguments: Sequence[str] = (),
        libraries: Sequence[str] = (),
        max_rules: int = MAX_RULES,
        memory_limit: int | None = None,
        sources: Sequence[Source] = (),
    ) -> None:
        """Read a program.

        `semantics` gives a coin to each ground "instance" of a clause, or to each "clause". A
        `trusted` program may call all of SWI-Prolog and load Python. `arguments` are what
        cmd_args/1 gives, and `libraries` are loaded as by use_module. `memory_limit` is in bytes.
        """
        own = [as_source(text)] * bool(text)
        if trusted not in (True, False):
            raise InputError(f"trusted must be True or False, not {trusted!r}")
        check_number("max_rules", max_rules, 1, "a positive number")
        if memory_limit is not None:
            check_number("memory_limit", memory_limit, MIN_MEMORY, "in bytes, such as 2 * 2**30")
        self._memory_limit = memory_limit
        self._revision = 0
        """Counts the changes to the program."""

        def load() -> Model:
            model = Model(
                trusted=bool(trusted),
                arguments=as_list(arguments),
                semantics=semantics,
                max_rules=max_rules,
            )
            model.load([*map(library_source, as_list(libraries)), *sources, *own])
            return model

        self._model = self._run(load)

    @classmethod
    def from_file(cls, *paths: PathLike, **options: Any) -> Self:
        """Read one program from one or more files. The options are those of the constructor."""
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError(f"one or more paths are expected, not {paths!r:.80}")
        return cls(sources=[file_source(path) for path in paths], **options)

    def _run[T](self, work: Callable[[], T], timeout: float | None = None) -> T:
        """Do the work as a job that a timeout or Ctrl-C can end."""
        if timeout is not None:
            check_number("timeout", timeout, -math.inf, "a number of seconds")
        said: list[str] = []
        try:
            return run_job(work, Job(self._memory_limit, on_warning=said.append), timeout)
        finally:
            for message in said:
                warnings.warn(message, HybridWarning, stacklevel=3)

    def _change(self, work: Callable[[], object]) -> None:
        try:
            self._run(work)
        finally:
            self._revision += 1

    def _ground(
        self,
        queries: Goals,
        evidence: Observations,
        parameters: Parameters = None,
        **options: Any,
    ) -> Grounding:
        """Ground, within a job."""
        return self._model.ground(as_question(queries, evidence, parameters, **options))
