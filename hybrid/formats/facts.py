"""Facts from CSV files and SQLite databases, for prolog/hybrid/builtins/external.pl."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from hybrid.bridge.values import decode
from hybrid.errors import InputError
from hybrid.files import read_text
from hybrid.formats.cells import Cells
from hybrid.formats.rows import Rows
from hybrid.job import checkpoint, warn
from hybrid.tables import Table, looks_numeric, parse_table
from hybrid.terms import Term

type Facts = tuple[str, int, str, int, Rows]
"""The name, the arity, whether the facts are `certain` or `uncertain`, and so many rows."""

_LARGE_CHARACTERS = 1_000_000
"""Reading more with numpy repays its import."""
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"}


def csv_facts(path: str, name: str, encoded_options: Any) -> Facts:
    options = _options(decode(encoded_options))
    table = _read_table(path, options)
    more = options["header"] - 1 if isinstance(options.get("header"), int) else 0
    headers = [table.header, *islice(table.rows(), more)]
    table = table.without_first(more) if more else table
    cells = Cells(table, options.get("decimal"))
    columns = [cells.values(index) for index in range(len(table.header))]
    if "header" not in options and len(table):
        _doubt_header(table, columns)
        _refuse_second_header(table, columns)
    if "probability" not in options:
        return _facts(name, len(columns), columns)
    index = _column_named(table.name, headers, options["probability"])
    chances = _probabilities(table, index, columns.pop(index))
    return _facts(name, len(columns), [*columns, chances])


def _facts(name: str, arity: int, columns: Sequence[Any]) -> Facts:
    rows = Rows(columns)
    return name, arity, "certain" if arity == len(columns) else "uncertain", rows.count, rows


def _read_table(path: str, options: dict[str, Any]) -> Table:
    text = read_text(path)
    separator, header = options.get("separator"), options.get("header") != "false"
    if len(text) > _LARGE_CHARACTERS:
        from hybrid.formats.large_tables import parse_regular_table

        if table := parse_regular_table(text, path, separator, header, options.get("decimal")):
            return table
    return parse_table(text, path, separator=separator, header=header)


def _doubt_header(table: Table, columns: list[Sequence[Any]]) -> None:
    for name, column in zip(table.header, columns, strict=True):
        if looks_numeric(name) and not isinstance(column[0], str):
            message = "this row is taken for the header, but it looks like data"
            hint = "say which it is, as in csv_load(File, Name, [header(false)])"
            warn(str(InputError(message, [table.position(-1)], hint)))
            return


def _refuse_second_header(table: Table, columns: list[Sequence[Any]]) -> None:
    """Units or subheadings: words above numbers, or below a heading that spans columns."""
    first = [column[0] for column in columns]
    if len(table) < 2 or not all(isinstance(cell, str) for cell in first):
        return
    spans = all(first) and "" in table.header[1:]
    if spans or any(
        cell.casefold() not in _MISSING and not looks_numeric(cell) and _are_numbers(column[1:])
        for cell, column in zip(first, columns, strict=True)
    ):
        raise InputError(
            "this row may be data, or a second row of the header",
            [table.position(0)],
            "say how many rows the header has, as in csv_load(File, Name, [header(2)])",
        )


def _are_numbers(values: Sequence[Any]) -> bool:
    words = [value for value in set(values) if isinstance(value, str)]
    return len(words) < len(set(values)) and all(word.casefold() in _MISSING for word in words)


def _options(given: Any) -> dict[str, Any]:
    options = {}
    for option in given if isinstance(given, list) else [Term("probability", given)]:
        match option:
            case (
                Term("probability", (str() | int(),))
                | Term("header", ("true" | "false",))
                | Term("decimal", ("." | ",",))
            ):
                options[option.name] = option.args[0]
            case Term("header", (int(rows),)) if rows >= 0:
                options["header"] = rows or "false"
            case Term("separator", (str(mark),)) if len(mark) == 1 and mark not in '"\n\r':
                options["separator"] = str(mark)
            case _:
                raise InputError(
                    f"csv_load/3 cannot use the option {getattr(option, 'name', option)}",
                    hint="it takes probability(Column), header(Rows), separator(Character), "
                    "and decimal('.') or decimal(',')",
                )
    return options


def _column_named(file: str, headers: Sequence[Sequence[str]], wanted: str | int) -> int:
    columns = list(zip(*headers, strict=True))
    for spelling in (str, str.casefold):
        found = [
            at for at, names in enumerate(columns) if spelling(str(wanted)) in map(spelling, names)
        ]
        if len(found) == 1:
            return found[0]
    if isinstance(wanted, int) and 1 <= wanted <= len(columns):
        return wanted - 1
    raise InputError(
        f"{file} has {'more than one' if found else 'no'} column {wanted}",
        hint=f"its columns are {', '.join(headers[-1])}",
    )


def _probabilities(table: Table, index: int, values: Any) -> Sequence[float]:
    if type(values) is not list and 0 <= values.min() <= values.max() <= 1:
        return values.astype(float)  # type: ignore[no-any-return]
    for row, value in enumerate(values):
        if isinstance(value, str) or not 0 <= value <= 1:
            raise InputError(
                f"the probability in this row is {table.columns[index][row] or 'missing'}",
                [table.position(row)],
                "it must be a number from 0 to 1, or a percentage",
            )
    return list(map(float, values))


def sqlite_facts(path: str) -> list[Facts]:
    """A predicate for each table."""
    import sqlite3
    from contextlib import closing

    if not os.path.isfile(path):
        raise InputError(f"cannot read {path}: No such file")
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as base:
            tables = base.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return [
                _table_facts(base, name) for (name,) in tables if not name.startswith("sqlite_")
            ]
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _table_facts(base: Any, name: str) -> Facts:
    cursor = base.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
    columns: list[list[Any]] = [[] for _ in cursor.description]
    while batch := cursor.fetchmany(500):  # rows that die young cost the garbage collector nothing
        checkpoint()
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            column += map(_stored_value, cells)
    return _facts(name, len(columns), columns)


def _stored_value(value: Any) -> Any:
    if value is None:
        return "null"
    return value.hex() if type(value) is bytes else value
