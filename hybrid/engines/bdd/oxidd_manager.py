"""Diagrams in OxiDD."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from hybrid.engines.bdd.diagram import Nodes, flatten
from hybrid.engines.bdd.manager import OutOfNodes
from hybrid.job import checkpoint


class OxiddManager:
    name = "OxiDD"

    def __init__(self, variables: int, budget: int, cache: int) -> None:
        """`budget` bounds the nodes, and `cache` is the number of operations remembered."""
        self._manager = BDDManager(budget, cache, 1)
        self._manager.add_vars(variables)
        self._variables = variables
        self.false = self._manager.false()
        self.true = self._manager.true()

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        except DDMemoryError:
            raise OutOfNodes from None

    def variable(self, number: int) -> BDDFunction:
        return self._manager.var(number)

    def level(self, function: BDDFunction) -> int:
        level = function.node_level()
        return self._variables if level is None else level

    def check(self) -> int:
        checkpoint()
        return self._manager.approx_num_inner_nodes()

    def flatten(self, roots: Sequence[BDDFunction]) -> Nodes:
        return flatten(roots, (self.false, self.true), self.level, BDDFunction.cofactors)  # type: ignore[arg-type]
