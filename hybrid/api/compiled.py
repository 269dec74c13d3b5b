"""Compile once, ask many times."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from hybrid.engines.protocol import Floats
from hybrid.tasks.marginals import Probabilities
from hybrid.tasks.reevaluation import Name, Reevaluator

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class CompiledProgram:
    """What `Program.compile` returns.

    Evidence and probabilities hold for one call. Evidence on an atom replaces the model's own, and
    None takes it away. A probability is named by its head.
    """

    def __init__(self, model: Reevaluator, run: Callable[..., Any]) -> None:
        self._model = model
        self._run = run
        self._turn = threading.Lock()

    def __deepcopy__(self, memo: Any) -> CompiledProgram:
        """No call changes a later answer, so copies of a network can share it."""
        return self

    @property
    def queries(self) -> list[str]:
        return list(self._model.queries)

    def heads(self, pattern: Name) -> list[str]:
        """The heads of probabilistic clauses that match a pattern, as they are written."""
        return self._in_turn(lambda: self._model.heads(pattern), None)

    def marginals(
        self,
        evidence: Mapping[Any, bool | None] | None = None,
        probabilities: Mapping[Any, float] | None = None,
        *,
        timeout: float | None = None,
    ) -> Probabilities:
        return self._in_turn(
            lambda: self._model.marginals(evidence or {}, probabilities or {}), timeout
        )

    def batch(
        self,
        evidence: Mapping[Any, ArrayLike] | None = None,
        probabilities: Mapping[Any, ArrayLike] | None = None,
        *,
        timeout: float | None = None,
    ) -> dict[str, Floats]:
        """An array for each query. Each value given is an array too, or one for all cases."""
        return self._in_turn(
            lambda: self._model.batch(evidence or {}, probabilities or {}), timeout
        )

    def gradient(
        self,
        query: Name | Mapping[Any, ArrayLike],
        evidence: Mapping[Any, ArrayLike] | None = None,
        probabilities: Mapping[Any, ArrayLike] | None = None,
        *,
        heads: Iterable[Name] | None = None,
        timeout: float | None = None,
    ) -> dict[Name, Floats]:
        """The derivative of P(query | evidence) by the probability of each head, for a batch.

        The heads are by default those in `probabilities`. What a head gains, "no head" loses.
        `query` may also map queries to factors, for the derivative of their weighted sum.
        """
        factors = query if isinstance(query, Mapping) else {query: 1.0}
        given = probabilities or {}
        named = list(given if heads is None else heads)
        return self._in_turn(
            lambda: self._model.gradient(factors, evidence or {}, given, named), timeout
        )

    def _in_turn[T](self, work: Callable[[], T], timeout: float | None) -> T:
        def alone() -> T:
            with self._turn:
                return work()

        result: T = self._run(alone, timeout)
        return result
