"""What learning asks of prolog/hybrid/learning/."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.model import Goal, Model, Question, text_source
from hybrid.bridge.prolog import explained, load_module, locate, request
from hybrid.bridge.values import decode, encode
from hybrid.errors import Position
from hybrid.ground.grounding import Grounding
from hybrid.ground.program import Literal
from hybrid.job import stage

type WeightKey = tuple[str, int, str]
type Sighting = tuple[str, int]
"""A goal, and 1 if it was seen true, -1 if false, 0 if not at all."""


class WrittenWeight(NamedTuple):
    """One t(...) of a clause, or one of the weights that a t(_,X) stands for."""

    key: WeightKey
    place: int
    site: int
    """Which of the clause's t(...) it is."""
    label: str
    head: str
    start: float | None
    room: float | None
    """What its disjunction's fixed heads leave; None in a logistic form."""
    values: tuple[tuple[str, str], ...] | None
    """The variables that set it apart, with their values. None stands for any other values."""


class Observed(NamedTuple):
    """One grounding for all the goals that any example observes."""

    grounding: Grounding
    instances: list[list[tuple[str, Literal]]]
    """By goal: its text and its literal, or those of each instance if it has variables."""
    weights: list[WrittenWeight]


def weight_key(clause: int | str, index: int, keys: Sequence[Any]) -> WeightKey:
    return str(clause), index, repr(tuple(keys))


def _ask(name: str, *arguments: Any) -> Any:
    load_module("learning/observed")
    return request(name, *arguments)


def read_evidence(module: str, texts: list[str]) -> list[Sighting | None]:
    """None for each text that is not just one evidence fact."""
    return [None if fact == "other" else fact for fact in _ask("read_evidence", module, texts)]


def is_defined(module: str, goal: str) -> bool:
    return bool(_ask("is_defined", module, goal) == "yes")


def run_example(text: str, name: str) -> tuple[list[tuple[int, Sighting]], list[int], Model]:
    """Run an example as a program: the places and facts of its evidence, the places of clauses
    that have no effect, and the model that can locate them."""
    model = Model()
    for misspelt in request("load", model.name, [text_source(text, name)]):
        raise explained(misspelt)  # it would lose an observation
    seen, strays = _ask("run_example", model.name)
    return seen, strays, model


def encode_goals(goals: Sequence[Goal]) -> list[Any]:
    return Model.encode_question(Question(goals, declared_queries=False))[0]


def ground_observed(
    model: Model,
    goals: Sequence[Goal],
    leaks: list[tuple[int, float]],
    find_goal: Callable[[int], Position | None],
) -> Observed:
    with stage("grounding") as sizes:
        options = encode(model.options)
        data = _ask("ground_observed", model.name, options, encode_goals(goals), leaks)
        observed = decode_observed(data, find_goal, model.locate)
        sizes += [f"{len(goals):,} observed goals", f"{len(observed.grounding.origins):,} choices"]
    return observed


def decode_observed(
    data: Any,
    find_goal: Callable[[int], Position | None],
    find_clause: Callable[[int], Position | None] = locate,
) -> Observed:
    if len(data) == 2:
        goal, (kind, message, _, hint) = data
        raise explained((kind, message, list(filter(None, [find_goal(goal)])), hint))
    program, roots, weights = data
    # As evidence, the literals follow the merging of atoms.
    flat = [(text, literal, 0, 0) for instances in roots for text, literal in instances]
    grounding = decode_grounding((program, [], flat, []), find_clause)
    merged = iter(grounding.evidence)
    instances = [[(text, next(merged).literal) for text, _ in each] for each in roots]
    return Observed(grounding, instances, [_written(*weight) for weight in weights])


def _written(key: Any, place: int, site: int, label: str, head: str, *rest: Any) -> WrittenWeight:
    start, room, values = (None if each in ("none", "any") else each for each in rest)
    found = weight_key(key[0], key[1], decode(key[2]))
    bound = None if values is None else tuple((name, text) for name, text in values)
    return WrittenWeight(found, place, site, label, head, start, room, bound)
