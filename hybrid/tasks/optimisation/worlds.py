"""The most probable worlds. A world has an outcome for each choice that grounding reached."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybrid.engines.prior import weighed
from hybrid.engines.protocol import Compiled, EngineName
from hybrid.errors import HybridError, ImpossibleEvidenceError, InputError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE, Choice, GroundProgram, Literal
from hybrid.ground.simplify import simplify
from hybrid.job import advise, stage, warn
from hybrid.tasks.compiling import (
    MAX_LISTED,
    compile_grounding,
    conflict_error,
    conflict_text,
    minimal_conflict,
    naming_cycles,
    observations,
)
from hybrid.tasks.optimisation.results import BestWorld, Departure

MOST_WORLDS = 10_000
_NEGATED = ("\\+", "'\\\\+")
"""How the text of a negated head begins, and that of the atom which stands for its effect."""


def best_worlds(
    grounding: Grounding,
    count: int = 1,
    *,
    free_queries: bool = False,
    full: bool = False,
    least: bool = False,
    engine: EngineName = "auto",
) -> list[BestWorld]:
    """The likeliest first; fewer if no more are possible. The grounding must have names.

    With `least`, they are the least likely of the possible worlds.
    """
    if not isinstance(count, int) or not 1 <= count <= MOST_WORLDS:
        raise InputError(f"the number of worlds must be from 1 to {MOST_WORLDS:,}, not {count!r}")
    advise("")  # bounds and estimates give no world
    if not (grounding.queries or grounding.evidence):
        warn("the world is empty: it has only the choices that a query or the evidence reaches")
    weights = grounding.program.weights
    if least:
        grounding = replace(grounding, program=_inverted(grounding.program))
    program = grounding.program
    required = [*grounding.evidence, *(() if free_queries else grounding.queries)]
    compiled = compile_grounding(grounding, (), [root.literal for root in required], engine)
    with stage("search"):
        best = _best_picks(grounding, compiled, required)
        if best is None:
            raise _no_world(grounding, compiled, required)
        ranked: Sequence[Sequence[int]] = [best]
        if count > 1:
            from hybrid.engines.optimum.ranking import ranked_worlds  # it loads numpy

            ranked = ranked_worlds(program, observations(grounding, required), count, engine)
    reported = grounding.queries if free_queries or full else ()
    return [
        BestWorld(
            _truth_values(grounding, picks, reported, full),
            weighed(program.slots, weights, picks).log_probability,
            list(_departures(grounding, picks, ranked[0])),
        )
        for picks in ranked
    ]


def _inverted(program: GroundProgram) -> GroundProgram:
    """The same possible worlds, in the opposite order."""

    def inverse(choice: Choice) -> Choice:
        least = min(filter(None, choice))
        odds = [chance and least / chance for chance in choice]
        total = math.fsum(odds)
        return tuple(each / total for each in odds)

    return replace(program, choices=tuple(map(inverse, program.choices)))


def _best_picks(
    grounding: Grounding, compiled: Compiled, roots: Sequence[Root]
) -> Sequence[int] | None:
    try:
        evidence = observations(grounding, roots)
    except ImpossibleEvidenceError:
        return None
    log_probability, picks = compiled.best_world(grounding.program.weights, evidence)
    return picks if log_probability > -math.inf else None


def _no_world(grounding: Grounding, compiled: Compiled, required: Sequence[Root]) -> HybridError:
    def possible(roots: Sequence[Root]) -> bool:
        return _best_picks(grounding, compiled, roots) is not None

    if not possible(grounding.evidence):
        return conflict_error(grounding, minimal_conflict(grounding.evidence, possible))
    conflict = minimal_conflict(required, possible)
    texts = [root.text + " (evidence)" * (root in grounding.evidence) for root in conflict]
    return ModelError(
        f"there is no world in which all the queries hold: {conflict_text(texts)}",
        grounding.positions(*(root.place for root in conflict[:MAX_LISTED])),
        "with --free-queries (free_queries in Python and Prolog) they are only reported",
    )


def _truth_values(
    grounding: Grounding, picks: Sequence[int], reported: Sequence[Root], full: bool
) -> dict[str, bool]:
    """Of the heads of probabilistic clauses, the reported roots, and if `full` all named atoms."""
    program = grounding.program
    heads = {head for origin in grounding.origins for head in origin.heads}
    shown = {
        atom: name
        for atom, name in grounding.names.items()
        if (full or name in heads) and not name.startswith(_NEGATED)
    }
    unnamed = list(_unnamed_heads(grounding, picks, heads.difference(shown.values())))
    certain = tuple(
        tuple([float(outcome == pick) for outcome in range(len(choice))])
        for choice, pick in zip(program.choices, picks, strict=True)
    )
    literals = [*shown, *(root.literal for root in reported), *(x for _, b in unnamed for x in b)]
    with naming_cycles(grounding):
        settled = simplify(replace(program, choices=certain), set(map(abs, literals))).roots

    def holds(literal: Literal) -> bool:
        return (settled[abs(literal)] == TRUE) == (literal > 0)

    values = {head: True for head, body in unnamed if all(map(holds, body))}
    for atom, name in shown.items():
        values[name] = values.get(name) or holds(atom)
    return values | {root.text: holds(root.literal) for root in map(Root.unnegated, reported)}


def _unnamed_heads(
    grounding: Grounding, picks: Sequence[int], heads: set[str]
) -> Iterator[tuple[str, list[Literal]]]:
    """The picked heads that nothing asked for, each with the body that its siblings have.

    Other clauses for such a head were not grounded, so it is known only when it is true.
    """
    picked = {
        choice: head
        for choice, (origin, pick) in enumerate(zip(grounding.origins, picks, strict=True))
        for head in origin.heads[pick : pick + 1]
        if head in heads and not head.startswith(_NEGATED)
    }
    outcomes = grounding.program.outcomes
    for dnf in grounding.program.rules if picked else ():
        for body in dnf:
            for atom in body:
                if atom in outcomes and outcomes[atom].choice in picked:
                    yield picked[outcomes[atom].choice], [x for x in body if x != atom]


def _departures(
    grounding: Grounding, picks: Sequence[int], best: Sequence[int]
) -> Iterator[Departure]:
    for origin, pick, other in zip(grounding.origins, picks, best, strict=True):
        if pick != other:
            heads = (*origin.heads, None)
            position = next(iter(grounding.positions(origin.place)), None)
            yield Departure(heads[pick], heads[other], position)
