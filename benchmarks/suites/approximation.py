"""Samples per second beside ProbLog's, growth with their number, and the width of bounds.

In a row that compares rates, Hybrid draws many times as many samples as ProbLog, and its time is
divided by that factor. Both times are those of whole processes.
"""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import (
    LIMIT,
    OWN_LIMIT,
    Measurement,
    Row,
    hybrid,
    measure,
    printed_table,
    swipl,
)
from benchmarks.peers import problog
from benchmarks.workloads import save_workload

EXAMPLES = Path(__file__).parents[2] / "examples"
GEOMETRIC = "0.5::s(_). n(N,N) :- s(N). n(N,K) :- \\+s(N), M is N+1, n(M,K). query(n(0,_))."
TREES = """
0.4::rule(P,fork); 0.3::rule(P,a); 0.3::rule(P,b).
s(P,[W|T],T) :- rule(P,W), W \\= fork.
s(P,A,C) :- rule(P,fork), s([0|P],A,B), s([1|P],B,C).
short :- s([],W,[]), length(W,N), N < 3. query(short).
"""
HEIGHTS = """
0.5::adult. normal(172,9)::height(adult). uniform(50,160)::height(child).
tall :- adult, value(height(adult),H), H > 180. tall :- \\+adult, value(height(child),H), H > 150.
query(tall).
"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    def generated(family: str, size: int) -> Path:
        return save_workload(scratch, family, size, seed)

    def written(name: str, text: str) -> Path:
        (scratch / name).write_text(text, "utf-8")
        return scratch / name

    weather, grid = EXAMPLES / "weather.pl", generated("grid", 10)
    yield _rate(weather, 5000, 1000)
    yield _rate(EXAMPLES / "monty_hall.pl", 700, 1000)
    yield _rate(grid, 800, 1000)
    yield _rate(generated("mesh", 8), 500, 1000)
    yield _rate(generated("smokers", 8), 40, 1000)
    yield _rate(generated("hmm", 3), 30, 1000)
    yield _rate(written("geometric.pl", GEOMETRIC), 2000, 1000)
    yield _rate(written("trees.pl", TREES), 1000, 10)
    yield _rate(written("heights.pl", HEIGHTS), 5000, 5)
    ours, theirs = (
        hybrid("sample", weather, "-N", "1000000"),
        problog("sample", weather, "-N", "10000"),
    )
    yield Row("weather: list 10,000 (ours x100)", _scaled(ours, 100), "ProbLog", theirs)

    for count in (100_000, 1_000_000):
        yield Row(f"grid-10: list {count:,}", hybrid("sample", grid, "-N", str(count)))
    for jobs in "12":
        estimate = hybrid("sample", grid, "--estimate", "-N", "5000000", "--jobs", jobs)
        yield Row(f"grid-10: estimate from 5,000,000, --jobs {jobs}", estimate)
    yield from _other_doors(grid)

    for model in (generated("network", 150), generated("mesh", 16)):
        yield _bounds(model)


def _scaled(measurement: Measurement, factor: int) -> Measurement:
    return replace(measurement, seconds=measurement.seconds / factor)


def _rate(model: Path, count: int, factor: int) -> Row:
    ours = hybrid("sample", model, "--estimate", "-s", "1", "-N", str(count * factor))
    theirs = problog("sample", model, "--estimate", "-s", "1", "-N", str(count))
    found, peers = printed_table(ours.output), printed_table(theirs.output)

    def is_near(atom: str) -> bool:
        share = found.get(atom, 0)
        spread = math.sqrt(share * (1 - share) / count)
        return abs(share - peers.get(atom, 0)) <= 5 * spread + 3 / count

    agree = all(map(is_near, found | peers)) if theirs.status == "ok" else None
    name = f"{model.stem}: estimate from {count:,} (ours x{factor})"
    return Row(name, _scaled(ours, factor), "ProbLog", theirs, agree)


def _other_doors(grid: Path) -> Iterator[Row]:
    script = "import sys, hybrid; hybrid.Program.from_file(sys.argv[1]).estimate(n=1_000_000)"
    yield Row(
        "grid-10: 1,000,000 in Python", measure([sys.executable, "-c", script, grid], OWN_LIMIT)
    )
    goal = (
        "use_module(library(hybrid)), current_prolog_flag(argv, [File]), load_model(File, Model),"
        "prob_estimate(Model:path(n0_0,n9_9), true, _, [samples(1000000)])"
    )
    yield Row("grid-10: 1,000,000 in Prolog", swipl(goal, grid))


def _bounds(model: Path) -> Row:
    """The bounds agree if they contain an estimate."""
    ours = hybrid("bounds", model, "-t", f"{LIMIT / 2:g}")
    (estimate,) = printed_table(
        hybrid("sample", model, "--estimate", "-N", "200000").output
    ).values()
    found = re.search(r"\t(\S+) \.\. (\S+)", ours.output)
    low, high = map(float, found.groups()) if found else (math.nan, math.nan)
    agree = low - 0.005 <= estimate <= high + 0.005
    return Row(f"{model.stem}: bounds {low:.4f} .. {high:.4f}", ours, agree=agree)
