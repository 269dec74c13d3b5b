"""Prolog inspects its clauses between the two halves of an explanation, holding the first."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.prolog import locate
from hybrid.bridge.workers import run_job
from hybrid.formats.explanation.results import Explanations, Format
from hybrid.host import run_task
from hybrid.job import Job
from hybrid.tasks.explanation.inspection import completed, wanted
from hybrid.tasks.explanation.records import Explained, Failure, Findings, PictureName
from hybrid.tasks.explanation.task import explain


@dataclass
class _Held:
    """Janus passes this to Prolog as a reference, where it would copy a collection."""

    found: Findings
    answers: list[str]
    """Their texts, in Prolog's order."""


def begin(data: Any, proofs: int | str, format: str) -> tuple[_Held, list[int], list[int]]:
    """Also the places among Prolog's answers of those that fail, and of those to draw."""
    limit = proofs if isinstance(proofs, int) else None
    pictures = format in ("dot", "svg", "html")
    found = run_task(data, lambda grounding: explain(grounding, limit, pictures=pictures))
    answers = [text for text, *_ in data[1]]
    places = {text: place for place, text in enumerate(answers)}
    failing, drawn = ([places[text] for text in texts] for texts in wanted(found))
    return _Held(found, answers), failing, drawn


def written(held: _Held, inspection: Any, format: Format, picture: PictureName) -> str:
    return run_job(lambda: _finish(held, inspection).written(format, picture), Job())


def records(held: _Held, inspection: Any) -> list[tuple[Any, ...]]:
    found = run_job(lambda: _finish(held, inspection), Job())
    return [_record(found[text]) for text in held.answers]


def _record(each: Explained) -> tuple[Any, ...]:
    return (
        each.probability,
        [(list(goals), p) for goals, p in each.proofs],
        each.remaining,
        [(list(goals), p) for goals, p in each.minimal_proofs],
        each.has_all_minimal_proofs,
        list(map(tuple, each.influences)),
        _failures(each.failures),
    )


def _failures(failures: Iterable[Failure]) -> list[tuple[Any, ...]]:
    return [(line or 0, goal, reason, _failures(causes)) for line, goal, reason, causes in failures]


def _finish(held: _Held, inspection: Any) -> Explanations:
    decode = partial(decode_grounding, locate=locate)
    return Explanations(completed(held.found, inspection, decode))
