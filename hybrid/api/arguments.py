"""What callers pass to a program, checked and put in one form."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hybrid.bridge.model import Goal, Question, Source, text_source
from hybrid.errors import InputError

type Goals = Goal | Iterable[Goal] | None
"""One goal or several; None stands for the queries that the model declares."""
type Observations = Mapping[Any, bool] | Sequence[tuple[Any, bool]] | None
"""Goals that are seen to be true or false, on top of the model's own evidence."""
type Parameters = Mapping[str, Any] | None
"""Values for the variables of the goals, by name."""

_TRUTHS: dict[str, bool | None] = {
    **dict.fromkeys(["true", "1", "1.0"], True),
    **dict.fromkeys(["false", "0", "0.0"], False),
    **dict.fromkeys(["none", "nan", "<na>"]),
}


def as_source(text: Any) -> Source:
    if not isinstance(text, str) or re.fullmatch(r"[^%(\n]*\.[a-z]+", text):
        raise InputError(
            f"a program's text is expected, not {text!r:.80}",
            hint="give a string of clauses, or use Program.from_file(path)",
        )
    return text_source(text, "<text>")


def check_number(name: str, value: Any, least: float, what: str) -> None:
    if not (hasattr(value, "__float__") and float(value) >= least):
        raise InputError(f"{name} must be {what}, not {value!r}")


def as_question(
    queries: Goals, evidence: Observations, parameters: Parameters, **options: Any
) -> Question:
    """The options are further fields of the `Question`."""
    return Question(
        as_queries(queries),
        as_evidence(evidence),
        as_mapping(parameters, "params"),
        **{"declared_queries": queries is None, **options},
    )


def as_mapping(given: Any, what: str) -> dict[Any, Any]:
    """From a mapping, a series, a data frame or pairs."""
    if given is None:
        return {}
    if hasattr(given, "items"):
        return dict(given.items())
    if not (isinstance(given, list | tuple) and all(map(_is_pair, given))):
        raise InputError(f"{what} must be a dict or a list of pairs, but is {given!r:.80}")
    mapping: dict[Any, Any] = {}
    for name, value in given:
        if (first := mapping.setdefault(name, value)) is not value and first != value:
            raise InputError(f"{what} has two values for {name}")
    return mapping


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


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


def as_queries(queries: Goals) -> list[Goal]:
    if isinstance(queries, dict):
        raise InputError(
            f"the queries must be a goal or a list of goals, but are {queries!r:.80}",
            hint="if that is evidence, pass it as evidence=...",
        )
    return as_goals(queries)


def as_goals(goals: Goals) -> list[Goal]:
    return [] if goals is None else as_list(goals)


def as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
