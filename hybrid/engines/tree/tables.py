"""The table of one variable, given its rules."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from hybrid.engines.tree.levels import orders
from hybrid.engines.tree.network import Cube, Template, Variable, values_in
from hybrid.job import checkpoint

type Rule = tuple[int, Cube]
"""A value, and a condition under which the variable takes it."""


class CubeSet:
    """Cubes, indexed so that those which can hold together with another are found at once."""

    def __init__(self, cubes: Iterable[Cube] = ()) -> None:
        self._count = 0
        self._testing: dict[Variable, int] = defaultdict(int)  # bit sets of cubes
        self._allowing: dict[tuple[Variable, int], int] = defaultdict(int)
        self.add(cubes)

    def add(self, cubes: Iterable[Cube]) -> None:
        for cube in cubes:
            bit = 1 << self._count
            self._count += 1
            for variable, mask in cube:
                self._testing[variable] |= bit
                for value in values_in(mask):
                    self._allowing[variable, value] |= bit

    def excludes(self, cubes: Iterable[Cube]) -> bool:
        """Whether each of these cubes contradicts each of ours."""
        everything = (1 << self._count) - 1
        for cube in cubes:
            compatible = everything
            for variable, mask in cube:
                clashing = self._testing.get(variable, 0)
                for value in values_in(mask):
                    clashing &= ~self._allowing.get((variable, value), 0)
                compatible &= ~clashing
            if compatible:
                return False
        return True


class Family:
    """The rules of a variable, over variables numbered from 0, so that equal ones are built once.

    Where no rule fires, the variable takes one more value, "none".
    """

    def __init__(self, rules: Sequence[Rule], sizes: Sequence[int], values: int) -> None:
        """A negative size marks a private choice: one that only these rules use."""
        self.rules = rules
        self.values = values
        self.sizes = [abs(size) for size in sizes]
        self.private = {variable for variable, size in enumerate(sizes) if size < 0}

    @cached_property
    def exclusive(self) -> bool:
        """Whether rules for different values provably never fire together."""
        by_value: list[list[Cube]] = [[] for _ in range(self.values)]
        for value, cube in self.rules:
            by_value[value].append(cube)
        earlier = CubeSet()
        for before, cubes in pairwise(by_value):
            checkpoint()
            earlier.add(before)
            if not earlier.excludes(cubes):
                return False
        return True

    @cached_property
    def folded(self) -> list[int]:
        """Private choices that can be summed into the table: in no row do two of them matter."""
        conditions: dict[int, dict[Cube, None]] = defaultdict(dict)
        for _, cube in self.rules:
            shared = tuple(test for test in cube if test[0] not in self.private)
            for variable, _ in cube:
                if variable in self.private:
                    conditions[variable][shared] = None
        taken = CubeSet()
        folded = []
        for choice, cubes in conditions.items():
            if taken.excludes(cubes):
                taken.add(cubes)
                folded.append(choice)
        return folded

    @cached_property
    def parents(self) -> list[int]:
        return sorted(set(range(len(self.sizes))).difference(self.folded))

    @cached_property
    def rows(self) -> int:
        return prod(self.sizes[parent] for parent in self.parents)

    @cached_property
    def size(self) -> int:
        """The variable's values, with "none" only if that can happen."""
        return self.template.shape[0] // self.rows

    @cached_property
    def template(self) -> Template:
        """The table over the parents and then the variable."""
        fixed, drawn = self._rows_by_effect()
        terms = [(row, value, -1, 0) for row, value in fixed.items()]
        owner = {choice: place for place, choice in enumerate(self.folded)}
        for row, (choice, values) in drawn.items():
            if row not in fixed:
                terms += [(row, value, owner[choice], rank) for rank, value in enumerate(values)]
        silent = np.ones(self.rows, bool)
        silent[[*fixed, *drawn]] = False
        others = np.tile([0, self.values, -1, 0], (int(silent.sum()), 1))
        others[:, 0] = np.flatnonzero(silent)
        row, value, owners, ranks = np.vstack([np.array(terms, np.intp).reshape(-1, 4), others]).T
        size = max(self.values, int(value.max()) + 1)
        cells = row * size + value
        order = np.argsort(cells, kind="stable")
        return Template((self.rows * size, 1), cells[order], owners[order], ranks[order])

    def _rows_by_effect(self) -> tuple[dict[int, int], dict[int, tuple[int, list[int]]]]:
        """Rows that fix the value, and rows in which a choice does: a value for each outcome."""
        strides, stride = {}, 1
        for parent in reversed(self.parents):
            strides[parent] = stride
            stride *= self.sizes[parent]
        fixed: dict[int, int] = {}
        drawn: dict[int, tuple[int, list[int]]] = {}
        for value, cube in self.rules:
            checkpoint()
            masks = dict(cube)
            rows = [0]
            for parent, stride in strides.items():
                mask = masks.pop(parent, None)
                allowed = range(self.sizes[parent]) if mask is None else values_in(mask)
                rows = [row + stride * step for row in rows for step in allowed]
            if not masks:
                fixed.update(dict.fromkeys(rows, value))
            for choice, mask in masks.items():  # at most one is left
                for row in rows:
                    if row not in drawn:
                        drawn[row] = choice, [self.values] * self.sizes[choice]
                    for rank in values_in(mask):
                        drawn[row][1][rank] = value
        return fixed, drawn


def prior(size: int) -> Template:
    """The table of a choice that is a variable of its own."""
    values = np.arange(size)
    return Template((size, 1), values, np.zeros_like(values), values)


def allowing(size: int, *masks: int) -> Template:
    """The table that says that a test holds. With several masks, a first variable picks one."""
    allowed = [[mask >> value & 1] for mask in masks for value in range(size)]
    return Template.constant(np.array(allowed, bool))


def any_level() -> Template:
    return Template.constant(np.ones((1, 3), bool))


def truth_of_level() -> Template:
    """Over a Boolean and a level: value 0, which means true, goes with the levels below ∞."""
    places, top = orders(1)
    return Template.constant(np.array([places[0] < top, places[0] == top]))


def level_rule(size: int, mask: int, atoms: int, head: int) -> Template:
    """Where a guard holds, the level at position `head` is at most the greatest of the others."""
    places = orders(atoms).places
    obeyed = places[head] <= np.delete(places, head, axis=0).max(axis=0, initial=0)
    return Template.constant(np.array([obeyed | (not mask >> value & 1) for value in range(size)]))
