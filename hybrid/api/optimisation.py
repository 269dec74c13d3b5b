"""The best world, assignment and decisions."""

from typing import TYPE_CHECKING, Any

from hybrid.api.arguments import Goals, Observations, Parameters
from hybrid.api.base import ProgramBase
from hybrid.engines.protocol import EngineName

if TYPE_CHECKING:
    from hybrid.tasks.optimisation.results import Assignment, BestWorld, Search, Strategy


class Optimisation(ProgramBase):
    def mpe(
        self, queries: Goals = None, evidence: Observations = None, **options: Any
    ) -> "BestWorld":
        """The most probable world. The options are those of `best_worlds`."""
        return self.best_worlds(1, queries, evidence, **options)[0]

    def best_worlds(
        self,
        count: int,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        free_queries: bool = False,
        full: bool = False,
        least: bool = False,
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> "list[BestWorld]":
        """The most probable worlds in which the evidence and the queries hold, the best first.

        Each gives the heads of the probabilistic clauses, and if `full` the other atoms too. With
        `free_queries`, the queries need not hold, and each world says whether they do. With
        `least`, they are the least probable of the possible worlds.
        """
        from hybrid.tasks.optimisation.worlds import best_worlds

        def work() -> "list[BestWorld]":
            grounding = self._ground(queries, evidence, params, names=True)
            return best_worlds(
                grounding, count, free_queries=free_queries, full=full, least=least, engine=engine
            )

        return self._run(work, timeout)

    def map(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        search: "Search" = "exhaustive",
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> "Assignment":
        """The truth values of the queries that together are most probable, given the evidence.

        A "local" search is for large models, and may miss the best.
        """
        from hybrid.tasks.optimisation.assignments import best_assignment

        return self._run(
            lambda: best_assignment(self._ground(queries, evidence, params), search, engine),
            timeout,
        )

    def dt(
        self,
        evidence: Observations = None,
        *,
        search: "Search" = "exhaustive",
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> "Strategy":
        """The decisions with the highest expected utility, given the evidence.

        A "local" search is for large models, and may miss the best.
        """
        from hybrid.tasks.optimisation.decisions import best_decisions

        def work() -> "Strategy":
            grounding = self._ground(
                (), evidence, params, names=True, utilities=True, open_labels=["decision"]
            )
            return best_decisions(grounding, search, engine)

        return self._run(work, timeout)
