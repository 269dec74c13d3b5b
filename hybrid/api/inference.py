"""Asking a program for probabilities."""

from collections.abc import Mapping
from typing import Any

from hybrid.api.base import Goals, Observations, ProgramBase
from hybrid.bridge.model import Goal
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError
from hybrid.tasks.marginals import Probabilities, marginals


class Inference(ProgramBase):
    def marginals(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Mapping[str, Any] | None = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> Probabilities:
        """The probability of each answer to the queries, by default the model's own.

        `params` gives values to the variables of the queries and the evidence, by name.
        """
        return self._run(
            lambda: marginals(self._ground(queries, evidence, params), engine), timeout
        )

    def probability(
        self,
        goal: Goal,
        evidence: Observations = None,
        *,
        params: Mapping[str, Any] | None = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> float:
        """The probability of a goal that has at most one answer."""
        found = self.marginals(goal, evidence, params=params, engine=engine, timeout=timeout)
        if len(found) > 1:
            raise InputError(
                f"{goal} has {len(found)} answers, each with its own probability",
                hint="marginals() gives them all",
            )
        return next(iter(found.values()))
