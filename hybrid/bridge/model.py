"""A model that is loaded in Prolog, and the questions that it can be grounded for."""

import os
import re
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.prolog import explained, locate, request
from hybrid.bridge.values import encode
from hybrid.bridge.workers import run_job
from hybrid.errors import InputError, Position
from hybrid.files import PathLike, plain_text
from hybrid.ground.grounding import Grounding
from hybrid.job import Job, stage, warn
from hybrid.terms import Term

type Goal = str | Term
"""A goal's text, or the goal as a value."""
type Semantics = Literal["instance", "clause"]
type Source = tuple[str, ...]

MAX_RULES = 10_000_000
_MANY_RULES = 100_000
"""After so many, Prolog holds as much memory in vain as the engines will need."""

_dropped: list[str] = []
"""Models whose owners are gone. A finaliser may run anywhere, so the next model frees them."""


def text_source(text: str, name: str, directory: str = ".") -> Source:
    return ("text", name, directory, plain_text(text))


def file_source(path: PathLike) -> Source:
    return ("file", os.fspath(path))


def library_source(name: str) -> Source:
    return ("library", name)


@dataclass(frozen=True)
class Question:
    """What to ground."""

    queries: Sequence[Goal] = ()
    evidence: Mapping[Goal, bool] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Values for the variables of those goals, by name."""
    declared_queries: bool = True
    declared_evidence: bool = True
    utilities: bool = False
    names: bool = False
    open_labels: Sequence[Literal["decision", "learnable"]] = ()


class Model:
    """Its methods must be called within a job."""

    def __init__(
        self,
        *,
        trusted: bool = False,
        arguments: Sequence[str] = (),
        semantics: Semantics = "instance",
        max_rules: int = MAX_RULES,
    ) -> None:
        if semantics not in ("instance", "clause"):
            raise InputError(f"semantics must be 'instance' or 'clause', not {semantics!r}")
        while _dropped:
            request("drop", _dropped.pop())
        settings: list[Any] = [Term("arguments", list(arguments)), *["trusted"] * trusted]
        self.name: str = request("create", encode(settings))
        self.options = [Term("semantics", semantics), Term("max_rules", max_rules)]
        weakref.finalize(self, _dropped.append, self.name).atexit = False

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Program lives in this process's Prolog, and cannot be pickled or copied")

    def load(self, sources: Iterable[Source], *, all_or_nothing: bool = False) -> None:
        with stage("reading"):
            name = "extend" if all_or_nothing else "load"
            for warning in request(name, self.name, list(sources)):
                warn(str(explained(warning)))

    def add_facts(
        self, name: str, rows: Iterable[Sequence[Any]], probabilities: Sequence[float] = ()
    ) -> None:
        request("add_facts", self.name, name, [encode(row) for row in rows], list(probabilities))

    def add_clauses(self, clauses: Iterable[Term]) -> None:
        request("add_clauses", self.name, [encode(clause) for clause in clauses])

    def ground(self, question: Question) -> Grounding:
        options = [*self.options, Term("names", question.names), Term("open", question.open_labels)]
        queries, evidence = self.encode_question(question)
        utilities = "declared" if question.utilities else "none"
        with stage("grounding") as sizes:
            data = request("ground", self.name, encode(options), queries, evidence, utilities)
            if (rules := len(data[0][1])) > _MANY_RULES:
                request("free_memory")
            grounding = decode_grounding(data, self.locate)
            sizes += [f"{rules:,} rules", f"{len(grounding.origins):,} choices"]
        return grounding

    @staticmethod
    def encode_question(question: Question) -> tuple[list[Any], list[Any]]:
        """The queries and the evidence, as prolog/hybrid/bridge.pl takes them."""
        texts = [goal for goal in (*question.queries, *question.evidence) if isinstance(goal, str)]
        for name in question.parameters.keys() - set(re.findall(r"\w+", " ".join(texts))):
            raise InputError(f"there is a value for {name}, but no goal has that variable")
        parameters = [(name, encode(value)) for name, value in question.parameters.items()]

        def given(goal: Goal) -> Any:
            return ("text", (goal, parameters)) if isinstance(goal, str) else ("term", encode(goal))

        evidence = [(given(goal), encode(value)) for goal, value in question.evidence.items()]
        return (
            [*["declared"] * question.declared_queries, *map(given, question.queries)],
            [*["declared"] * question.declared_evidence, *evidence],
        )

    def locate(self, at: int) -> Position | None:
        """A grounding holds this method, and through it keeps the model's source alive."""
        return locate(at)


def ground_file(path: PathLike, question: Question | None = None) -> Grounding:
    """The grounding of a model file, for work on the engines."""

    def work() -> Grounding:
        model = Model()
        model.load([file_source(path)])
        return model.ground(question or Question())

    return run_job(work, Job())
