"""Asking a program for probabilities."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hybrid.api.arguments import (
    Goals,
    Observations,
    Parameters,
    as_goals,
    as_mapping,
    as_queries,
)
from hybrid.api.base import ProgramBase
from hybrid.bridge.model import Goal
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError
from hybrid.ground.grounding import Grounding
from hybrid.tasks.marginals import Probabilities, marginals

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from hybrid.api.compiled import CompiledProgram


class Inference(ProgramBase):
    def marginals(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        engine: EngineName = "auto",
        jobs: int = 1,
        executor: "Executor | None" = None,
        timeout: float | None = None,
    ) -> Probabilities:
        """The probability of each answer to the queries, by default the model's own.

        `params` gives values to the variables of the queries and the evidence, by name. Parts
        that share no choice are solved side by side on `jobs` processes, or on the `executor`.
        """

        def work() -> Probabilities:
            grounding = self._ground(queries, evidence, params)
            if jobs == 1 and executor is None:
                return marginals(grounding, engine)
            from hybrid.tasks.distributing import marginals_on_workers

            return marginals_on_workers(grounding, engine, jobs, executor)

        return self._run(work, timeout)

    def probability(
        self,
        goal: Goal,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> float:
        """The probability of a goal that has at most one answer."""
        found = self.marginals(goal, evidence, params=params, engine=engine, timeout=timeout)
        if len(found) != 1:
            raise InputError(
                f"{goal} has {len(found)} answers, each with its own probability",
                hint="marginals() gives them all",
            )
        return next(iter(found.values()))

    def compile(
        self,
        queries: Goals = None,
        *,
        observe: Goals = None,
        vary: Goals = None,
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> "CompiledProgram":
        """Ground and compile once, to evaluate many times.

        `observe` and `vary` name, perhaps with variables, the atoms that will get evidence and
        other probabilities. They only save time: an atom that was not announced is compiled in
        when it is first used. After the program has grown, the next call compiles it again.
        """
        from hybrid.api.compiled import CompiledProgram
        from hybrid.tasks.reevaluation import Reevaluator

        asked, observed, varied = as_queries(queries), as_goals(observe), as_goals(vary)
        given = as_mapping(params, "params")

        def ground(further: Sequence[Goal]) -> Grounding:
            own = queries is None
            return self._ground([*asked, *further], None, given, names=True, declared_queries=own)

        def instances(goal: Goal) -> list[str]:
            words = re.findall(r"\w+", goal) if isinstance(goal, str) else []
            own = {name: value for name, value in given.items() if name in words}
            found = self._ground([goal], None, own, declared_evidence=False)
            return [root.text for root in found.queries]

        def build() -> Reevaluator:
            return Reevaluator(ground, instances, observed, varied, engine)

        return CompiledProgram(build, lambda: self._revision, self._run, timeout)
