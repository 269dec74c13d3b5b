"""Explaining beside ProbLog's, which lists every proof, and beside our own plain inference.

In a row whose peer is plain inference, a ratio of 0.5 means that explaining takes twice as long.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import OWN_LIMIT, Row, hybrid, measure, printed_table, same_values, swipl
from benchmarks.peers import problog
from benchmarks.suites.doors import LIKES
from benchmarks.workloads import save_workload

PYTHON = "import sys, hybrid; print(hybrid.Program.from_file(sys.argv[1]).explain(pictures=False))"
PROLOG = """use_module(library(hybrid)), current_prolog_flag(argv, [File]), load_model(File, M),
    explain(M:path(n0_0,n6_6))"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    def generated(family: str, size: int) -> Path:
        return save_workload(scratch, family, size, seed)

    for model in (LIKES, generated("grid", 3), generated("network", 11), generated("kb", 800)):
        ours, theirs = hybrid("explain", "--all", model), problog("explain", model)
        found, peers = printed_table(ours.output), printed_table(theirs.output)
        agree = same_values(found, peers) if theirs.status == "ok" else None
        yield Row(f"{model.stem}: all proofs", ours, "ProbLog", theirs, agree)

    mesh = generated("mesh", 7)
    plain = hybrid(mesh)
    doors = {
        "ten best proofs": hybrid("explain", mesh),
        "in Python": measure([sys.executable, "-c", PYTHON, mesh], OWN_LIMIT),
        "in Prolog": swipl(PROLOG, mesh),
    }
    for door, ours in doors.items():
        agree = same_values(printed_table(ours.output), printed_table(plain.output))
        yield Row(f"mesh-7: {door}", ours, "plain inference", plain, agree)
    yield Row("mesh-7: the HTML page", hybrid("explain", mesh, "--format", "html"))

    for family, size in [("grid", 12), ("smokers", 30), ("hmm", 50), ("dice", 30), ("kb", 20_000)]:
        model = generated(family, size)
        ours, plain = hybrid("explain", model), hybrid(model)
        agree = same_values(printed_table(ours.output), printed_table(plain.output))
        yield Row(f"{model.stem}: ten proofs of each query", ours, "plain inference", plain, agree)
