"""Adding to a program."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, Self

from hybrid.api.arguments import as_source
from hybrid.api.base import ProgramBase
from hybrid.bridge.values import is_time
from hybrid.errors import InputError
from hybrid.terms import Term


class Facts(ProgramBase):
    def add_clauses(self, text: str) -> Self:
        """Read more of the program. If the text has an error, none of it is added."""
        source = as_source(text)
        self._change(lambda: self._model.load([source], all_or_nothing=True))
        return self

    def add_facts(
        self,
        name: str,
        rows: Iterable[Any],
        probabilities: str | float | Iterable[float] | None = None,
    ) -> Self:
        """Add a fact `name(...)` for each row: a tuple, a lone value, or a row of a data frame.

        `probabilities` is one for each row, one for all, or the name of the frame's column that
        holds them. Without it the facts are certain. If a row is bad, none is added. `rows`
        may also map each row to its probability.
        """
        if not isinstance(name, str):
            raise InputError(f"the name of a predicate is expected, not {name!r:.80}")
        if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
            raise InputError(f"the rows of {name} are one value", hint="put a lone value in a list")
        if isinstance(rows, Mapping) and probabilities is None:
            probabilities = rows.values()
        _refuse_other_order(name, rows, probabilities)
        frame: Any = rows if hasattr(rows, "columns") else None
        if isinstance(probabilities, str):
            if frame is None or probabilities not in frame.columns:
                raise InputError(f"the rows of {name} have no column {probabilities!r}")
            frame, probabilities = frame.drop(columns=probabilities), frame[probabilities]
        if frame is not None:
            _refuse_empty_cells(name, frame)
            rows = zip(*(column.tolist() for _, column in frame.items()), strict=True)
        table = [_as_row(row) for row in rows]
        _refuse_ragged(name, table)
        labels = _labels(name, probabilities, len(table))
        self._change(lambda: self._model.add_facts(name, table, labels))
        if frame is not None and not table:  # a question about it has no answers, but is no error
            self._run(lambda: self._model.add_clauses([_dynamic(name, len(frame.columns))]))
        return self


def _as_row(row: Any) -> Sequence[Any]:
    plain = row.tolist() if hasattr(row, "tolist") and not is_time(row) else row
    return plain if isinstance(plain, tuple | list) else (plain,)


def _dynamic(name: str, arity: int) -> Term:
    return Term(":-", Term("dynamic", Term("/", name, arity)))


def _refuse_other_order(name: str, rows: Any, probabilities: Any) -> None:
    """Probabilities go by position, which those that have labels do not suggest."""
    mine, theirs = (getattr(each, "index", None) for each in (rows, probabilities))
    indexed = hasattr(mine, "equals") and hasattr(theirs, "equals")
    if isinstance(probabilities, Mapping) or (indexed and not rows.index.equals(theirs)):
        raise InputError(
            f"the probabilities of {name} are labelled otherwise than its rows",
            hint="give a list of them in the order of the rows",
        )


def _refuse_empty_cells(name: str, frame: Any) -> None:
    for heading, column in frame.items():
        if (empty := column.isna()).any():
            row = empty.idxmax()
            raise InputError(f"row {row} of {name} has no value in the column {heading!r}")


def _refuse_ragged(name: str, table: Sequence[Sequence[Any]]) -> None:
    for number, row in enumerate(table):
        if len(row) != len(table[0]):
            raise InputError(f"row {number} of {name} has {len(row)} values, not {len(table[0])}")


def _labels(name: str, given: Any, count: int) -> list[float]:
    if given is None:
        return []
    plain = given.tolist() if hasattr(given, "tolist") else given
    values = list(plain) if isinstance(plain, Iterable) else [plain] * count
    if len(values) != count:
        raise InputError(f"{name} has {count} rows, but {len(values)} probabilities")
    for number, value in enumerate(values):
        if not (isinstance(value, Real | Decimal) and 0 <= float(value) <= 1):
            raise InputError(f"row {number} of {name} has the probability {value!r}")
    return [float(value) for value in values]
