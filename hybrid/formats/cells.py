"""The values of a table's cells: numbers as any locale writes them, and otherwise text."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from hybrid.errors import InputError
from hybrid.tables import Table

type Value = str | int | float

_GAPS = " '\u00a0\u202f\u2019"


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}{_GAPS}]\d{{3}})+|\d{{1,1000}}"
    digits = rf"(?:{whole})(?:[{mark}]\d+)?|[{mark}]\d+"
    return re.compile(rf"[-+\u2212]?(?:{digits})(?:[eE][-+]?\d{{1,3}})?(?:[{_GAPS}]?%)?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans("\u2212", "-", f",%{_GAPS}"),
    ",": str.maketrans("\u2212,", "-.", f".%{_GAPS}"),
}
_NUMBER_START = re.compile(r"\n[-+\u2212\d.,]")
_NOT_PLAIN = re.compile(r"[^-+.,\deE\n]", re.ASCII)
NO_THOUSANDS = re.compile(r"\b0[.,]|[.,](?!\d{3}\b)")
_AMONG_WORDS = re.compile(r"-?(?:0|[1-9]\d*)(?:[.,]\d+)?")
"""Among words, 007 and 1e3 are names."""


class Cells:
    """Reads the columns of one table, which has one decimal mark."""

    def __init__(self, table: Table, decimal: str | None = None) -> None:
        self._table = table
        self._texts = [column for column in table.columns if type(column) is list]
        self._given_decimal = decimal

    def values(self, index: int) -> Sequence[Value]:
        """In a column of numbers, all are floats if one is."""
        column: list[str] = self._table.columns[index]
        if type(column) is not list:
            return column
        text = "\n" + "\n".join(column)
        if not _NUMBER_START.search(text):
            return column
        if (plain := self._plain_numbers(column, text)) is not None:
            return plain
        distinct = dict.fromkeys(column)
        numeric = [cell for cell in distinct if self._is_number(cell)]
        has_words = len(numeric) < len(distinct) - ("" in distinct)
        if has_words:
            numeric = list(filter(_AMONG_WORDS.fullmatch, numeric))
        numbers = {cell: self._number(cell, column) for cell in numeric}
        if not has_words and float in map(type, numbers.values()):
            numbers = {cell: float(Decimal(number)) for cell, number in numbers.items()}
        return [numbers.get(cell, cell) for cell in column]

    def _is_number(self, cell: str) -> bool:
        return bool(_NUMBER[self._decimal].fullmatch(cell) if self._decimal else _marks(cell))

    @cached_property
    def _decimal(self) -> str | None:
        """Where no cell has a comma, points are decimal."""
        if self._given_decimal or self._table.separator == ";":
            return self._given_decimal
        return None if any("," in "".join(column) for column in self._texts) else "."

    def _plain_numbers(self, column: list[str], text: str) -> Sequence[Value] | None:
        """The usual column of numbers, without a look at each cell in Python."""
        marks = [mark for mark in ".," if mark in text]
        if _NOT_PLAIN.search(text) or len(marks) > 1:
            return None
        if marks and not (marks[0] == self._decimal or self._shows_decimals(text)):
            return None
        if marks == [","]:
            column = [cell.replace(",", ".") for cell in column]
        for kind in (int, float):
            try:
                numbers = list(map(kind, column))
            except ValueError:
                continue
            return numbers if kind is int or all(map(math.isfinite, numbers)) else None
        return None

    def _shows_decimals(self, text: str) -> bool:
        return not self._decimal and bool(NO_THOUSANDS.search(text))

    def _number(self, cell: str, column: list[str]) -> int | float:
        marks = _marks(cell)
        mark = marks[0]
        if len(marks) > 1 and ("." in cell or "," in cell):
            mark = self._decimal or self._evident_mark or self._default_mark(cell, column)
        plain = cell.translate(_PLAIN[mark])
        if cell.endswith("%"):
            return float(Decimal(plain) / 100)
        return int(plain) if plain.lstrip("+-").isdigit() else float(plain)

    @cached_property
    def _evident_mark(self) -> str | None:
        """The mark of the cells that can be read in one way only, if they agree."""
        found = {
            marks[0]
            for column in self._texts
            for cell in set(column)
            if len(marks := _marks(cell)) == 1
        }
        found.update("." for column in self._table.columns if isinstance(column[0], float))
        return found.pop() if len(found) == 1 else None

    def _default_mark(self, cell: str, column: list[str]) -> str:
        if self._table.separator == ";" and "," in cell:
            return ","
        if self._table.separator != ";" and "." in cell:
            return "."
        raise InputError(
            f"{cell} may be a fraction or a number of thousands",
            [self._table.position(column.index(cell))],
            "name the decimal mark, as in csv_load(File, Name, [decimal(',')])",
        )


def _marks(cell: str) -> list[str]:
    """The decimal marks under which the cell is a number."""
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
