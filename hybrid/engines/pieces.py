"""The independent pieces of a problem, each with its own engine, presented as one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING

from hybrid.engines.prior import best_picks, sample_prior, weighed
from hybrid.engines.protocol import (
    BatchResult,
    Compiled,
    EngineName,
    Evidence,
    EvidenceBatch,
    Floats,
    Marginals,
    Problem,
    World,
)
from hybrid.engines.read_once import ReadOnce
from hybrid.engines.selection import compile_part
from hybrid.ground.factor import factor_long_bodies
from hybrid.ground.program import FALSE, TRUE, Atom, GroundProgram, Literal
from hybrid.ground.split import extract, restrict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LARGE = 20_000
"""Atoms in a piece that is not worth renumbering, if it is most of the program."""

type Sum = Callable[[], Marginals]
"""The work on one independent piece. Until it is called, it can be pickled."""


def _run_here(sums: list[Sum]) -> Iterable[Marginals]:
    return (each() for each in sums)


class Piece:
    """A compiled part, and where its atoms and choices lie in the whole."""

    def __init__(
        self,
        whole: GroundProgram,
        atoms: list[Atom],
        asked: set[Literal],
        seen: set[Literal],
        engine: EngineName,
        is_alone: bool,
    ) -> None:
        self.queries = list(filter(asked.__contains__, atoms))
        observed = list(filter(seen.__contains__, atoms))
        if is_alone and len(atoms) > max(LARGE, len(whole.rules) // 2):
            program, self.choices = restrict(whole, atoms), list(range(len(whole.choices)))
            literals = {atom: atom for atom in chain(self.queries, observed)}
        else:
            program, literals, self.choices = extract(whole, atoms)
        starts = whole.slots
        self.slots = [slot for c in self.choices for slot in range(starts[c], starts[c + 1])]
        self.observed = {atom: literals[atom] for atom in observed}
        queries = tuple(map(literals.__getitem__, self.queries))
        self._problem = Problem(factor_long_bodies(program), queries, tuple(self.observed.values()))
        self._engine = engine

    @cached_property
    def compiled(self) -> Compiled:
        return compile_part(self._problem, self._engine)

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        return self.compiled.marginals(weights, evidence)

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        import numpy as np

        return np.array(self.slots, dtype=np.intp)

    def weights(self, whole: Sequence[float]) -> list[float]:
        return list(map(whole.__getitem__, self.slots))

    def evidence[T](self, whole: Mapping[Literal, T]) -> dict[Atom, T]:
        return {new: whole[old] for old, new in self.observed.items() if old in whole}


class Whole:
    """Independent pieces as one `Compiled`, in the numbering of the program that they came from."""

    def __init__(
        self,
        program: GroundProgram,
        read_once: ReadOnce,
        pieces: list[Piece],
        queries: list[Literal],
        observed: dict[Atom, Literal],
    ) -> None:
        self._slots = program.slots
        self._read_once = read_once
        self.pieces = pieces
        self._observed = observed
        answered = chain([FALSE, TRUE], read_once.queries, *(piece.queries for piece in pieces))
        places = {literal: place for place, literal in enumerate(answered)}
        self._places = [places[literal] for literal in queries]

    def marginals(
        self,
        weights: Sequence[float],
        evidence: Evidence,
        run_all: Callable[[list[Sum]], Iterable[Marginals]] = _run_here,
    ) -> Marginals:
        seen = self._merged(evidence)
        if seen is None:
            return Marginals(-math.inf, [0.0] * len(self._places))
        log_evidence, answers = 0.0, [0.0, 1.0, *self._read_once.probabilities(weights)]
        for result in run_all(
            [partial(p.marginals, p.weights(weights), p.evidence(seen)) for p in self.pieces]
        ):
            log_evidence += result.log_evidence
            answers += result.probabilities
        return Marginals(log_evidence, list(map(answers.__getitem__, self._places)))

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        import numpy as np

        seen, log_evidence = self._merged_batch(weights, evidence)
        answers = [np.zeros((1, len(log_evidence))), np.ones((1, len(log_evidence)))]
        if count := len(self._read_once.queries):
            values = self._read_once.batch_probabilities(weights)
            answers.append(np.broadcast_to(values, (count, len(log_evidence))))
        for piece in self.pieces:
            result = piece.compiled.batch_marginals(weights[piece.rows], piece.evidence(seen))
            log_evidence += result.log_evidence
            answers.append(np.broadcast_to(result.values, (len(piece.queries), len(log_evidence))))
        return BatchResult(log_evidence, np.concatenate(answers)[self._places])

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        import numpy as np

        seen, log_evidence = self._merged_batch(weights, evidence)
        values = np.ones((len(weights), len(log_evidence)))
        for piece in self.pieces:
            if local := piece.evidence(seen):
                result = piece.compiled.gradient(weights[piece.rows], local)
                log_evidence += result.log_evidence
                values[piece.rows] = result.values
        return BatchResult(log_evidence, values)

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        seen = self._merged(evidence) or {}
        picks = sample_prior(self._slots, weights, count, rng)
        for piece in self.pieces:
            if local := piece.evidence(seen):
                drawn = piece.compiled.sample(piece.weights(weights), local, count, rng)
                picks[piece.choices] = drawn
        return picks

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        seen = self._merged(evidence)
        picks = best_picks(self._slots, weights)
        if seen is None:
            return World(-math.inf, picks)
        for piece in self.pieces:
            if local := piece.evidence(seen):
                best = piece.compiled.best_world(piece.weights(weights), local)
                if best.log_probability == -math.inf:
                    return World(-math.inf, picks)
                for choice, pick in zip(piece.choices, best.picks, strict=True):
                    picks[choice] = pick
        return weighed(self._slots, weights, picks)

    def _merged(self, evidence: Evidence) -> dict[Literal, bool] | None:
        """The evidence on the simplified atoms, or None if it contradicts itself there."""
        seen = {TRUE: True, FALSE: False}
        for atom, value in evidence.items():
            if seen.setdefault(self._observed[atom], value) != value:
                return None
        return seen

    def _merged_batch(
        self, weights: Floats, evidence: EvidenceBatch
    ) -> tuple[EvidenceBatch, Floats]:
        """The same for a batch, with minus infinity for each contradictory case and else 0."""
        import numpy as np

        cases = next(map(len, evidence.values()), weights.shape[1])
        seen = {TRUE: np.ones(cases, dtype=np.int8), FALSE: np.full(cases, -1, dtype=np.int8)}
        log_evidence = np.zeros(cases)
        for atom, signs in evidence.items():
            literal = self._observed[atom]
            if literal in seen:
                log_evidence[seen[literal] * signs < 0] = -math.inf
                signs = np.where(seen[literal], seen[literal], signs)
            seen[literal] = signs
        return seen, log_evidence
