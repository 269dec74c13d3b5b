"""library(cpd), against the formulas that its forms stand for."""

import math
import random
from itertools import product

import numpy as np
import pytest

from hybrid import HybridError, LimitError, NegativeCycleError, Program, Term, Variable
from hybrid.bridge.model import Question, ground_file
from hybrid.engines.tree import builder, selector


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def parents(priors):
    return "".join(f"{p!r}::p({i}).\n" for i, p in enumerate(priors))


def expectation(priors, value):
    return sum(
        value(world)
        * math.prod(p if true else 1 - p for p, true in zip(priors, world, strict=True))
        for world in product([True, False], repeat=len(priors))
    )


def logistic(intercept, weights):
    summands = "".join(f" + {weight!r}*p({i})" for i, weight in enumerate(weights))
    return f"c ~ logistic({intercept}{summands})."


def random_tree(rng, depth, size):
    """Its text, and its probability in a world."""
    if not depth:
        leaf = rng.random()
        return repr(leaf), lambda _: leaf
    test, depths = rng.randrange(size), [depth - 1, rng.randrange(min(depth, 3))]
    rng.shuffle(depths)
    (left, then), (right, otherwise) = (random_tree(rng, each, size) for each in depths)
    return f"if(p({test}),{left},{right})", lambda w: then(w) if w[test] else otherwise(w)


def random_form(rng, form, size):
    if form == "table":
        rows = {world: rng.random() for world in product([True, False], repeat=size)}
        written = [f"{str(list(world)).lower()}-{p!r}" for world, p in rows.items()]
        rng.shuffle(written)
        names = ",".join(f"p({i})" for i in range(size))
        return f"c ~ table([{names}], [{','.join(written)}]).", rows.__getitem__
    if form == "tree":
        text, value = random_tree(rng, rng.randrange(100), size)
        return f"c ~ tree({text}).", value
    weights = [round(rng.random(), rng.choice([1, 16])) for _ in range(size)]
    if form == "noisy_or":
        causes = ",".join(f"{weight}*p({i})" for i, weight in enumerate(weights))
        misses = 1 - np.array(weights)
        return f"c ~ noisy_or(0.1, [{causes}]).", lambda w: 1 - 0.9 * misses[list(w)].prod()
    weights = [rng.choice([-3, 2]) * weight for weight in weights]
    return logistic(-0.5, weights), lambda w: sigmoid(np.dot(weights, w) - 0.5)


@pytest.mark.parametrize("form", ["table", "tree", "noisy_or", "logistic"])
@pytest.mark.parametrize("seed", range(10))
def test_each_form_means_its_formula(form, seed):
    rng = random.Random(seed)
    priors = [rng.choice([rng.random(), rng.random(), 1.0, 0.0]) for _ in range(rng.randint(1, 6))]
    text, value = random_form(rng, form, len(priors))
    found = Program(parents(priors) + text).probability("c")
    assert found == pytest.approx(expectation(priors, value), rel=1e-12)


def bushy_tree(rng, leaves, tests, leaf):
    """Its text, and its probability if each test is a coin of 0.4."""
    if leaves == 1 or not tests:
        return leaf()
    test, some = rng.choice(tests), rng.randrange(1, leaves)
    others = [other for other in tests if other != test]
    (left, p), (right, q) = (bushy_tree(rng, n, others, leaf) for n in (some, leaves - some))
    return f"if({test},{left},{right})", 0.4 * p + 0.6 * q


def test_a_tree_that_tests_many_parents_in_many_orders():
    rng = random.Random(1)

    def leaf():
        chance = rng.choice([0, 1, rng.random(), rng.random()])
        return repr(chance), chance

    text, expected = bushy_tree(rng, 1000, [f"p({i})" for i in range(60)], leaf)
    program = Program(f"{parents([0.4] * 60)} c ~ tree({text}). 0.5::d :- c. 0.1::d.")
    found = program.probability("c", {"d": True})
    assert found == pytest.approx(0.55 * expected / (0.1 + 0.45 * expected), rel=1e-12)


def test_a_variable_for_the_leaf_changes_no_answer(monkeypatch):
    trees = []

    def counted(*arguments):
        trees.append(selector.decision_tree(*arguments))
        return trees[-1]

    monkeypatch.setattr(selector, "FEW_PARENTS", 1)
    monkeypatch.setattr(builder, "decision_tree", counted)
    tests = [*(f"p({i})" for i in range(7)), "sky(sun)", "sky(rain)", "g"]
    leaves = ["[a-0.2,b-0.8]", "[a-1]", "[b-0.3]", "[a-0]"]
    for seed in range(12):
        rng = random.Random(seed)
        text, _ = bushy_tree(rng, 25, tests, lambda rng=rng: (rng.choice(leaves), 0))
        program = Program(f"{WEATHER}{parents([0.4] * 7)} 0.7::g :- p(0). c(_) ~ tree({text}).")
        question = ["c(_)", "p(_)", "sky(_)"], {"c(b)": False}
        expected = dict(program.marginals(*question, engine="bdd"))
        assert dict(program.marginals(*question, engine="tree")) == pytest.approx(expected, 1e-12)
    assert sum(map(bool, trees)) >= 6


@pytest.mark.parametrize(
    ("size", "intercept", "scale"), [(20, 0.3, 2), (14, -60, 1), (15, 0, 0.01)]
)
def test_a_logistic_with_too_many_sums_to_list_is_right_to_rounding(size, intercept, scale):
    rng = random.Random(size)
    priors = [rng.random() for _ in range(size)]
    weights = [rng.uniform(-scale, scale) for _ in range(size)]
    sums, shares = np.array([float(intercept)]), np.array([1.0])
    for prior, weight in zip(priors, weights, strict=True):
        sums, shares = np.r_[sums, sums + weight], np.r_[shares * (1 - prior), shares * prior]
    joint = shares * sigmoid(sums)
    program = Program(parents(priors) + logistic(intercept, weights))
    found = program.marginals(f"p({size - 1})", {"c": True})
    assert math.exp(found.log_evidence) == pytest.approx(joint.sum(), rel=1e-12, abs=0)
    assert [*found.values()] == pytest.approx([joint[len(joint) // 2 :].sum() / joint.sum()], 1e-12)


@pytest.mark.parametrize("size", [2, 14])
def test_the_rare_miss_of_a_logistic_keeps_its_digits(size):
    weights = [random.Random(i).random() for i in range(size)]
    program = Program(parents([0.5] * size) + logistic(50, weights))
    expected = math.exp(-50) * math.prod((1 + math.exp(-weight)) / 2 for weight in weights)
    assert program.probability("\\+c") == pytest.approx(expected, rel=1e-10, abs=0)
    assert all(world["c"] for world in program.sample(3, "c"))


def test_instances_of_a_wide_logistic_are_independent_given_their_parents():
    weights = [random.Random(i).random() for i in range(13)]
    sure = "".join(f"p({i}) :- x.\n" for i in range(13))
    program = Program("0.3::x.\n" + sure + logistic(-6, weights).replace("c ~", "c(_) ~"))
    expected = 0.3 * sigmoid(sum(weights) - 6) ** 2 + 0.7 * sigmoid(-6) ** 2
    assert program.probability("c(1), c(2)") == pytest.approx(expected, rel=1e-12)


WEATHER = "0.5::sky(sun); 0.3::sky(rain); 0.2::sky(snow). 0.4::f(1). 0.5::f(2). "


@pytest.mark.parametrize(
    ("clause", "goal", "expected"),
    [
        ("c ~ table([sky(_)], [[sun]-0.1, [rain]-0.8, [snow]-1/2]).", "c", 0.39),
        ("c ~ table([f(_)], [[true]-0.5, [false]-0]).", "c", 0.35),
        ("b(_) ~ tree([true-0.3, false-0.7]). c ~ table([b(_)], [[true]-1, [false]-0]).", "c", 0.3),
        ("c ~ table([], [[]-0.3]).", "c", 0.3),
        ("c(P) ~ table([f(1)], [[true]-P, [false]-1-P]).", "c(0.1)", 0.58),
        ("c(D,_) ~ tree(if(f(D), [a-0.2, b-0.8], [a-0.9])) :- between(1,2,D).", "c(2,a)", 0.55),
        ("c ~ tree(if((f(X), X > 1), 0.5, 0)).", "c", 0.25),
        ("c ~ noisy_or(0, [0.5*f(_)]).", "c", 1 - 0.8 * 0.75),
        ("c ~ noisy_or(0, [0.5*(\\+f(1))]) :- sky(sun).", "c", 0.15),
        ("c ~ logistic(f(_)).", "c", 0.3 * 0.5 + 0.5 * sigmoid(1) + 0.2 * sigmoid(2)),
        ("c ~ logistic(-2*f(1)*f(2)).", "c", 0.8 * 0.5 + 0.2 * sigmoid(-2)),
        ("w(3). c ~ logistic(W*w(W) - 1/2).", "c", sigmoid(2.5)),
        ("c(Age) ~ logistic(log(2) - 0.1*Age).", "c(30)", sigmoid(math.log(2) - 3)),
        ("c ~ logistic(-1000 + 2000*f(1)).", "c", 0.4),
        ("c(0). c(T) ~ logistic(-50 + 100*c(S)) :- T > 0, S is T-1.", "c(200)", 1),
    ],
)
def test_variables_values_and_contexts(clause, goal, expected):
    assert Program(WEATHER + clause).probability(goal) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("clause", "words"),
    [
        ("c ~ table([f(1),f(2)], [[true,true]-1, [true,false]-1]).", "[false, true] is missing"),
        ("c ~ table([f(1)], [[true]-1, [false]-1, [true]-0]).", "row [true] is repeated"),
        ("c ~ table([f(1)], []).", "row [true] is missing"),
        ("c ~ table([f(1)], [[true, true]-1]).", "row [true, true] must have one value"),
        ("c ~ table([f(1)], [[true]-1, [flase]-1]).", "row [flase] has flase"),
        ("c ~ table([f(1)], [[true]-1.5, [false]-1]).", "1.5, in the row [true]"),
        ("c ~ table([f(1)], [true-1, false-1]).", "not a row"),
        ("c ~ table([sky(_)], [[sun]-1, [rain]-1]).", "rows for the value snow are missing"),
        ("c(_) ~ table([f(1)], [[true]-[a-0.5, b-1], [false]-[a-1]]).", "[true] add up to 1.5"),
        ("c(_) ~ table([f(1)], [[true]-[a-0.1, a-0.6], [false]-[a-1]]).", "value a is repeated"),
        ("c(_) ~ tree(if(f(1), [a-1], 0.5)).", "cannot both be entries"),
        ("c ~ tree([a-1]).", "no argument to take its value"),
        ("c ~ tree(if(f(1), 0.5)).", "not a branch"),
        ("c ~ tree(if(f(X), if(sky(X), 1, 0), 0)).", "shares a variable"),
        ("d(X) ~ tree(if(f(X), 0.5, 0.1)). c :- d(_).", "d/1 is called with an unbound"),
        ("c ~ noisy_or(0.1, [f(1)]).", "not a cause"),
        ("c ~ noisy_or(2, []).", "2, in the leak"),
        ("c ~ logistic(_*f(1)).", "not a finite number"),
        ("c ~ noisyor(0.1, []).", "not a form"),
    ],
)  # fmt: skip
def test_errors_name_their_cause_and_line(clause, words):
    with pytest.raises(HybridError) as raised:
        Program(f"{WEATHER}\n{clause}").probability("c")
    assert words in raised.value.message
    assert raised.value.position.line == 2


def test_the_parents_may_be_private_to_a_module(model_file):
    model_file(":- module(inner, [c/0]). 0.4::p. c ~ logistic(100*p - 50).", "inner.pl")
    program = Program.from_file(model_file(":- use_module(inner). p. query(c)."))
    assert program.marginals()["c"] == pytest.approx(0.4)


def test_a_cycle_through_a_logistic_is_refused():
    with pytest.raises(NegativeCycleError):
        Program("a ~ logistic(2*b). b ~ logistic(2*a).").probability("a")


def test_structure_pays_off(model_file):
    def size(text):
        program = ground_file(model_file(text), Question(["c"])).program
        return sum(len(body) + 1 for dnf in program.rules for body in dnf)

    priors = parents([0.5] * 300)
    causes = ",".join(f"0.1*p({i})" for i in range(300))
    tests = "".join(f"if(p({i}),0.1," for i in range(300))
    assert size(f"{priors}c ~ noisy_or(0.1, [{causes}]).") < 10 * 300
    assert size(f"{priors}c ~ tree({tests}0.2{')' * 300}).") < 40 * 300
    certain = "p(I) :- I mod 2 =:= 0.\n"
    assert size(certain + logistic(0, [random.Random(i).random() for i in range(300)])) < 5


def test_a_learnable_logistic_labels_each_row_with_its_features(model_file):
    path = model_file("0.5::a. b. z :- fail. c ~ logistic(t(_) - t(0.5)*a + 2*b + t(_)*z).")
    grounding = ground_file(path, Question(["c"], open_labels=["learnable"]))
    rows = [origin.labels[0].args[0].args for origin in grounding.origins if origin.labels]
    features = sorted([weight.args[2] for weight in weights] for _, weights in rows)
    assert features == [[1.0, -1.0, 0.0], [1.0, 0.0, 0.0]]
    assert {offset for offset, _ in rows} == {2.0}
    written = [weight.args[:2] for weight in rows[0][1]]
    assert written[:2] == [(0, Term("t", Variable(1))), (1, Term("t", 0.5))]


def test_too_many_learnable_rows_are_refused(model_file):
    summands = " + ".join(f"t(_)*p({i})" for i in range(30))
    path = model_file(f"{parents([0.5] * 30)}c ~ logistic({summands}).")
    with pytest.raises(LimitError, match="65,536"):
        ground_file(path, Question(["c"], open_labels=["learnable"]))
