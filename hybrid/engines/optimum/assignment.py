"""The likeliest values of some atoms, given the evidence."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hybrid import job
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.conditioning import Switches
from hybrid.engines.bdd.diagram import Diagram
from hybrid.engines.bdd.workshop import Workshop
from hybrid.engines.compiler import SMALL_PART
from hybrid.engines.optimum.diagrams import DiagramSpace
from hybrid.engines.optimum.elimination import TooWide
from hybrid.engines.optimum.factors import query_tables
from hybrid.engines.optimum.masses import MassSpace
from hybrid.engines.optimum.parts import Part, Parts
from hybrid.engines.optimum.search import Effort, OutOfPatience, best, best_of_each
from hybrid.engines.optimum.stages import rescale, stages_of
from hybrid.engines.optimum.tables import table_spaces
from hybrid.engines.protocol import EngineName, Evidence, Problem
from hybrid.errors import LimitError
from hybrid.ground.program import FALSE, TRUE, Atom, GroundProgram, Literal

FEW_QUERIES = 4
"""For up to this many, a diagram of their own is not worth building."""
_FIRST_TURN_CELLS = 1 << 24
_DIAGRAM_BYTES_PER_CELL = 4
_LARGEST_SCALE = 8
_BYTES_PER_SCALE = 1 << 28
_OFF_OR_ON = {1: 1.0, 0: 1.0}


class Values(NamedTuple):
    log_probability: float
    """Of the values and the evidence together."""
    values: dict[Literal, bool]


def best_values(
    program: GroundProgram,
    queries: Sequence[Literal],
    evidence: Evidence,
    engine: EngineName,
    prove: bool,
) -> Values:
    """The evidence must be possible."""
    parts = Parts(program, queries, evidence)
    known = {TRUE: True, FALSE: False, **parts.evidence}
    asked = {abs(parts.literal(query)) for query in queries}.difference(known)
    log_probability = 0.0
    for atoms, suits_tables in _pooled(parts, asked, engine):
        part = Part(parts, atoms)
        own = {part.literals[atom]: atom for atom in atoms if atom in asked}
        log_joint, values = _best_in(part, list(own), suits_tables, engine, prove)
        log_probability += log_joint
        known.update({own[atom]: value for atom, value in values.items()})
    literals = {query: parts.literal(query) for query in queries}
    return Values(log_probability, {q: known[abs(x)] == (x > 0) for q, x in literals.items()})


def _pooled(
    parts: Parts, asked: set[Atom], engine: EngineName
) -> Iterator[tuple[list[Atom], bool]]:
    """Parts, and whether tables suit them. Small ones are joined, to share the fixed costs."""
    unasked, small = [], []
    for atoms in parts.atoms:
        if asked.isdisjoint(atoms):
            unasked += atoms
        elif (suits_tables := parts.suits_tables(atoms, engine)) and len(atoms) <= SMALL_PART:
            small += atoms
        else:
            yield atoms, suits_tables
    if unasked:
        yield unasked, False
    if small:
        yield small, True


def _best_in(
    part: Part, queries: list[Atom], suits_tables: bool, engine: EngineName, prove: bool
) -> Values:
    """Nothing tells beforehand whose bounds will be tight, so two spaces take ever longer turns."""
    diagram_may_fit = len(queries) > FEW_QUERIES
    scale = 1
    while True:
        cells = scale * _FIRST_TURN_CELLS
        effort = Effort(prove, cells if diagram_may_fit else math.inf)
        if suits_tables:
            try:
                return _by_tables(part, queries, effort, scale)
            except TooWide:
                suits_tables = False
            except OutOfPatience:
                pass
        if diagram_may_fit:
            memory = cells * _DIAGRAM_BYTES_PER_CELL
            try:
                with job.lower_memory_limit(memory):
                    return _by_diagram(part, queries, engine, effort)
            except LimitError:
                diagram_may_fit = memory < job.memory_limit()
            except OutOfPatience:
                pass
        if not suits_tables:
            with suppress(OutOfPatience):
                return _by_masses(part, queries, engine, effort)
        scale *= 4


def _by_masses(part: Part, queries: list[Atom], engine: EngineName, effort: Effort) -> Values:
    score, picks = best_of_each([MassSpace(part.program, queries, part.evidence, engine)], effort)
    return Values(score, {atom: bool(pick) for atom, pick in picks.items()})


def _by_tables(part: Part, queries: list[Atom], effort: Effort, scale: int) -> Values:
    tables, readings = query_tables(part.program, queries, part.evidence)
    maximised = {reading.variable for reading in readings.values()}
    affordable = max(1, min(_LARGEST_SCALE, job.memory_limit() // _BYTES_PER_SCALE))
    spaces = table_spaces(tables, maximised, scale=min(scale, affordable))
    log_joint, picks = best_of_each(spaces, effort)
    return Values(log_joint, {atom: holds[picks[v]] for atom, (v, holds) in readings.items()})


def _by_diagram(part: Part, queries: list[Atom], engine: EngineName, effort: Effort) -> Values:
    """Each query gets an indicator, which is tested near its atom's choices and is decided."""
    switches = Switches(Problem(part.program, (), tuple(queries)))
    problem = Problem(part.program, (), (*part.evidence, *queries))

    def build(builder: Builder[Any]) -> Diagram:
        seen = builder.all_of(list(map(builder.function, part.seen)))
        return builder.diagram([seen & switches.indicated(builder, sys.maxsize)])

    diagram = Workshop(problem, engine, switches.arrange).run(build)
    job.report(f"search: a diagram of {len(diagram):,} nodes")
    stages = stages_of(diagram, dict.fromkeys(switches.indicators, _OFF_OR_ON))
    log_scale = rescale(stages)
    space = DiagramSpace(stages, [1.0])
    found = best(space, effort, floor=sys.float_info.min)
    if not found:
        raise LimitError("the bounds are so loose that the scores underflow")
    picks = space.picks(found.picks)
    values = {atom: picks[s] == 0 for atom, s in zip(queries, switches.indicators, strict=True)}
    return Values(math.log(found.score) + log_scale, values)
