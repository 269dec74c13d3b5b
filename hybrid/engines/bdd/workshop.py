"""Builds a problem's diagrams, trying a cheap order and a small manager before dearer ones."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hybrid import job
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.manager import Manager, OutOfNodes
from hybrid.engines.bdd.order import Planner
from hybrid.engines.protocol import EngineName, Problem
from hybrid.errors import LimitError
from hybrid.ground.program import Atom, GroundProgram, Literal

FEASIBLE = 22
"""An order's `log_size` up to which it is built without trying others."""

type Arrangement = Callable[[list[int], list[list[Atom]]], Layout]
"""Makes the layout from an order of the choices and the program's components."""


class _Attempt(NamedTuple):
    order: list[int]
    budget: int | None
    """Nodes that may be made, or None for all that memory holds."""
    cache: int
    """Operations to remember. Too few make the work exponential; many take time to set up."""


class Workshop:
    """Keeps the functions of a problem's atoms, to make diagrams from them. It is thread-safe."""

    def __init__(self, problem: Problem, engine: EngineName, arrange: Arrangement) -> None:
        self._problem = problem
        self._engine = engine
        self._arrange = arrange
        self._planner = Planner(problem)
        self._size = _size(problem.program)
        self._modest = 100_000 + 30 * self._size
        self._attempts = [_Attempt(self._planner.quick(), self._modest, min(self._modest, 1 << 20))]
        self._builder: Builder[Any] | None = None
        self._lock = threading.Lock()

    def run[T](self, work: Callable[[Builder[Any]], T]) -> T:
        """Do work that needs the roots' functions, again from the start if it outgrows a budget."""
        with self._lock:
            while True:
                try:
                    self._builder = self._builder or self._start(self._attempts[0])
                    with self._builder.manager.working():
                        return work(self._builder)
                except OutOfNodes:
                    self._builder = None
                if self._attempts[0].budget is None:
                    raise LimitError(
                        f"the decision diagram needs more than {job.memory_limit() >> 20} MB",
                        hint="`hybrid bounds` and `hybrid sample --estimate` need far less",
                    )
                self._attempts = self._attempts[1:] or self._searched_attempts()

    def _searched_attempts(self) -> list[_Attempt]:
        with job.stage("order") as sizes:
            orders = self._planner.candidates()
            best = orders[0]
            sizes.append(f"width {best.width}")
        last = _Attempt(best.choices, None, 1 << min(25, max(22, round(best.log_size) + 7)))
        if best.log_size <= FEASIBLE or len(orders) == 1:
            return [last]
        # Widths overlook determinism, so an order that looks hopeless may still be good.
        return [*(_Attempt(order.choices, 5 * self._modest, 1 << 21) for order in orders), last]

    def _start(self, attempt: _Attempt) -> Builder[Any]:
        components = self._planner.components
        layout = self._arrange(attempt.order, components)
        builder = Builder(self._manager(layout, attempt), layout)
        with builder.manager.working():
            builder.define(components, (*self._problem.queries, *self._problem.observed))
        return builder

    def _manager(self, layout: Layout, attempt: _Attempt) -> Manager[Any]:
        choices = len(self._problem.program.choices)
        own = sum(variable.choice < choices for variable in layout.variables)
        small = own <= 12 and self._size * 2 ** (own / 2) <= 2_000
        if self._engine == "pyeda" or (self._engine != "bdd" and small):
            from hybrid.engines.bdd.pyeda_manager import PyedaManager

            return PyedaManager(len(layout.variables))
        from hybrid.engines.bdd.oxidd_manager import OxiddManager

        return OxiddManager(len(layout.variables), attempt.budget, attempt.cache)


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
