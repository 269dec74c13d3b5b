"""Tables in CSV, as spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import islice
from typing import Any

from hybrid.errors import InputError, Position
from hybrid.job import checkpoint

SEPARATORS = "\t;,|"
"""Of two that fit a file, the earlier wins: commas are the likelier to stand in a cell."""

SAMPLE_CHARACTERS = 100_000
"""So much of a file tells its layout."""

_SAMPLE_ROWS = 60
_BATCH_ROWS = 500  # rows that die young cost the garbage collector nothing
_END = "\uffff"  # a last row, which is missing if an open quote has swallowed it
_ANNOUNCED = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)

looks_numeric = re.compile(r"[-+]?[\d.,]*\d").fullmatch


@dataclass(frozen=True)
class Table:
    """Cells are text without blanks around it. Empty rows and unused columns are left out."""

    name: str
    header: list[str]
    columns: list[Any]
    """Lists of cells. A large table may have an array for a column of plain numbers."""
    separator: str
    text: str = field(repr=False)
    rows_above: int
    """The titles and the header."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*self.columns, strict=True)

    def without_first(self, rows: int) -> "Table":
        columns = [column[rows:] for column in self.columns]
        return replace(self, columns=columns, rows_above=self.rows_above + rows)

    def position(self, row: int) -> Position:
        """Where a row is in the file. They count from 0, and the header is row -1."""
        return _position(self.name, self.text, self.separator, self.rows_above + row)


def parse_table(
    text: str, name: str, *, separator: str | None = None, header: bool = True
) -> Table:
    """Without a header, the columns are called 1, 2 and so on."""
    if announced := _ANNOUNCED.match(text):
        separator, text = separator or announced[1], text[announced.end() - 1 :]
    try:
        separator, titles = _layout(text, separator or SEPARATORS, header)
        rows = filter(_has_text, _reader(f"{text}\n{_END}", separator))
        first = [cell.strip() for cell in next(islice(rows, titles, None))]
        if first == [_END]:
            raise InputError(f"{name} has no rows")
        names = first if header else [str(number + 1) for number in range(len(first))]
        columns: list[list[str]] = [[] if header else [cell] for cell in first]
        table = Table(name, names, columns, separator, text, titles + header)
        _fill(table, rows)
    except csv.Error as error:
        raise InputError(f"{name} is not CSV: {error}", hint="is a quote never closed?") from None
    for index in reversed(range(len(names))):
        if not first[index] and not any(columns[index]):
            del names[index], columns[index]
    return table


def _reader(text: str, separator: str) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)


def _has_text(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _fill(table: Table, rows: Iterator[list[str]]) -> None:
    width, ended = len(table.columns), False
    while batch := list(islice(rows, _BATCH_ROWS)):
        checkpoint()
        if batch[-1][-1].endswith(_END):
            ended = batch.pop() == [_END]
        if set(map(len, batch)) - {width}:
            batch = [_fitted(row, table, len(table) + index) for index, row in enumerate(batch)]
        for column, cells in zip(table.columns, zip(*batch, strict=True), strict=False):
            column.extend(map(str.strip, cells))
    if not ended:
        last = -1 if table.columns[-1][-1:] == [_END] else len(table)
        raise InputError("a quote in this row is never closed", [table.position(last)])


def _fitted(row: list[str], table: Table, number: int) -> list[str]:
    """A row may have more or fewer empty cells at its end than the header."""
    width = len(table.header)
    if _has_text(row[width:]) or _has_text(table.header[len(row) :]):
        raise InputError(
            f"this row has {len(row)} cells, but the table has {width} columns",
            [table.position(number)],
            f"cells are separated by {table.separator!r}; quote a cell that holds one",
        )
    return (row + [""] * width)[:width]


def _layout(text: str, separators: str, header: bool) -> tuple[str, int]:
    """The separator, and the number of rows above the header."""
    fits = []
    for rank, separator in enumerate(separators):
        sample = list(islice(_reader(text[:SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS))
        titles = _count_titles(sample) if header else 0
        rows = list(filter(_has_text, sample))[titles:]
        if rows and len(rows[0]) > 1:
            ragged = sum(len(row) != len(rows[0]) for row in rows)
            fits.append((ragged, titles, rank))
    if fits:
        _, titles, rank = min(fits)
        return separators[rank], titles
    return min(separators, key=lambda separator: separator in text), 0  # a single column


def _count_titles(sample: list[list[str]]) -> int:
    """Rows of one cell above a wider header. Without a sign of that, they may be one column."""
    start = next((at for at, row in enumerate(sample) if sum(map(bool, row)) > 1), 0)
    above, header, below = sample[:start], sample[start : start + 1], sample[start + 1 :]
    if not above or any(map(looks_numeric, header[0])):
        return 0
    titles = list(filter(_has_text, above))
    if titles and len(titles[0]) > 1 and not titles[0][0]:  # the header of a frame's index
        return 0
    set_apart = any(len(row) != 1 or row[0].startswith("#") for row in above)
    has_numbers = any(looks_numeric(cell) for row in below for cell in row)
    return len(titles) if set_apart or has_numbers else 0


def _position(name: str, text: str, separator: str, row: int) -> Position:
    reader, line = _reader(text, separator), 0
    for cells in reader:
        row -= _has_text(cells)
        if row < 0:
            break
        line = reader.line_num
    shown = next(islice(StringIO(text), line, None), "").rstrip("\n")
    return Position(name, line + 1, 1, shown, len(shown))
