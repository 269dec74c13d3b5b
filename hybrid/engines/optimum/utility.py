"""The expected utility of strategies, from any engine."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hybrid import job
from hybrid.engines.compiler import compile_problem
from hybrid.engines.optimum.search import Indices
from hybrid.engines.protocol import BatchResult, EngineName, Evidence, Problem
from hybrid.ground.program import GroundProgram, Literal, with_conjunctions

_BATCH_CELLS = 1 << 22


class DecisionProblem(NamedTuple):
    program: GroundProgram
    decisions: Mapping[int, Sequence[int]]
    """The choices that are decided, each with the picks that it may take. Of equals, the first."""
    utilities: Mapping[Literal, float]
    evidence: Evidence


class Evaluator:
    """A batch of strategies has a column for each, with the place of each decision's option."""

    def __init__(
        self, problem: DecisionProblem, literals: Sequence[Literal], engine: EngineName
    ) -> None:
        self._problem = problem
        program, atoms = with_conjunctions(problem.program, zip(literals))
        self.compiled = compile_problem(
            Problem(program, tuple(atoms), tuple(problem.evidence)), engine
        )
        slots = program.slots
        self._undecided = np.array(program.weights, float)
        for choice in problem.decisions:
            self._undecided[slots[choice] : slots[choice + 1]] = 0
        self._option_slots = [np.add(picks, slots[c]) for c, picks in problem.decisions.items()]

    def probabilities(self, strategies: Indices) -> Iterator[BatchResult]:
        """Of the literals given the evidence, for some of the strategies at a time."""
        undecided = self._undecided
        taken = np.empty_like(strategies)
        for row, slots in enumerate(self._option_slots):
            taken[row] = slots[strategies[row]]
        total = strategies.shape[1]
        step = max(1, min(1024, _BATCH_CELLS // max(1, len(undecided))))
        for first in range(0, total, step):
            job.checkpoint()
            job.progress("evaluating strategies", first / total)
            cases = min(step, total - first)
            weights = np.repeat(undecided[:, None], cases, axis=1)
            weights[taken[:, first : first + cases], np.arange(cases)] = 1
            evidence = {
                atom: np.full(cases, 2 * value - 1, np.int8)
                for atom, value in self._problem.evidence.items()
            }
            yield self.compiled.batch_marginals(weights, evidence)
