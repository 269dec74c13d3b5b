"""What a file declares of a network, and the checks that all formats share."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import NamedTuple

from hybrid.errors import InputError, ParseError, Position
from hybrid.ground.bayes import Node, Row, check_cells
from hybrid.job import checkpoint

ROUNDING = 0.02
"""A row may miss 1 by this much, as three times 0.33 does."""


class Heading(NamedTuple):
    """Of a table. `at`, here and below, is an offset into the file's text."""

    child: str
    parents: Sequence[str]
    at: int


class Declared:
    """A reader adds all the variables, and then the tables."""

    def __init__(self, text: str, path: str) -> None:
        self.text, self._path = text, path
        self.states: dict[str, tuple[str, ...]] = {}
        self._places: dict[str, int] = {}
        self._tables: dict[str, tuple[Heading, Sequence[Row]]] = {}
        self._cells = 0

    def fault(self, cause: str, *places: int) -> ParseError:
        message = f"cannot read {self._path} as a Bayesian network: {cause}"
        return ParseError(message, [self._position(at) for at in places])

    def add_variable(self, name: str, states: Sequence[str], at: int) -> None:
        """States without a name get their numbers, from 0, if there are several."""
        numbers = {n: str(n) for n, state in enumerate(states) if not state.strip()}
        named = tuple(map(numbers.get, range(len(states)), states) if len(numbers) > 1 else states)
        if name in self.states:
            raise self.fault(f"{name} is defined twice", at, self._places[name])
        if not named:
            raise self.fault(f"{name} has no states", at)
        if twice := _repeated(named):
            raise self.fault(f"{name} has two states named {twice}", at)
        self.states[name], self._places[name] = named, at

    def count_rows(self, heading: Heading) -> int:
        """Checks the heading, and that its table would fit."""
        child, parents, at = heading
        if child not in self.states:
            raise self.fault(f"{child} has a table, but is not defined", at)
        for parent in parents:
            if parent not in self.states:
                raise self.fault(f"{child} has the parent {parent}, which is not defined", at)
        if twice := _repeated(parents):
            raise self.fault(f"{child} has the parent {twice} twice", at)
        count = math.prod(len(self.states[parent]) for parent in parents)
        check_cells(self._cells + count * len(self.states[child]), f"give {child} fewer parents")
        return count

    def conditions(self, heading: Heading) -> Iterable[tuple[str, ...]]:
        """The parents' states for each row; the last varies fastest."""
        return product(*map(self.states.__getitem__, heading.parents))

    def cells(self, child: str, words: Sequence[str], needed: int, at: int) -> list[float]:
        numbers = list(map(_number, words))
        for word, number in zip(words, numbers, strict=True):
            if not 0 <= number < math.inf:
                kind = "the negative number " if number < 0 else ""
                raise self.fault(f"{child} has {kind}{word} among its probabilities", at)
        if len(numbers) != needed:
            raise self.fault(f"{child} has {len(numbers)} probabilities, and needs {needed}", at)
        return numbers

    def add_flat_table(self, heading: Heading, words: Sequence[str]) -> None:
        """From the probabilities of one row after the other."""
        count, size = self.count_rows(heading), len(self.states[heading.child])
        cells = self.cells(heading.child, words, count * size, heading.at)
        self.add_table(heading, [cells[at : at + size] for at in range(0, len(cells), size)])

    def add_table(self, heading: Heading, rows: Sequence[Row]) -> None:
        """A row that is missing is empty."""
        checkpoint()
        for condition, row in zip(self.conditions(heading), rows, strict=True):
            if abs((total := math.fsum(row)) - 1) > ROUNDING:
                flaw = f"adds up to {total:g}, not to 1" if row else "is missing"
                message = f"{row_name(heading, condition)} {flaw}"
                raise InputError(message, [self._position(heading.at)])
        first, first_rows = self._tables.setdefault(heading.child, (heading, rows))
        if (first.parents, first_rows) != (heading.parents, rows):
            raise self.fault(f"{heading.child} has two tables that differ", heading.at, first.at)
        self._cells += len(rows) * len(self.states[heading.child])

    def nodes(self) -> list[Node]:
        """In the file's order; parents may come later."""
        if not self.states:
            raise self.fault("it has no variables")
        for name, at in self._places.items():
            if name not in self._tables:
                raise self.fault(f"{name} has no table", at)
        parents = {name: heading.parents for name, (heading, _) in self._tables.items()}
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            heading, _ = self._tables[error.args[1][0]]
            raise self.fault(f"{heading.child} is its own ancestor", heading.at) from None
        numbers = {name: number for number, name in enumerate(self.states)}
        return [
            Node(name, states, tuple(numbers[p] for p in parents[name]), self._tables[name][1])
            for name, states in self.states.items()
        ]

    def _position(self, at: int) -> Position:
        start = self.text.rfind("\n", 0, at) + 1
        line = self.text[start:].partition("\n")[0]
        number = self.text.count("\n", 0, start) + 1
        return Position(self._path, number, at - start + 1, line, len(line[at - start :].rstrip()))


def row_name(heading: Heading, condition: Sequence[str]) -> str:
    given = ", ".join(map("{} = {}".format, heading.parents, condition))
    return f"the row of {heading.child}{given and f' for {given}'}"


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan
