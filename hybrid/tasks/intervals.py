"""Results that are not exact, and that get better with time."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hybrid.errors import TimeLimitError
from hybrid.ground.grounding import Root
from hybrid.tasks.marginals import Probabilities
from hybrid.terms import Term


class Interval(NamedTuple):
    low: float
    high: float


class Intervals(Mapping[str, Interval]):
    """An interval for each query. Keys are as for `Probabilities`."""

    def __init__(self, roots: Sequence[Root], low: Sequence[float], high: Sequence[float]) -> None:
        self.low = Probabilities(roots, low, math.nan)
        self.high = Probabilities(roots, high, math.nan)

    def __getitem__(self, atom: str | Term) -> Interval:
        return Interval(self.low[atom], self.high[atom])

    def __iter__(self) -> Iterator[str]:
        return iter(self.low)

    def __len__(self) -> int:
        return len(self.low)

    def __repr__(self) -> str:
        return repr(dict(self))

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
    except ends as reason:
        if not latest:
            raise without_advice(reason) from None
    return latest[0]


def without_advice(reason: BaseException) -> BaseException:
    """A timeout's usual hint would point back to the mode that has just run out of time."""
    return TimeLimitError(reason.message) if isinstance(reason, TimeLimitError) else reason
