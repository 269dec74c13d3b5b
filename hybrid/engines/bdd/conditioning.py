"""Diagrams that join a problem's evidence and all its queries in one function.

They have *switches*: extra two-way choices, whose weights are set when a diagram is evaluated.

- A query's *selector* weighs 0 if on and 1 if off. The function says "the evidence holds, and so
  does the first query selected". Its value is P(evidence), and its derivative by a selector is
  P(query, evidence), so one conjunction and two passes answer every query.
- The *floor*, at the bottom, is tested if no query is selected. It keeps the selectors' nodes from
  being reduced away where the evidence implies a query.
- An observed atom's *indicator* equals that atom. With them, one diagram serves all evidence.
"""

from collections import Counter
from collections.abc import Sequence

from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Layout
from hybrid.engines.bdd.manager import Function
from hybrid.engines.protocol import Problem
from hybrid.ground.graph import body_atoms
from hybrid.ground.program import Atom, GroundProgram, Outcome

HUB = 8
"""A choice that more atoms than this use says little about where any of them belongs."""
FEW_EACH = 4


class Switches:
    """Numbers the switches after the program's choices: indicators, selectors, then the floor."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        first = len(problem.program.choices)
        self.indicators = range(first, first + len(problem.observed))
        count = len(problem.queries) if problem.observed else 0
        self.selectors = range(self.indicators.stop, self.indicators.stop + count)
        self._floor = self.selectors.stop

    def weights(self, signs: Sequence[int]) -> list[float]:
        """The switches' slots, on before off, when the observed atoms are seen like this."""
        seen = [float(allowed) for sign in signs for allowed in (sign >= 0, sign <= 0)]
        return [*seen, *[0.0, 1.0] * len(self.selectors), 1.0, 0.0]

    def arrange(self, order: list[int], components: list[list[Atom]]) -> Layout:
        """Put each switch just above the choices of its atom."""
        if not self._problem.observed:
            return Layout(self._problem.program, order)
        return Layout(*self._extended(order, components))

    def _extended(
        self, order: list[int], components: list[list[Atom]]
    ) -> tuple[GroundProgram, list[int]]:
        program = self._problem.program
        places = {choice: place for place, choice in enumerate(order)}
        hubs = _hubs(program)
        of_seen = of_asked = _anchors(program, places, components, hubs)
        if fans := _fans(program, hubs, len(self.selectors)):
            of_asked = _anchors(program, places, components, hubs - fans)
        anchors = [
            *map(of_seen.__getitem__, self._problem.observed),
            *map(of_asked.__getitem__, self._problem.queries),
        ]
        switches = range(self.indicators.start, self._floor + 1)
        moments = dict(zip(switches, [*anchors, len(order)], strict=True))
        moments |= places
        outcomes = {len(program.rules) + n: Outcome(c, 0) for n, c in enumerate(switches)}
        extended = GroundProgram(
            program.rules + ((),) * len(switches),
            {**program.outcomes, **outcomes},
            program.choices + ((0.5, 0.5),) * len(switches),
        )
        return extended, sorted(moments, key=moments.__getitem__)

    def arrange_upside_down(self, order: list[int], components: list[list[Atom]]) -> Layout:
        """With causes above their effects, the indicators passed so far give the causes' values.

        The other way up, a node must stand for a set of those values, and there are far more sets.
        """
        extended, choices = self._extended(order, components)
        return Layout(extended, [*choices[-2::-1], self._floor])

    def given[F: Function](self, builder: Builder[F], signs: Sequence[int]) -> F:
        """That the observed atoms are as the signs say: 1 true, -1 false, 0 either."""
        pairs = zip(self._problem.observed, signs, strict=True)
        return builder.all_of([builder.function(sign * atom) for atom, sign in pairs if sign])

    def indicated[F: Function](self, builder: Builder[F], allowance: int) -> F | None:
        """That each observed atom equals its indicator; None if that takes too many new nodes."""
        limit = builder.manager.check() + allowance
        function = builder.manager.true
        for switch, atom in _bottom_up(builder, self.indicators, self._problem.observed):
            function &= (switch & builder.function(atom)) | (~switch & builder.function(-atom))
            if builder.manager.check() > limit:
                return None
        return function

    def selected[F: Function](self, builder: Builder[F]) -> F:
        """That the first query selected holds."""
        function = builder.manager.variable(builder.layout.roots[self._floor])
        for switch, atom in _bottom_up(builder, self.selectors, self._problem.queries):
            function = (switch & builder.function(atom)) | (~switch & function)
            builder.manager.check()
        return function


def _bottom_up[F: Function](
    builder: Builder[F], switches: range, atoms: Sequence[Atom]
) -> list[tuple[F, Atom]]:
    levels = map(builder.layout.roots.__getitem__, switches)
    pairs = sorted(zip(levels, atoms, strict=True), reverse=True)
    return [(builder.manager.variable(level), atom) for level, atom in pairs]


def _hubs(program: GroundProgram) -> set[int]:
    outcomes = program.outcomes
    users = Counter(
        choice
        for dnf in program.rules
        for choice in {outcomes[atom].choice for atom in body_atoms(dnf) if atom in outcomes}
    )
    return {choice for choice, count in users.items() if count > HUB}


def _fans(program: GroundProgram, hubs: set[int], queries: int) -> set[int]:
    """The hubs that have only a few uses and queries for each of their many outcomes.

    Selectors go above these, or each outcome would get its own copy of them all.
    """
    outcomes, choices = program.outcomes, program.choices
    wide = {hub for hub in hubs if len(choices[hub]) > max(HUB, queries / FEW_EACH)}
    used = (atom for dnf in program.rules for atom in body_atoms(dnf)) if wide else ()
    uses = Counter(outcomes[atom].choice for atom in used if atom in outcomes)
    return {hub for hub in wide if uses[hub] <= FEW_EACH * len(choices[hub])}


def _anchors(
    program: GroundProgram, places: dict[int, int], components: list[list[Atom]], hubs: set[int]
) -> dict[Atom, int]:
    """The place of each atom's highest choice, overlooking hubs if it has others."""
    rules, outcomes = program.rules, program.outcomes
    ranks: dict[Atom, tuple[bool, int]] = {}
    for component in components:
        if component[0] in outcomes:
            choice = outcomes[component[0]].choice
            rank = (choice in hubs, places[choice])
        else:
            used = (x for atom in component for x in body_atoms(rules[atom]) if x in ranks)
            rank = min(map(ranks.__getitem__, used), default=(True, len(places)))
        for atom in component:
            ranks[atom] = rank
    return {atom: place for atom, (_, place) in ranks.items()}
