"""Simplifies a problem, and divides it into pieces that are compiled on their own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from hybrid import job
from hybrid.engines.pieces import Piece, Sum, Whole
from hybrid.engines.protocol import Compiled, EngineName, Evidence, Marginals, Problem
from hybrid.engines.read_once import ReadOnce
from hybrid.ground.graph import derived_components
from hybrid.ground.linearise import linearise_closures
from hybrid.ground.program import Atom, GroundProgram, Literal
from hybrid.ground.simplify import Simplified, simplify
from hybrid.ground.split import independent_parts
from hybrid.ground.transpose import transpose_cycles

FEW_PARTS = 12
"""Up to this many parts are compiled one by one. Of more, the small ones are pooled."""
SMALL_PART = 100
"""Atoms in a part that is pooled with any number of others."""


def compile_problem(problem: Problem, engine: EngineName = "auto") -> Compiled:
    """Raises `hybrid.ground.graph.NegativeCycle` if the roots depend on one."""
    whole = _divided(problem, engine)
    with job.stage("compile"):
        for piece in whole.pieces:
            _ = piece.compiled
    return whole


def solve_apart(
    problem: Problem,
    engine: EngineName,
    evidence: Evidence,
    run_all: Callable[[list[Sum]], Iterable[Marginals]],
) -> Marginals:
    """The marginals, with each piece compiled and evaluated wherever `run_all` calls it."""
    return _divided(problem, engine).marginals(problem.program.weights, evidence, run_all)


def _divided(problem: Problem, engine: EngineName) -> Whole:
    with job.stage("simplify") as sizes:
        read_once = ReadOnce(problem if engine == "auto" else replace(problem, queries=()))
        direct: dict[Atom, Literal] = {atom: atom for atom in read_once.queries}
        others = [atom for atom in problem.queries if atom not in direct]
        program, roots = _simplified(problem.program, (*problem.observed, *others))
        parts = independent_parts(program, roots.values())
        sizes += [f"{sum(map(len, parts))} atoms", f"{len(parts)} independent parts"]
    if direct:
        job.report(f"engine: none for {len(direct):,} queries, which use each choice once")
    observed = {atom: roots[atom] for atom in problem.observed}
    asked, seen = set(map(roots.__getitem__, others)), set(observed.values())
    pools = list(_pooled(parts, seen))
    pieces = [Piece(program, atoms, asked, seen, engine, len(pools) == 1) for atoms in pools]
    queries = list(map((roots | direct).__getitem__, problem.queries))
    return Whole(problem.program, read_once, pieces, queries, observed)


def _simplified(program: GroundProgram, roots: Sequence[Atom]) -> Simplified:
    if not roots:
        return Simplified(program, {})
    components = list(derived_components(program.rules, roots))
    for rewrite in linearise_closures, partial(transpose_cycles, roots=roots):
        if (rewritten := rewrite(program, components)) is not program:
            program, components = rewritten, list(derived_components(rewritten.rules, roots))
    return simplify(program, roots, components)


def _pooled(parts: list[list[Atom]], observed: set[Literal]) -> Iterator[list[Atom]]:
    """Join small parts, so that an engine's fixed cost is paid a bounded number of times."""
    if len(parts) <= FEW_PARTS:
        yield from parts
        return
    share = sum(map(len, parts)) // (4 * FEW_PARTS)
    pools: dict[tuple[bool, bool], list[Atom]] = {}
    for atoms in parts:
        small = len(atoms) <= SMALL_PART
        kind = (small, observed.isdisjoint(atoms))
        if not small and len(atoms) >= share:
            yield atoms
            continue
        pools.setdefault(kind, []).extend(atoms)
        if not small and len(pools[kind]) >= share:
            yield pools.pop(kind)
    yield from pools.values()
