"""The BDD engine behind the `Compiled` protocol."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from hybrid import job
from hybrid.engines.bdd import scalar
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.conditioning import Switches
from hybrid.engines.bdd.diagram import Diagram
from hybrid.engines.bdd.workshop import UNLIMITED, Allowance, Workshop
from hybrid.engines.prior import best_picks, sample_prior, weighed
from hybrid.engines.protocol import (
    BatchResult,
    EngineName,
    Evidence,
    EvidenceBatch,
    Floats,
    Marginals,
    Problem,
    World,
)
from hybrid.errors import LimitError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hybrid.engines.bdd.layered import Layered

type Signs = tuple[int, ...]
"""For each observed atom: 1 if seen true, -1 if seen false, 0 if not seen."""

KEPT = 4
"""Diagrams for particular evidence that are kept. Beyond that, one for all evidence is tried."""
UPSIDE_DOWN_NODES = 500_000
SMALL = 20
"""Nodes for each literal of the program, in a diagram that is not worth improving on."""
CELLS = 1 << 20
"""Nodes times cases in one pass over a batch."""


class _Circuit:
    """A diagram, with its arrays for numpy once they are wanted."""

    def __init__(self, builder: Builder[Any], roots: Sequence[Any]) -> None:
        self.diagram: Diagram = builder.diagram(roots)
        levels = len(builder.layout.variables)
        self._is_wide = len(self.diagram) > 64 * levels
        self._nodes_passed = 0
        job.report(f"bdd: {builder.manager.name}, {levels} variables, {len(self.diagram)} nodes")

    def pays_for_numpy(self) -> bool:
        """Whether the next pass does. The arrays' cost is earned back by size, or by repeats."""
        self._nodes_passed += len(self.diagram)
        return self._is_wide and self._nodes_passed > 50_000

    @cached_property
    def layered(self) -> Layered:
        from hybrid.engines.bdd.layered import Layered

        return Layered(self.diagram)


class CompiledBdd:
    """Atoms' functions are built at once; they are conjoined when the evidence is known."""

    def __init__(
        self, problem: Problem, engine: EngineName = "auto", allowance: Allowance = UNLIMITED
    ) -> None:
        self._problem = problem
        self._switches = Switches(problem)
        self._workshop = Workshop(problem, engine, self._switches.arrange, allowance)
        arrange, bounded = self._switches.arrange_upside_down, Allowance(UPSIDE_DOWN_NODES)
        self._upside_down = partial(Workshop, problem, engine, arrange, bounded)
        self._particular: dict[tuple[Signs, bool], _Circuit] = {}
        self._general: dict[bool, _Circuit | None] = {}
        if problem.observed:
            self._workshop.prepare()
        else:
            self._prior  # noqa: B018
            del self._workshop  # nothing more will be built, so free the manager

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        signs = self._signs(evidence)
        circuit = self._circuit(signs, queries=True) if any(signs) else self._prior
        extended = [*weights, *self._switches.weights(signs)]
        if circuit.pays_for_numpy():
            import numpy as np

            result = self._answer(circuit, np.array(extended)[:, None], any(signs))
            return Marginals(float(result.log_evidence[0]), result.values[:, 0].tolist())
        if any(signs):
            return scalar.conditionals(circuit.diagram, extended, self._switches.selectors)
        return Marginals(0.0, scalar.probabilities(circuit.diagram, extended))

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._batch(
            weights,
            evidence,
            len(self._problem.queries),
            lambda circuit, columns: self._answer(circuit, columns, bool(evidence)),
            queries=True,
        )

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        import numpy as np

        if not evidence:
            return BatchResult(np.zeros(weights.shape[1]), np.ones(weights.shape))
        return self._batch(
            weights,
            evidence,
            len(weights),
            lambda circuit, columns: circuit.layered.gradient(columns),
            queries=False,
        )

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        import numpy as np

        picks = sample_prior(self._problem.program.slots, weights, count, rng)
        if evidence:
            signs = self._signs(evidence)
            extended = np.array([*weights, *self._switches.weights(signs)])
            self._circuit(signs, queries=False).layered.sample(extended, picks, rng)
        return picks

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        starts = self._problem.program.slots
        picks = best_picks(starts, weights)
        if evidence:
            signs = self._signs(evidence)
            diagram = self._circuit(signs, queries=False).diagram
            slots = scalar.best_slots(diagram, [*weights, *self._switches.weights(signs)])
            if slots is None:
                return World(-math.inf, picks)
            for slot in slots:
                if (choice := bisect_right(starts, slot) - 1) < len(picks):
                    picks[choice] = slot - starts[choice]
        return weighed(starts, weights, picks)

    def _signs(self, evidence: Evidence) -> Signs:
        observed = self._problem.observed
        return tuple([(1 if evidence[a] else -1) if a in evidence else 0 for a in observed])

    def _answer(self, circuit: _Circuit, weights: Floats, conditional: bool) -> BatchResult:
        if conditional:
            return circuit.layered.conditionals(weights, self._switches.selectors)
        return circuit.layered.probabilities(weights)

    def _batch(
        self,
        weights: Floats,
        evidence: EvidenceBatch,
        rows: int,
        evaluate: Callable[[_Circuit, Floats], BatchResult],
        queries: bool,
    ) -> BatchResult:
        import numpy as np

        cases = next(map(len, evidence.values()), weights.shape[1])
        signs = np.zeros((len(self._problem.observed), cases), dtype=np.int8)
        for row, atom in enumerate(self._problem.observed):
            signs[row] = evidence.get(atom, 0)
        weights = np.broadcast_to(weights, (len(weights), cases))
        unseen = np.array(self._switches.weights([0] * len(signs)))[:, None]
        result = BatchResult(np.empty(cases), np.empty((rows, cases)))
        groups = self._groups(signs, queries) if evidence else [(self._prior, np.arange(cases))]
        for circuit, group in groups:
            step = max(1, CELLS // (len(circuit.diagram) + len(weights)))
            for start in range(0, len(group), step):
                columns = group[start : start + step]
                switches = np.repeat(unseen, len(columns), axis=1)
                switches[0 : 2 * len(signs) : 2] = signs[:, columns] >= 0
                switches[1 : 2 * len(signs) : 2] = signs[:, columns] <= 0
                part = evaluate(circuit, np.concatenate([weights[:, columns], switches]))
                result.log_evidence[columns] = part.log_evidence
                result.values[:, columns] = part.values[:rows]
        return result

    def _groups(
        self, signs: NDArray[np.int8], queries: bool
    ) -> Iterator[tuple[_Circuit, NDArray[np.intp]]]:
        """A batch's cases, grouped by the diagram that serves them."""
        import numpy as np

        if (signs != signs[:, :1]).any() and (general := self._for_all_evidence(queries)):
            yield general, np.arange(signs.shape[1])
            return
        alike: dict[Signs, list[int]] = {}
        for case, column in enumerate(signs.T.tolist()):
            alike.setdefault(tuple(column), []).append(case)
        for pattern, cases in alike.items():
            yield self._circuit(pattern, queries), np.array(cases)

    @cached_property
    def _prior(self) -> _Circuit:
        """A root for each query."""
        atoms = self._problem.queries
        return self._workshop.run(lambda b: _Circuit(b, list(map(b.function, atoms))))

    def _circuit(self, signs: Signs, queries: bool) -> _Circuit:
        """A diagram of this evidence, with the queries' selectors or without."""
        known = self._particular
        circuit = known.get((signs, queries))
        if not circuit and len(known) >= KEPT:
            circuit = self._for_all_evidence(queries)
        if not circuit:
            given = self._switches.given
            circuit = self._workshop.run(lambda b: self._finish(b, given(b, signs), queries))
            # Replaced, not changed: another thread may be reading it.
            self._particular = dict([*known.items(), ((signs, queries), circuit)][-KEPT:])
        return circuit

    def _for_all_evidence(self, queries: bool) -> _Circuit | None:
        """The diagram with indicators, unless it is much larger than the atoms' own."""

        def build(builder: Builder[Any]) -> _Circuit | None:
            allowance = 100_000 + 20 * builder.manager.check()
            function = self._switches.indicated(builder, allowance)
            return None if function is None else self._finish(builder, function, queries)

        def attempt(workshop: Workshop) -> _Circuit | None:
            try:
                return workshop.run(build)
            except LimitError:
                return None

        if queries not in self._general:
            best = attempt(self._workshop)
            if not best or len(best.diagram) > SMALL * self._problem.program.size:
                found = filter(None, [best, attempt(self._upside_down())])
                best = min(found, key=lambda circuit: len(circuit.diagram), default=None)
            self._general[queries] = best
        return self._general[queries]

    def _finish(self, builder: Builder[Any], evidence: Any, queries: bool) -> _Circuit:
        if queries and self._problem.queries:
            evidence &= self._switches.selected(builder)
        return _Circuit(builder, [evidence])
