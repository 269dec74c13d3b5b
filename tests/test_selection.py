"""Which engine `auto` takes, and that it says so."""

import math
import random
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from hybrid import job
from hybrid.engines import dispatch, pieces
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.manager import Stalled
from hybrid.engines.bdd.watchdog import watched
from hybrid.engines.compiler import compile_problem
from hybrid.errors import LimitError
from hybrid.ground.split import restrict
from tests import structures
from tests.engine_checks import check_every_method, close
from tests.worlds import random_problem


def ask(problem, evidence, engine="auto", memory_limit=None):
    """The marginals, and the last thing said about the engine."""
    said = []
    token = job.current_job.set(job.Job(memory_limit, on_report=said.append))
    try:
        result = compile_problem(problem, engine).marginals(problem.program.weights, evidence)
    finally:
        job.current_job.reset(token)
    return result, [line for line in said if line.startswith("engine: ")][-1]


def test_a_small_model_loads_neither_numpy_nor_goatd():
    script = """
import sys
from hybrid.engines.compiler import compile_problem
from tests.worlds import random_problem
for problem in map(random_problem, range(30)):
    compile_problem(problem).marginals(problem.program.weights, {})
assert not {"numpy", "goatd"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[1])


def test_a_grid_goes_to_the_tree_and_always_gives_the_same_bits():
    result, said = ask(structures.grid(14), {})
    assert said.startswith("engine: tree")
    assert ask(structures.grid(14), {}) == (result, said)


@pytest.mark.parametrize("wanted", [16, 40])
def test_a_threshold_goes_to_a_diagram(wanted):
    result, said = ask(structures.at_least(wanted, 90), {})
    assert said.startswith("engine: bdd")
    expected = sum(math.comb(90, heads) for heads in range(wanted, 91)) / 2**90
    assert result.probabilities == close([expected])


def test_findings_that_are_absent_cost_the_tree_nothing():
    problem = structures.diagnosis(random.Random(0), diseases=60, findings=120)
    evidence = {finding: number < 8 for number, finding in enumerate(problem.observed)}
    assert ask(problem, evidence)[1].startswith("engine: tree")

    rules = problem.program.rules
    absent = dict.fromkeys(problem.observed, False)
    result, _ = ask(problem, absent)
    for disease, probability in zip(problem.queries, result.probabilities, strict=True):
        silent = 0.1 * 0.5 ** sum(disease in body for f in absent for body in rules[f])
        assert probability == close(silent / (silent + 0.9))


def test_a_model_too_hard_for_both_says_what_to_try():
    problem = structures.diagnosis(random.Random(0), diseases=60, findings=120)
    with pytest.raises(LimitError, match=r"hybrid bounds.*hybrid sample --estimate"):
        ask(problem, dict.fromkeys(problem.observed, True), memory_limit=4 << 20)


def test_a_hopeless_grid_is_refused_long_before_memory_is_full():
    with pytest.raises(LimitError, match=r"(?s)grows exponentially.*hybrid bounds.*-k bdd"):
        ask(structures.grid(34), {})


@pytest.mark.parametrize("own_causes", [False, True])
@pytest.mark.parametrize(("engine", "heads"), [("auto", 2000), ("bdd", 2000), ("tree", 150)])
def test_a_child_for_each_of_many_heads_takes_little_memory(engine, heads, own_causes):
    problem = structures.fan(heads, own_causes)
    with job.lower_memory_limit(64 << 20):
        compiled = compile_problem(problem, engine)
        result = compiled.marginals(problem.program.weights, {problem.observed[0]: False})
    assert result.probabilities[:heads] == close([0] + [1 / (2 * heads - 1)] * (heads - 1))


def test_a_diagram_answers_if_one_table_is_too_large_to_write(monkeypatch):
    monkeypatch.setattr(dispatch, "MANY_OUTCOMES", math.inf)
    problem = structures.fan(2100)
    result, said = ask(problem, {problem.observed[0]: False}, memory_limit=64 << 20)
    assert said.startswith("engine: bdd, as the junction tree needs")
    assert result.probabilities[-1] == close(1 / 4199)


def test_the_answer_after_the_probe_is_the_same():
    problem = structures.tangle(random.Random(3))
    compiled, weights = compile_problem(problem), problem.program.weights
    first, second = (compiled.marginals(weights, {}) for _ in range(2))
    assert ask(problem, {})[1].startswith("engine: bdd")
    assert second.probabilities == close(first.probabilities)


def test_a_stalled_operation_is_left_behind():
    done = threading.Event()

    def spin():
        while not done.is_set():
            pass

    with pytest.raises(Stalled):
        watched(spin, lambda: 0, patience=0.01, stack_bytes=1 << 20)
    done.set()


def test_work_that_makes_progress_is_waited_for():
    steps = []

    def work():
        start = time.process_time()
        while time.process_time() < start + 0.3:
            steps[:] = [time.process_time()]
        return "answer"

    assert watched(work, steps.copy, patience=0.1, stack_bytes=1 << 20) == "answer"


@pytest.mark.parametrize("evidence", [0, 3])
def test_queries_that_are_too_wide_together_are_answered_apart(evidence):
    problem = structures.diagnosis(random.Random(0), diseases=60, findings=120)
    problem = replace(problem, queries=problem.observed[3:], observed=problem.observed[:3])
    seen = dict.fromkeys(problem.observed[:evidence], True)
    result, said = ask(problem, seen, "tree", memory_limit=1 << 30)
    assert "a few queries at a time" in said
    for place in 0, 50, -1:
        single = replace(problem, queries=(problem.queries[place],))
        alone = compile_problem(single, "bdd").marginals(problem.program.weights, seen)
        assert result.probabilities[place] == close(alone.probabilities[0])
        assert result.log_evidence == pytest.approx(alone.log_evidence, abs=1e-12)


def test_oxidd_loads_without_its_package_which_still_works_afterwards():
    script = """
import sys
from hybrid.engines.compiler import compile_problem
from tests.structures import grid
compile_problem(grid(3), "bdd")
assert "oxidd" not in sys.modules
import oxidd.bdd
from hybrid.engines.bdd.oxidd_classes import BDDManager
assert oxidd.bdd.BDDManager is BDDManager
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[1])


def test_a_probe_that_the_evidence_overflows_is_not_made_again(monkeypatch):
    builds, define = [], Builder.define
    monkeypatch.setattr(Builder, "define", lambda *given: builds.append(define(*given)))
    problem = structures.diagnosis(random.Random(0), diseases=14, findings=24)
    compile_problem(problem).best_world(
        problem.program.weights, dict.fromkeys(problem.observed, True)
    )
    assert len(builds) == 1


def test_one_tree_serves_the_first_evidence_and_one_all_other(monkeypatch):
    built_in, search = [], dispatch._new_search
    monkeypatch.setattr(dispatch, "_new_search", lambda p, k: built_in.append(k) or search(p, k))
    problem = structures.diagnosis(random.Random(0), diseases=8, findings=10)
    compiled, weights = compile_problem(problem), problem.program.weights
    cases = [{finding: finding % n == 0 for finding in problem.observed} for n in (2, 2, 3, 5, 2)]
    for evidence in cases:
        expected = compile_problem(problem, "bdd").marginals(weights, evidence)
        assert compiled.marginals(weights, evidence).probabilities == close(expected.probabilities)
    assert list(map(len, built_in)) == [10, 0]


@pytest.mark.parametrize("engine", ["auto", "bdd", "tree"])
def test_a_piece_that_keeps_its_numbers_agrees_with_enumeration(monkeypatch, engine):
    kept = []
    monkeypatch.setattr(pieces, "LARGE", 0)
    monkeypatch.setattr(pieces, "restrict", lambda *given: kept.append(given) or restrict(*given))
    for seed in range(150):
        problem, before = random_problem(seed, max_worlds=40), len(kept)
        compiled = compile_problem(problem, engine)
        if len(kept) > before:
            check_every_method(compiled, problem, seed, cases=2)
    assert len(kept) > 10
