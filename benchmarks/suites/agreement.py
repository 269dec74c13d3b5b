"""A thousand random first-order programs, through us and through ProbLog in one process each."""

import json
import random
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.measure import Measurement, Row, measure, same_values
from benchmarks.peers import peer_program
from hybrid import Program

COUNT = 1000
PROBLOG = """
import json, sys
from problog import get_evaluatable
from problog.errors import ProbLogError
from problog.program import PrologString

def solve(text):
    try:
        found = get_evaluatable("sdd").create_from(PrologString(text)).evaluate()
    except (ProbLogError, AssertionError):
        return None
    return {str(atom): p for atom, p in found.items()}

print(json.dumps([solve(text) for text in json.load(open(sys.argv[1]))]))
"""


def random_model(seed: int) -> str:
    programs = import_module("tests.first_order")  # the tests' generator, which has no types
    clauses = programs.random_program(seed)
    evidence = programs.some_evidence(programs.distribution(clauses), random.Random(seed))
    lines = [f"{goal} :- fail.\nquery({goal})." for goal in programs.EVERYTHING]
    lines += [f"evidence({atom},{str(value).lower()})." for atom, value in evidence.items()]
    return "\n".join([*map(str, clauses), *lines])


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    models = [random_model(seed * COUNT + number) for number in range(COUNT)]
    saved = scratch / "models.json"
    saved.write_text(json.dumps(models), "utf-8")
    start = time.perf_counter()
    ours = [Program(model).marginals() for model in models]
    seconds = time.perf_counter() - start
    run = measure([peer_program("problog", "python"), "-c", PROBLOG, saved], limit=300)
    pairs = [pair for pair in zip(ours, json.loads(run.output), strict=True) if pair[1]]
    name = f"{COUNT:,} small programs, of which ProbLog refuses {COUNT - len(pairs)}"
    yield Row(name, Measurement(seconds), "ProbLog", run, all(same_values(*pair) for pair in pairs))
