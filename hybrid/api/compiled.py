"""Compile once, ask many times."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from hybrid.api.arguments import (
    Goals,
    as_goals,
    as_mapping,
    as_truths,
)
from hybrid.engines.protocol import Floats
from hybrid.errors import InputError
from hybrid.tasks.marginals import Probabilities
from hybrid.tasks.reevaluation import Reevaluator
from hybrid.tasks.vocabulary import Name

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class CompiledProgram:
    """What `Program.compile` returns.

    Evidence and probabilities hold for one call. Evidence on an atom replaces the model's own, and
    None takes it away. A probability is named by its head. A name with variables stands for each
    of its instances.
    """

    def __init__(
        self,
        build: Callable[[], Reevaluator],
        revision: Callable[[], int],
        run: Callable[..., Any],
        timeout: float | None,
    ) -> None:
        self._build, self._revision, self._run = build, revision, run
        self._turn = threading.Lock()
        self._built_at = revision()
        self._model: Reevaluator = run(build, timeout)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a compiled program cannot be pickled: compile it again where it is needed")

    def __deepcopy__(self, memo: Any) -> CompiledProgram:
        """No call changes a later answer, so copies of a network can share it."""
        return self

    @property
    def queries(self) -> list[str]:
        return self._in_turn(lambda model: list(model.queries), None)

    def heads(self, pattern: Name) -> list[str]:
        """The heads of probabilistic clauses that match a pattern, as they are written."""
        return self._in_turn(lambda model: model.heads(pattern), None)

    def marginals(
        self,
        evidence: Mapping[Any, bool | None] | None = None,
        probabilities: Mapping[Any, float] | None = None,
        *,
        timeout: float | None = None,
    ) -> Probabilities:
        seen, given = as_truths(evidence), as_mapping(probabilities, "probabilities")
        return self._in_turn(lambda model: model.marginals(seen, given), timeout)

    def batch(
        self,
        evidence: Mapping[Any, ArrayLike] | None = None,
        probabilities: Mapping[Any, ArrayLike] | None = None,
        *,
        timeout: float | None = None,
    ) -> Mapping[str, Floats]:
        """An array for each query. Each value given is an array too, or one for all cases."""
        seen = as_mapping(evidence, "the evidence")
        given = as_mapping(probabilities, "probabilities")
        return self._in_turn(lambda model: model.batch(seen, given), timeout)

    def gradient(
        self,
        query: Name | Mapping[Any, ArrayLike],
        evidence: Mapping[Any, ArrayLike] | None = None,
        probabilities: Mapping[Any, ArrayLike] | None = None,
        *,
        heads: Goals = None,
        timeout: float | None = None,
    ) -> dict[Name, Floats]:
        """The derivative of P(query | evidence) by the probability of each head, for a batch.

        The heads are by default those in `probabilities`. What a head gains, "no head" loses.
        `query` may also map queries to factors, for the derivative of their weighted sum.
        """
        factors = query if isinstance(query, Mapping) else {query: 1.0}
        seen = as_mapping(evidence, "the evidence")
        given = as_mapping(probabilities, "probabilities")
        named = list(given) if heads is None else as_goals(heads)
        if not named:
            raise InputError("a gradient needs heads", hint="name them in probabilities or heads")
        return self._in_turn(lambda model: model.gradient(factors, seen, given, named), timeout)

    def _in_turn[T](self, work: Callable[[Reevaluator], T], timeout: float | None) -> T:
        def alone() -> T:
            with self._turn:
                if (revision := self._revision()) != self._built_at:
                    self._model, self._built_at = self._build(), revision
                return work(self._model)

        result: T = self._run(alone, timeout)
        return result
