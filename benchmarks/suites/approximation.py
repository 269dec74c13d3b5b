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
DRIFT = """
normal(0,1)::x(0).
normal(M,1)::x(T) :- T > 0, S is T-1, value(x(S),X), M is 0.9*X.
normal(X,0.5)::y(T) :- value(x(T),X).
seen :- value(y(5),Y), Y > 0.
high :- value(x(10),X), X > 1.
evidence(seen). query(high).
"""
BIAS = """
beta(2,2)::bias.
P::heads(I) :- between(1,6,I), value(bias,P).
count(0,0).
count(I,N) :- I > 0, J is I-1, count(J,M), (heads(I), N is M+1 ; \\+heads(I), N = M).
biased :- value(bias,P), P > 0.6.
evidence(heads(1)). evidence(heads(2)). query(biased). query(count(6,_)).
"""
RADIOS = """
node(N) :- between(1,6,N).
uniform(0,10)::x(N) :- node(N).
uniform(0,10)::y(N) :- node(N).
0.9::up(N) :- node(N).
link(A,B) :- node(A), node(B), A \\= B, up(B),
    value(x(A),XA), value(x(B),XB), value(y(A),YA), value(y(B),YB),
    sqrt((XA-XB)**2 + (YA-YB)**2) < 5.
reach(A,B) :- link(A,B).
reach(A,B) :- link(A,C), reach(C,B).
query(reach(1,6)).
"""
RUIN = """
0.45::win(_).
ends(_,0,broke). ends(_,10,rich).
ends(T,M,E) :- M > 0, M < 10, U is T+1, win(T), N is M+1, ends(U,N,E).
ends(T,M,E) :- M > 0, M < 10, U is T+1, \\+win(T), N is M-1, ends(U,N,E).
query(ends(0,5,rich)).
"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    def generated(family: str, size: int) -> Path:
        return save_workload(scratch, family, size, seed)

    def written(name: str, text: str) -> Path:
        (scratch / name).write_text(text, "utf-8")
        return scratch / name

    weather, grid = EXAMPLES / "weather.pl", generated("grid", 10)
    yield from _rates(weather, 5000, 1000)
    yield from _rates(EXAMPLES / "monty_hall.pl", 700, 1000)
    yield from _rates(grid, 800, 1000)
    yield from _rates(generated("mesh", 8), 500, 1000)
    yield from _rates(generated("smokers", 8), 40, 1000)
    yield from _rates(generated("hmm", 3), 30, 1000)
    yield from _rates(written("geometric.pl", GEOMETRIC), 2500, 1, 1000)
    for name, text, count in [
        ("trees", TREES, 1000),
        ("ruin", RUIN, 200),
        ("heights", HEIGHTS, 10_000),
        ("drift", DRIFT, 300),
        ("bias", BIAS, 400),
        ("radios", RADIOS, 250),
    ]:
        yield from _rates(written(f"{name}.pl", text), count, 1, 100)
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


def _rates(model: Path, count: int, *factors: int) -> Iterator[Row]:
    theirs = problog("sample", model, "--estimate", "-s", "1", "-N", str(count))
    for factor in factors:
        ours = hybrid("sample", model, "--estimate", "-s", "1", "-N", str(count * factor))
        agree = _are_near(ours, theirs, count) if theirs.status == "ok" else None
        name = f"{model.stem}: estimate from {count:,} (ours x{factor})"
        yield Row(name, _scaled(ours, factor), "ProbLog", theirs, agree)


def _are_near(ours: Measurement, theirs: Measurement, count: int) -> bool:
    found, peers = printed_table(ours.output), printed_table(theirs.output)

    def is_near(atom: str) -> bool:
        share = found.get(atom, 0)
        spread = math.sqrt(share * (1 - share) / count)
        return abs(share - peers.get(atom, 0)) <= 6 * spread + 3 / count

    return all(map(is_near, found | peers))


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
