"""The Python end of prolog/hybrid/engine/sampler.pl."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.model import Model, Question
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import decode, encode
from hybrid.ground.grounding import Grounding, Root
from hybrid.job import stage
from hybrid.terms import Term


class LazySample(NamedTuple):
    """A world that the meta-interpreter drew. Each literal is `TRUE` or `FALSE`."""

    queries: list[Root]
    facts: list[Root]
    values: list[list[Any]]
    """The text and the value of each atom that drew from a distribution."""
    log_probability: float


def sampling_source(
    model: Model, question: Question, count: int | None
) -> Grounding | Callable[[int, int, bool], Sequence[LazySample]]:
    """The grounding, or if there is none that is worth its cost, a way to draw without one."""
    load_module("engine/sampler")
    options = [*model.options, Term("names", question.names)]
    asked = encode(options), *model.encode_question(question)
    with stage("grounding"):
        if found := request("sampling_plan", model.name, *asked, int(count or 0)):
            return decode_grounding(found[0], model.locate)

    def roots(data: list[Any]) -> list[Root]:
        return [Root(text, literal, 0, decode(term)) for text, literal, _, term in data]

    def draw(seed: int, wanted: int, patient: bool) -> list[LazySample]:
        drawn = request("lazy_samples", model.name, *asked, seed, int(wanted), encode(patient))
        return [LazySample(roots(queries), roots(facts), *rest) for queries, facts, *rest in drawn]

    return draw
