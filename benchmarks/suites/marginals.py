"""Marginals from the command line: beside ProbLog, and then at sizes that are far beyond it."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, compared, hybrid
from benchmarks.peers import problog_at_its_best
from benchmarks.workloads import save_workload

WITHIN_ITS_REACH = {
    "grid": 6,
    "mesh": 5,
    "network": 24,
    "smokers": 10,
    "hmm": 30,
    "dice": 6,
    "kb": 20_000,
    "pedigree": 34,
    "diagnosis": 12,
    "bayes": 13,
    "grammar": 8,
    "heads": 120,
    "negation": 200,
    "feeder": 70,
    "closure": 6,
    "ancestors": 1100,
    "chain": 4500,
    "faults": 8000,
    "subqueries": 2600,
}
"""ProbLog needs seconds for these, so there are answers to compare."""
HEADLINES = {
    "grid": 12,
    "mesh": 6,
    "network": 30,
    "smokers": 16,
    "hmm": 200,
    "dice": 30,
    "kb": 50_000,
}
LARGE = {
    "grid": 18,
    "mesh": 9,
    "network": 50,
    "smokers": 55,
    "hmm": 20_000,
    "dice": 100,
    "kb": 300_000,
    "pedigree": 5000,
    "diagnosis": 3000,
    "bayes": 1000,
    "grammar": 14,
    "heads": 500,
    "negation": 500,
    "feeder": 3000,
    "closure": 50,
    "ancestors": 4000,
    "chain": 50_000,
    "faults": 50_000,
    "subqueries": 20_000,
}


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    for family, size in [*WITHIN_ITS_REACH.items(), *HEADLINES.items()]:
        model = save_workload(scratch, family, size, seed)
        yield compared(f"{family} {size}", hybrid(model), "ProbLog", problog_at_its_best(model))
    for family, size in LARGE.items():
        yield Row(f"{family} {size}", hybrid(save_workload(scratch, family, size, seed)))
