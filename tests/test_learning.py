"""Learning, against the likelihood that comes from enumerating worlds."""

import math
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
import pytest

from benchmarks.suites.learning import network
from hybrid import HybridWarning, ImpossibleEvidenceError, InputError, ModelError, Program
from hybrid.tasks.learning import expectation, pooling, structures

ATOMS = "abcde"


def learn(text, examples, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", HybridWarning)
        return Program(text).learn(examples, **options)


def seen(*counted):
    """Examples from pairs such as (3, "a -b"), for three in which a is true and b is false."""
    return [
        {word.lstrip("-"): word[0] != "-" for word in words.split()}
        for count, words in counted
        for _ in range(count)
    ]


class RandomModel:
    """Disjunctions over five atoms, with positive cycles, and negation only of the first atom."""

    def __init__(self, rng):
        self.clauses = [(["a"], [], [True])]
        for _ in range(5):
            heads = rng.sample(ATOMS[1:], rng.choice([1, 1, 2]))
            body = rng.sample([*ATOMS, "\\+a"], rng.choice([0, 1, 1, 2]))
            self.clauses.append((heads, body, [rng.random() < 0.8 for _ in heads]))
        self.size = sum(sum(free) for _, _, free in self.clauses)
        picks = product(*(range(len(heads) + 1) for heads, _, _ in self.clauses))
        self.worlds = {world: self.least_model(world) for world in picks}

    def text(self):
        lines = [f"{atom} :- fail." for atom in ATOMS]
        for heads, body, free in self.clauses:
            labelled = (f"{'t(_)' if f else 0.25}::{h}" for h, f in zip(heads, free, strict=True))
            lines.append(f"{'; '.join(labelled)} :- {', '.join(body) or 'true'}.")
        return "\n".join(lines)

    def least_model(self, world):
        true = {"a"} if world[0] == 0 else {"\\+a"}
        for _ in ATOMS:
            for (heads, body, _), pick in zip(self.clauses, world, strict=True):
                if true.issuperset(body):
                    true.update(heads[pick : pick + 1])
        return true

    def chances(self, weights):
        rest = iter(weights)
        heads = [[next(rest) if f else 0.25 for f in free] for _, _, free in self.clauses]
        tables = [[*row, 1 - sum(row)] for row in heads]
        if min(map(min, tables)) < -1e-12:
            return None
        return [math.prod(map(list.__getitem__, tables, world)) for world in self.worlds]

    def examples(self, rng, count):
        drawn = rng.choices([*self.worlds.values()], self.chances([0.3] * self.size), k=count)
        return [{atom: atom in true for atom in ATOMS if rng.random() < 0.7} for true in drawn]

    def score(self, weights, examples):
        if not (chances := self.chances(weights)):
            return -math.inf
        totals = {}
        for true, chance in zip(self.worlds.values(), chances, strict=True):
            totals[frozenset(true)] = totals.get(frozenset(true), 0) + chance
        likelihoods = [
            sum(p for true, p in totals.items() if all((a in true) == v for a, v in each.items()))
            for each in examples
        ]
        return sum(map(math.log, likelihoods)) if min(likelihoods) > 0 else -math.inf


@pytest.mark.parametrize("seed", range(24))
def test_the_score_is_true_and_rises_to_a_maximum(seed):
    rng = random.Random(seed)
    model = RandomModel(rng)
    examples = model.examples(rng, 60)
    learnt = learn(model.text(), examples, seed=seed, engine=["bdd", "tree"][seed % 2])
    assert all(later >= earlier for earlier, later in pairwise(learnt.history))
    assert learnt.log_likelihood == pytest.approx(model.score(learnt.values, examples), abs=1e-8)
    for place, shift in product(range(model.size), (-0.002, 0.002)):
        nearby = [value + shift * (n == place) for n, value in enumerate(learnt.values)]
        assert model.score(nearby, examples) <= learnt.log_likelihood + 1e-6


def test_complete_examples_are_counted_in_one_step():
    examples = seen((4, "cloudy rain"), (1, "cloudy -rain"), (15, "-cloudy -rain"))
    learnt = learn("t(_)::cloudy. t(_)::rain :- cloudy.", examples)
    assert (learnt.values, learnt.steps) == (pytest.approx([0.25, 0.8]), 1)


def test_a_choice_that_is_flat_only_at_the_start_still_counts():
    model = "t(0.5)::ill. t(0.5)::positive :- ill. t(0.5)::positive :- \\+ill."
    examples = seen((5, "ill positive"), (20, "-positive"))
    assert learn(model, examples).log_likelihood == pytest.approx(
        5 * math.log(0.2) + 20 * math.log(0.8)
    )


@pytest.mark.parametrize("start", ["0.0", "1.0", "1/4"])
def test_any_start_leads_to_the_frequency(start):
    assert learn(f"t({start})::a.", seen((1, "a"), (3, "-a")))["a"] == pytest.approx(0.25)


def test_unused_mass_is_learnt_unless_normalised():
    model, examples = "0.2::x; t(0.4)::y; t(0.4)::z.", seen((2, "y"), (1, "z"), (1, "-x -y -z"))
    assert learn(model, examples).values == pytest.approx([0.4, 0.2])
    assert learn(model, examples[:3], normalize=True).values == pytest.approx([1.6 / 3, 0.8 / 3])
    with pytest.raises(ImpossibleEvidenceError, match=r"(?s)example 4 .*normalize"):
        learn(model, examples, normalize=True)


def test_a_learnt_head_fits_beside_a_computed_one():
    model = "w(1,0.1). w(2,0.5). P::x(I); t(_)::y(I) :- w(I,P)."
    examples = seen((1, "y(1)"), (1, "-x(1) -y(1)"))
    assert learn(model, examples).values == pytest.approx([0.45], abs=1e-5)


def test_the_prior_adds_counts():
    learnt = learn("t(_)::x; t(_)::y.", seen((3, "x"), (1, "y")), prior=2)
    assert learnt.values == pytest.approx([5 / 10, 3 / 10])
    assert learnt.log_likelihood == pytest.approx(3 * math.log(0.5) + math.log(0.3))


def test_a_leak_is_a_further_cause_and_does_not_stay():
    program = Program("t(_)::heads.")
    examples = seen((3, "heads"), (7, "-heads"))
    learnt = program.learn(examples, leak=0.1)
    assert learnt["heads"] == pytest.approx(2 / 9, abs=1e-6)
    assert Program(learnt.text()).probability("heads") == pytest.approx(0.3, abs=1e-6)
    assert program.learn(examples)["heads"] == pytest.approx(0.3)


def test_restarts_leave_a_saddle():
    model = "t(0.5)::h. i(1). i(2). t(0.5)::x(I) :- i(I), h. t(0.5)::x(I) :- i(I), \\+h."
    examples = seen((5, "x(1) x(2)"), (5, "-x(1) -x(2)"))
    assert learn(model, examples).log_likelihood == pytest.approx(10 * math.log(0.25))
    assert learn(model, examples, restarts=2).log_likelihood == pytest.approx(10 * math.log(0.5))


def test_untouched_weights_are_named_and_are_not_random():
    model = "t(_)::a; t(_)::b; t(_)::c. t(0.3)::d :- a. t(_)::e :- \\+a. t(_,X)::f(X)."
    with pytest.warns(HybridWarning, match=r"nothing about t\(_\)::b, t\(_\)::c, t\(0.3\)::d"):
        learnt = Program(model).learn(seen((2, "a -e"), (3, "-a")))
    assert [weight.head for weight in learnt.untouched] == ["b", "c", "d", "e", "f(X)"]
    assert learnt.values == pytest.approx([0.4, 0.2, 0.2, 0.3, 0.5, 0.5])


def test_a_goal_with_variables_is_seen_in_every_instance():
    model = "c(1). c(2). c(3). t(_)::h(C) :- c(C)."
    examples = seen((1, "h(_)"), (1, "-h(_)"), (2, "h(1)"))
    assert learn(model, examples).values == pytest.approx([5 / 8])


def test_weights_are_recovered_from_samples_with_hidden_atoms():
    model = """
        person(1). person(2). person(3). friend(X,Y) :- person(X), Y is X mod 3 + 1.
        {}::stress(X) :- person(X).
        {}::smokes(X) :- friend(X,Y), smokes(Y).
        smokes(X) :- stress(X).
        {}::ill(X); {}::fit(X) :- smokes(X).
        query(smokes(X)) :- person(X). query(ill(X)) :- person(X). query(fit(X)) :- person(X).
    """
    truth, rng = [0.2, 0.4, 0.5, 0.3], random.Random(1)
    worlds = Program(model.format(*truth)).sample(5000, seed=1)
    examples = [{a: v for a, v in world.items() if rng.random() < 0.7} for world in worlds]
    assert learn(model.format(*["t(_)"] * 4), examples).values == pytest.approx(truth, abs=0.03)


def test_compact_forms():
    model = """:- use_module(library(cpd)).
        0.5::r. 0.5::s.
        a ~ table([r], [[true]-t(_), [false]-t(_)]).
        b ~ tree(if(r, t(_), 0.5)).
        c ~ noisy_or(t(_), [t(_)*r]).
        d ~ logistic(t(_) + 1.0*s - t(_)*r).
    """
    examples = seen((1, "r -s a b -c d"), (2, "r -s a -b c -d"), (1, "r -s -a -b c -d"))
    examples += seen((1, "-r -s a c d"), (1, "-r -s -a -c -d"))
    learnt = learn(model, examples)
    assert learnt.values == pytest.approx([0.75, 0.5, 0.25, 0.5, 0.5, 0, math.log(3)], abs=1e-4)
    again = Program(learnt.text()).marginals(list("abcd"), {"r": True, "s": False})
    assert [*again.values()] == pytest.approx([0.75, 0.25, 0.75, 0.25], abs=1e-4)


def test_logistic_weights_are_those_of_logistic_regression():
    rng = random.Random(2)
    rows = [(rng.randrange(20, 80), rng.random() < 0.5) for _ in range(200)]
    ill = [rng.random() < 1 / (1 + math.exp(3 - 0.05 * age - smokes)) for age, smokes in rows]
    program = Program(
        ":- use_module(library(cpd)). 0.5::smokes(P) :- age(P,_)."
        " ill(P) ~ logistic(t(_) + t(_)*A + t(_)*smokes(P)) :- age(P,A)."
    ).add_facts("age", [(n, age) for n, (age, _) in enumerate(rows)])
    examples = [{f"smokes({n})": row[1], f"ill({n})": ill[n]} for n, row in enumerate(rows)]
    features, weights = np.array([(1, *row) for row in rows], float), np.zeros(3)
    for _ in range(20):  # Newton's method
        p = 1 / (1 + np.exp(-features @ weights))
        weights += np.linalg.solve(features.T * p * (1 - p) @ features, features.T @ (ill - p))
    assert program.learn(examples).values == pytest.approx(weights, abs=1e-4)


def test_examples_that_need_little_of_a_part_give_the_same_weights(monkeypatch):
    model = "t(0.4)::cheat. t(0.7)::win(_) :- cheat. t(0.2)::win(_) :- \\+cheat."
    rng, examples = random.Random(3), []
    for game in range(0, 300, 5):
        chance = rng.choice([0.1, 0.9])
        examples.append({f"win({game + n})": rng.random() < chance for n in range(5)})
    whole = learn(model, examples)
    monkeypatch.setattr(structures, "MUCH_WORK", 0)
    cut = learn(model, examples)
    assert cut.history[:3] == pytest.approx(whole.history[:3])
    assert cut.values == pytest.approx(whole.values, abs=1e-5)


@pytest.mark.parametrize("engine", ["bdd", "tree"])
def test_pooled_families_give_the_same_weights(engine, monkeypatch):
    model = """
        t(0.3)::ill(_,_). t(0.4)::ill(F,P) :- link(F,Q,P), ill(F,Q).
        link(F,Q,P) :- between(0,3,Q), P =\\= Q, (F * 37) >> (3*P + Q) /\\ 1 =:= 1.
        both(F) :- ill(F,0), ill(F,1).
    """
    rng = random.Random(6)
    examples = [{f"ill({f},{p})": rng.random() < 0.5 for p in range(4)} for f in range(40, 70)]
    examples += examples[:5]
    together = learn(model, examples, max_steps=3, engine=engine)
    with pytest.raises(ImpossibleEvidenceError, match="example 13 is"):
        odd = {"both(99)": True, "ill(99,1)": False}
        learn(model, [*examples[:12], odd, *examples[12:], odd | {"ill(99,2)": True}])
    monkeypatch.setattr(pooling, "RARE", 0)
    assert learn(model, examples, max_steps=3).history == pytest.approx(together.history)


@pytest.fixture(params=["threads", "processes", "dask"])
def workers(request):
    if request.param == "processes":
        yield {"jobs": 2}
    elif request.param == "threads":
        with ThreadPoolExecutor(3) as threads:
            yield {"executor": threads}
    else:
        dask = pytest.importorskip("distributed")
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with dask.LocalCluster(2, **options) as cluster, dask.Client(cluster) as client:
            yield {"jobs": 2, "executor": client.get_executor()}


def test_workers_change_no_digit(monkeypatch, workers):
    monkeypatch.setattr(expectation, "BATCH_CASES", 8)
    monkeypatch.setattr(expectation, "ERRAND_CELLS", 1)
    rng = random.Random(5)
    model = RandomModel(rng)
    lesson = model.text(), model.examples(rng, 100)
    options = {"max_steps": 6, "restarts": 1, "seed": 4}
    alone, shared = learn(*lesson, **options), learn(*lesson, **options, **workers)
    assert (shared.values, shared.history) == (alone.values, alone.history)


@pytest.mark.parametrize(
    ("model", "example", "options", "error", "words"),
    [
        ("0.5::a.", {"a": True}, {}, ModelError, "no weight to learn"),
        ("t(1.5)::a.", {"a": True}, {}, ModelError, "probability to start from"),
        ("t(_,X)::a.", {"a": True}, {}, ModelError, "has no value"),
        ("P::a :- P = t(0.5).", {"a": True}, {}, ModelError, "computes a weight"),
        ("t(_,X)::a(X); t(_)::b(X) :- between(1,2,X).", {"a(_)": True}, {}, ModelError, "same var"),
        ("t(_)::a.", {"aa": True}, {}, ModelError, "unknown predicate aa/0"),
        ("t(_)::a. b :- \\+b, a.", {"b": True}, {}, ModelError, "cycle through negation"),
        ("t(_)::a. b :- a.", {"a": True, "b": False}, {}, ImpossibleEvidenceError, "example 1"),
        ("t(_)::a(1).", {"a(2)": True}, {}, ImpossibleEvidenceError, r"a\(2\) never holds"),
        ("t(_)::a.", {"a": None}, {}, InputError, "observe nothing"),
        ("t(_)::a.", {"a": 0.5}, {}, InputError, "truth values"),
        ("t(_)::a.", {"a": True}, {"prior": -1}, InputError, "prior"),
        ("t(_)::a.", {"a": True}, {"leak": 2}, InputError, "leak"),
        ("t(_)::a.", {"a": True}, {"engine": "sdd"}, InputError, "engine"),
    ],
)
def test_refusals(model, example, options, error, words):
    with pytest.raises(error, match=words):
        learn(model, [example], **options)


def test_the_engines_agree_on_a_network_with_many_patterns_of_evidence():
    model = network(14, seed=1)
    worlds, rng = Program(model(str)).sample(200, seed=1), random.Random(1)
    examples = [{a: v for a, v in world.items() if rng.random() < 0.7} for world in worlds]
    text = model(lambda _: "t(_)")
    bdd, tree = (learn(text, examples, max_steps=2, engine=engine) for engine in ("bdd", "tree"))
    assert bdd.history == pytest.approx(tree.history)
