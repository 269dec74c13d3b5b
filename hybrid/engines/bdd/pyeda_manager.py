"""Diagrams in PyEDA, which loads quickly but caches no operation, so suits only small ones."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import or_
from typing import Any

from pyeda.boolalg import bdd

from hybrid.engines.bdd.diagram import Diagram, Nodes, flatten
from hybrid.errors import LimitError
from hybrid.ground.program import Outcome
from hybrid.job import checkpoint

type PyedaBdd = Any

_TABLES = threading.RLock()
"""PyEDA's tables are process-wide, and it does not lock them."""


@contextmanager
def _working() -> Iterator[None]:
    try:
        with _TABLES:
            yield
    except RecursionError:
        raise LimitError("this diagram is too deep for PyEDA", hint="use -k bdd") from None


class PyedaManager:
    name = "PyEDA"

    def __init__(self, variables: int) -> None:
        self.false: PyedaBdd = bdd.BDDZERO
        self.true: PyedaBdd = bdd.BDDONE
        # PyEDA never forgets a variable, and orders them by age: all managers share one series.
        with _TABLES:
            self._variables = [bdd.bddvar("_hybrid", number) for number in range(variables)]
        self._levels = {variable.uniqid: level for level, variable in enumerate(self._variables)}

    @staticmethod
    def run[T](work: Callable[[], T]) -> T:
        with _working():
            return work()

    def variable(self, number: int) -> PyedaBdd:
        return self._variables[number]

    def level(self, function: PyedaBdd) -> int:
        return self._node_level(function.node)

    def check(self) -> int:
        checkpoint()
        return 0  # time runs out long before memory does

    def flatten(self, roots: Sequence[PyedaBdd]) -> Nodes:
        nodes = [root.node for root in roots]
        terminals = (self.false.node, self.true.node)
        return flatten(nodes, terminals, self._node_level, lambda node: (node.hi, node.lo))

    def _node_level(self, node: Any) -> int:
        return self._levels.get(node.root, len(self._levels))


def to_pyeda(diagram: Diagram, name: Callable[[Outcome], str]) -> list[PyedaBdd]:
    """The diagram's roots as PyEDA's own objects, over a named variable for each outcome tested.

    They are right for every assignment in which a choice has at most one true outcome, and has
    none only if the outcome picked is its last or has no atom.
    """
    layout, nodes = diagram.layout, diagram.nodes
    with _working():
        conditions = {}
        for variable in sorted(set(nodes.variables[2:])):
            choice = layout.variables[variable].choice
            names = (name(Outcome(choice, pick)) for pick in layout.picks(variable, True))
            conditions[variable] = reduce(or_, map(bdd.bddvar, names))
        built = [bdd.BDDZERO, bdd.BDDONE]
        for node in range(2, len(diagram)):
            checkpoint()
            high, low = built[nodes.highs[node]], built[nodes.lows[node]]
            built.append(bdd.ite(conditions[nodes.variables[node]], high, low))
        return [built[root] for root in nodes.roots]
