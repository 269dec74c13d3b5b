"""A local search for a good strategy."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hybrid import job
from hybrid.engines.optimum.elimination import Table
from hybrid.engines.optimum.search import TIE, Indices, Solution
from hybrid.engines.optimum.utility import DecisionProblem, Evaluator
from hybrid.engines.protocol import EngineName, Floats

_MOVES_AT_ONCE = 1024

type _Scorer = Callable[[Indices], Floats]


def climb(problem: DecisionProblem, engine: EngineName, tables: Sequence[Table] = ()) -> Solution:
    """A strategy that no change of a single decision improves. The evidence must be possible.

    If the tables of the expected utility are given, they stand in for the engine.
    """
    decisions = problem.decisions
    scores: _Scorer = partial(_table_scores, tables, {c: row for row, c in enumerate(decisions)})
    if not tables:
        evaluator = Evaluator(problem, list(problem.utilities), engine)
        scores = partial(_engine_scores, evaluator, np.array(list(problem.utilities.values())))
    current = np.zeros(len(decisions), np.intp)
    if scores(current[:, None])[0] == -np.inf:
        compiled = Evaluator(problem, (), engine).compiled
        world = compiled.best_world(problem.program.weights, problem.evidence)
        current[:] = [picks.index(world.picks[choice]) for choice, picks in decisions.items()]
    score, current = _ascend(scores, current, [len(picks) for picks in decisions.values()])
    options = zip(decisions.items(), current.tolist(), strict=True)
    return Solution(score, {choice: picks[option] for (choice, picks), option in options})


def _ascend(scores: _Scorer, current: Indices, sizes: list[int]) -> tuple[float, Indices]:
    rows = np.repeat(np.arange(len(sizes)), sizes)
    options = np.array([option for size in sizes for option in range(size)], np.intp)
    score = scores(current[:, None])[0]
    while True:
        job.progress(f"improving on {score:.6g}")
        moves = np.flatnonzero(current[rows] != options)
        gains = np.empty(len(moves))
        for first in range(0, len(moves), _MOVES_AT_ONCE):
            some = moves[first : first + _MOVES_AT_ONCE]
            near = np.repeat(current[:, None], len(some), axis=1)
            near[rows[some], np.arange(len(some))] = options[some]
            gains[first : first + len(some)] = scores(near) - score
        helpful = moves[np.argsort(-gains)[: np.count_nonzero(gains > TIE * abs(score))]]
        # Changes that help alone mostly help together: try the best one, two, four and so on.
        bolder = np.repeat(current[:, None], len(helpful).bit_length() + 1, axis=1)
        for column in range(bolder.shape[1]):
            made = helpful[: 1 << column][::-1]
            bolder[rows[made], column] = options[made]
        found = scores(bolder)
        if not len(helpful) or found.max() <= score:
            return float(score), current
        current, score = bolder[:, found.argmax()], found.max()


def _engine_scores(evaluator: Evaluator, worths: Floats, strategies: Indices) -> Floats:
    return np.concatenate(
        [
            np.where(log_evidence > -np.inf, worths @ np.nan_to_num(values), -np.inf)
            for log_evidence, values in evaluator.probabilities(strategies)
        ]
    )


def _table_scores(tables: Sequence[Table], rows: dict[int, int], strategies: Indices) -> Floats:
    job.checkpoint()
    total = np.zeros(strategies.shape[1])
    for scope, values in tables:
        total += values[tuple(strategies[rows[choice]] for choice in scope)]
    return total
