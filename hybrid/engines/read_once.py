"""Queries whose formula uses no atom and no choice twice, as those of most joins do.

All operands in such a formula are independent, so its probability takes one pass and no engine.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import neg

from hybrid.engines.protocol import Compiled, Floats, Problem
from hybrid.ground.graph import reachable
from hybrid.ground.program import Atom, GroundProgram, Literal
from hybrid.job import checkpoint

MOST_OVERLAP = 8
"""If the queries together use each atom more often than this, an engine shares more work."""
FREE_STEPS = 1000
"""The search ends once it has wasted this many steps more than it has used."""
LEAST_SHARE = 0.1
"""Of the program, in formulas that are worth a walk over all that the evidence uses."""


class ReadOnce:
    """Those of a problem's queries that are read once, and share no choice with the evidence."""

    def __init__(self, problem: Problem) -> None:
        self._program = program = problem.program
        formulas = _formulas(program, problem.queries)
        if formulas and problem.observed:
            formulas = _apart_from(problem.observed, program, formulas)
        self.queries = list(formulas)
        self._literals = list(dict.fromkeys(chain.from_iterable(map(reversed, formulas.values()))))

    def probabilities(self, weights: Sequence[float]) -> list[float]:
        """Of `queries`. A negation is pushed down to the outcomes, so that tiny values are kept."""
        rules, outcomes, slots = self._program.rules, self._program.outcomes, self._program.slots
        chances: dict[Literal, float] = {}
        for literal in self._literals:
            if outcome := outcomes.get(abs(literal)):
                start, stop = slots[outcome.choice], slots[outcome.choice + 1]
                slot = start + outcome.pick
                chance = weights[slot]
                if literal < 0 and chance < 0.5:
                    chance = 1 - chance
                elif literal < 0:
                    chance = sum(weights[start:slot]) + sum(weights[slot + 1 : stop])
            elif literal > 0:
                chance = _any([_all(map(chances.__getitem__, body)) for body in rules[literal]])
            else:
                chance = _all([_any([chances[-x] for x in body]) for body in rules[-literal]])
            chances[literal] = chance
        return [min(1.0, chances[query]) for query in self.queries]

    def batch_probabilities(self, weights: Floats) -> Floats:
        return self._diagram.batch_marginals(weights, {}).values

    @cached_property
    def _diagram(self) -> Compiled:
        """It takes a batch with a call to numpy for each layer, not for each literal."""
        from hybrid.engines.bdd.compiled import CompiledBdd

        return CompiledBdd(Problem(self._program, tuple(self.queries)))


def _all(chances: Iterable[float]) -> float:
    return math.prod(chances, start=1.0)


def _any(chances: Iterable[float]) -> float:
    total = 0.0
    for chance in chances:
        total += (1 - total) * chance
    return total


def unfolded(program: GroundProgram, root: Atom) -> tuple[list[Literal], bool]:
    """The literals of the root's formula from the top down, and whether it is read once.

    If it is not, they end soon after the first repeat.
    """
    rules, outcomes = program.rules, program.outcomes
    literals = [root]
    seen: set[int] = set()  # atoms, and each choice as its complement
    for literal in literals:
        atom = abs(literal)
        subject = ~outcomes[atom].choice if atom in outcomes else atom
        if subject in seen:
            return literals, False
        seen.add(subject)
        for body in rules[atom]:
            literals += body if literal > 0 else map(neg, body)
    return literals, True


def _formulas(program: GroundProgram, queries: Iterable[Atom]) -> dict[Atom, list[Literal]]:
    formulas = {}
    used = wasted = 0
    for query in queries:
        checkpoint()
        literals, is_read_once = unfolded(program, query)
        if is_read_once:
            formulas[query] = literals
            used += len(literals)
        else:
            wasted += len(literals)
        if used > MOST_OVERLAP * len(program.rules):
            return {}
        if wasted > used + FREE_STEPS:
            break
    return formulas if used > wasted else {}


def _apart_from(
    observed: Iterable[Atom], program: GroundProgram, formulas: dict[Atom, list[Literal]]
) -> dict[Atom, list[Literal]]:
    if sum(map(len, formulas.values())) < LEAST_SHARE * program.size:
        return {}
    outcomes = program.outcomes
    taken = {outcomes[a].choice for a in reachable(program.rules, observed) if a in outcomes}
    tied = {atom for atom, outcome in outcomes.items() if outcome.choice in taken}
    return {query: each for query, each in formulas.items() if tied.isdisjoint(map(abs, each))}
