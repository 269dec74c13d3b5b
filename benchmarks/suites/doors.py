"""Marginals through each door: start-up, small calls, large models, and evaluating again."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import (
    OWN_LIMIT,
    SWIPL,
    Measurement,
    Row,
    best,
    hybrid,
    measure,
    printed_table,
    same_values,
    swipl,
    time_call,
)
from benchmarks.peers import peer_program, problog
from benchmarks.workloads import save_workload, workload
from hybrid import Program

ROOT = Path(__file__).parents[2]
LIKES = ROOT / "examples/likes.pl"

PYTHON = "import sys, hybrid; hybrid.Program.from_file(sys.argv[1]).marginals()"
PROLOG = """use_module(library(hybrid)), current_prolog_flag(argv, [File]), load_model(File, M),
    forall(prob(M:expert(_,t0), _), true)"""
SMALL_CALLS = """
:- use_module(library(hybrid)).
part(pump). part(valve).
0.3::fault(X) :- part(X).
alarm :- fault(_).
ask :- prob(fault(pump), alarm, _), !.
main :- ask, get_time(Start), forall(between(1, 2000, _), ask), get_time(End),
    Each is (End-Start)/2000, writeln(Each).
"""
PROBLOG_AGAIN = """
import json, sys, time
from problog import get_evaluatable
from problog.logic import Term
from problog.program import PrologFile

engine, path, argument, changes = sys.argv[1:]
compiled = get_evaluatable(engine).create_from(PrologFile(path))
given = {argument: {Term.from_string(k): v for k, v in json.loads(changes).items()}}
given["keep_evidence"] = True  # as we do, for atoms that are not named
compiled.evaluate(**given)
start = time.perf_counter()
found = [compiled.evaluate(**given) for _ in range(3)][0]
print(json.dumps([(time.perf_counter() - start) / 3, {str(k): v for k, v in found.items()}]))
"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    yield from start_up()
    yield from small_calls(scratch)
    yield from large_model(scratch, seed)
    for size in (8, 9):
        yield from evaluating_again(scratch, size, seed)


def start_up() -> Iterator[Row]:
    ours, theirs = (best([run(LIKES) for _ in range(5)]) for run in (hybrid, problog))
    agree = same_values(printed_table(ours.output), printed_table(theirs.output))
    yield Row("likes.pl, command line", ours, "ProbLog", theirs, agree)
    yield Row("likes.pl, a Python process", measure([sys.executable, "-c", PYTHON, LIKES]))
    goal = PROLOG.replace("expert(_,t0)", "l(john,tom)")
    yield Row("likes.pl, a swipl process", swipl(goal, LIKES))


def small_calls(scratch: Path) -> Iterator[Row]:
    program = Program.from_file(LIKES)
    yield Row("likes.pl, one more `marginals()`", time_call(program.marginals, 1000))
    code = scratch / "small.pl"
    code.write_text(SMALL_CALLS, "utf-8")
    each = float(measure([*SWIPL, "-g", "main", "-t", "halt", code]).output)
    yield Row("a small `prob/3` call", Measurement(each))


def large_model(scratch: Path, seed: int) -> Iterator[Row]:
    model = save_workload(scratch, "kb", 100_000, seed)
    text = model.read_text("utf-8")
    model.write_text(text[: text.index("query(")] + "query(expert(_,t0)).\n", "utf-8")
    yield Row("kb 100000, one query, command line", hybrid(model))
    yield Row("the same from Python", measure([sys.executable, "-c", PYTHON, model], OWN_LIMIT))
    yield Row("the same from swipl", swipl(PROLOG, model))


def evaluating_again(scratch: Path, size: int, seed: int) -> Iterator[Row]:
    model = scratch / "smokers.pl"
    model.write_text(workload("smokers", size, seed) + "query(stress(p1)).\n", "utf-8")
    compiled = Program.from_file(model).compile()
    evidence = {"asthma(p0)": True, "asthma(p4)": False}
    weights = {"stress(p1)": 0.7}
    calls = {
        "evidence": (evidence, partial(compiled.marginals, evidence)),
        "weights": (weights, partial(compiled.marginals, probabilities=weights)),
    }
    for argument, (changes, call) in calls.items():
        script = [str(peer_program("problog", "python")), "-c", PROBLOG_AGAIN]
        runs = (
            measure([*script, engine, model, argument, json.dumps(changes)])
            for engine in ("sdd", "ddnnf")
        )
        seconds, found = min(json.loads(run.output) for run in runs if run.status == "ok")
        name = f"smokers {size}, compiled, new {argument}"
        agree = same_values(call(), found)
        yield Row(name, time_call(call, 2000), "ProbLog", Measurement(seconds), agree)
    many = {"stress(p1)": np.linspace(0.01, 0.99, 1000)}
    yield Row("the same, 1,000 weights at once", time_call(lambda: compiled.batch(None, many), 5))
