"""Loading a program, and the steps that all questions to it share."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from hybrid.bridge.model import (
    MAX_RULES,
    Goal,
    Model,
    Question,
    Semantics,
    Source,
    file_source,
    library_source,
    text_source,
)
from hybrid.bridge.workers import run_job
from hybrid.errors import HybridWarning, InputError
from hybrid.files import PathLike
from hybrid.ground.grounding import Grounding
from hybrid.job import Job

type Goals = Goal | Iterable[Goal] | None
"""One goal or several; None stands for the queries that the model declares."""
type Observations = Mapping[Any, bool] | None
"""Goals that are seen to be true or false, on top of the model's own evidence."""

_TRUTHS: dict[str, bool | None] = {
    **dict.fromkeys(["true", "1", "1.0"], True),
    **dict.fromkeys(["false", "0", "0.0"], False),
    **dict.fromkeys(["none", "nan", "<na>"]),
}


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
        if not isinstance(text, str) or re.fullmatch(r"[^%(\n]*\.(pl|problog)", text):
            raise InputError(
                f"a program's text is expected, not {text!r}", hint="use Program.from_file(path)"
            )
        self._memory_limit = memory_limit
        self._revision = 0
        """Counts the changes to the program."""
        self._sources = [*sources, *[text_source(text, "<text>")] * bool(text)]

        def load() -> Model:
            model = Model(
                trusted=trusted, arguments=arguments, semantics=semantics, max_rules=max_rules
            )
            model.load([*map(library_source, libraries), *self._sources])
            return model

        self._model = self._run(load)

    @classmethod
    def from_file(cls, *paths: PathLike, **options: Any) -> Self:
        """Read one program from one or more files. The options are those of the constructor."""
        return cls(sources=[file_source(path) for path in paths], **options)

    def _run[T](self, work: Callable[[], T], timeout: float | None = None) -> T:
        """Do the work as a job that a timeout or Ctrl-C can end."""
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
        parameters: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Grounding:
        """Ground, within a job. The options are further fields of a `Question`."""
        question = Question(
            as_goals(queries),
            as_evidence(evidence),
            parameters or {},
            **{"declared_queries": queries is None, **options},
        )
        return self._model.ground(question)


def as_mapping(given: Any, what: str) -> dict[Any, Any]:
    """From a mapping, a series or a data frame."""
    if given is None:
        return {}
    if not hasattr(given, "items"):
        raise InputError(f"{what} must map atoms to values, but is {given!r:.80}")
    return dict(given.items())


def as_truths(evidence: Any) -> dict[Any, bool | None]:
    """A data frame's marks for an empty cell are None too."""
    truths = as_mapping(evidence, "the evidence")
    for goal, value in truths.items():
        if (text := str(value).lower()) not in _TRUTHS:
            raise InputError(f"the evidence on {goal} is {value!r}, not True, False or None")
        truths[goal] = _TRUTHS[text]
    return truths


def as_evidence(evidence: Observations) -> dict[Any, bool]:
    return {goal: seen for goal, seen in as_truths(evidence).items() if seen is not None}


def as_goals(goals: Goals) -> list[Goal]:
    if goals is None:
        return []
    return list(goals) if isinstance(goals, Iterable) and not isinstance(goals, str) else [goals]
