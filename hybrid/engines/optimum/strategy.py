"""The strategy with the highest expected utility.

Where each utility depends on few decisions, any engine can write its table, and the tables are
searched. Otherwise a decision diagram is.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hybrid import job
from hybrid.engines.bdd.scalar import probabilities
from hybrid.engines.bdd.workshop import build_diagram
from hybrid.engines.optimum.diagrams import DiagramSpace
from hybrid.engines.optimum.elimination import Table
from hybrid.engines.optimum.influences import Influences
from hybrid.engines.optimum.parts import Part, Parts, with_conjunctions
from hybrid.engines.optimum.search import TIE, Solution, best, best_of_each
from hybrid.engines.optimum.stages import stages_of
from hybrid.engines.optimum.tables import table_spaces
from hybrid.engines.optimum.utility import DecisionProblem
from hybrid.engines.protocol import EngineName
from hybrid.errors import LimitError
from hybrid.ground.program import TRUE, Atom, Literal

FEW_CASES = 256
"""Tables that take no more evaluations than this are always used."""
MANY_CASES = 1 << 14
"""Up to this many, they are used if they are small beside the part."""
MOST_CASES = 1 << 18
"""Up to this many, they are used if no diagram fits."""
_NUDGE = 1e-14
_SMALLEST_EVIDENCE = 1e-250


def best_strategy(problem: DecisionProblem, engine: EngineName) -> Solution:
    """The evidence must be possible under some strategy; the others are not considered."""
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
        score, found = _best_in(influences, engine)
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


def _best_in(influences: Influences, engine: EngineName) -> Solution:
    is_loose = len(influences.problem.decisions) > 2 * influences.widest
    if influences.cases > (MANY_CASES if is_loose else FEW_CASES):
        try:
            return _by_diagram(influences, engine)
        except LimitError as error:
            if influences.cases > MOST_CASES:
                hint = "`-s local` looks for good decisions, without proof that they are the best"
                raise LimitError(error.message, hint=hint) from None
    tables = influences.tables(engine)
    # Rounding must not break a tie, so each later option loses a little more than it can add.
    nudges = [
        Table((choice,), np.arange(size) * -_NUDGE * np.abs(values[values > -np.inf]).max())
        for scope, values in tables
        for choice, size in zip(scope, values.shape, strict=True)
    ]
    decisions = influences.problem.decisions
    _, options = best_of_each(table_spaces([*tables, *nudges], decisions, may_split=True))
    score = math.fsum(values[tuple(map(options.__getitem__, scope))] for scope, values in tables)
    return Solution(score, {choice: decisions[choice][at] for choice, at in options.items()})


def _by_diagram(influences: Influences, engine: EngineName) -> Solution:
    """With evidence, the score is a ratio N / D. Dinkelbach's method then looks for a strategy
    in which N - score * D is above 0, until there is none."""
    problem, seen = influences.problem, influences.observations
    program, (evidence, constraint) = with_conjunctions(
        problem.program, [seen, influences.constraints]
    )
    joints = [(literal, evidence) if seen else (literal,) for literal in problem.utilities]
    program, roots = with_conjunctions(program, joints)
    diagram = build_diagram(program, [*roots, evidence, constraint], engine=engine)
    job.report(f"search: a diagram of {len(diagram):,} nodes")
    options = {choice: dict.fromkeys(picks, 1.0) for choice, picks in problem.decisions.items()}
    stages, worths = stages_of(diagram, options), list(problem.utilities.values())

    def search(worths: Sequence[float], of_evidence: float, floor: float) -> Solution | None:
        constrained = len(roots) + 1 if influences.constraints else None
        space = DiagramSpace(stages, [*worths, of_evidence, 0.0], constrained)
        found = best(space, floor)
        return found and Solution(found.score, space.picks(found.picks))

    def rated(picks: dict[int, int]) -> Solution:
        weights = list(program.weights)
        for choice, pick in picks.items():
            for slot in range(program.slots[choice], program.slots[choice + 1]):
                weights[slot] = float(slot == program.slots[choice] + pick)
        *joints, total, _ = probabilities(diagram, weights)
        if total < _SMALLEST_EVIDENCE:
            raise LimitError("the evidence is too unlikely for a search over so many decisions")
        return Solution(float(np.dot(worths, joints)) / total, picks)

    if not seen:
        found = search(worths, 0.0, -math.inf)
        assert found
        return found
    likeliest = search([0.0] * len(worths), 1.0, -math.inf)
    assert likeliest
    current, margin = rated(likeliest.picks), TIE * sum(map(abs, worths))
    while found := search(worths, -current.score - margin, 0.0):
        if (better := rated(found.picks)).score <= current.score:
            break
        current = better
    return current
