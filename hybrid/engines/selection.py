"""Chooses the engine for one part of a problem. docs/tree-engine.md gives the reasons.

Every choice rests on sizes, never on a clock, so it is the same on each run.
"""

from math import log2

from hybrid import job
from hybrid.engines.dispatch import Dispatcher
from hybrid.engines.protocol import Compiled, EngineName, Problem
from hybrid.engines.read_once import MOST_OVERLAP, unfolded
from hybrid.ground.graph import reachable
from hybrid.ground.program import Atom, GroundProgram

FEW_BITS = 12
"""Over this many two-way choices, a diagram is built sooner than a tree is found."""
FEW_ATOMS = 1500


def compile_part(problem: Problem, engine: EngineName) -> Compiled:
    """Compile a simplified problem: one independent part, or many small ones together.

    Its queries are distinct and none is `TRUE`; the same holds for its observed atoms.
    """
    if engine == "auto" and (reason := _why_diagrams_are_easy(problem)):
        job.report(f"engine: bdd, as {reason}")
    elif engine in ("auto", "tree"):
        return Dispatcher(problem, prefer_tree=engine == "tree")
    from hybrid.engines.bdd.compiled import CompiledBdd

    return CompiledBdd(problem, engine)


def _why_diagrams_are_easy(problem: Problem) -> str | None:
    program = problem.program
    if (
        len(program.rules) <= FEW_ATOMS
        and _bits(program, set(range(len(program.choices)))) <= FEW_BITS
    ):
        return "the part has few choices"
    if not problem.observed and _has_simple_queries(problem):
        return "each query uses few choices, or each choice once"
    return None


def _bits(program: GroundProgram, choices: set[int]) -> float:
    possible = (
        len(outcomes) - outcomes.count(0) for outcomes in map(program.choices.__getitem__, choices)
    )
    return sum(map(log2, possible))


def _has_simple_queries(problem: Problem) -> bool:
    program = problem.program
    allowance = MOST_OVERLAP * len(program.rules)
    for query in problem.queries:
        atoms = reachable(program.rules, [query])
        allowance -= len(atoms)
        if allowance < 0 or not (_has_few_choices(program, atoms) or unfolded(program, query)[1]):
            return False
    return True


def _has_few_choices(program: GroundProgram, atoms: list[Atom]) -> bool:
    choices = {program.outcomes[atom].choice for atom in atoms if atom in program.outcomes}
    return len(choices) <= FEW_BITS and _bits(program, choices) <= FEW_BITS
