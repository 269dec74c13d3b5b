"""The Python end of prolog/hybrid/engine/sampler.pl."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from hybrid.bridge.decoding import decode_choice, decode_grounding
from hybrid.bridge.model import Model, Question
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import decode, encode
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import Choice
from hybrid.job import stage
from hybrid.terms import Term


class LazySample(NamedTuple):
    """A world that the meta-interpreter drew. Each literal is `TRUE` or `FALSE`."""

    queries: list[Root]
    facts: list[Root]
    values: list[list[Any]]
    """The text and the value of each atom that drew from a distribution."""
    log_probability: float


class Fork(NamedTuple):
    """A choice that the interpreter met, by a name that is the same in each world."""

    choice: str
    pick: int
    weights: list[float]

    @property
    def chances(self) -> Choice:
        return decode_choice(self.weights)


class Try(NamedTuple):
    sample: LazySample | None
    """None if the evidence failed."""
    forks: Iterable[Fork]
    """The first choices that it drew."""
    is_whole: bool
    """Whether those are all that it depends on."""


class Interpreter:
    """Draws the worlds of a question one at a time."""

    def __init__(self, model: Model, question: Any) -> None:
        self._model = model  # keeps it loaded
        self._question = question
        self._patience = [0, 0]

    def run(self, given: Sequence[Any], seed: int, with_forks: bool) -> tuple[list[Try], bool]:
        """A try for each list of given outcomes, and whether Prolog stopped for a break instead."""
        if not given:
            return [], False
        tries, stopped, self._patience = request(
            "lazy_tries", self._question, seed, given, encode(with_forks), self._patience
        )
        return [
            Try(_sample(*sample) if sample else None, starmap(Fork, forks), whole == "true")
            for sample, forks, whole in tries
        ], stopped == "true"


def _sample(queries: list[Any], facts: list[Any], values: list[Any], log: float) -> LazySample:
    def roots(data: list[Any]) -> list[Root]:
        return [Root(text, literal, 0, decode(term)) for text, literal, _, term in data]

    return LazySample(roots(queries), roots(facts), values, log)


def sampling_source(model: Model, question: Question, count: int | None) -> Grounding | Interpreter:
    """The grounding, or if there is none that is worth its cost, a way to draw without one."""
    load_module("engine/sampler")
    options = [*model.options, Term("names", question.names)]
    asked = encode(options), *model.encode_question(question)
    with stage("grounding"):
        plan, data = request("sampling_plan", model.name, *asked, int(count or 0))
        return Interpreter(model, data) if plan == "lazy" else decode_grounding(data, model.locate)
