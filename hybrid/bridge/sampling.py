"""The Python end of prolog/hybrid/sampling/sampler.pl."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from hybrid.bridge.decoding import decode_choice, decode_grounding
from hybrid.bridge.model import Model, Question
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import decode, encode
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE, Choice
from hybrid.job import stage
from hybrid.terms import Term

type World = tuple[list[int], list[tuple[int, float]], float]
"""The places, from 1, of the atoms that hold, and minus those of the atoms that do not; the place
and the value of each that drew from a distribution; and the log-probability."""


class Column(NamedTuple):
    root: Root
    is_fact: bool
    """Whether it is there only as the head of a probabilistic clause."""


class Fork(NamedTuple):
    """A choice that a world met, by a name that is the same in each world."""

    choice: str
    pick: int
    weights: list[float]

    @property
    def chances(self) -> Choice:
        return decode_choice(self.weights)


class Try(NamedTuple):
    world: World | None
    """None if the evidence failed."""
    forks: Iterable[Fork]
    """The first choices that it drew."""
    is_whole: bool
    """Whether those are all that it depends on."""


class LazySource:
    """Has Prolog draw the worlds of a question one at a time, until its work passes a budget."""

    def __init__(self, model: Model, question: Any) -> None:
        self._model = model  # keeps it loaded
        self._question = question
        self._progress = ["compiled", 0, 0]
        self.work = 0
        """So far, in steps of compiled code."""

    @property
    def is_compiled(self) -> bool:
        return self._progress[0] == "compiled"

    def worlds(self, wanted: int, budget: int, seed: int) -> tuple[list[Column], list[World]]:
        """Worlds that agree with the evidence."""
        columns, results = self._batch(seed, "free", wanted, budget)
        return columns, list(filter(None, results))

    def tries(self, given: Sequence[Any], budget: int, seed: int) -> tuple[list[Column], list[Try]]:
        """A try for each list of given outcomes."""
        columns, results = self._batch(seed, given, len(given), budget)
        return columns, [
            Try(world or None, starmap(Fork, forks), whole == "true")
            for world, forks, whole in results
        ]

    def _batch(self, *order: Any) -> tuple[list[Column], list[Any]]:
        atoms, results, work, self._progress = request(
            "lazy_batch", self._question, *order, self._progress
        )
        self.work += work
        return [
            Column(Root(text, TRUE, 0, decode(term)), kind == "fact") for kind, text, term in atoms
        ], results


def sampling_source(
    model: Model, question: Question, count: int | None, scored: bool
) -> Grounding | LazySource:
    """The grounding, or if there is none that is worth its cost, a way to draw without one."""
    load_module("sampling/sampler")
    options = [*model.options, Term("names", question.names), Term("scored", scored)]
    asked = encode(options), *model.encode_question(question)
    with stage("grounding"):
        plan, data = request("sampling_plan", model.name, *asked, int(count or 0))
        return LazySource(model, data) if plan == "lazy" else decode_grounding(data, model.locate)
