"""Results that are not exact, and that get better with time."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from hybrid.errors import TimeLimitError
from hybrid.ground.grounding import Root
from hybrid.terms import ByAtom


class Interval(NamedTuple):
    low: float
    high: float


class Intervals(ByAtom[Interval]):
    """An interval for each query. Keys are as for `Probabilities`."""

    def __init__(self, roots: Sequence[Root], intervals: Iterable[Interval]) -> None:
        super().__init__(
            {root.text: interval for root, interval in zip(roots, intervals, strict=True)},
            {root.text: root.term for root in roots},
        )

    @property
    def width(self) -> float:
        """Of the widest interval."""
        return max((high - low for low, high in self.values()), default=0.0)


def paced[T](steps: Iterable[object], result: Callable[[], T]) -> Iterator[T]:
    """The result after the last step, and after as many others as cost little time."""
    due, is_stale = 0.0, False
    for _ in steps:
        if not (is_stale := (start := time.monotonic()) < due):
            found = result()
            due = start + 10 * (time.monotonic() - start)
            yield found
    if is_stale:
        yield result()


def last_in_time[T](
    results: Iterable[T],
    run: Callable[[Callable[[], None]], None],
    ends: tuple[type[BaseException], ...] = (TimeLimitError,),
) -> T:
    """The last of the results, or the latest when `run`, which does a job, is cut short."""
    latest: list[T] = []

    def work() -> None:
        for result in results:
            latest[:] = [result]

    try:
        run(work)
    except ends:
        if not latest:
            raise
    return latest[0]
