"""The numbers that a query's own diagram does not give, from whichever engine suits the model."""

from collections.abc import Sequence
from functools import cached_property

from hybrid.engines.protocol import Compiled, EngineName, EvidenceBatch
from hybrid.ground.grounding import Grounding, Root
from hybrid.tasks.compiling import compile_grounding, observations
from hybrid.tasks.explanation.focus import Focus
from hybrid.tasks.explanation.influence import Lifts
from hybrid.tasks.explanation.paths import Path
from hybrid.tasks.marginals import evaluate


class Weigher:
    def __init__(self, grounding: Grounding, engine: EngineName) -> None:
        """Raises `ImpossibleEvidenceError` if the evidence is that."""
        self._grounding, self._engine = grounding, engine
        self._queries = [root.literal for root in grounding.queries]
        self._seen = [root.literal for root in grounding.evidence]
        self.posteriors: dict[str, float] = {}
        """Of the queries, if there is evidence."""
        if grounding.evidence:
            self._whole = compile_grounding(grounding, self._queries, self._seen, engine)
            weights = grounding.program.weights
            self.posteriors |= evaluate(grounding, self._whole, weights, grounding.evidence)

    def evidence_lifts(self, focus: Focus) -> Lifts:
        if not focus.evidence:
            return lambda choice: [1.0] * len(focus.program.choices[choice])
        return self._by_choice(focus, self._evidence_gradient[1])

    def joint(self, focus: Focus, root: Root) -> tuple[float, Lifts]:
        """log P(query | evidence), and the lifts of the two together."""
        if self.posteriors.get(root.text) == 0:
            return float("-inf"), self.evidence_lifts(focus)
        log_joint, lifts = self._gradient(self._observer, [root, *self._grounding.evidence])
        log_evidence = self._evidence_gradient[0] if self._seen else 0.0
        return log_joint - log_evidence, self._by_choice(focus, lifts)

    def given_evidence(self, focus: Focus, paths: list[Path]) -> list[Path]:
        """The same paths with their posteriors, by Bayes' rule."""
        if not (focus.evidence and paths):
            return paths
        import numpy as np

        program = self._grounding.program
        weights = np.repeat(np.array(program.weights)[:, None], len(paths), axis=1)
        for column, path in enumerate(paths):
            for choice, picks in path.conditions.items():
                start, stop = program.slots[focus.choices[choice] : focus.choices[choice] + 2]
                own = weights[start:stop, column]
                own[[pick not in picks for pick in range(len(own))]] = 0
                own /= own.sum()
        seen = self._batch(self._grounding.evidence, len(paths))
        logs = self._observer.batch_marginals(weights, seen).log_evidence
        return [
            Path(conditions, log_prior + float(log) - self._evidence_gradient[0])
            for (conditions, log_prior), log in zip(paths, logs, strict=True)
        ]

    @cached_property
    def _observer(self) -> Compiled:
        """Takes any query as further evidence."""
        return compile_grounding(self._grounding, (), [*self._seen, *self._queries], self._engine)

    @cached_property
    def _evidence_gradient(self) -> tuple[float, list[float]]:
        return self._gradient(self._whole, self._grounding.evidence)

    def _gradient(self, compiled: Compiled, roots: Sequence[Root]) -> tuple[float, list[float]]:
        import numpy as np

        weights = np.array(self._grounding.program.weights)[:, None]
        log_evidence, values = compiled.gradient(weights, self._batch(roots, 1))
        return float(log_evidence[0]), values[:, 0].tolist()

    def _batch(self, roots: Sequence[Root], cases: int) -> EvidenceBatch:
        import numpy as np

        seen = observations(self._grounding, roots).items()
        return {atom: np.full(cases, 1 if value else -1, dtype=np.int8) for atom, value in seen}

    def _by_choice(self, focus: Focus, lifts: list[float]) -> Lifts:
        starts, own = self._grounding.program.slots, focus.choices
        return lambda choice: lifts[starts[own[choice]] : starts[own[choice] + 1]]
