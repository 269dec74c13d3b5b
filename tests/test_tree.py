"""The junction tree, against enumeration, the BDD engine and closed forms."""

import math
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from hybrid import job
from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Problem
from hybrid.engines.tree.encoding import encode
from hybrid.engines.tree.flat import FlatTree
from hybrid.engines.tree.levels import LevelMaps, orders
from hybrid.engines.tree.limits import NeedsDiagram
from hybrid.engines.tree.network import order_count
from hybrid.engines.tree.scalar import scalar_marginals
from hybrid.engines.tree.search import TreeSearch
from hybrid.engines.tree.stacked import StackedTree
from hybrid.errors import LimitError
from hybrid.ground.simplify import simplify
from tests import structures
from tests.engine_checks import check_every_method, close
from tests.worlds import Builder, Oracle, random_evidence, random_problem


def tree(problem, known=None):
    """The tree alone, with no diagram to fall back on."""
    search = TreeSearch(problem, known or {})
    search.improve()
    return search.build()


@pytest.mark.parametrize("engine", ["tree", "auto"])
def test_every_method_agrees_with_enumeration(engine):
    for seed in range(1000, 1080):
        problem = random_problem(seed)
        check_every_method(compile_problem(problem, engine), problem, seed, cases=3)


def test_unsimplified_programs_with_evidence_built_in():
    answered = 0
    for seed in range(300):
        problem, rng = random_problem(seed), random.Random(seed)
        evidence = random_evidence(rng, problem)
        known = {atom: value for atom, value in evidence.items() if rng.random() < 0.7}
        total, expected = Oracle(problem).marginals(problem.program.weights, evidence)
        try:
            result = tree(problem, known).marginals(problem.program.weights, evidence)
        except NeedsDiagram:
            continue
        answered += 1
        assert math.exp(result.log_evidence) == close(total)
        assert not total or result.probabilities == close(expected)
    assert answered > 285


def test_every_method_with_evidence_built_in():
    for seed in range(5030, 5070):
        rng = random.Random(seed)
        network = structures.bayesian_network(random.Random(seed), nodes=4, most_worlds=300)
        problem = random_problem(seed) if seed % 3 else network.problem
        known = random_evidence(rng, problem)
        compiled = tree(problem, known)
        if not compiled.plan.network.signed:
            check_every_method(compiled, problem, seed, cases=2, known=known)


def test_a_gradient_through_levels_with_weights_for_each_case():
    builder = Builder()
    start, first, second = builder.coin(0.4), builder.atom(), builder.atom()
    builder.rule(first, start)
    builder.rule(first, second, builder.coin(0.7))
    builder.rule(second, first, builder.coin(0.3))
    alone = builder.atom([builder.coin(0.2)])
    problem = Problem(builder.program(), (), (second, alone))
    known, weights = {second: True, alone: True}, problem.program.weights
    signs = dict.fromkeys(known, np.ones(2, np.int8))
    found = tree(problem, known).gradient(np.array([weights, weights]).T, signs)
    assert found.values[:, 1].tolist() == close(Oracle(problem).gradient(weights, known))


def test_small_networks_agree_with_enumeration():
    for seed in range(25):
        problem = structures.bayesian_network(random.Random(seed), nodes=4, most_worlds=300).problem
        check_every_method(tree(problem), problem, seed, cases=3)


@pytest.mark.parametrize("make", [structures.tangle, structures.wide_rules])
def test_larger_programs_agree_with_diagrams(make):
    for seed in range(25):
        rng = random.Random(seed)
        problem = make(rng)
        weights, evidence = problem.program.weights, random_evidence(rng, problem)
        signs = {atom: np.array([2 * value - 1, 0], np.int8) for atom, value in evidence.items()}
        ours, theirs = tree(problem), compile_problem(problem, "bdd")
        for method in "batch_marginals", "gradient":
            found, expected = (
                getattr(engine, method)(np.array(weights)[:, None], signs)
                for engine in (ours, theirs)
            )
            assert np.exp(found.log_evidence) == close(np.exp(expected.log_evidence))
            possible = expected.log_evidence > -math.inf
            assert found.values[:, possible] == close(expected.values[:, possible])


@pytest.mark.parametrize("small_step", [0, 40, 2048])
def test_the_three_ways_to_marginals_agree(small_step, monkeypatch):
    monkeypatch.setattr("hybrid.engines.tree.flat._SMALL_STEP", small_step)
    impossible = 0
    for seed in range(small_step, small_step + 12):
        rng = random.Random(seed)
        problem = structures.bayesian_network(rng, nodes=14).problem if seed % 2 else None
        problem = problem or structures.wide_rules(rng)
        plan = tree(problem).plan
        if plan.network.signed:
            continue
        flat, stacked = FlatTree(problem, plan), StackedTree(problem, plan)
        skewed = [
            weight**2 / sum(other**2 for other in choice)
            for choice in problem.program.choices
            for weight in choice
        ]
        for weights in problem.program.weights, skewed, skewed:
            evidence = random_evidence(rng, problem)
            log_evidence, expected = stacked.marginals(weights, evidence)
            impossible += log_evidence == -math.inf
            scalar = scalar_marginals(problem, plan, weights, evidence)
            for found in scalar, flat.marginals(weights, evidence):
                assert math.exp(found.log_evidence) == close(math.exp(log_evidence))
                assert found.probabilities == close(expected)
    assert 0 < impossible < 25


def test_a_small_tree_answers_without_numpy():
    script = (
        "import sys, hybrid\n"
        "model = hybrid.Program('0.5::a. 0.4::b :- a. 0.2::b. evidence(b). query(a).')\n"
        "print(round(model.marginals(engine='tree')['a'], 6), 'numpy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [str(round(0.52 / 0.72, 6)), "False"]


@pytest.mark.parametrize("simplified", [False, True])
def test_the_values_of_a_node_become_one_variable(simplified):
    whole = []
    for seed in range(30):
        problem, nodes = structures.bayesian_network(random.Random(seed), nodes=25)
        program, roots = problem.program, {atom: atom for atom in problem.queries}
        if simplified:
            program, roots = simplify(program, problem.queries)
        network = encode(Problem(program, tuple(set(map(abs, roots.values())))), {})
        conditions = {atom for dnf in problem.program.rules for body in dnf for atom in body}
        for values in filter(conditions.issuperset, nodes):
            variables = {network.tests[abs(roots[atom])][0] for atom in values}
            whole.append(sum(network.sizes[variable] > 1 for variable in variables) <= 1)
    assert len(whole) > 300
    assert whole.count(False) <= 2  # siblings with the same certain rows can be mistaken


def test_evidence_that_is_built_in_keeps_a_network_narrow():
    for seed in range(12):
        rng = random.Random(seed)
        problem, nodes = structures.bayesian_network(rng, nodes=25)
        known = {rng.choice(values): True for values in [*nodes[:2], *rng.sample(nodes, 3)]}
        problem = Problem(problem.program, problem.queries, tuple(known))
        assert tree(problem, known).plan.work <= 2 * tree(problem).plan.work


def test_long_bodies_share_their_common_start():
    builder = Builder()
    applies = [builder.atom([builder.coin(0.1), builder.coin(0.5)]) for _ in range(150)]
    fires = [builder.atom([atom, *[-a for a in applies[:n]]]) for n, atom in enumerate(applies)]
    problem = Problem(builder.program(), tuple(random.Random(0).sample(fires, len(fires))))
    compiled = tree(problem)
    assert compiled.plan.work < 1000 * len(fires)
    result = compiled.marginals(problem.program.weights, {})
    assert result.probabilities == close([0.05 * 0.95 ** fires.index(q) for q in problem.queries])


def test_a_long_chain_takes_few_steps_and_does_not_underflow():
    model = structures.hidden_chain(2000)
    compiled = tree(model.problem)
    result = compiled.marginals(model.problem.program.weights, model.evidence)
    assert len(compiled.plan.steps) < 80
    assert result.log_evidence == close(model.log_evidence)
    assert result.probabilities[-1] == close(model.last_state)


def test_a_wide_noisy_or_is_linear():
    builder = Builder()
    causes = [builder.coin(0.5) for _ in range(3000)]
    effect = builder.atom(*[(cause, builder.coin(0.5)) for cause in causes])
    problem = Problem(builder.program(), tuple(causes), (effect,))
    compiled = tree(problem)
    result = compiled.marginals(problem.program.weights, {effect: False})
    assert compiled.plan.work < 100 * len(causes)
    assert result.log_evidence == close(len(causes) * math.log(0.75))
    assert result.probabilities == close([1 / 3] * len(causes))


def test_a_cell_far_below_its_neighbours_is_kept():
    builder = Builder()
    odd = builder.coin(0.5)
    signs = [builder.atom([odd, builder.coin(1e-10)], [-odd, builder.coin(0.5)]) for _ in range(99)]
    proof = builder.atom([odd, builder.coin(0.5)])
    problem = Problem(builder.program(), (odd,), (*signs, proof))
    compiled, weights = tree(problem), problem.program.weights
    evidence = dict.fromkeys(problem.observed, True)
    expected = 99 * math.log(1e-10) + math.log(0.25)
    for _ in "first", "again":
        assert compiled.marginals(weights, evidence) == (close(expected), [1])
    assert not compiled.sample(weights, evidence, 20, np.random.default_rng(0))[0].any()
    assert compiled.best_world(weights, evidence).picks[0] == 0


def loop(cause):
    builder = Builder()
    start, first, second = builder.coin(cause), builder.atom(), builder.atom()
    builder.rule(first, start)
    builder.rule(first, second, builder.coin(0.7))
    builder.rule(second, first, builder.coin(0.3))
    return Problem(builder.program(), (first, second), (start, first))


@pytest.mark.parametrize("power", [*range(1, 21), 200])
def test_cancellation_never_reaches_the_result(power):
    problem = loop(10.0**-power)
    result = compile_problem(problem, "tree").marginals(problem.program.weights, {})
    assert result.probabilities == close([10.0**-power, 0.3 * 10.0**-power])


def test_signed_tables_know_a_true_zero():
    problem = loop(0.4)
    (start, first), weights = problem.observed, problem.program.weights
    compiled = tree(problem)
    assert compiled.marginals(weights, {start: False}).probabilities == [0, 0]
    assert compiled.marginals(weights, {start: False, first: True}).log_evidence == -math.inf


def test_level_tables_have_a_cell_for_each_weak_order():
    assert list(map(order_count, range(7))) == [1, 3, 11, 51, 299, 2163, 18731]

    def weak_order(levels, top):
        ranks = sorted({0, top, *levels})
        return tuple(map(ranks.index, (*levels, top)))

    def cells(atoms, kept):
        places, top = orders(atoms)
        return list(map(weak_order, places[kept].T.tolist(), top.tolist()))

    assert set(cells(4, range(4))) == {weak_order(x, 5) for x in product(range(6), repeat=4)}
    numbers = np.arange(order_count(4))[:, None]
    smaller = cells(4, range(4))
    for gone in range(5):
        targets = LevelMaps().spread(numbers, ((5, gone),))[:, 0]
        assert [smaller[t] for t in targets] == cells(5, [p for p in range(5) if p != gone])


def test_an_empty_batch_has_no_columns():
    problem = loop(0.4)
    evidence = {problem.observed[0]: np.zeros(0, np.int8)}
    result = tree(problem).batch_marginals(np.array(problem.program.weights)[:, None], evidence)
    assert result.values.shape == (2, 0)


def test_tables_that_do_not_fit_are_refused():
    problem = structures.grid(14)
    token = job.current_job.set(job.Job(memory_limit=200_000))
    try:
        with pytest.raises(LimitError, match=r"hybrid bounds.*hybrid sample --estimate"):
            compile_problem(problem, "tree").marginals(problem.program.weights, {})
    finally:
        job.current_job.reset(token)
