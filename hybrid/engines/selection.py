"""Chooses the engine for one part of a problem."""

from hybrid.engines.bdd.compiled import CompiledBdd
from hybrid.engines.protocol import Compiled, EngineName, Problem


def compile_part(problem: Problem, engine: EngineName) -> Compiled:
    """Compile a simplified problem: one independent part, or many small ones together.

    Its queries are distinct and none is `TRUE`; the same holds for its observed atoms.
    """
    return CompiledBdd(problem, engine)
