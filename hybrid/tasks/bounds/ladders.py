"""Bounds on one query, from relaxations that keep ever more choices."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Problem
from hybrid.ground.program import TRUE, Literal
from hybrid.tasks.bounds.rankings import Ranker
from hybrid.tasks.bounds.relaxation import Relaxer
from hybrid.tasks.bounds.trials import TooHard, within
from hybrid.tasks.intervals import Interval

FIRST_STEP = 12
LEADER_SHARE = 6
"""The ladder that gave a bound gets so many times the time of each of its rivals."""


@dataclass
class _Bound:
    """On the probability that some literals all hold."""

    literals: Sequence[Literal]
    is_upper: bool
    log_value: float
    leader: "_Ladder | None" = None


class _Ladder:
    """Tightens a bound by keeping more and more choices from the start of a ranking."""

    def __init__(self, bound: _Bound, ranking: Callable[[], list[int]], seconds: float) -> None:
        self.bound = bound
        self._ranking = ranking
        self._size = 0
        self._step = FIRST_STEP
        self._allowed = seconds
        self._spent = 0.0
        self._expected = 0.0
        self.is_finished = False

    @property
    def due(self) -> float:
        return (self._spent + self._expected) / (LEADER_SHARE if self.bound.leader is self else 1)

    def climb(self, relaxer: Relaxer) -> None:
        choices, bound = self._ranking(), self.bound
        size = min(self._size + self._step, len(choices))
        start = time.monotonic()
        try:
            found = within(self._allowed, partial(_log_bound, relaxer, bound, set(choices[:size])))
        except TooHard as failure:
            self.is_finished = failure.for_good and size - self._size <= 1
            self._step = max(1, (size - self._size) // 3)
            self._allowed *= 1.5
        else:
            if (found < bound.log_value) if bound.is_upper else (found > bound.log_value):
                bound.log_value, bound.leader = found, self
            self._size, self.is_finished = size, size == len(choices)
            taken = time.monotonic() - start
            if taken < 2 * self._expected or 8 * taken < self._allowed:
                self._step = min(2 * self._step, max(FIRST_STEP, size))
            self._allowed = max(self._allowed, 3 * taken)
        self._expected = time.monotonic() - start
        self._spent += self._expected


def _log_bound(relaxer: Relaxer, bound: _Bound, kept: set[int]) -> float:
    program, literals = relaxer.relaxed(bound.literals, kept, bound.is_upper)
    evidence = {abs(literal): literal > 0 for literal in literals}
    if len(evidence) < len(set(literals)):
        return -math.inf
    compiled = compile_problem(Problem(program, (), tuple(evidence)))
    return compiled.marginals(program.weights, evidence).log_evidence


class Climb:
    """P(query | evidence) is Y / (Y + N), with Y = P(query, evidence) and N for the negation.

    So a lower bound on Y and an upper one on N give a lower bound, and the other two an upper one.
    """

    def __init__(
        self,
        query: Literal,
        evidence: Sequence[Literal],
        ranker: Ranker,
        relaxer: Relaxer,
        seconds: float,
    ) -> None:
        """A first rung may take so many `seconds`."""
        self._relaxer = relaxer
        self._has_evidence = bool(evidence)
        self._yes, self._no = (
            (_Bound(literals, False, -math.inf), _Bound(literals, True, 0.0))
            for literals in ([query, *evidence], [-query, *evidence])
        )
        if query == TRUE:
            self._no[1].log_value = -math.inf
        rankings = [cache(partial(rank, [query, *evidence])) for rank in ranker.rankings]
        bounds = [*self._yes, *self._no] if evidence and query != TRUE else self._yes
        self._ladders = [_Ladder(bound, each, seconds) for each in rankings for bound in bounds]

    @property
    def is_stuck(self) -> bool:
        return not self._ladders

    @property
    def has_shown_evidence_possible(self) -> bool:
        lows = self._yes[0].log_value, self._no[0].log_value
        return not self._has_evidence or max(lows) > -math.inf

    @property
    def has_shown_evidence_impossible(self) -> bool:
        highs = [self._yes[1].log_value, self._no[1].log_value]
        return self._has_evidence and max(highs) == -math.inf

    def step(self) -> None:
        ladder = min(self._ladders, key=lambda ladder: ladder.due)
        ladder.climb(self._relaxer)
        if ladder.is_finished:
            self._ladders.remove(ladder)

    @property
    def interval(self) -> Interval:
        yes_low, yes_high, no_low, no_high = (each.log_value for each in (*self._yes, *self._no))
        if self._has_evidence:
            low, high = _share(yes_low, no_high, 0.0), _share(yes_high, no_low, 1.0)
        else:
            low, high = min(1.0, math.exp(yes_low)), math.exp(yes_high)
        return Interval(min(low, high), max(low, high))  # rounding may make them cross


def _share(log_part: float, log_rest: float, otherwise: float) -> float:
    most = max(log_part, log_rest)
    if most == -math.inf:
        return otherwise
    part, rest = math.exp(log_part - most), math.exp(log_rest - most)
    return part / (part + rest)
