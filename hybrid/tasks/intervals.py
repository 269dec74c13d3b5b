"""Results that are not exact, and that get better with time."""

import math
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
