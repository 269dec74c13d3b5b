"""What a shell needs beyond a program's methods: reading a statement, and naming its answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hybrid.api.base import ProgramBase
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import decode, encode
from hybrid.tasks.marginals import Answer
from hybrid.terms import Term, Variable


class Statement(NamedTuple):
    term: Any
    names: dict[Variable, str]


def read_statement(program: ProgramBase, text: str) -> Statement:
    """With the program's operators. This and `bindings` must be called within a job."""
    load_module("explain/statements")
    term, named = decode(request("statement", program._model.name, text))
    return Statement(term, {variable: name for name, variable in named})


def bindings(
    statement: Statement, goal: Any, answers: Sequence[Answer]
) -> list[list[tuple[str, str]]]:
    """For each answer to a goal of the statement, the name and the text of what is bound."""
    pattern = list(goal.args) if isinstance(goal, Term) else []
    bound = [_matched(pattern, list(answer.args)) for answer in answers]
    texts = iter(request("texts", [encode(value) for each in bound for value in each.values()]))
    return [[(statement.names.get(v, "_"), next(texts)) for v in each] for each in bound]


def _matched(pattern: Any, instance: Any) -> dict[Variable, Any]:
    bound, pending = {}, [(pattern, instance)]
    while pending:
        match pending.pop():
            case Variable() as variable, value if not isinstance(value, Variable):
                bound[variable] = value
            case Term("[|]", (head, tail)), [first, *rest]:
                pending += [(tail, rest), (head, first)]
            case (Term(_, parts), Term(_, values)) | ([*parts], [*values]):
                pending += reversed(list(zip(parts, values, strict=True)))
    return bound
