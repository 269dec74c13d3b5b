"""Bounds against the enumeration of worlds, and against exact inference."""

import math
import random
from itertools import pairwise

import pytest

from benchmarks.workloads import workload
from hybrid import ImpossibleEvidenceError, InputError, Program
from hybrid.ground.simplify import simplify
from hybrid.job import checkpoint
from hybrid.tasks.bounds import ladders, search
from hybrid.tasks.bounds.relaxation import Relaxer
from hybrid.tasks.bounds.trials import TooHard, within
from tests.questions import random_question
from tests.worlds import model, random_problem, worlds


@pytest.fixture
def only_ladders(monkeypatch):
    """No exact inference beside them, small rungs, and every result shown."""
    monkeypatch.setattr(
        search._Part, "_solve", lambda part, _: setattr(part, "_exact_seconds", None)
    )
    monkeypatch.setattr(search, "paced", lambda steps, result: (result() for _ in steps))
    monkeypatch.setattr(ladders, "FIRST_STEP", 1)


def test_a_relaxation_errs_only_one_way_in_every_world():
    for seed in range(80):
        rng, whole = random.Random(seed), random_problem(seed, max_worlds=40).program
        program, stand_ins = simplify(whole, range(1, len(whole.rules)))
        literals = [rng.choice([1, -1]) * atom for atom in stand_ins.values()]
        kept = {choice for choice in range(len(program.choices)) if rng.random() < 0.6}
        for hopeful in (False, True):
            relaxed, roots = Relaxer(program).relaxed(literals, kept, hopeful)
            for picks, true in worlds(program):
                found = model(relaxed, picks)
                for literal, root in zip(literals, roots, strict=True):
                    holds, seems = (
                        (abs(literal) in true) == (literal > 0),
                        (abs(root) in found) == (root > 0),
                    )
                    assert seems >= holds if hopeful else seems <= holds, seed


def test_bounds_always_contain_the_exact_value_and_close_on_it(only_ladders):
    partial = 0
    for seed in range(60):
        grounding, exact = random_question(seed)
        if exact is None:
            with pytest.raises(ImpossibleEvidenceError):
                list(search.bounds(grounding, 1e-12))
            continue
        steps = list(search.bounds(grounding, 1e-12))
        for text, value in exact.items():
            intervals = [step[text] for step in steps]
            assert all(low - 1e-9 <= value <= high + 1e-9 for low, high in intervals), seed
            assert all(
                b.low >= a.low - 1e-9 and b.high <= a.high + 1e-9 for a, b in pairwise(intervals)
            )
            assert intervals[-1] == pytest.approx((value, value), abs=1e-9), seed
            partial += any(0.01 < high - low < 0.99 for low, high in intervals)
    assert partial > 15


@pytest.mark.parametrize("family", ["mesh 4", "smokers 4", "hmm 3", "negation 4"])
def test_bounds_on_generated_models_contain_the_exact_value(only_ladders, family):
    program = Program(workload(family.split()[0], int(family.split()[1]), 1))
    exact = program.marginals()
    for step in program.iter_bounds(convergence=0.3):
        assert all(low - 1e-9 <= exact[atom] <= high + 1e-9 for atom, (low, high) in step.items())
    assert step.width <= 0.3


def test_an_easy_model_gets_exact_values_however_small():
    found = Program("1.0e-30::a. 0.5::b. c :- a, b. t.").bounds(["c", "t", "\\+t"], convergence=0)
    assert dict(found) == {"c": (5e-31, 5e-31), "t": (1, 1), "\\+t": (0, 0)}


def test_a_hard_model_is_bounded_until_it_is_close_enough():
    program = Program(workload("network", 120, 1))
    ((low, high),) = program.bounds(convergence=0.25).values()
    ((least, most),) = program.estimate(n=5000, seed=1).intervals.values()
    assert 0 < high - low <= 0.25
    assert low <= most and least <= high


def test_a_trial_is_given_up_in_time():
    def endless():
        while True:
            checkpoint()

    with pytest.raises(TooHard):
        within(0.01, endless)


@pytest.mark.parametrize("convergence", [-1, math.nan, "0.1"])
def test_a_bad_convergence_is_refused(convergence):
    with pytest.raises(InputError, match="convergence"):
        Program("a.").bounds("a", convergence=convergence)
