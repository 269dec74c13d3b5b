"""Shares the time between exact inference and the bounds of each query."""

import heapq
import time
from collections.abc import Generator, Iterator
from numbers import Real

from hybrid import job
from hybrid.errors import InputError
from hybrid.ground.grounding import Grounding
from hybrid.ground.program import TRUE, Literal
from hybrid.tasks.bounds.ladders import Climb
from hybrid.tasks.bounds.rankings import Ranker
from hybrid.tasks.bounds.relaxation import Relaxer
from hybrid.tasks.bounds.trials import TooHard, within
from hybrid.tasks.compiling import conflict_error
from hybrid.tasks.intervals import Interval, Intervals, paced
from hybrid.tasks.marginals import marginals
from hybrid.tasks.parts import independent_questions

UNKNOWN = Interval(0.0, 1.0)
FIRST_SECONDS = 0.25
SECONDS_PER_ATOM = 5e-5
"""What a first trial may take on top, for work that is linear in the program."""
EXACT_SHARE = 1.0
"""The time that exact inference gets, for each second of the ladders."""


def bounds(grounding: Grounding, convergence: float) -> Generator[Intervals]:
    """Ever narrower intervals, until none is wider than `convergence` or memory allows no more."""
    if not (isinstance(convergence, Real) and convergence >= 0):
        raise InputError(f"convergence must be a number of at least 0, not {convergence!r}")
    known = dict.fromkeys((query.text for query in grounding.queries), UNKNOWN)
    parts = [_Part(part, known, convergence) for part, _ in independent_questions(grounding)]

    reported = 1.0

    def intervals() -> Intervals:
        nonlocal reported
        found = Intervals(grounding.queries, (known[query.text] for query in grounding.queries))
        job.progress(message := f"widest interval: {found.width:.3g}")
        if found.width < 0.9 * reported:
            reported = found.width
            job.report(message)
        return found

    yield from paced(_take_turns(parts), intervals)
    if any(part.is_stuck for part in parts):
        job.warn("the bounds cannot be tightened within the memory limit")


def _take_turns(parts: list["_Part"]) -> Iterator[None]:
    """Small parts go first, and then whichever has had least time."""
    yield
    queue = sorted((0.0, part.size, number) for number, part in enumerate(parts))
    while queue:
        spent, size, number = heapq.heappop(queue)
        start = time.monotonic()
        if parts[number].step():
            heapq.heappush(queue, (spent + time.monotonic() - start, size, number))
        yield


class _Part:
    """Queries that share choices, with the evidence that bears on them."""

    def __init__(self, part: Grounding, known: dict[str, Interval], convergence: float) -> None:
        self._part = part
        self._known = known
        self._convergence = convergence
        self.size = len(part.program.rules)
        self.is_stuck = False
        self._first_seconds = FIRST_SECONDS + SECONDS_PER_ATOM * self.size
        self._exact_seconds: float | None = self._first_seconds
        self._credit = self._first_seconds  # what exact inference has earned and not yet used
        self._ranker, self._relaxer = Ranker(part.program), Relaxer(part.program)
        self._texts: dict[Literal, list[str]] = {}
        for query in part.queries:
            self._texts.setdefault(query.literal, []).append(query.text)
        # Evidence that bears on no query must still be shown to be possible.
        self._queue = sorted((0.0, 0.0, literal) for literal in self._texts or [TRUE])
        self._climbs: dict[Literal, Climb] = {}

    def step(self) -> bool:
        """Do a little work, and say whether there is more."""
        if self._exact_seconds and self._credit >= self._exact_seconds:
            return not self._solve(self._exact_seconds)
        start = time.monotonic()
        self._climb()
        self._credit += EXACT_SHARE * (time.monotonic() - start)
        return bool(self._queue)

    def _solve(self, seconds: float) -> bool:
        try:
            found = within(seconds, lambda: marginals(self._part))
        except TooHard as failure:
            self._credit = 0.0
            self._exact_seconds = None if failure.for_good else 3 * seconds
            return False
        self._known.update((text, Interval(value, value)) for text, value in found.items())
        self.is_stuck = False
        return True

    def _climb(self) -> None:
        """A query gets time in proportion to its width."""
        _, spent, query = heapq.heappop(self._queue)
        if query not in self._climbs:
            evidence = [seen.literal for seen in self._part.evidence]
            tools = self._ranker, self._relaxer
            self._climbs[query] = Climb(query, evidence, *tools, self._first_seconds)
        climb, start = self._climbs[query], time.monotonic()
        climb.step()
        if climb.has_shown_evidence_impossible:
            raise conflict_error(self._part, self._part.evidence)
        interval = climb.interval if climb.has_shown_evidence_possible else UNKNOWN
        self._known.update(dict.fromkeys(self._texts.get(query, ()), interval))
        spent += time.monotonic() - start
        if (width := interval.high - interval.low) > self._convergence and not climb.is_stuck:
            heapq.heappush(self._queue, (spent / max(width, 0.01), spent, query))
        else:
            self.is_stuck |= width > max(self._convergence, 1e-12)
            del self._climbs[query]
