"""Builds a problem's diagrams, trying a cheap order and a small manager before dearer ones."""

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from hybrid import job
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.manager import BYTES_PER_NODE, Manager, OutOfNodes, Stalled
from hybrid.engines.bdd.order import Order, Planner
from hybrid.engines.protocol import EngineName, Problem
from hybrid.errors import LimitError
from hybrid.ground.program import Atom, GroundProgram, Literal

FEASIBLE = 22
"""An order's `log_size` up to which it is built without trying others."""
WIDE = 32
WIDE_CYCLE = 14
"""Beyond these widths only determinism can keep a diagram within any machine's memory."""
TRIAL_CACHE = 1 << 21
LARGEST_CACHE = 1 << 25

type Arrangement = Callable[[list[int], list[list[Atom]]], Layout]
"""Makes the layout from an order of the choices and the program's components."""


class Allowance(NamedTuple):
    """The nodes that may be made, dead ones included. None is all that memory holds."""

    nodes: int | None = None
    if_wide: int | None = None
    """In place of None, when even the best order is wide."""
    wary: bool = False
    """Whether to give up as soon as one atom takes many nodes."""
    outgrown: int = 0
    """Nodes that the one-pass order has already been found to need more than."""


UNLIMITED = Allowance()


class _Attempt(NamedTuple):
    order: list[int]
    budget: int | None
    """Nodes that may be made, or None for all that memory holds."""
    cache: int
    """Operations to remember. Too few make the work exponential; many take time to set up."""
    wary: bool = False


class Workshop:
    """Keeps the functions of a problem's atoms, to make diagrams from them. It is thread-safe."""

    def __init__(
        self,
        problem: Problem,
        engine: EngineName,
        arrange: Arrangement,
        allowance: Allowance = UNLIMITED,
    ) -> None:
        self._problem = problem
        self._engine = engine
        self._arrange = arrange
        self._planner = Planner(problem)
        self._size = problem.program.size
        self._attempts = _attempts(problem, self._planner, allowance)
        first = next(self._attempts, None)
        if first is None:
            raise _too_hard_for_budget()
        self._attempt = first
        self._builder: Builder[Any] | None = None
        self._is_fresh = True  # the builder holds nothing but the atoms' functions
        self._lock = threading.Lock()

    def prepare(self) -> None:
        """Build the roots' functions now, and not with the first work."""
        self.run(lambda builder: None)
        self._is_fresh = True

    def run[T](self, work: Callable[[Builder[Any]], T]) -> T:
        """Do work that needs the roots' functions, again from the start if it outgrows a budget."""
        with self._lock:
            while True:
                attempt, was_fresh = self._attempt, self._is_fresh
                self._is_fresh = False
                try:
                    builder = self._builder = self._builder or self._start(attempt)
                    return builder.manager.run(functools.partial(work, builder))
                except OutOfNodes as reason:
                    self._builder, self._is_fresh = None, True
                    if following := self._after(attempt, reason):
                        self._attempt = following
                    elif was_fresh or not attempt.budget:  # else earlier work has spent the budget
                        raise self._refusal(reason) from None

    def _after(self, failed: _Attempt, reason: OutOfNodes) -> _Attempt | None:
        if not isinstance(reason, Stalled):
            return next(self._attempts, None)
        # Each stall leaves a thread behind, so go straight to the largest effort.
        if not failed.budget and failed.cache < LARGEST_CACHE:
            return failed._replace(cache=LARGEST_CACHE)
        return [None, *self._attempts][-1]

    def _refusal(self, reason: OutOfNodes) -> LimitError:
        budget, limit = self._attempt.budget, job.memory_limit()
        if self._attempt.wary or (budget and budget * BYTES_PER_NODE < limit):
            return _too_hard_for_budget()
        if isinstance(reason, Stalled):
            return _too_hard("an operation on its decision diagram outgrows the cache")
        return _too_hard(f"its decision diagram needs more than {limit >> 20} MB")

    def _start(self, attempt: _Attempt) -> Builder[Any]:
        components = self._planner.components
        layout = self._arrange(attempt.order, components)
        builder = Builder(self._manager(layout, attempt), layout)
        roots = (*self._problem.queries, *self._problem.observed)
        builder.manager.run(lambda: builder.define(components, roots, attempt.wary))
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


def _too_hard(cause: str, hint: str = "") -> LimitError:
    hints = "; ".join(filter(None, [job.advice(), hint]))
    return LimitError(f"the model is too hard for exact inference: {cause}", hint=hints)


def _too_hard_for_budget() -> LimitError:
    cause = "its decision diagram grows exponentially"
    return _too_hard(cause, "`-k bdd` goes on until memory is full")


def _attempts(problem: Problem, planner: Planner, allowance: Allowance) -> Iterator[_Attempt]:
    """First the one-pass order, with a modest budget. Only if that fails are others sought."""
    size, most = problem.program.size, allowance.nodes
    modest = 50_000 + 20 * size
    budget = min(modest, most or modest)
    quick = functools.cache(planner.quick)
    if budget == most or budget > 3 * allowance.outgrown:
        yield _Attempt(quick(), budget, min(512 * size, 1 << 18), wary=True)
    if budget == most:
        return
    with job.stage("order") as sizes:
        orders = planner.candidates()
        best = orders[0]
        sizes.append(f"width {best.width}")
    if best.width > (WIDE_CYCLE if best.is_cyclic else WIDE):
        most = min(most or 2 * modest, 2 * modest) if allowance.wary else most or allowance.if_wide
    elif most and best.is_cyclic and most < 4**best.width // 8 * (1 + len(problem.observed)):
        return  # eliminating a cycle makes about four times the nodes for each atom of width
    if allowance.wary:
        yield _Attempt(best.choices, most, min(TRIAL_CACHE, 8 * (most or TRIAL_CACHE)), wary=True)
    else:
        yield from _attempts_in_earnest(orders, quick, modest, most)


def _attempts_in_earnest(
    orders: list[Order], quick: Callable[[], list[int]], modest: int, most: int | None
) -> Iterator[_Attempt]:
    """The last has the best order and all the nodes. Its cache may take longer than the diagram."""
    best = orders[0]
    bits = max(20, min(round(best.log_size) + 7, 2 * best.width + 8))
    cache = min(LARGEST_CACHE, 1 << bits, 8 * (most or LARGEST_CACHE))
    if best.log_size > FEASIBLE and len(orders) > 1:
        # Widths overlook determinism, so an order that looks hopeless may still be good.
        budget = 400_000 + 5 * modest
        if most and most <= budget:
            cache = min(cache, TRIAL_CACHE)
        else:
            affordable = orders if not most or most > len(orders) * budget else [best]
            yield from (_Attempt(order.choices, budget, TRIAL_CACHE) for order in affordable)
    elif not best.is_cyclic and 8 * modest < TRIAL_CACHE < cache and best.choices != quick():
        # Work grows with the square of the nodes, so more would cost what the trial can save.
        yield _Attempt(best.choices, modest // 5, TRIAL_CACHE // 2, wary=True)
    yield _Attempt(best.choices, most, cache)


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
