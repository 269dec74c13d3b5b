"""Branch and bound, on many candidates at once.

A *candidate* has made the first few of a space's steps. Its *bound* is at least the score of
anything that it can become, and after the last step it is the score.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hybrid import job
from hybrid.engines.protocol import Floats
from hybrid.errors import LimitError

type Indices = NDArray[np.intp]

TIE = 1e-12
"""Scores that differ by less than this share are equal, as rounding may be all that parts them."""
_BEAMS = (1, 64)
"""Widths of the quick passes, which find a good score for the full one to beat."""
_BATCH_CELLS = 1 << 21
_PAIRED_CELLS = 1 << 20


class OutOfPatience(Exception):
    """The search has done all the work that it was allowed."""


class Effort(NamedTuple):
    prove: bool = True
    """If not, the search ends with the best that its quick passes find, or else the first."""
    cells: float = math.inf
    """How many numbers it may work through."""


class Batch(NamedTuple):
    """Candidates, along the last axis of each array."""

    bounds: Floats
    keys: Indices
    """Candidates can be compared only if these are the same."""
    state: Floats
    shared: tuple[Floats, ...] = ()
    """Not by candidate: their keys may point into these."""

    def take(self, some: Indices) -> "Batch":
        bounds, keys, state, shared = self
        return Batch(bounds[some], keys.take(some, -1), state.take(some, -1), shared)


class Space(Protocol):
    @property
    def variables(self) -> list[int]:
        """The one that each step decides."""

    def start(self) -> Batch:
        """The candidate that has made no step."""

    def extend(self, step: int, batch: Batch) -> Batch:
        """Each candidate with the first option, then each with the second, and so on."""

    def cells(self, step: int) -> int:
        """The numbers that `extend` needs for one candidate."""

    def beats(self, step: int, batch: Batch, rivals: Indices, others: Indices) -> NDArray[np.bool_]:
        """After this step: can the rival do as well as the other, whatever follows?

        The indices broadcast. The rival has the same keys, and a bound that is no lower.
        """


class Solution(NamedTuple):
    score: float
    picks: dict[int, int]


class _Frontier(NamedTuple):
    step: int
    batch: Batch
    trail: Any
    """The candidates' places among those that the last step made, how many it had extended, and
    the trail of those."""
    share: float
    """Of the whole search."""


def best(space: Space, effort: Effort, floor: float = -math.inf) -> Solution | None:
    """The solution with the highest score, if that is above the floor."""
    search = _Search(space, floor)
    if not any(map(search.beam, _BEAMS)):
        search.exhaust(effort)
    return search.found


def best_of_each(spaces: Iterable[Space], effort: Effort) -> Solution:
    """For independent spaces, each of which has a solution, and whose scores add up."""
    scores, picks = [], {}
    for space in spaces:
        found = best(space, effort)
        assert found
        scores.append(found.score)
        picks.update(found.picks)
    return Solution(math.fsum(scores), picks)


def ranked(space: Space, count: int, floor: float = -math.inf) -> list[Solution]:
    """So many of the best solutions, in a space whose bounds can always be reached."""
    frontier = _Frontier(0, space.start(), None, 1.0)
    for step in range(len(space.variables)):
        job.checkpoint()
        job.progress("ranking", step / len(space.variables))
        parents = len(frontier.batch.bounds)
        _require_memory(8 * parents * (step + 4 * space.cells(step)))
        batch = space.extend(step, frontier.batch)
        kept = _above(batch.bounds, floor)[:count]
        frontier = _Frontier(step + 1, batch.take(kept), (kept, parents, frontier.trail), 1.0)
    return _solutions(space, frontier, len(frontier.batch.bounds))


class _Search:
    def __init__(self, space: Space, floor: float) -> None:
        self._space = space
        self._floor = floor
        self._cells_left = math.inf
        self.found: Solution | None = None
        self._root = _Frontier(0, space.start(), None, 1.0)

    def beam(self, width: int) -> bool:
        """One pass that keeps few candidates. True if none that it dropped could have won."""
        dropped = [-math.inf]
        self._descend(self._root, width, lambda rest: dropped.append(rest.batch.bounds[0]))
        return max(dropped) <= self._floor

    def exhaust(self, effort: Effort) -> None:
        """Depth first, in batches that are as large as is good for memory."""
        waiting: list[_Frontier] = []
        size = 0

        def postpone(frontier: _Frontier) -> None:
            nonlocal size
            waiting.append(frontier)
            size += frontier.batch.state.nbytes + frontier.batch.keys.nbytes
            _require_memory(2 * size)

        postpone(self._root)
        self._cells_left = effort.cells
        while waiting and (effort.prove or not self.found):
            job.progress("searching", max(0.0, 1 - sum(frontier.share for frontier in waiting)))
            frontier = waiting.pop()
            size -= frontier.batch.state.nbytes + frontier.batch.keys.nbytes
            self._descend(frontier, _BATCH_CELLS, postpone)

    def _descend(
        self, frontier: _Frontier, width: int, leave: Callable[[_Frontier], object]
    ) -> None:
        space = self._space
        frontier = _part(frontier, _above(frontier.batch.bounds, self._floor), frontier.share)
        while count := len(frontier.batch.bounds):
            job.checkpoint()
            step = frontier.step
            if step == len(space.variables):
                (self.found,) = _solutions(space, frontier, 1)
                self._floor = self.found.score + TIE * abs(self.found.score)
                return
            room = min(width, max(1, _BATCH_CELLS // space.cells(step)))
            if count > room:
                share = frontier.share * room / count
                leave(_part(frontier, np.arange(room, count), frontier.share - share))
                frontier, count = _part(frontier, np.arange(room), share), room
            self._cells_left -= count * space.cells(step)
            if self._cells_left < 0:
                raise OutOfPatience
            batch = space.extend(step, frontier.batch)
            kept = _above(batch.bounds, self._floor)
            if width > 1:
                kept = _unbeaten(space, step, batch, kept)
            trail = kept, count, frontier.trail
            frontier = _Frontier(step + 1, batch.take(kept), trail, frontier.share)


def _above(bounds: Floats, floor: float) -> Indices:
    """The candidates that are above the floor: the highest first, and of equals the earliest."""
    return np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > floor)]


def _part(frontier: _Frontier, some: Indices, share: float) -> _Frontier:
    trail = frontier.trail and (frontier.trail[0][some], *frontier.trail[1:])
    return _Frontier(frontier.step, frontier.batch.take(some), trail, share)


def _unbeaten(space: Space, step: int, batch: Batch, ranking: Indices) -> Indices:
    """Drop candidates that a higher one beats, as far as they are found with little work."""
    if len(ranking) < 2:
        return ranking
    groups = _groups(batch.keys[:, ranking])
    cells = batch.state.size // len(batch.bounds)
    alive = np.ones(len(ranking), bool)
    pending = np.argsort(groups, kind="stable")
    while len(pending):  # each group's leader against the rest of it
        starts = np.diff(groups[pending], prepend=-1) != 0
        leaders = pending[starts][np.cumsum(starts) - 1][~starts]
        pending = pending[~starts]
        beaten = space.beats(step, batch, ranking[leaders], ranking[pending])
        alive[pending[beaten]] = False
        pending = pending[~beaten]
        if 8 * np.count_nonzero(beaten) <= len(pending):
            break
    if (count := len(pending)) > 1:  # then each against those just above it
        reach = min(count - 1, int(np.bincount(groups[pending]).max()), 256)
        reach = min(reach, _PAIRED_CELLS // (count * cells))
        above = np.arange(count) - np.arange(1, reach + 1)[:, None]
        rivals = pending[above]
        fair = (above >= 0) & (groups[rivals] == groups[pending])
        beaten = fair & space.beats(step, batch, ranking[rivals], ranking[pending][None])
        alive[pending[beaten.any(axis=0)]] = False
    return ranking[alive]


def _groups(keys: Indices) -> Indices:
    """A number for each column, which equal columns share."""
    groups = np.zeros(keys.shape[1], np.intp)
    if len(keys):
        order = np.lexsort(keys)
        groups[order[1:]] = np.cumsum(np.diff(keys[:, order]).any(axis=0))
    return groups


def _solutions(space: Space, frontier: _Frontier, count: int) -> list[Solution]:
    picks = np.empty((len(space.variables), count), np.intp)
    places, trail = np.arange(count), frontier.trail
    for step in reversed(range(len(picks))):
        made, parents, trail = trail
        picks[step], places = np.divmod(made[places], parents)
    return [
        Solution(score, dict(zip(space.variables, row, strict=True)))
        for score, row in zip(frontier.batch.bounds.tolist(), picks.T.tolist(), strict=False)
    ]


def _require_memory(needed: int) -> None:
    if needed > (1 << 26) and needed > (limit := job.memory_limit()):
        raise LimitError(f"the search needs more than {limit >> 20} MB", hint=job.advice())
