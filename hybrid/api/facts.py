"""Adding to a program."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, Self

from hybrid.api.base import ProgramBase
from hybrid.bridge.model import text_source
from hybrid.errors import InputError


class Facts(ProgramBase):
    def add_clauses(self, text: str) -> Self:
        """Read more of the program. If the text has an error, none of it is added."""
        source = text_source(text, "<text>")
        self._run(lambda: self._model.load([source], all_or_nothing=True))
        self._sources.append(source)
        return self

    def add_facts(
        self,
        name: str,
        rows: Iterable[Any],
        probabilities: str | float | Iterable[float] | None = None,
    ) -> Self:
        """Add a fact `name(...)` for each row: a tuple, a lone value, or a row of a data frame.

        `probabilities` is one for each row, one for all, or the name of the frame's column that
        holds them. Without it the facts are certain. If a row is bad, none is added.
        """
        if isinstance(rows, str | bytes):
            raise InputError(f"the rows of {name} are one text", hint="put a lone value in a list")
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
        self._run(lambda: self._model.add_facts(name, table, labels))
        return self


def _as_row(row: Any) -> Sequence[Any]:
    plain = row.tolist() if hasattr(row, "tolist") else row
    return plain if isinstance(plain, tuple | list) else (plain,)


def _refuse_empty_cells(name: str, frame: Any) -> None:
    empty = frame.isna()
    if empty.any(axis=None):
        row, column = empty.stack().idxmax()
        raise InputError(f"row {row} of {name} has no value in the column {column!r}")


def _refuse_ragged(name: str, table: Sequence[Sequence[Any]]) -> None:
    for number, row in enumerate(table):
        if len(row) != len(table[0]):
            raise InputError(f"row {number} of {name} has {len(row)} values, not {len(table[0])}")


def _labels(name: str, given: float | Iterable[float] | None, count: int) -> list[float]:
    if given is None:
        return []
    values = list(given) if isinstance(given, Iterable) else [given] * count
    if len(values) != count:
        raise InputError(f"{name} has {count} rows, but {len(values)} probabilities")
    for number, value in enumerate(values):
        if not (isinstance(value, Real) and 0 <= float(value) <= 1):
            raise InputError(f"row {number} of {name} has the probability {value!r}")
    return [float(value) for value in values]
