"""Large tables of a regular shape, whose plain numbers never become Python objects."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from hybrid.errors import InputError
from hybrid.formats.cells import NO_THOUSANDS
from hybrid.job import checkpoint
from hybrid.tables import SAMPLE_CHARACTERS, Table, parse_table

_CHUNK_CHARACTERS = 1 << 16
_is_integer = re.compile(r"-?\d{1,18}", re.ASCII).fullmatch
_is_decimal = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", re.ASCII).fullmatch


def parse_regular_table(
    text: str, name: str, separator: str | None, header: bool, decimal: str | None
) -> Table | None:
    """What `parse_table` gives, but with arrays for columns of numbers, or None if in any doubt.

    The first rows tell the layout and the kinds of the columns. numpy refuses a row that differs.
    """
    if '"' in text and ' "' in text:  # numpy would not take this for an opening quote
        return None
    try:
        start = text[: text.find("\n", SAMPLE_CHARACTERS) + 1]
        top = parse_table(start, name, separator=separator, header=header)
        first_row = top.position(0)
        lines_above = first_row.line - 1
        kinds = [_kind(column, decimal) for column in top.columns]
        end = len(text) - len(tail := text[-1000:]) + len(tail.rstrip("\n"))
        spare = first_row.text  # a last row, which is missing if an open quote swallows it
        rows = np.loadtxt(
            chain(islice(chain.from_iterable(_lines(text, end)), lines_above, None), [spare]),
            dtype=[("", kind) for kind in kinds],
            delimiter=top.separator,
            quotechar='"',
            comments=None,
            ndmin=1,
        )[:-1]
    except (InputError, ValueError):
        return None
    if len(rows) != text.count("\n", 0, end) + 1 - lines_above:
        return None
    found = [rows[field] for field in rows.dtype.names or ()]
    columns = [
        list(map(str.strip, column)) if kind is object else np.ascontiguousarray(column)
        for kind, column in zip(kinds, found, strict=True)
    ]
    if set(kinds) == {object} and "" in columns[0]:  # perhaps an empty row
        return None
    if not all(np.isfinite(column).all() for column in found if column.dtype == float):
        return None
    whole = text if top.text == start else top.text + text[len(start) :]
    return replace(top, columns=columns, text=whole)


def _kind(column: list[str], decimal: str | None) -> type:
    if all(map(_is_integer, column)):
        return int
    has_points = decimal != "," and any(map(NO_THOUSANDS.search, column))
    return float if has_points and all(map(_is_decimal, column)) else object


def _lines(text: str, stop: int) -> Iterator[list[str]]:
    """A few at a time: all at once would take several times the text's memory."""
    start = 0
    while (end := text.find("\n", start + _CHUNK_CHARACTERS, stop)) >= 0:
        checkpoint()
        yield text[start:end].split("\n")
        start = end + 1
    yield text[start:stop].split("\n")
