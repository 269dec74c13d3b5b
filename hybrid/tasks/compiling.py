"""From a grounding to a compiled model, with errors in the user's words."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Compiled, EngineName, Evidence, Problem
from hybrid.errors import ImpossibleEvidenceError, InputError, NegativeCycleError
from hybrid.ground.graph import NegativeCycle
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import Atom, GroundProgram, Literal, with_conjunctions

ENGINES = get_args(EngineName.__value__)
MAX_LISTED = 12


def compile_grounding(
    grounding: Grounding,
    queries: Sequence[Literal],
    observed: Sequence[Literal],
    engine: EngineName = "auto",
) -> Compiled:
    """Compile for the probabilities of some literals, and for evidence on the atoms of others."""
    with naming_cycles(grounding):
        return compile_problem(problem_for(grounding, queries, observed), known_engine(engine))


def known_engine(engine: EngineName) -> EngineName:
    if engine not in ENGINES:
        raise InputError(f"the engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    return engine


def problem_for(
    grounding: Grounding, queries: Sequence[Literal], observed: Sequence[Literal]
) -> Problem:
    program, atoms = with_atoms_for(grounding.program, queries)
    return Problem(program, atoms, tuple(dict.fromkeys(map(abs, observed))))


def with_atoms_for(
    program: GroundProgram, literals: Sequence[Literal]
) -> tuple[GroundProgram, tuple[Atom, ...]]:
    """Give each negative literal an atom: one minus a probability would lose a tiny value."""
    negative = dict.fromkeys(literal for literal in literals if literal < 0)
    if not negative:
        return program, tuple(literals)
    program, added = with_conjunctions(program, zip(negative))
    atoms = dict(zip(negative, added, strict=True))
    return program, tuple(atoms.get(each, each) for each in literals)


@contextmanager
def naming_cycles(grounding: Grounding) -> Iterator[None]:
    try:
        yield
    except NegativeCycle as cycle:
        names = list(dict.fromkeys(filter(None, map(grounding.names.get, cycle.atoms))))
        places = [grounding.negations[at] for at in cycle.atoms if at in grounding.negations]
        raise NegativeCycleError(
            f"a cycle through negation: {listed([*names, *names[:1]], ' -> ')}",
            grounding.positions(*places[:3]),
            "each of these atoms depends on the next, and so on its own negation; in some "
            "world they are neither true nor false",
        ) from None


def listed(texts: Sequence[str], separator: str = ", ") -> str:
    more = [f"... ({len(texts) - MAX_LISTED} more)"] if len(texts) > MAX_LISTED else []
    return separator.join([*texts[:MAX_LISTED], *more])


def observations(grounding: Grounding, roots: Sequence[Root]) -> Evidence:
    """The truth values that make all the roots hold."""
    seen: dict[Atom, Root] = {}
    for root in roots:
        earlier = seen.setdefault(abs(root.literal), root)
        if earlier.literal != root.literal:
            raise conflict_error(grounding, [earlier, root])
    return {atom: root.literal > 0 for atom, root in seen.items()}


def impossible_evidence(
    grounding: Grounding, compiled: Compiled, weights: Sequence[float], roots: Sequence[Root]
) -> ImpossibleEvidenceError:
    """The error for roots that the compiled model has found impossible."""

    def possible(some: Sequence[Root]) -> bool:
        return compiled.marginals(weights, observations(grounding, some)).log_evidence > -math.inf

    return conflict_error(grounding, minimal_conflict(roots, possible))


def minimal_conflict[T](items: Sequence[T], possible: Callable[[Sequence[T]], bool]) -> list[T]:
    """A subset of impossible items from which none can be left out, by Junker's QuickXplain."""

    def within(kept: list[T], candidates: Sequence[T], grew: bool) -> list[T]:
        if grew and not possible(kept):
            return []
        if len(candidates) == 1:
            return list(candidates)
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = within([*kept, *early], late, True)
        return within([*kept, *from_late], early, bool(from_late)) + from_late

    return within([], items, False)


def conflict_text(texts: Sequence[str]) -> str:
    return f"{listed(texts)} {'cannot hold together' if len(texts) > 1 else 'never holds'}"


def conflict_error(grounding: Grounding, conflict: Sequence[Root]) -> ImpossibleEvidenceError:
    return ImpossibleEvidenceError(
        f"the evidence is impossible: {conflict_text([root.text for root in conflict])}",
        grounding.positions(*(root.place for root in conflict[:MAX_LISTED])),
    )
