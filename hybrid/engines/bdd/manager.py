"""What the builder needs of a BDD library."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

from hybrid.engines.bdd.diagram import Nodes

BYTES_PER_NODE = 96
"""Of the memory limit, which leaves room for the cache and for the flat arrays."""


class OutOfNodes(Exception):
    """The diagrams have outgrown what their manager was allowed."""


class Stalled(OutOfNodes):
    """An operation has outgrown the manager's cache, and may never end."""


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

    def run[T](self, work: Callable[[], T]) -> T:
        """All work on functions is done within this, which may raise `OutOfNodes`."""

    def variable(self, number: int) -> F: ...

    def level(self, function: F) -> int:
        """The function's top variable; for a constant, the number of variables."""

    def check(self) -> int:
        """Stop here if the job is cancelled or the budget spent. Returns the nodes in use."""

    def flatten(self, roots: Sequence[F]) -> Nodes: ...
