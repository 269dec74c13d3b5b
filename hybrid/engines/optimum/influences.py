"""Which decisions each utility depends on, and its table over them."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np

from hybrid.engines.optimum.elimination import Table
from hybrid.engines.optimum.ordering import by_distance, neighbours_in
from hybrid.engines.optimum.search import Indices
from hybrid.engines.optimum.utility import DecisionProblem, Evaluator
from hybrid.engines.protocol import EngineName
from hybrid.ground.graph import body_atoms, components
from hybrid.ground.program import Atom

type Scope = tuple[int, ...]
"""Some decisions, in rising order."""

_CHANCE = -1
"""Stands beside the decisions that an atom depends on, for all the other choices."""
_WIDEST_TABLE = 24
_ROUNDING = 1e-14


class Influences:
    """Evidence is of two kinds. A *constraint* depends on decisions alone, and only rules some
    strategies out. An *observation* depends on chance, and so changes probabilities."""

    def __init__(self, problem: DecisionProblem) -> None:
        self.problem = problem
        causes = self._causes()
        seen = [atom if value else -atom for atom, value in problem.evidence.items()]
        self.by_chance = {x for x in (*seen, *problem.utilities) if _CHANCE in causes[abs(x)]}
        self.constraints = [literal for literal in seen if literal not in self.by_chance]
        self.observations = [literal for literal in seen if literal in self.by_chance]
        observed = _union(causes[abs(literal)] for literal in self.observations)
        self.swaying = _scope(observed)
        """The decisions that the observations depend on."""
        self._scopes = {
            x: _scope(causes[abs(x)] | observed if x in self.by_chance else causes[abs(x)])
            for x in (*problem.utilities, *self.constraints)
        }
        self._distinct = list(dict.fromkeys([self.swaying, *self._scopes.values()]))
        self.widest = max(map(len, self._distinct))

    def _causes(self) -> dict[Atom, frozenset[int]]:
        program, decisions, utilities, evidence = self.problem
        causes = {
            atom: frozenset([choice if choice in decisions else _CHANCE])
            for atom, (choice, _) in program.outcomes.items()
        }
        for component in components(program.rules, [*utilities, *evidence]):
            if component[0] not in causes:
                used = {other for atom in component for other in body_atoms(program.rules[atom])}
                found = _union(causes[atom] for atom in used.difference(component))
                causes.update(dict.fromkeys(component, found))
        return causes

    @cached_property
    def _colours(self) -> tuple[dict[int, int], list[int]]:
        """A colour for each decision, and for each colour the most options.

        Decisions in one table differ in colour. So if all of a colour are set alike, the
        combinations of the colours fill every table at once.
        """
        decisions = self.problem.decisions
        rivals = neighbours_in([*zip(decisions), *self._distinct])
        colours: dict[int, int] = {}
        sizes: dict[int, int] = {}
        for start in sorted(decisions, key=lambda choice: -len(rivals[choice])):
            for choice in () if start in colours else by_distance(rivals, start):
                taken = set(map(colours.get, rivals[choice]))
                colours[choice] = colour = next(c for c in count() if c not in taken)
                sizes[colour] = max(sizes.get(colour, 0), len(decisions[choice]))
        return colours, [sizes[colour] for colour in range(len(sizes))]

    @cached_property
    def cases(self) -> float:
        """How many strategies must be evaluated to fill the tables."""
        return math.prod(self._colours[1]) if self.widest <= _WIDEST_TABLE else math.inf

    def tables(self, engine: EngineName) -> tuple[list[Table], list[Table]]:
        """Tables that add up to the expected utility, and tables that break its ties.

        Both are over the places of the decisions' options. In the second, later options lose a
        little more than rounding can have given them.
        """
        problem, (colours, sizes) = self.problem, self._colours
        settings = np.indices(sizes).reshape(len(sizes), math.prod(sizes))
        strategies = np.empty((len(colours), settings.shape[1]), np.intp)
        for row, (choice, picks) in enumerate(problem.decisions.items()):
            strategies[row] = np.minimum(settings[colours[choice]], len(picks) - 1)

        sums = {scope: np.zeros(settings.shape[1]) for scope in self._distinct}
        stakes = {scope: np.zeros(settings.shape[1]) for scope in self._distinct}
        constraints = set(self.constraints)
        # What chance has no part in is evaluated without the observations, which may be impossible.
        for by_chance, seen in (True, self.observations), (False, []):
            literals = [x for x in self._scopes if (x in self.by_chance) == by_chance]
            given = problem._replace(evidence={abs(literal): literal > 0 for literal in seen})
            logs, rows = zip(
                *Evaluator(given, literals, engine).probabilities(strategies), strict=True
            )
            possible = np.concatenate(logs) > -np.inf
            sums[self.swaying][~possible] = -np.inf
            for literal, row in zip(literals, np.where(possible, np.hstack(rows), 0), strict=True):
                scope, worth = self._scopes[literal], problem.utilities.get(literal, 0.0)
                sums[scope] += worth * row
                stakes[scope] += abs(worth) * row
                if literal in constraints:
                    sums[scope][row < 0.5] = -np.inf
        tables, nudges = [], []
        for scope in self._distinct:
            cases = self._cases_for(scope)
            lateness = sum(np.indices(cases.shape, sparse=True))
            tables.append(Table(scope, sums[scope][cases]))
            nudges.append(Table(scope, -_ROUNDING * lateness * stakes[scope][cases]))
        return tables, nudges

    def _cases_for(self, scope: Scope) -> Indices:
        """A case of the batch for each combination of some decisions' options."""
        colours, sizes = self._colours
        cases = np.zeros((), np.intp)
        for choice in scope:
            stride = math.prod(sizes[colours[choice] + 1 :])
            cases = cases[..., None] + stride * np.arange(len(self.problem.decisions[choice]))
        return cases


def _union(causes: Iterable[frozenset[int]]) -> frozenset[int]:
    """Of more than a table can hold, only enough are kept to show that."""
    found = frozenset[int]().union(*causes)
    return frozenset(sorted(found)[: _WIDEST_TABLE + 2]) if len(found) > _WIDEST_TABLE else found


def _scope(causes: frozenset[int]) -> Scope:
    return tuple(sorted(causes - {_CHANCE}))
