"""The table of one variable, given its rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from math import prod

from hybrid.engines.tree.network import Cube, Template, Variable, values_in
from hybrid.job import checkpoint

type Rule = tuple[int, Cube]
"""A value, and a condition under which the variable takes it."""

_FEW_COMPANIES = 8


def hubs(rules: Sequence[Rule]) -> set[Variable]:
    """The variables that are tested beside many different others, as a clause's coin never is."""
    companies = {frozenset([variable for variable, _ in cube]) for _, cube in rules}
    counts = Counter(chain.from_iterable(companies))
    return {variable for variable, count in counts.items() if count > _FEW_COMPANIES}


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
                    if not clashing:  # the negation of a value allows all the others
                        break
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
    def longest(self) -> int:
        """The tests of the longest rule."""
        return max(len(cube) for _, cube in self.rules)

    @cached_property
    def possible(self) -> set[int]:
        """The values that have rules."""
        return {value for value, _ in self.rules}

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
        if not self.private:
            return []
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
    def cells(self) -> int:
        """Of the table, but for the value "none"."""
        return self.rows * self.values

    @cached_property
    def size(self) -> int:
        """The variable's values, with "none" only if that can happen."""
        return self.template.shape[0] // self.rows

    @cached_property
    def template(self) -> Template:
        """The table over the parents and then the variable."""
        fixed, drawn = self._rows_by_effect()
        owner = {choice: place for place, choice in enumerate(self.folded)}
        cells, owners, ranks = [], [], []
        none = self.values
        has_none = len(fixed.keys() | drawn) < self.rows or any(
            none in values for row, (_, values) in drawn.items() if row not in fixed
        )
        size = self.values + has_none
        for row in range(self.rows):
            if row in drawn and row not in fixed:
                choice, values = drawn[row]
                by_value = sorted(range(len(values)), key=values.__getitem__)
                cells += [row * size + values[rank] for rank in by_value]
                owners += [owner[choice]] * len(values)
                ranks += by_value
            else:
                cells.append(row * size + fixed.get(row, none))
                owners.append(-1)
                ranks.append(0)
        return Template((self.rows * size, 1), cells, owners, ranks)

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
            first, offsets = 0, [0]
            for parent, stride in strides.items():
                mask = masks.pop(parent, None)
                if mask and mask.bit_count() == 1:
                    first += stride * (mask.bit_length() - 1)
                else:
                    allowed = range(self.sizes[parent]) if mask is None else values_in(mask)
                    offsets = [offset + stride * step for offset in offsets for step in allowed]
            if not masks:
                for offset in offsets:
                    fixed[first + offset] = value
                continue
            ((choice, mask),) = masks.items()
            for offset in offsets:
                if (row := first + offset) not in drawn:
                    drawn[row] = choice, [self.values] * self.sizes[choice]
                for rank in values_in(mask):
                    drawn[row][1][rank] = value
        return fixed, drawn
