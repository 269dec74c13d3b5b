"""The expected utility of strategies, from any engine."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybrid import job
from hybrid.engines.compiler import compile_problem
from hybrid.engines.optimum.parts import with_conjunctions
from hybrid.engines.optimum.search import TIE, Indices, Solution
from hybrid.engines.protocol import BatchResult, EngineName, Evidence, Floats, Problem
from hybrid.ground.program import GroundProgram, Literal

_BATCH_CELLS = 1 << 22


class DecisionProblem(NamedTuple):
    program: GroundProgram
    decisions: Mapping[int, Sequence[int]]
    """The choices that are decided, each with the picks that it may take. Of equals, the first."""
    utilities: Mapping[Literal, float]
    evidence: Evidence


class Evaluator:
    """A batch of strategies has a row of picks for each decision, and a column for each."""

    def __init__(
        self, problem: DecisionProblem, literals: Sequence[Literal], engine: EngineName
    ) -> None:
        self._problem = problem
        program, atoms = with_conjunctions(problem.program, zip(literals))
        self.compiled = compile_problem(
            Problem(program, tuple(atoms), tuple(problem.evidence)), engine
        )

    @cached_property
    def _slots(self) -> tuple[Indices, Floats]:
        """Where each decision starts among the weights, and those with 0 for every decision."""
        program, decisions = self._problem.program, self._problem.decisions
        weights = np.array(program.weights, float)
        for choice in decisions:
            weights[program.slots[choice] : program.slots[choice + 1]] = 0
        return np.array([program.slots[choice] for choice in decisions], np.intp), weights

    def probabilities(self, strategies: Indices) -> Iterator[BatchResult]:
        """Of the literals given the evidence, for some of the strategies at a time."""
        starts, undecided = self._slots
        total = strategies.shape[1]
        step = max(1, min(1024, _BATCH_CELLS // max(1, len(undecided))))
        for first in range(0, total, step):
            job.checkpoint()
            job.progress("evaluating strategies", first / total)
            picks = strategies[:, first : first + step]
            cases = picks.shape[1]
            weights = np.repeat(undecided[:, None], cases, axis=1)
            weights[starts[:, None] + picks, np.arange(cases)] = 1
            evidence = {
                atom: np.full(cases, 2 * value - 1, np.int8)
                for atom, value in self._problem.evidence.items()
            }
            yield self.compiled.batch_marginals(weights, evidence)


def climb(problem: DecisionProblem, engine: EngineName) -> Solution:
    """A strategy that no change of a single decision improves. The evidence must be possible."""
    evaluator = Evaluator(problem, list(problem.utilities), engine)
    worths = np.array(list(problem.utilities.values()), float)

    def scores(strategies: Indices) -> Floats:
        return np.concatenate(
            [
                np.where(log_evidence > -np.inf, worths @ np.nan_to_num(values), -np.inf)
                for log_evidence, values in evaluator.probabilities(strategies)
            ]
        )

    decisions = problem.decisions
    current = np.array([picks[0] for picks in decisions.values()], np.intp)
    if (score := scores(current[:, None])[0]) == -np.inf:
        world = evaluator.compiled.best_world(problem.program.weights, problem.evidence)
        current[:] = [world.picks[choice] for choice in decisions]
        score = scores(current[:, None])[0]
    every = [(row, pick) for row, picks in enumerate(decisions.values()) for pick in picks]
    rows, picks = np.array(every, np.intp).reshape(-1, 2).T
    while len(moves := np.flatnonzero(current[rows] != picks)):
        near = np.repeat(current[:, None], len(moves), axis=1)
        near[rows[moves], np.arange(len(moves))] = picks[moves]
        gains = scores(near) - score
        helpful = moves[np.argsort(-gains)[: np.count_nonzero(gains > TIE * abs(score))]]
        if not len(helpful):
            break
        # Changes that help alone mostly help together: try the best one, two, four and so on.
        bolder = np.repeat(current[:, None], len(helpful).bit_length() + 1, axis=1)
        for column in range(bolder.shape[1]):
            made = helpful[: 1 << column][::-1]
            bolder[rows[made], column] = picks[made]
        found = scores(bolder)
        if found.max() <= score:  # rounding was all that the change gained
            break
        current, score = bolder[:, found.argmax()], found.max()
    return Solution(float(score), dict(zip(decisions, current.tolist(), strict=True)))
