"""mpe, map and dt beside ProbLog, and on models far beyond it.

Some answers cannot be compared: ProbLog's map rounds each marginal, and its mpe merges the heads
that the evidence does not mention.
"""

import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Measurement, Row, hybrid, measure, swipl
from benchmarks.peers import problog
from benchmarks.workloads import save_workload, workload


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    def generated(family: str, size: int) -> Path:
        return save_workload(scratch, family, size, seed)

    def with_queries(family: str, size: int, count: int, shape: str = r"\g<0>") -> Path:
        """Some of the model's queries, evenly spread, and rewritten to a shape."""
        text, query = workload(family, size, seed), re.compile(r"^query\((.*)\)\.\n", re.MULTILINE)
        found = list(query.finditer(text))
        kept = [found[len(found) * place // count].expand(shape) for place in range(count)]
        path = scratch / f"{family}-{size}-with-{count}.pl"
        path.write_text(query.sub("", text) + "".join(kept), "utf-8")
        return path

    yield _beside_problog("mpe", with_queries("hmm", 5, 0), comparable=False)
    yield _beside_problog("mpe", with_queries("mesh", 5, 1, r"evidence(\1)."))
    yield _beside_problog("map", generated("diagnosis", 12), comparable=False)
    yield _beside_problog("dt", generated("viral", 10))
    yield _beside_problog("dt", generated("upkeep", 13))
    yield _beside_problog("dt", generated("sensors", 4))

    for mode, model, *flags in (
        ("mpe", generated("hmm", 2000), "--free-queries"),
        ("mpe", generated("hmm", 500), "--free-queries", "--top", "10"),
        ("map", with_queries("bayes", 37, 20)),
        ("map", with_queries("bayes", 120, 40)),
        ("map", generated("hmm", 2000)),
        ("map", generated("smokers", 20)),
        ("dt", generated("viral", 15)),
        ("dt", generated("viral", 20)),
        ("dt", generated("sensors", 10)),
        ("dt", generated("upkeep", 2000)),
        ("dt", generated("projects", 40)),
        ("dt", generated("viral", 30), "-s", "local"),
        ("dt", generated("sensors", 30), "-s", "local"),
    ):
        yield Row(" ".join([mode, model.stem, *flags]), hybrid(mode, model, *flags))
    yield from _other_doors(generated("viral", 15))


def _beside_problog(mode: str, model: Path, comparable: bool = True) -> Row:
    ours, theirs = hybrid(mode, model), problog(mode, model)
    agree = None
    if comparable and theirs.status == "ok":
        agree = math.isclose(_score(ours), _score(theirs), rel_tol=1e-6)
    return Row(f"{mode} {model.stem}", ours, "ProbLog", theirs, agree)


def _score(run: Measurement) -> float:
    found = re.search(r"^(?:SCORE|% Probability): (\S+)", run.output, re.MULTILINE)
    return float(found[1]) if found else math.nan


def _other_doors(model: Path) -> Iterator[Row]:
    script = "import sys, hybrid; hybrid.Program.from_file(sys.argv[1]).dt()"
    yield Row(f"dt {model.stem} in Python", measure([sys.executable, "-c", script, model]))
    goal = (
        "use_module(library(hybrid)), current_prolog_flag(argv, [Path]),"
        "load_model(Path, Loaded), dt(Loaded:true, _, _)"
    )
    yield Row(f"dt {model.stem} in Prolog", swipl(goal, model))
