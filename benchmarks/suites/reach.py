"""The largest size that each system solves within REACH_LIMIT seconds, by default 10."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import HYBRID, Measurement, Row, measure
from benchmarks.peers import aspmc, problog_at_its_best
from benchmarks.workloads import save_workload

LIMIT = float(os.environ.get("REACH_LIMIT", "10"))


class Ladder(NamedTuple):
    """The sizes to try, and the one at which the search starts for each system."""

    sizes: Sequence[int]
    ours: int
    problog: int
    aspmc: int


ROUND_NUMBERS = [lead * 10**power for power in range(1, 7) for lead in (1, 2, 3, 5)]
LADDERS = {
    "grid": Ladder([*range(3, 12), *range(12, 32, 2)], 20, 6, 10),
    "mesh": Ladder(range(3, 15), 9, 5, 5),
    "network": Ladder([*range(10, 50, 5), *range(50, 150, 10)], 60, 20, 25),
    "smokers": Ladder([*range(6, 30, 2), *range(30, 150, 10)], 60, 10, 20),
    "hmm": Ladder(ROUND_NUMBERS, 10_000, 30, 20),
    "dice": Ladder([4, 6, 8, 10, 12, 15, 20, 25, *range(50, 1000, 50)], 100, 12, 8),
    "kb": Ladder(ROUND_NUMBERS, 300_000, 10_000, 1000),
}


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    for family, ladder in LADDERS.items():

        def model(size: int, family: str = family) -> Path:
            return save_workload(scratch, family, size, seed)

        size, ours = largest(
            lambda n: measure([*HYBRID, model(n)], LIMIT), ladder.sizes, ladder.ours
        )
        by_problog, _ = largest(
            lambda n: problog_at_its_best(model(n), LIMIT), ladder.sizes, ladder.problog
        )
        by_aspmc, _ = largest(lambda n: aspmc(model(n), LIMIT), ladder.sizes, ladder.aspmc)
        peers = f"ProbLog: {by_problog or 'none'}, aspmc: {by_aspmc or 'none'}"
        yield Row(f"{family} {size or 'of no size'}, within {LIMIT:g} s", ours, peers)


def largest(
    run: Callable[[int], Measurement], sizes: Sequence[int], start: int
) -> tuple[int | None, Measurement]:
    """Go down from the start until a size is solved, or else up until one is not.

    A size is not tried if even time in proportion to it would exceed the limit.
    """
    size, result = start, run(start)
    if result.status != "ok":
        for size in reversed(sizes[: sizes.index(start)]):
            if (result := run(size)).status == "ok":
                return size, result
        return None, result
    for larger in sizes[sizes.index(start) + 1 :]:
        if result.seconds * larger / size > LIMIT or (trial := run(larger)).status != "ok":
            break
        size, result = larger, trial
    return size, result
