"""What the program's literals say about the network's variables."""

from collections.abc import Iterable
from functools import cache
from itertools import compress, count

from hybrid.engines.tree.builder import NetworkBuilder
from hybrid.engines.tree.network import Test, Variable
from hybrid.ground.program import Atom, Body, Choice, GroundProgram, Literal


class Tests:
    """The test of each literal. An atom that has not been given one is false."""

    def __init__(self, program: GroundProgram, builder: NetworkBuilder) -> None:
        self._builder = builder
        self.levels: dict[Atom, Variable] = {}
        """Of the atoms on cycles, which get a test only if one is needed."""
        self._tests: list[Test | None] = [None] * (2 * len(program.rules))
        """Negative literals count from the end."""
        tests, masks = self._tests, list(map(cache(_masks), program.choices))
        for atom, outcome in program.outcomes.items():
            choice = outcome.choice
            tests[atom] = builder.test(choice, masks[choice][outcome.pick])

    def __contains__(self, atom: Atom) -> bool:
        return self._tests[atom] is not None

    def __setitem__(self, atom: Atom, test: Test) -> None:
        self._tests[atom], self._tests[-atom] = test, None

    def __getitem__(self, literal: Literal) -> Test:
        tests = self._tests
        if tests[literal] is None:
            if literal < 0:
                tests[literal] = self._builder.negation(self[-literal])
            elif literal in self.levels:
                tests[literal] = self._builder.truth(self.levels[literal])
        return tests[literal] or self._builder.false

    def of(self, bodies: Iterable[Body]) -> list[list[Test]]:
        tests = self._tests
        return [[tests[literal] or self[literal] for literal in body] for body in bodies]


def _masks(choice: Choice) -> list[int]:
    """By outcome. Only the possible ones are values of the choice's variable."""
    masks = [0] * len(choice)
    for rank, pick in enumerate(compress(count(), choice)):
        masks[pick] = 1 << rank
    return masks
