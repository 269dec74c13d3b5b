"""Marginals beside aspmc, which like us works along a tree decomposition."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, compared, hybrid
from benchmarks.peers import aspmc
from benchmarks.workloads import save_workload

SIZES = [
    *[("grid", 9), ("grid", 10), ("smokers", 16), ("smokers", 20), ("mesh", 5), ("network", 25)],
    *[("hmm", 20), ("dice", 8), ("kb", 1000), ("pedigree", 30), ("diagnosis", 12), ("bayes", 15)],
    *[("grammar", 4), ("heads", 20), ("negation", 40), ("feeder", 100), ("closure", 5)],
]


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    for family, size in SIZES:
        model = save_workload(scratch, family, size, seed)
        yield compared(f"{family} {size}", hybrid(model), "aspmc", aspmc(model))
