"""A search over the values of some atoms that any engine can serve, with cycles too.

The bound is the probability of the values so far. It is weak where the best values are unlikely.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.compiler import compile_problem
from hybrid.engines.optimum.search import Batch, Indices
from hybrid.engines.protocol import BatchResult, EngineName, Evidence, Floats, Problem
from hybrid.ground.program import Atom, GroundProgram

_CASE_CELLS = 1 << 13
"""Stands for an engine's work on one case, so that batches stay small."""


class MassSpace:
    """The options are false and true. The state has a row of signs for each atom decided."""

    def __init__(
        self,
        program: GroundProgram,
        queries: Sequence[Atom],
        evidence: Evidence,
        engine: EngineName,
    ) -> None:
        self._weights = np.array(program.weights)[:, None]
        self._evidence = evidence
        problem = Problem(program, tuple(queries), (*evidence, *queries))
        self._compiled = compile_problem(problem, engine)
        self.variables: list[Atom] = []
        self._log_evidence, priors = self._given(np.zeros((0, 1)))
        # With the surest first, the search stays narrow for longest.
        self._rows = np.argsort(-np.abs(priors[:, 0] - 0.5), kind="stable")
        self.variables = [queries[row] for row in self._rows]

    def _given(self, signs: Floats) -> BatchResult:
        seen = {a: np.full(signs.shape[1], 2 * v - 1, np.int8) for a, v in self._evidence.items()}
        seen.update(zip(self.variables, signs.astype(np.int8), strict=False))
        return self._compiled.batch_marginals(self._weights, seen)

    def start(self) -> Batch:
        return Batch(self._log_evidence, np.zeros((0, 1), np.intp), np.zeros((0, 1)))

    def cells(self, step: int) -> int:
        return _CASE_CELLS

    def extend(self, step: int, batch: Batch) -> Batch:
        logs, values = self._given(batch.state)
        left = np.nan_to_num(values[self._rows[step:]]).clip(0, 1)
        # Whatever is picked for the least sure of the others, it will cost at least this.
        later = np.maximum(left[1:], 1 - left[1:]).min(axis=0, initial=1)
        with np.errstate(divide="ignore"):
            bounds = logs + np.log(np.minimum([1 - left[0], left[0]], later))
        state = np.vstack([np.tile(batch.state, 2), np.repeat([-1.0, 1.0], len(logs))])
        return Batch(bounds.ravel(), np.arange(bounds.size)[None], state)

    def beats(self, step: int, batch: Batch, rivals: Indices, others: Indices) -> NDArray[np.bool_]:
        return np.zeros(rivals.shape, bool)
