"""The ground program, its worlds and its Bayesian network."""

from dataclasses import replace
from typing import TYPE_CHECKING

from hybrid.api.arguments import Goals, Observations, Parameters
from hybrid.api.base import ProgramBase
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import decode
from hybrid.errors import ModelError
from hybrid.ground.grounding import Grounding
from hybrid.ground.program import FALSE

if TYPE_CHECKING:
    from hybrid.formats.export import BayesianNetwork, GroundFormat
    from hybrid.tasks.worlds import Worlds


class Export(ProgramBase):
    def ground(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        format: "GroundFormat" = "pl",
        break_cycles: bool = False,
        params: Parameters = None,
        timeout: float | None = None,
    ) -> str:
        """The ground clauses that the queries and evidence need: "pl", "dot", "svg" or "cnf"."""
        from hybrid.formats.export import ground_text

        def work() -> str:
            grounding = self._ground(queries, evidence, params, names=True)
            return ground_text(grounding, format, break_cycles)

        return self._run(work, timeout)

    def bayesian_network(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        timeout: float | None = None,
    ) -> "BayesianNetwork":
        """The same clauses as a Bayesian network. A model with no queries gives all its atoms."""
        from hybrid.formats.export import bayesian_network

        return self._run(
            lambda: bayesian_network(self._asked_or_all(queries, evidence, params)), timeout
        )

    def worlds(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        timeout: float | None = None,
    ) -> "Worlds":
        """The possible worlds over the atoms that the queries need; with none, over all."""
        from hybrid.tasks.worlds import possible_worlds

        return self._run(
            lambda: possible_worlds(self._asked_or_all(queries, evidence, params)), timeout
        )

    def _asked_or_all(
        self, queries: Goals, evidence: Observations, params: Parameters
    ) -> Grounding:
        grounding = self._ground(queries, evidence, params, names=True)
        if queries is not None or grounding.queries:
            return grounding
        load_module("program/inventory")
        goals = [decode(goal) for goal in request("uncertain_goals", self._model.name)]
        try:
            grounding = self._ground(goals, evidence, params, names=True)
        except ModelError as error:
            cause = "the model has no query, so every uncertain predicate was asked"
            hint = "; ".join(filter(None, [cause, error.hint]))
            raise type(error)(error.message, error.positions, hint) from None
        answers = tuple(query for query in grounding.queries if query.literal != FALSE)
        return replace(grounding, queries=answers)
