"""The numbers that a query's own diagram does not give, from whichever engine suits the model."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import batched

from hybrid.engines.protocol import Compiled, EngineName, EvidenceBatch, Floats
from hybrid.ground.grounding import Grounding, Root
from hybrid.tasks.compiling import compile_grounding, observations
from hybrid.tasks.explanation.focus import Focus
from hybrid.tasks.explanation.influence import Lifts
from hybrid.tasks.explanation.paths import Path
from hybrid.tasks.marginals import evaluate, marginals

BATCH_CELLS = 2_000_000
"""Weights times cases, in one question to the engine."""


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

    def probabilities(self, roots: tuple[Root, ...]) -> Mapping[str, float]:
        if self.posteriors:
            return {root.text: self.posteriors[root.text] for root in roots}
        return marginals(replace(self._grounding, queries=roots), self._engine)

    def evidence_lifts(self, focus: Focus) -> Lifts:
        if not focus.evidence:
            return lambda choice: [1.0] * len(focus.program.choices[choice])
        return self._by_choice(focus, self._evidence_gradient[1])

    def joints(self, queries: Sequence[tuple[Root, Focus]]) -> list[tuple[float, Lifts]]:
        """For each: log P(query | evidence), and the lifts of the two together."""
        import numpy as np

        batch = dict(self._observations(len(queries)))
        for case, (root, _) in enumerate(queries):
            if not self.is_ruled_out(root):
                signs = batch.setdefault(abs(root.literal), np.zeros(len(queries), np.int8))
                signs[case] = np.sign(root.literal)
        logs, lifts = self._observer.gradient(self._weights(1), batch)
        logs = logs - (self._evidence_gradient[0] if self._seen else 0.0)
        return [
            (-math.inf if self.is_ruled_out(root) else float(log), self._by_choice(focus, own))
            for (root, focus), log, own in zip(queries, logs, lifts.T.tolist(), strict=True)
        ]

    def is_ruled_out(self, root: Root) -> bool:
        return self.posteriors.get(root.text) == 0

    def given_evidence(self, paths: Sequence[tuple[Focus, Path]]) -> list[Path]:
        """The same paths with their posteriors, by Bayes' rule."""
        if not any(focus.evidence for focus, _ in paths):
            return [path for _, path in paths]
        slots, found = self._grounding.program.slots, list[Path]()
        for some in batched(paths, max(1, BATCH_CELLS // slots[-1])):
            weights = self._weights(len(some))
            for case, (focus, path) in enumerate(some):
                for choice, picks in path.conditions.items():
                    start, stop = slots[focus.choices[choice] : focus.choices[choice] + 2]
                    own = weights[start:stop, case]
                    kept = own[picks]
                    own[:] = 0
                    own[picks] = kept / kept.sum()
            logs = self._observer.batch_marginals(weights, self._observations(len(some)))[0]
            found += (
                Path(conditions, log_prior + float(log) - self._evidence_gradient[0])
                for (_, (conditions, log_prior)), log in zip(some, logs, strict=True)
            )
        return found

    @cached_property
    def _observer(self) -> Compiled:
        """Takes any query as further evidence."""
        return compile_grounding(self._grounding, (), [*self._seen, *self._queries], self._engine)

    @cached_property
    def _evidence_gradient(self) -> tuple[float, list[float]]:
        logs, lifts = self._whole.gradient(self._weights(1), self._observations(1))
        return float(logs[0]), lifts[:, 0].tolist()

    def _weights(self, cases: int) -> Floats:
        import numpy as np

        return np.repeat(np.array(self._grounding.program.weights)[:, None], cases, axis=1)

    def _observations(self, cases: int) -> EvidenceBatch:
        import numpy as np

        seen = observations(self._grounding, self._grounding.evidence).items()
        return {atom: np.full(cases, 1 if value else -1, dtype=np.int8) for atom, value in seen}

    def _by_choice(self, focus: Focus, lifts: list[float]) -> Lifts:
        starts, own = self._grounding.program.slots, focus.choices
        return lambda choice: lifts[starts[own[choice]] : starts[own[choice] + 1]]
