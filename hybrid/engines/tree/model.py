"""A planned junction tree behind the engines' protocol, and the choice of a way to evaluate it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from hybrid.engines.protocol import (
    BatchResult,
    Evidence,
    EvidenceBatch,
    Floats,
    Marginals,
    Problem,
    World,
)
from hybrid.engines.tree.limits import Underflow
from hybrid.engines.tree.plan import Plan
from hybrid.engines.tree.scalar import scalar_marginals
from hybrid.job import memory_limit

if TYPE_CHECKING:  # a small tree that is asked once never loads numpy
    import numpy as np
    from numpy.typing import NDArray

    from hybrid.engines.tree.flat import FlatTree
    from hybrid.engines.tree.stacked import StackedTree

_SCALAR_WORK = 100_000
"""Plain Python multiplies so many cells in half the time that numpy takes to load."""
_WORK_PER_TABLE = 20
_FLAT_CELLS = 1 << 22
_FLAT_CELLS_PER_STACK = 1 << 13
"""On larger stacks, the calls to numpy take less time than the arithmetic."""
_FLAT_BYTES_PER_CELL = 64


class JunctionTree:
    """What tables over levels cannot answer, or not safely, raises `NeedsDiagram`."""

    def __init__(self, problem: Problem, plan: Plan) -> None:
        self._problem = problem
        self.plan = plan
        self._was_asked = False

    def __str__(self) -> str:
        return f"{len(self.plan.network.factors)} factors, {self.plan.work} cells"

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        is_first, self._was_asked = not self._was_asked, True
        if self._is_plain_and_small:
            plan = self.plan
            with suppress(Underflow):
                if is_first and plan.work + _WORK_PER_TABLE * plan.node_count <= _SCALAR_WORK:
                    return scalar_marginals(self._problem, plan, weights, evidence)
                return self._flat.marginals(weights, evidence)
        return self._stacked.marginals(weights, evidence)

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._stacked.batch_marginals(weights, evidence)

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._stacked.gradient(weights, evidence)

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        return self._stacked.sample(weights, evidence, count, rng)

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        return self._stacked.best_world(weights, evidence)

    @cached_property
    def _is_plain_and_small(self) -> bool:
        """Whether the tables have no levels, and all fit in memory at once, with index arrays."""
        plan = self.plan
        if plan.network.signed or plan.cells > min(
            _FLAT_CELLS, _FLAT_CELLS_PER_STACK * len(plan.stacks)
        ):
            return False
        return _FLAT_BYTES_PER_CELL * (plan.cells + min(plan.work, _FLAT_CELLS)) <= memory_limit()

    @cached_property
    def _flat(self) -> FlatTree:
        from hybrid.engines.tree.flat import FlatTree

        return FlatTree(self._problem, self.plan)

    @cached_property
    def _stacked(self) -> StackedTree:
        from hybrid.engines.tree.stacked import StackedTree

        return StackedTree(self._problem, self.plan)
