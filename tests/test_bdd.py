import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from pyeda.boolalg import bdd as pyeda

from hybrid.engines.bdd import oxidd_manager
from hybrid.engines.bdd.compiled import CompiledBdd
from hybrid.engines.bdd.conditioning import Switches
from hybrid.engines.bdd.diagram import TRUE_NODE
from hybrid.engines.bdd.order import Planner, estimate
from hybrid.engines.bdd.pyeda_manager import to_pyeda
from hybrid.engines.bdd.workshop import build_diagram
from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Problem
from hybrid.errors import LimitError
from hybrid.job import Job, current_job
from tests.engine_checks import check_every_method, close
from tests.worlds import Builder, random_problem, worlds


def marginals(builder, queries, evidence=None, engine="bdd"):
    program, evidence = builder.program(), evidence or {}
    compiled = compile_problem(Problem(program, tuple(queries), tuple(evidence)), engine)
    return compiled.marginals(program.weights, evidence)


def lattice(size, steps):
    """Corner to corner over edges of probability 1/2, which are given in a random order."""
    b = Builder()
    reaches = {point: b.atom() for point in product(range(size), repeat=2)}
    b.rule(reaches[size - 1, size - 1])
    edges = [((x, y), (x + dx, y + dy)) for x, y in reaches for dx, dy in steps]
    random.Random(1).shuffle(edges)
    coins = {}
    for here, there in edges:
        if there in reaches:
            edge = frozenset([here, there])
            coins[edge] = coins.get(edge) or b.coin(0.5)
            b.rule(reaches[here], coins[edge], reaches[there])
    return Problem(b.program(), (reaches[0, 0],))


MESH = [(1, 0), (0, 1), (-1, 0), (0, -1)]


@pytest.mark.parametrize("engine", ["bdd", "pyeda"])
@pytest.mark.parametrize("compile_with", [compile_problem, CompiledBdd])
def test_every_method_agrees_with_enumeration(compile_with, engine):
    for seed in range(80):
        problem = random_problem(seed)
        check_every_method(compile_with(problem, engine), problem, seed)


def test_the_paths_for_large_diagrams_agree_with_enumeration(monkeypatch):
    monkeypatch.setattr(oxidd_manager, "MANY_NODES", -1)
    monkeypatch.setattr(Switches, "indicated", lambda *_: None)
    monkeypatch.setattr(Planner, "quick", lambda planner: planner.candidates()[-1].choices)
    for seed in range(100, 150):
        problem = random_problem(seed, max_atoms=14)
        check_every_method(CompiledBdd(problem, "bdd"), problem, seed)


def test_two_thousand_observations_do_not_underflow():
    b = Builder()
    biased = b.coin(0.5)
    tosses = [b.atom([biased, b.coin(0.6)], [-biased, b.coin(0.5)]) for _ in range(2000)]
    evidence = {toss: number < 1100 for number, toss in enumerate(tosses)}
    odds = math.exp(1100 * math.log(1.2) + 900 * math.log(0.8))
    posterior, log_evidence = odds / (1 + odds), 2001 * math.log(0.5) + math.log(1 + odds)
    program = b.program()
    compiled = compile_problem(Problem(program, (biased,), tuple(tosses)), "bdd")

    assert compiled.marginals(program.weights, evidence) == (
        close(log_evidence),
        close([posterior]),
    )
    column = np.array(program.weights)[:, None]
    batch = {toss: np.array([2 * seen - 1], np.int8) for toss, seen in evidence.items()}
    assert compiled.batch_marginals(column, batch).values[0, 0] == close(posterior)
    assert compiled.gradient(column, batch).values[0, 0] == close(2 * posterior)
    picks = compiled.sample(program.weights, evidence, 400, np.random.default_rng(0))
    assert np.mean(picks[0] == 0) == pytest.approx(posterior, abs=0.1)
    best = 2001 * math.log(0.5) + 2000 * math.log(0.6)
    assert compiled.best_world(program.weights, evidence).log_probability == close(best)


@pytest.mark.parametrize("engine", ["bdd", "pyeda"])
def test_tiny_values_survive(engine):
    b = Builder()
    common, rare, _, _ = b.choice(1.0, 1e-18, 3e-18, 0.0)
    other = b.atom([-common])
    assert marginals(b, [rare, other], {}, engine).probabilities == close([1e-18, 4e-18])
    assert marginals(b, [rare], {common: False}, engine).probabilities == close([0.25])


def test_many_small_parts_are_pooled_and_keep_their_places():
    b = Builder()
    causes = [b.coin(n / 1000) for n in range(1, 1000)]
    evidence = {b.atom([cause], [b.coin(0.5)]): True for cause in causes[::2]}
    expected = [2 * n / (1000 + n) if n % 2 else n / 1000 for n in range(1, 1000)]
    assert marginals(b, causes, evidence).probabilities == close(expected)


def test_a_deep_derivation_needs_no_recursion():
    b = Builder()
    atom = b.coin(0.9999)
    for _ in range(9_999):
        atom = b.atom([b.coin(0.9999), atom])
    assert marginals(b, [atom]).probabilities == close([0.9999**10_000])


def test_a_wide_disjunction_takes_few_nodes():
    b = Builder()
    heads = b.choice(*[0.001] * 1000)
    assert len(build_diagram(b.program(), heads)) < 11 * 1000


@pytest.mark.parametrize("steps", [MESH, [(1, 0), (0, 1), (1, 1)]])
def test_the_order_comes_from_the_structure(steps):
    assert estimate(lattice(8, steps)).width <= 11


def test_a_mesh_has_its_enumerated_reliability():
    problem = lattice(3, MESH)
    result = CompiledBdd(problem, "bdd").marginals(problem.program.weights, {})
    assert result.probabilities == close([1135 / 4096])


def test_the_memory_limit_is_kept():
    token = current_job.set(Job(memory_limit=2 << 20))
    try:
        with pytest.raises(LimitError, match="more than 2 MB"):
            CompiledBdd(lattice(9, MESH), "bdd")
    finally:
        current_job.reset(token)


def test_diagrams_and_pyeda_objects_hold_in_the_worlds_where_their_literals_do():
    for seed in range(40):
        problem = random_problem(seed, max_worlds=40)
        program = problem.program
        literals = [*problem.queries, *(-atom for atom in problem.observed)]
        diagram = build_diagram(program, literals, on_top=[0])
        tested = [variable.choice for variable in diagram.layout.variables]
        assert 0 not in tested or tested[0] == 0
        objects = to_pyeda(diagram, lambda outcome: f"c{outcome.choice}_{outcome.pick}")
        for picks, true in worlds(program):
            if not all(choice[pick] for choice, pick in zip(program.choices, picks, strict=True)):
                continue
            picked = {f"c{choice}_{pick}" for choice, pick in enumerate(picks)}
            for literal, node, function in zip(literals, diagram.nodes.roots, objects, strict=True):
                while node > TRUE_NODE:
                    pick = picks[diagram.choice(node)]
                    [node] = [child for some, child in diagram.edges(node) if pick in some]
                point = {variable: variable.name in picked for variable in function.support}
                assert node == function.restrict(point).is_one()
                assert node == ((abs(literal) in true) == (literal > 0))


def test_pyeda_is_safe_in_threads_and_its_tables_do_not_grow():
    def answer(seed):
        problem = random_problem(seed)
        return compile_problem(problem, "pyeda").marginals(problem.program.weights, {})

    alone = list(map(answer, range(100)))
    sizes = len(pyeda._VARS), len(pyeda._NODES)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, range(100))) == alone
    assert len(pyeda._VARS) == sizes[0] and len(pyeda._NODES) <= sizes[1]


def test_a_small_model_imports_nothing_heavy():
    script = """if True:
        import sys
        from hybrid.engines.compiler import compile_problem
        from tests.worlds import Builder, Problem
        b = Builder()
        rain = b.coin(0.3)
        wet = b.atom([rain, b.coin(0.8)], [b.coin(0.1)])
        program = b.program()
        compile_problem(Problem(program, (rain,), (wet,))).marginals(program.weights, {wet: True})
        assert not {"numpy", "oxidd._oxidd"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
