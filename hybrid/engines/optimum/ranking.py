"""The likeliest few worlds."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from hybrid.engines.bdd.workshop import build_diagram
from hybrid.engines.optimum.diagrams import DiagramSpace
from hybrid.engines.optimum.elimination import TooWide
from hybrid.engines.optimum.factors import world_tables
from hybrid.engines.optimum.parts import Part, Parts
from hybrid.engines.optimum.search import Solution, ranked
from hybrid.engines.optimum.stages import rescale, stages_of
from hybrid.engines.optimum.tables import table_spaces
from hybrid.engines.prior import log
from hybrid.engines.protocol import EngineName, Evidence
from hybrid.ground.program import GroundProgram, with_conjunctions


def ranked_worlds(
    program: GroundProgram, evidence: Evidence, count: int, engine: EngineName
) -> list[list[int]]:
    """The picks of each world, the likeliest first. The evidence must be possible."""
    parts = Parts(program, (), evidence)
    free = dict(enumerate(program.choices))
    rankings = []
    for atoms in parts.atoms:
        part = Part(parts, atoms)
        for ranking in _rankings(part, count, parts.suits_tables(atoms, engine), engine):
            rankings.append(
                [Solution(s, {part.choices[c]: p[c] for c in p if c >= 0}) for s, p in ranking]
            )
        for choice in part.choices:
            del free[choice]
    for choice, weights in free.items():
        outcomes = [Solution(log(w), {choice: pick}) for pick, w in enumerate(weights) if w]
        rankings.append(sorted(outcomes, key=lambda outcome: -outcome.score))
    return [
        [picks[choice] for choice in range(len(program.choices))]
        for picks in _combined(rankings, count)
    ]


def _rankings(part: Part, count: int, by_tables: bool, engine: EngineName) -> list[list[Solution]]:
    """The best solutions for each independent group of the part's choices."""
    if by_tables:
        tables = world_tables(part.program, part.evidence)
        every = {variable for table in tables for variable in table.scope}
        with suppress(TooWide):
            return [ranked(space, count) for space in table_spaces(tables, every)]
    program, roots = with_conjunctions(part.program, [part.seen])
    options = {
        choice: {pick: weight for pick, weight in enumerate(weights) if weight}
        for choice, weights in enumerate(program.choices)
    }
    stages = stages_of(build_diagram(program, roots, engine=engine), options)
    log_scale = rescale(stages)
    space = DiagramSpace(stages, [1.0], look_ahead=False)
    found = ranked(space, count, floor=0.0)
    return [[Solution(math.log(score) + log_scale, space.picks(made)) for score, made in found]]


def _combined(rankings: list[list[Solution]], count: int) -> Iterator[dict[int, int]]:
    """The best ways to take one solution from each ranking."""
    best = {choice: pick for first, *_ in rankings for choice, pick in first.picks.items()}
    # Only those whose second solution is nearest to their first can differ in the best few.
    varied = sorted((r for r in rankings if len(r) > 1), key=lambda r: r[0].score - r[1].score)
    del varied[count - 1 :]
    losses = np.zeros(1)
    ways: list[tuple[Solution, ...]] = [()]
    for first, *others in varied:
        sums = losses[:, None] + [0.0, *(first.score - other.score for other in others)]
        kept = np.argsort(sums, axis=None, kind="stable")[:count]
        places = (divmod(place, sums.shape[1]) for place in kept.tolist())
        ways = [(*ways[way], others[rank - 1]) if rank else ways[way] for way, rank in places]
        losses = sums.ravel()[kept]
    for way in ways:
        yield best | {choice: pick for _, picks in way for choice, pick in picks.items()}
