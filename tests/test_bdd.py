import pytest

from hybrid.engines.bdd.compiled import CompiledBdd
from hybrid.engines.compiler import compile_problem
from tests.engine_checks import check_every_method
from tests.worlds import random_problem


@pytest.mark.parametrize("engine", ["bdd", "pyeda"])
@pytest.mark.parametrize("compile_with", [compile_problem, CompiledBdd])
def test_every_method_agrees_with_enumeration(compile_with, engine):
    for seed in range(100):
        problem = random_problem(seed)
        check_every_method(compile_with(problem, engine), problem, seed)
