"""A decision diagram as flat arrays, and what its variables say about choices."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hybrid.ground.program import GroundProgram, Outcome
from hybrid.job import checkpoint

FALSE_NODE = 0
TRUE_NODE = 1


class Variable(NamedTuple):
    """Splits some outcomes of a choice: `Layout.slots[start:middle]` if true, else up to `stop`."""

    choice: int
    start: int
    middle: int
    stop: int


class Layout:
    """The Boolean variables that encode some choices, from the top of the diagram down.

    A choice's outcomes are the leaves of a balanced tree with a variable at each fork, so an
    outcome takes a logarithmic number of tests. Outcomes without an atom share the last leaf. A
    path through a diagram either skips a choice, or follows its tree from the root.
    """

    def __init__(self, program: GroundProgram, order: Iterable[int]) -> None:
        self.program = program
        self.slots: list[int] = []
        """The program's slots in the order of the leaves."""
        self.variables: list[Variable] = []
        self.roots: dict[int, int] = {}
        """Each choice's first variable. A choice with a single leaf has none."""
        self._places: dict[int, int] = {}
        starts, weights = program.slots, program.weights
        named = {starts[choice] + pick for choice, pick in program.outcomes.values()}
        for choice in order:
            start, rest = len(self.slots), []
            for slot in range(starts[choice], starts[choice + 1]):
                if slot in named:
                    self._places[slot] = len(self.slots)
                    self.slots.append(slot)
                elif weights[slot]:
                    rest.append(slot)
            leaves = len(self.slots) - start + bool(rest)
            self.slots += rest
            if leaves > 1:
                self.roots[choice] = len(self.variables)
                self._fork(choice, start, len(self.slots), leaves)

    def _fork(self, choice: int, start: int, stop: int, leaves: int) -> None:
        half = leaves // 2
        self.variables.append(Variable(choice, start, start + half, stop))
        if half > 1:
            self._fork(choice, start, start + half, half)
        if leaves - half > 1:
            self._fork(choice, start + half, stop, leaves - half)

    def tests(self, outcome: Outcome) -> Iterator[tuple[int, bool]]:
        """The variables and values that together mean this outcome, which has an atom."""
        place = self._places[self.program.slots[outcome.choice] + outcome.pick]
        variable = self.roots.get(outcome.choice)
        while variable is not None:
            _, start, middle, stop = self.variables[variable]
            yield variable, place < middle
            if place < middle:
                variable = variable + 1 if middle - start > 1 else None
            else:
                variable = variable + middle - start if stop - middle > 1 else None

    @cached_property
    def branches(self) -> list[tuple[int, int]]:
        """Ranges of `slots`: at `2 * v` that of variable `v` being false, and next, being true."""
        return [
            branch
            for _, start, middle, stop in self.variables
            for branch in ((middle, stop), (start, middle))
        ]

    def picks(self, variable: int, value: bool) -> list[int]:
        """The outcomes of the variable's choice that remain when it has this value."""
        start, stop = self.branches[2 * variable + value]
        first = self.program.slots[self.variables[variable].choice]
        return [slot - first for slot in self.slots[start:stop]]


class Nodes(NamedTuple):
    """Nodes 0 and 1 are false and true. The others follow by variable, from the bottom up."""

    variables: Sequence[int]
    """The terminals have the number after the last variable."""
    lows: Sequence[int]
    highs: Sequence[int]
    roots: Sequence[int]


@dataclass(frozen=True)
class Diagram:
    """Reduced, ordered diagrams with shared nodes. They outlive the manager that built them."""

    layout: Layout
    nodes: Nodes

    def __len__(self) -> int:
        return len(self.nodes.variables)

    @cached_property
    def labels(self) -> tuple[list[int], list[int]]:
        """For each node's low and high edge, the branch whose weight it carries.

        A path pays for a choice as it leaves it. An edge within a choice has the label -1.
        """
        choices = [*(variable.choice for variable in self.layout.variables), -1]
        variables = self.nodes.variables
        owners = list(map(choices.__getitem__, variables))
        low, high = (
            [
                -1 if owners[child] == owner else 2 * variable + value
                for variable, owner, child in zip(variables, owners, children, strict=True)
            ]
            for value, children in enumerate((self.nodes.lows, self.nodes.highs))
        )
        return low, high

    def edges(self, node: int) -> Iterator[tuple[list[int], int]]:
        """An inner node as a many-way test: each set of its choice's picks, and where it leads."""
        variable = self.nodes.variables[node]
        for value, children in ((True, self.nodes.highs), (False, self.nodes.lows)):
            if self.labels[value][node] < 0:
                yield from self.edges(children[node])  # as deep as one choice's tree
            else:
                yield self.layout.picks(variable, value), children[node]

    def choice(self, node: int) -> int:
        """The choice that an inner node tests."""
        return self.layout.variables[self.nodes.variables[node]].choice


def flatten[N: Hashable](
    roots: Sequence[N],
    terminals: tuple[N, N],
    variables: int,
    level: Callable[[N], int],
    cofactors: Callable[[N], tuple[N, N]],
) -> Nodes:
    """Number a manager's nodes. The callables take inner nodes; the high cofactor comes first."""
    found = list(dict.fromkeys([*terminals, *roots]))
    numbers = {node: number for number, node in enumerate(found)}
    children = [FALSE_NODE, FALSE_NODE, TRUE_NODE, TRUE_NODE]
    count = len(found)
    for node in islice(found, 2, None):
        for child in cofactors(node):
            number = numbers.setdefault(child, count)
            if number == count:
                found.append(child)
                count += 1
            children.append(number)
    checkpoint()
    levels = [variables, variables, *map(level, found[2:])]
    order = sorted(range(len(found)), key=levels.__getitem__, reverse=True)
    places = [0] * len(order)
    for place, number in enumerate(order):
        places[number] = place
    return Nodes(
        [levels[number] for number in order],
        [places[children[2 * number + 1]] for number in order],
        [places[children[2 * number]] for number in order],
        [places[numbers[root]] for root in roots],
    )
