"""What the builder needs of a BDD library."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol, Self

from hybrid.engines.bdd.diagram import Nodes


class OutOfNodes(Exception):
    """The diagrams have outgrown what their manager was allowed."""


class Function(Protocol):
    """A Boolean function. Equal functions compare equal."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


class Manager[F: Function](Protocol):
    """Functions over a fixed number of variables, of which number 0 is at the top."""

    name: str
    false: F
    true: F

    def working(self) -> AbstractContextManager[object]:
        """All work on functions is done within this, which may raise `OutOfNodes`."""

    def variable(self, number: int) -> F: ...

    def level(self, function: F) -> int:
        """The function's top variable; for a constant, the number of variables."""

    def check(self) -> int:
        """Stop here if the job is cancelled or the budget spent. Returns the nodes in use."""

    def flatten(self, roots: Sequence[F]) -> Nodes: ...
