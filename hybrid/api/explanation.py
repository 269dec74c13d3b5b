"""Why a query has its probability."""

from functools import partial
from typing import TYPE_CHECKING, Any

from hybrid.api.arguments import Goals, Observations, Parameters, as_question
from hybrid.api.base import ProgramBase
from hybrid.bridge.decoding import decode_grounding
from hybrid.bridge.model import Goal
from hybrid.bridge.prolog import load_module, request
from hybrid.bridge.values import encode
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError
from hybrid.ground.grounding import Grounding

if TYPE_CHECKING:
    from hybrid.formats.explanation.results import Explanations


class Explanation(ProgramBase):
    def explain(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        proofs: int | None = 10,
        pictures: bool = True,
        params: Parameters = None,
        engine: EngineName = "auto",
        timeout: float | None = None,
    ) -> "Explanations":
        """The proofs of each answer to the queries, the facts that matter, and why one fails.

        `proofs` is the most to list for an answer, or None for all. Leaving out the `pictures`
        saves a second grounding. If the model's own queries are very many, the last are skipped.
        """
        from hybrid.formats.explanation.results import Explanations
        from hybrid.tasks.explanation.inspection import completed, wanted
        from hybrid.tasks.explanation.task import explain

        def work() -> Explanations:
            question = as_question(queries, evidence, params, names=True)
            grounding = self._model.ground(question)
            may_skip = queries is None and proofs is not None
            found = explain(grounding, proofs, engine, pictures, may_skip)
            if not any(asked := wanted(found)):
                return Explanations(found)
            terms = {root.text: root.term for root in grounding.queries}
            goals = ([encode(terms[text]) for text in texts] for texts in asked)
            model = self._model
            _, seen = model.encode_question(question)
            load_module("explain/inspection")
            data = request("inspect", model.name, encode(model.options), seen, *goals)
            decode = partial(decode_grounding, locate=model.locate)
            return Explanations(completed(found, data, decode))

        return self._run(work, timeout)

    def dnf(self, goal: Goal, *, params: Parameters = None, timeout: float | None = None) -> Any:
        """The minimal proofs of a goal that has at most one answer, as a PyEDA expression.

        Its variables are named as in `explain`. Evidence plays no part.
        """
        from hybrid.tasks.explanation.objects import query_dnf

        return self._run(lambda: query_dnf(self._ground_one(goal, params)), timeout)

    def bdd(self, goal: Goal, *, params: Parameters = None, timeout: float | None = None) -> Any:
        """The same function as `dnf` gives, as a PyEDA BDD."""
        from hybrid.tasks.explanation.objects import query_bdd

        return self._run(lambda: query_bdd(self._ground_one(goal, params)), timeout)

    def _ground_one(self, goal: Goal, params: Parameters) -> Grounding:
        grounding = self._ground(goal, None, params, names=True, declared_evidence=False)
        if len(grounding.queries) > 1:
            raise InputError(
                f"{goal} has {len(grounding.queries)} answers, each with its own formula",
                hint="ask for one of them",
            )
        return grounding
