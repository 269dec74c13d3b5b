"""Samples against the enumeration of worlds."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from hybrid import HybridWarning, ImpossibleEvidenceError, InputError, LimitError, Program
from hybrid.engines.prior import sample_prior
from hybrid.ground.simplify import simplify
from hybrid.tasks.sampling import evidence as planning
from hybrid.tasks.sampling.bits import Evaluator
from hybrid.tasks.sampling.estimates import estimates
from hybrid.tasks.sampling.settings import Settings
from hybrid.tasks.sampling.weighting import Weighting
from tests import first_order
from tests.questions import random_question
from tests.worlds import Oracle, random_evidence, random_problem, worlds

WEATHER = "0.3::cloudy. 0.8::raining :- cloudy. nice :- \\+cloudy. query(raining). query(nice)."
NOISY = """
P::cause(I) :- between(1,4,I), P is I/10.
0.01::sign(I,J) :- between(1,3,J), cause(I).
0.002::sign(I,J) :- between(1,4,I), between(1,3,J).
evidence(sign(1,_)). evidence(sign(2,1)). evidence(sign(3,2),false). query(cause(_)).
"""


def is_near(share, probability, size):
    return (
        abs(share - probability) <= 5 * math.sqrt(probability * (1 - probability) / size) + 3 / size
    )


@pytest.fixture
def nothing_compiles(monkeypatch):
    monkeypatch.setattr(planning, "_compiled", lambda *_: None)


@pytest.mark.parametrize("size", [2, 3, 7, 40])
def test_picks_from_the_prior_follow_their_weights(size):
    weights = [0.0, *np.random.default_rng(size).dirichlet(np.ones(size - 1) / 2)]
    weights = [0.001, 0.999] if size == 2 else weights
    picks = sample_prior((0, size), weights, 300_001, np.random.default_rng(1))[0]
    shares = np.bincount(picks, minlength=size) / len(picks)
    assert all(is_near(*pair, len(picks)) for pair in zip(shares, weights, strict=True))
    assert size == 2 or shares[0] == 0


def test_all_worlds_are_evaluated_at_once():
    for seed in range(80):
        program = random_problem(seed).program
        possible = [
            (picks, true)
            for picks, true in worlds(program)
            if all(program.choices[choice][pick] for choice, pick in enumerate(picks))
        ]
        simplified, stand_ins = simplify(program, range(1, len(program.rules)))
        picks = np.array([picks for picks, _ in possible], np.int32).T
        truths = Evaluator(simplified, stand_ins.values()).truths(picks)
        for atom, literal in stand_ins.items():
            expected = sum((atom in true) << bit for bit, (_, true) in enumerate(possible))
            assert (truths[literal] if literal > 0 else 0) == expected, seed


@pytest.mark.parametrize("common", [planning.COMMON, 2], ids=["rejection", "compiled"])
def test_estimates_agree_with_enumeration(monkeypatch, common):
    monkeypatch.setattr(planning, "COMMON", common)
    for seed in range(60):
        grounding, exact = random_question(seed)
        drawn = estimates(grounding, Settings(4000, seed))
        if exact is None:
            with pytest.raises(ImpossibleEvidenceError):
                list(drawn)
            continue
        *_, found = drawn
        assert found.samples == found.effective_samples == 4000
        assert all(is_near(found[text], exact[text], 4000) for text in exact), seed


def test_weighted_worlds_follow_the_posterior():
    weighted = 0
    for seed in range(150):
        problem = random_problem(seed)
        program, evidence = problem.program, random_evidence(random.Random(seed), problem)
        posterior = Oracle(problem).posterior(program.weights, evidence)
        if (total := sum(posterior.values())) < 0.01:
            continue
        simplified, atoms = simplify(program, evidence)
        literals = [atoms[atom] if seen else -atoms[atom] for atom, seen in evidence.items()]
        picks, logs = Weighting(simplified, literals).draw(4000, np.random.default_rng(seed))
        weighted += logs is not None
        weights = np.ones(picks.shape[1]) if logs is None else np.exp(logs)
        found = Counter()
        for world, weight in zip(map(tuple, picks.T.tolist()), weights, strict=True):
            found[world] += weight / weights.sum() if logs is not None else 1 / len(weights)
        assert found.keys() <= posterior.keys(), seed
        size = 4000 * total  # no weight is above 1, so this many would do for rejection
        assert all(is_near(found[each], min(1, p / total), size) for each, p in posterior.items())
    assert weighted > 3


def test_first_order_samples_follow_the_joint_distribution():
    for seed in range(8):
        clauses = first_order.random_program(seed)
        exact = first_order.distribution(clauses)
        queries = [
            f"{name}({','.join('_' * n)})" if n else name for name, n in first_order.ARITY.items()
        ]
        for lazily in ("", "normal(0,1)::x."):
            program = Program(f"{first_order.source(clauses)} {lazily or 'x.'}")
            size = 100 if lazily else 2000
            samples = program.sample(size, [*queries, "x"], seed=seed)
            seen = Counter(frozenset(a for a in each if each[a] and a != "x") for each in samples)
            assert all(exact.get(world, 0) > 0 for world in seen), seed
            assert all(is_near(seen[each] / size, min(1, p), size) for each, p in exact.items())


def test_intervals_cover_the_truth_as_often_as_they_say():
    program = Program(WEATHER)
    intervals = [program.estimate(n=300, seed=seed).intervals["raining"] for seed in range(300)]
    assert 270 <= sum(low <= 0.24 <= high for low, high in intervals) <= 297


def test_evidence_below_the_range_of_floats_costs_nothing():
    program = Program(
        "0.5::fair. 0.5::h(I) :- fair, between(1,1200,I). "
        "0.4995::h(I) :- \\+fair, between(1,1200,I). "
        "evidence(h(I)) :- between(1,1200,I)."
    )
    assert is_near(program.estimate("fair", n=1000, seed=1)["fair"], 1 / (1 + 0.999**1200), 1000)


def test_a_large_finite_model_is_grounded_so_that_false_answers_are_listed_too():
    program = Program("0.5::a(I) :- between(1,10500,I). b(I) :- a(I).")
    (sample,) = program.sample(1, "b(_)", seed=1)
    assert len(sample) == 10_500
    assert is_near(sum(sample.values()) / 10_500, 0.5, 10_500)


def test_weighting_stands_in_where_nothing_compiles(nothing_compiles):
    program = Program(NOISY)
    found = program.estimate(n=40_000, seed=1)
    assert 200 < found.effective_samples < found.samples
    for atom, exact in program.marginals().items():
        assert is_near(found[atom], exact, found.effective_samples)
    with pytest.warns(HybridWarning, match="approximate"):
        samples = program.sample(2000, seed=1)
    assert is_near(sum(each["cause(1)"] for each in samples) / 2000, found["cause(1)"], 2000)
    with pytest.warns(HybridWarning, match="too few to trust"):
        program.estimate(n=200, seed=1)


def test_evidence_that_nothing_meets_is_an_error(nothing_compiles):
    program = Program("0.5::a. 0.5::b. c :- a, b. c :- \\+a, \\+b. d :- a, \\+b. d :- b, \\+a.")
    with pytest.raises(LimitError, match="impossible or very rare"):
        program.sample(1, "a", {"c": True, "d": True})


def test_a_seed_fixes_the_samples_and_a_longer_run_starts_alike():
    program = Program(WEATHER)
    samples = program.sample(3000, seed=7)
    assert samples[:100] == program.sample(100, seed=7.0, with_probability=True)
    assert samples != program.sample(3000, seed=8) != program.sample(3000)
    assert samples == [each for batch in program.iter_samples(3000, seed=7) for each in batch]
    assert samples[-1] == list(samples)[-1]
    assert samples.to_frame().to_dict("records") == list(samples)


@pytest.mark.parametrize("lazily", [[], ["x"]])
def test_facts_and_probabilities_cover_the_choices_that_a_world_reaches(lazily):
    program = Program("0.3::a. 0.8::b. 0.25::c :- a, b. constant(1)::x.")
    samples = program.sample(400, ["c", *lazily], seed=1, with_facts=True, with_probability=True)
    expected = [
        ({"a": False, "c": False}, 0.7),
        ({"a": True, "b": False, "c": False}, 0.06),
        ({"a": True, "b": True, "c": False}, 0.18),
        ({"a": True, "b": True, "c": True}, 0.06),
    ]
    for sample, log in zip(samples, samples.log_probabilities, strict=True):
        sample.pop("x", None)
        (probability,) = [p for world, p in expected if world == sample]
        assert math.exp(log) == pytest.approx(0 if lazily else probability)


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 1.5}, {"n": None}, {"seed": "x"}, {"jobs": 0}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(InputError):
        Program(WEATHER).sample(**options)


def test_a_timeout_gives_the_estimate_so_far():
    assert Program(WEATHER).estimate(n=None, timeout=1)["nice"] == pytest.approx(0.7, abs=0.3)


def test_processes_draw_the_same_samples():
    program = Program(NOISY)
    assert program.sample(6000, seed=3, jobs=2) == program.sample(6000, seed=3)


def test_a_dask_cluster_draws_the_same_samples_even_if_it_loses_a_worker():
    distributed = pytest.importorskip("distributed")
    program = Program(NOISY + "0.5::wide(I) :- between(1,2000,I). query(wide(_)).")

    def digests(batches):
        return (batch.batches[0].states.sum(axis=0).tolist() for batch in batches)

    expected = list(digests(program.iter_samples(15_000, seed=3)))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(2, **options) as cluster, distributed.Client(cluster) as client:
        drawn = digests(
            program.iter_samples(15_000, seed=3, jobs=2, executor=client.get_executor())
        )
        found = [next(drawn) for _ in range(3)]
        next(iter(cluster.workers.values())).process.process._process.kill()
        assert [*found, *drawn] == expected
