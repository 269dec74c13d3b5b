"""The strategy with the highest expected utility.

Where each utility depends on few decisions, any engine can write its table, and the tables are
searched. Otherwise a decision diagram is.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hybrid import job
from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.scalar import probabilities
from hybrid.engines.bdd.workshop import Workshop
from hybrid.engines.optimum.climbing import climb
from hybrid.engines.optimum.diagrams import DiagramSpace
from hybrid.engines.optimum.elimination import TooWide
from hybrid.engines.optimum.influences import Influences
from hybrid.engines.optimum.parts import Part, Parts
from hybrid.engines.optimum.search import TIE, Effort, OutOfPatience, Solution, best, best_of_each
from hybrid.engines.optimum.stages import stages_of
from hybrid.engines.optimum.tables import table_spaces
from hybrid.engines.optimum.utility import DecisionProblem
from hybrid.engines.protocol import EngineName, Floats, Problem
from hybrid.errors import LimitError
from hybrid.ground.program import TRUE, Atom, Literal

FEW_CASES = 256
"""Tables that take no more evaluations than this are always used."""
MANY_CASES = 1 << 14
"""Up to this many, they are used if they are small beside the part."""
MOST_CASES = 1 << 18
"""Up to this many, they are used if no diagram fits."""
QUICK_BYTES, QUICK_CELLS = 1 << 22, 1 << 22
"""What the exact search may take before a local one begins."""
_SMALLEST_EVIDENCE = 1e-250


def best_strategy(problem: DecisionProblem, engine: EngineName, prove: bool = True) -> Solution:
    """The evidence must be possible under some strategy; the others are not considered.

    Without `prove`, a hard part gets a strategy that no change of one decision improves.
    """
    parts = Parts(problem.program, problem.utilities, problem.evidence)
    worths: dict[Literal, float] = defaultdict(float)
    for literal, worth in problem.utilities.items():
        worths[parts.literal(literal)] += worth
    scores = [worths.pop(TRUE, 0.0)]
    picks = {choice: options[0] for choice, options in problem.decisions.items()}

    def cut_out(atoms: Sequence[Atom]) -> tuple[Influences, list[int]]:
        part = Part(parts, atoms)
        numbered = enumerate(part.choices)
        decisions = {new: problem.decisions[old] for new, old in numbered if old in picks}
        own = {part.literals[x]: worths[x] for a in atoms for x in (a, -a) if worths.get(x)}
        return Influences(
            DecisionProblem(part.program, decisions, own, part.evidence)
        ), part.choices

    def solve(influences: Influences, choices: list[int]) -> None:
        score, found = _best_in(influences, engine, prove)
        scores.append(score)
        picks.update({choices[choice]: pick for choice, pick in found.items()})

    pool: list[Atom] = []  # easy parts share one batch
    for atoms in parts.atoms:
        influences, choices = cut_out(atoms)
        if influences.cases <= FEW_CASES and not influences.swaying:
            pool += atoms
        else:
            solve(influences, choices)
    solve(*cut_out(pool))
    return Solution(math.fsum(scores), picks)


def _best_in(influences: Influences, engine: EngineName, prove: bool) -> Solution:
    is_loose = len(influences.problem.decisions) > 2 * influences.widest
    if influences.cases > (MANY_CASES if is_loose else FEW_CASES):
        if not prove:  # on a chain, the exact search is the quicker one
            with suppress(LimitError, OutOfPatience), job.lower_memory_limit(QUICK_BYTES):
                return _by_diagram(influences, engine, QUICK_CELLS)
            return climb(influences.problem, engine)
        try:
            return _by_diagram(influences, engine)
        except LimitError:
            if influences.cases > MOST_CASES:
                raise
    problem, (tables, nudges) = influences.problem, influences.tables(engine)
    try:
        spaces = table_spaces([*tables, *nudges], problem.decisions, may_split=prove)
        options = best_of_each(spaces, Effort()).picks
    except TooWide:
        return climb(problem, engine, tables)
    score = math.fsum(values[tuple(map(options.__getitem__, scope))] for scope, values in tables)
    return Solution(score, {c: problem.decisions[c][option] for c, option in options.items()})


def _by_diagram(influences: Influences, engine: EngineName, cells: float = math.inf) -> Solution:
    """The score is a ratio N / D, where D is the probability of the observations.

    If decisions sway D, Dinkelbach's method looks again and again for N - score * D above 0.
    """
    problem = influences.problem
    diagram = _utility_diagram(influences, engine)
    options = {choice: dict.fromkeys(picks, 1.0) for choice, picks in problem.decisions.items()}
    stages, worths = stages_of(diagram, options), np.array(list(problem.utilities.values()))
    constraint = len(worths) + 1 if influences.constraints else None

    def search(worths: Floats, of_evidence: float, prove: bool, floor: float) -> Solution | None:
        space = DiagramSpace(stages, [*worths, of_evidence, 0.0], constraint)
        found = best(space, Effort(prove, cells), floor)
        return found and Solution(found.score, space.picks(found.picks))

    def rated(found: Solution | None) -> Solution:
        assert found
        slots, weights = problem.program.slots, list(problem.program.weights)
        for choice, pick in found.picks.items():
            for slot in range(slots[choice], slots[choice + 1]):
                weights[slot] = float(slot == slots[choice] + pick)
        *joints, total, _ = probabilities(diagram, weights)
        if total < _SMALLEST_EVIDENCE:
            raise LimitError("the evidence is too unlikely for a search over so many decisions")
        return Solution(float(worths @ joints) / total, found.picks)

    if not influences.swaying:
        return rated(search(worths, 0.0, True, -math.inf))
    current = rated(search(0 * worths, 1.0, True, -math.inf))
    margin = TIE * np.abs(worths).sum()
    while found := search(worths, -current.score - margin, False, 0.0):
        if (better := rated(found)).score <= current.score:
            break
        current = better
    return current


def _utility_diagram(influences: Influences, engine: EngineName) -> Diagram:
    """The roots are each utility with the observations, those alone, and the constraints."""
    program, _, utilities, evidence = influences.problem

    def build(builder: Builder[Any]) -> Diagram:
        seen, allowed = (
            builder.all_of(list(map(builder.function, literals)))
            for literals in (influences.observations, influences.constraints)
        )
        joints = [builder.function(literal) & seen for literal in utilities]
        return builder.diagram([*joints, seen, allowed])

    problem = Problem(program, tuple(map(abs, utilities)), tuple(evidence))
    diagram = Workshop(problem, engine, lambda order, _: Layout(program, order)).run(build)
    job.report(f"search: a diagram of {len(diagram):,} nodes")
    return diagram
