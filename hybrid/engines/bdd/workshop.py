"""Builds a problem's diagrams, trying a cheap order and a small manager before dearer ones."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hybrid import job
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.manager import Manager, OutOfNodes
from hybrid.engines.bdd.order import Planner
from hybrid.engines.protocol import EngineName, Problem
from hybrid.errors import LimitError
from hybrid.ground.program import GroundProgram, Literal

BYTES_PER_NODE = 64
"""With a node's share of the manager's tables, and of the arrays that it is flattened to."""

type Arrangement = Callable[[list[int], list[list[int]]], Layout]
"""Makes the layout from an order of the choices and the program's components."""


class Workshop:
    """Keeps the functions of a problem's atoms, to make diagrams from them. It is thread-safe."""

    def __init__(self, problem: Problem, engine: EngineName, arrange: Arrangement) -> None:
        self._problem = problem
        self._engine = engine
        self._arrange = arrange
        self._planner = Planner(problem)
        self._attempts = self._plan()
        self._attempt = next(self._attempts)
        self._builder: Builder[Any] | None = None
        self._lock = threading.Lock()

    def run[T](self, work: Callable[[Builder[Any]], T]) -> T:
        """Do work that needs the roots' functions, again from the start if it outgrows a budget."""
        with self._lock:
            while True:
                try:
                    self._builder = self._builder or self._start(*self._attempt)
                    with self._builder.manager.working():
                        return work(self._builder)
                except OutOfNodes:
                    self._builder = None
                attempt = next(self._attempts, None)
                if attempt is None:
                    raise LimitError(
                        f"the decision diagram needs more than {job.memory_limit() >> 20} MB",
                        hint="`hybrid bounds` and `hybrid sample --estimate` need far less",
                    )
                self._attempt = attempt

    def _plan(self) -> Iterator[tuple[list[int], int | None]]:
        """Orders, each with its budget of nodes; None is for all that memory allows."""
        program = self._problem.program
        modest = 200_000 + 30 * _size(program)
        yield self._planner.quick(), modest
        with job.stage("order") as sizes:
            orders = self._planner.candidates()
            sizes.append(f"width {orders[0].width}")
        if len(orders) > 1:  # widths overlook determinism, so let the orders prove themselves
            for order in orders:
                yield order.choices, 5 * modest
        yield orders[0].choices, None

    def _start(self, order: list[int], budget: int | None) -> Builder[Any]:
        components = self._planner.components
        layout = self._arrange(order, components)
        builder = Builder(self._manager(layout, budget), layout)
        with builder.manager.working():
            builder.define(components, (*self._problem.queries, *self._problem.observed))
        return builder

    def _manager(self, layout: Layout, budget: int | None) -> Manager[Any]:
        program = self._problem.program
        own = sum(variable.choice < len(program.choices) for variable in layout.variables)
        small = own <= 12 and _size(program) * 2 ** (own / 2) <= 2_000
        if self._engine == "pyeda" or (self._engine != "bdd" and small):
            from hybrid.engines.bdd.pyeda_manager import PyedaManager

            return PyedaManager(len(layout.variables))
        from hybrid.engines.bdd.oxidd_manager import OxiddManager

        most = min(job.memory_limit() // BYTES_PER_NODE, 1 << 30)
        nodes = min(most, budget or most)
        return OxiddManager(len(layout.variables), nodes, min(nodes // 4, 1 << 22))


def _size(program: GroundProgram) -> int:
    return len(program.rules) + sum(len(body) for dnf in program.rules for body in dnf)


def build_diagram(
    program: GroundProgram,
    literals: Sequence[Literal],
    *,
    on_top: Sequence[int] = (),
    engine: EngineName = "auto",
) -> Diagram:
    """The diagram with a root for each literal, and with the choices `on_top` above all others.

    The program must have no cycle through negation. Simplifying it first saves time.
    """
    raised = set(on_top)

    def arrange(order: list[int], _: object) -> Layout:
        return Layout(program, sorted(order, key=lambda choice: choice not in raised))

    workshop = Workshop(Problem(program, tuple(map(abs, literals))), engine, arrange)
    return workshop.run(lambda builder: builder.diagram(list(map(builder.function, literals))))
