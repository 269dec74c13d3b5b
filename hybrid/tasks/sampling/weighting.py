"""Worlds that agree with evidence, found by drawing from the prior: rejection and weighting.

An observed atom is made to come out right, where it can be, by drawing again the choices that only
its own rules have used so far. The world's weight is the chance that this would have happened.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hybrid.engines.prior import sample_prior
from hybrid.engines.protocol import Floats
from hybrid.ground.graph import body_atoms, components
from hybrid.ground.program import Atom, Body, GroundProgram, Literal, Outcome
from hybrid.ground.simplify import simplify
from hybrid.tasks.sampling.bits import Evaluator, Picks, Worlds, holding, packed, unpacked


class Drawn(NamedTuple):
    picks: Picks
    log_weights: Floats | None = None
    """None if the worlds come from the posterior itself."""


class Rejection:
    """Keeps the worlds in which all the literals happen to hold."""

    def __init__(self, program: GroundProgram, literals: Sequence[Literal]) -> None:
        self._program = program
        self._literals = literals
        self._evaluator = Evaluator(program, literals)

    def draw(self, count: int, rng: np.random.Generator) -> Drawn:
        """What is left of so many tries."""
        picks = sample_prior(self._program.slots, self._program.weights, count, rng)
        agreeing = holding(self._evaluator.truths(picks), self._literals)
        return Drawn(picks[:, unpacked([agreeing], count)[0]])


class _Lever(NamedTuple):
    """A rule that fires if its guard holds and an untouched choice has a certain outcome."""

    guard: Body
    outcome: Outcome | None
    """None for a rule that has no such choice."""


class Weighting:
    def __init__(self, program: GroundProgram, literals: Sequence[Literal]) -> None:
        program, self._literals = _prepared(program, literals)
        self._program = program
        self._evaluator = Evaluator(program, self._literals)
        self._atoms: dict[int, list[Atom]] = {}
        for atom, outcome in program.outcomes.items():
            self._atoms.setdefault(outcome.choice, []).append(atom)
        self._seen = {abs(literal): literal > 0 for literal in self._literals}
        self._levers = self._find_levers()
        self._varies = any(lever.guard for levers in self._levers.values() for lever in levers)

    def _find_levers(self) -> dict[Atom, list[_Lever]]:
        rules, outcomes = self._program.rules, self._program.outcomes
        touched: set[int] = set()
        found = {}
        for step in self._evaluator.steps:
            heads = [step] if isinstance(step, int) else step.atoms
            uses: dict[int, int] = {}
            for atom in (atom for head in heads for atom in body_atoms(rules[head])):
                if atom in outcomes:
                    uses[outcomes[atom].choice] = uses.get(outcomes[atom].choice, 0) + 1
            fresh = {choice for choice, count in uses.items() if count == 1} - touched
            if isinstance(step, int) and step in self._seen and fresh:
                levers = [self._lever(body, fresh) for body in rules[step]]
                found[step] = sorted(levers, key=lambda lever: lever.outcome is not None)
            touched.update(uses)
        return found

    def _lever(self, body: Body, fresh: set[int]) -> _Lever:
        for literal in reversed(body):
            outcome = self._program.outcomes.get(literal)
            if outcome and outcome.choice in fresh:
                return _Lever(tuple(other for other in body if other != literal), outcome)
        return _Lever(body, None)

    def draw(self, count: int, rng: np.random.Generator) -> Drawn:
        """What is left of so many tries."""
        picks = sample_prior(self._program.slots, self._program.weights, count, rng)
        truths = self._evaluator.outcome_truths(picks)
        log_weights = np.zeros(count)
        for step in self._evaluator.steps:
            if isinstance(step, int) and step in self._levers:
                log_weights += self._force(step, picks, truths, rng)
            self._evaluator.derive(truths, step)
        kept = unpacked([holding(truths, self._literals)], count)[0] & (log_weights > -np.inf)
        return Drawn(picks[:, kept], log_weights[kept] if self._varies else None)

    def _force(
        self, atom: Atom, picks: Picks, truths: list[Worlds], rng: np.random.Generator
    ) -> Floats:
        """Draw the atom's own choices given what was seen of it. Gives that sight's log-chance."""
        levers, count = self._levers[atom], picks.shape[1]
        armed = unpacked([holding(truths, lever.guard) for lever in levers], count)
        chances = armed * np.array([self._chance(lever) for lever in levers])[:, None]
        with np.errstate(divide="ignore"):
            log_none = np.cumsum(np.log1p(-chances[::-1]), axis=0)[::-1]  # of this rule or a later
            log_chance: Floats = np.log(-np.expm1(log_none[0])) if self._seen[atom] else log_none[0]
        first = np.full(count, len(levers))
        if self._seen[atom]:
            first = (rng.random(armed.shape) * -np.expm1(log_none) < chances).argmax(axis=0)
        for place, (_, outcome) in enumerate(levers):
            if outcome:
                row = picks[outcome.choice]
                wrong = armed[place] & (place < first) & (row == outcome.pick)
                row[wrong] = self._other_picks(outcome, int(wrong.sum()), rng)
                row[first == place] = outcome.pick
                for each in self._atoms[outcome.choice]:
                    truths[each] = packed(row[None] == self._program.outcomes[each].pick)[0]
        return log_chance

    def _chance(self, lever: _Lever) -> float:
        outcome = lever.outcome
        return self._program.choices[outcome.choice][outcome.pick] if outcome else 1.0

    def _other_picks(self, outcome: Outcome, count: int, rng: np.random.Generator) -> Picks:
        weights = list(self._program.choices[outcome.choice])
        weights[outcome.pick] = 0.0
        others: Picks = sample_prior((0, len(weights)), weights, count, rng)[0]
        return others


def _prepared(
    program: GroundProgram, literals: Sequence[Literal]
) -> tuple[GroundProgram, list[Literal]]:
    """The same evidence in the form that gives most levers, in the order in which to pull them."""
    rules = list(program.rules)
    seen = []
    for literal in _consequences(program, literals):
        atom = abs(literal)
        if literal < 0 and rules[atom]:
            # It is false to its users, and none of its rules may fire. That cuts its cycles.
            rules.append(rules[atom])
            rules[atom], literal = (), 1 - len(rules)
        seen.append(literal)
    program, roots = simplify(replace(program, rules=tuple(rules)), list(map(abs, seen)))
    rules = list(program.rules)
    literals = []
    for literal in dict.fromkeys(roots[each] if each > 0 else -roots[-each] for each in seen):
        if abs(literal) in program.outcomes:
            rules.append(((abs(literal),),))
            literal = len(rules) - 1 if literal > 0 else 1 - len(rules)
        literals.append(literal)
    order = {atom: at for at, atoms in enumerate(components(rules, literals)) for atom in atoms}

    def urgency(literal: Literal) -> tuple[bool, bool, int]:
        direct = abs(literal) >= len(program.rules)
        return not direct, literal < 0, order[abs(literal)]

    return replace(program, rules=tuple(rules)), sorted(literals, key=urgency)


def _consequences(program: GroundProgram, literals: Sequence[Literal]) -> list[Literal]:
    """The literals, and those that they plainly imply."""
    found = list(dict.fromkeys(literals))
    known = set(found)
    for literal in found:
        dnf = program.rules[abs(literal)]
        if literal > 0:
            implied = list(dnf[0]) if len(dnf) == 1 else []
        else:
            implied = [-body[0] for body in dnf if len(body) == 1]
        found += [each for each in dict.fromkeys(implied) if each not in known]
        known.update(implied)
    return found
