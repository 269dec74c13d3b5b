"""Diagrams in PyEDA, which loads quickly but caches no operation, so suits only small ones."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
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
        return flatten(
            nodes, terminals, len(self._levels), self._node_level, attrgetter("hi", "lo")
        )

    def _node_level(self, node: Any) -> int:
        return self._levels.get(node.root, len(self._levels))


def to_pyeda(diagram: Diagram, name: Callable[[Outcome], str]) -> list[PyedaBdd]:
    """The diagram's roots as PyEDA's own objects, over a named variable for each outcome tested.

    They are right for every assignment in which a choice has at most one true outcome, and has
    none only if the outcome picked is its last or has no atom.
    """
    layout, nodes = diagram.layout, diagram.nodes
    with _working():
        variables = {}
        for variable in sorted(set(nodes.variables[2:])):
            for pick in layout.picks(variable, True):
                outcome = Outcome(layout.variables[variable].choice, pick)
                variables[outcome] = bdd.bddvar(name(outcome))
        built = [bdd.BDDZERO, bdd.BDDONE]
        for node in range(2, len(diagram)):
            checkpoint()
            *edges, (_, otherwise) = diagram.edges(node)
            choice = diagram.choice(node)
            tests = [(variables[Outcome(choice, p)], to) for picks, to in edges for p in picks]
            function = built[otherwise]
            for test, child in sorted(tests, key=lambda each: -each[0].uniqid):
                function = _ite(test, built[child], function)
            built.append(function)
        return [built[root] for root in nodes.roots]


def _ite(variable: PyedaBdd, high: PyedaBdd, low: PyedaBdd) -> PyedaBdd:
    """PyEDA's own walks all of both children, even if the variable belongs on top of them."""
    if any(0 < child.node.root <= variable.uniqid for child in (high, low)):
        return bdd.ite(variable, high, low)
    return bdd._bdd(bdd._bddnode(variable.uniqid, low.node, high.node))
