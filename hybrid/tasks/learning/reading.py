"""Reads examples from files of evidence, from tables, and from Python values."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from hybrid.bridge.learning import is_defined
from hybrid.bridge.model import Goal
from hybrid.errors import InputError
from hybrid.files import read_text
from hybrid.job import checkpoint, stage, warn
from hybrid.tasks.learning.evidence_files import EvidenceFile
from hybrid.tasks.learning.examples import Collection, Examples, Sightings
from hybrid.terms import Term

TRUTH_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y"], 1),
    **dict.fromkeys(["false", "f", "no", "n"], -1),
    **dict.fromkeys(["", "?", "na", "n/a", "#n/a", "nan", "<na>", "none", "null"], 0),
    # Spreadsheets save truth values in the user's language.
    **dict.fromkeys(["wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], 1),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar"], -1),
}
_TRUTH_HINT = "write true or 1, false or 0, or nothing for an atom that was not observed"
_SAMPLE_CELLS = 1000
_TABLE_SUFFIXES = (".csv", ".tsv")
_CLAUSES = re.compile(r"evidence\(|\.[ \t]*$|^[ \t]*(?:---|%)|\A\s*\Z", re.MULTILINE)
_COMPOUND = re.compile(r"(?<![^,;\t| ])[a-z]\w*\((?:[^()]|\([^()]*\))*\)(?= *(?:[,;\t|]|$))")

type _Column = tuple[Goal, Sequence[Any]]


def read_examples(module: str, given: Any) -> Examples:
    """From a file, a data frame or one example, or from any number of those.

    An example maps goals to truth values, or lists such pairs. Files are read with the module's
    operators.
    """
    with stage("reading the examples") as sizes:
        goals = _Goals()
        collections = list(_collections(module, given, goals))
        if not any(len(each.sightings.atoms) for each in collections):
            raise InputError(
                "the examples observe nothing",
                hint="give evidence(Atom, true) facts, with a line of --- between examples, "
                "or a CSV file with a column for each atom",
            )
        examples = Examples.of(list(goals), collections)
        sizes.append(f"{examples.counts.sum():,.0f} examples")
    return examples


class _Goals(dict[Goal, int]):
    """Numbers each goal as it is first looked up."""

    def __missing__(self, goal: Goal) -> int:
        if not isinstance(goal, str | Term):
            raise InputError(f"{goal!r} is not an atom", hint="use its text, or a hybrid.Term")
        self[goal] = len(self)
        return self[goal]


def _collections(module: str, given: Any, goals: _Goals) -> Iterator[Collection]:
    several = isinstance(given, Iterable) and not (_is_source(given) or isinstance(given, Mapping))
    loose = []
    for item in given if several else [given]:
        if not _is_source(item):
            loose.append(item)
        elif hasattr(item, "columns"):
            yield _from_frame(module, item, goals)
        else:
            yield _from_file(module, os.fspath(item), goals)
    if loose:
        yield _from_values(loose, goals)


def _is_source(item: Any) -> bool:
    return isinstance(item, str | os.PathLike) or hasattr(item, "columns")


def _from_file(module: str, path: str, goals: _Goals) -> Collection:
    text = read_text(path)
    if not path.lower().endswith(_TABLE_SUFFIXES) and _CLAUSES.search(text):
        return EvidenceFile(module, path, text, goals).collection()
    from hybrid.tables import parse_table

    table = parse_table(_with_quoted_atoms(text), path)

    def refusal(row: int, column: Goal, cell: Any) -> InputError:
        message = f"{cell!r} in the column {column} is not a truth value"
        return InputError(message, [table.position(row)], _TRUTH_HINT)

    columns = list(zip(table.header, table.columns, strict=True))
    if not table.header[0]:  # the index of a data frame
        del columns[0]
    if not all(name for name, _ in columns):
        raise InputError("a column has no name", [table.position(-1)], "name the atom it observes")
    return Collection(
        _from_columns(_observing(module, columns), len(table), goals, refusal),
        [1] * len(table),
        lambda row: f"the example at {path}:{table.position(row).line}",
        lambda row, atom: table.position(row),
        table.position(-1),
    )


def _with_quoted_atoms(text: str) -> str:
    """A heading such as edge(a,b) is typed without quotes, though it holds a comma."""
    header, newline, rest = text.partition("\n")
    if '"' in header:
        return text
    return _COMPOUND.sub(r'"\g<0>"', header) + newline + rest


def _from_frame(module: str, frame: Any, goals: _Goals) -> Collection:
    def refusal(row: int, column: Goal, cell: Any) -> InputError:
        place = f"row {frame.index[row]} of the column {column}"
        return InputError(f"{cell!r} in {place} is not a truth value", hint=_TRUTH_HINT)

    columns = (
        (name, column.astype(object).where(column.notna(), None).tolist())
        for name, column in frame.items()
    )
    sightings = _from_columns(_observing(module, columns), len(frame), goals, refusal)
    return Collection(sightings, [1] * len(frame), lambda row: f"row {frame.index[row]}")


def _observing(module: str, columns: Iterable[_Column]) -> Iterator[_Column]:
    """The columns of atoms, without those of names, dates or notes."""
    for name, cells in columns:
        if isinstance(name, str) and not is_defined(module, name):
            signs = [_sign(cell) for cell in cells[:_SAMPLE_CELLS]]
            # A capital would make a variable, but people and spreadsheets like to add one.
            respelt = [name.lower(), *[name[:1].lower() + name[1:]] * name.isidentifier()]
            if meant := [each for each in respelt if is_defined(module, each)]:
                name = meant[0]
            elif signs.count(None) > signs.count(1) + signs.count(-1):
                message = f"the column {name} is left out: it is no atom, and holds no truth values"
                hint = f"to learn from it, give each value a column, such as {name}({cells[0]})"
                warn(str(InputError(message, hint=hint * is_defined(module, f"{name}(_)"))))
                continue
        yield name, cells


def _from_columns(
    columns: Iterable[_Column],
    rows: int,
    goals: _Goals,
    refusal: Callable[[int, Goal, Any], InputError],
) -> Sightings:
    atoms, signs, known = [], [np.empty((rows, 0), np.int8)], _Signs()
    for name, cells in columns:
        checkpoint()
        atoms.append(goals[name])
        try:
            signs.append(np.fromiter(map(known.__getitem__, cells), np.int8, rows)[:, None])
        except (KeyError, TypeError):
            row = next(row for row, cell in enumerate(cells) if _sign(cell) is None)
            raise refusal(row, name, cells[row]) from None
    matrix = np.hstack(signs)
    examples, places = np.nonzero(matrix)
    return Sightings(examples, np.array(atoms, np.intp)[places], matrix[examples, places])


def _from_values(examples: Sequence[Any], goals: _Goals) -> Collection:
    known, atoms, signs = _Signs(), [], []
    for number, example in enumerate(examples):
        checkpoint()
        try:
            pairs = list(example.items() if hasattr(example, "items") else example)
            atoms.append([goals[goal] for goal, _ in pairs])
            signs += [known[value] for _, value in pairs]
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"example {number + 1} does not give atoms with truth values: {example!r:.200}",
                hint='write it as {"rain": True, "wet": False}, with None for what was not seen',
            ) from None
    sightings = Sightings(
        np.repeat(np.arange(len(atoms)), list(map(len, atoms))),
        np.fromiter(chain.from_iterable(atoms), np.intp),
        np.array(signs, np.int8),
    )
    seen = sightings.where(sightings.signs != 0)
    return Collection(seen, [1] * len(atoms), lambda number: f"example {number + 1}")


class _Signs(dict[Any, int]):
    def __missing__(self, value: Any) -> int:
        if (sign := _sign(value)) is None:
            raise KeyError(value)
        self[value] = sign
        return sign


def _sign(value: Any) -> int | None:
    text = str(value).strip().lower()
    if text in TRUTH_WORDS:
        return TRUTH_WORDS[text]
    try:
        return {1.0: 1, 0.0: -1}.get(float(text.replace(",", ".")))
    except ValueError:
        return None
