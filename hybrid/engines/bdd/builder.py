"""Turns the atoms of a ground program into Boolean functions of its choices."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_, or_

from hybrid.engines.bdd.cycles import Equations, solve
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.manager import Function, Manager, OutOfNodes
from hybrid.ground.graph import body_atoms, is_cyclic
from hybrid.ground.program import Atom, Literal

LEAP = 3000
"""New nodes for one atom that show a wide order, where work grows with the square of the nodes."""


class Builder[F: Function]:
    def __init__(self, manager: Manager[F], layout: Layout) -> None:
        self.manager = manager
        self.layout = layout
        self._functions: dict[Literal, F] = {}

    def define(
        self, components: Sequence[list[Atom]], roots: Iterable[Literal], wary: bool = False
    ) -> None:
        """Build these components, given in dependency order, so that the roots have functions.

        A `wary` builder gives up at the first sign of a wide order.
        """
        rules = self.layout.program.rules
        cycles = {component[0] for component in components if is_cyclic(rules, component)}
        needed = set(map(abs, roots))
        for component in components if cycles else ():
            used = {other for atom in component for other in body_atoms(rules[atom])}
            needed |= used.difference(component)
        nodes, leap = 0, LEAP
        for component in components:
            atom = component[0]
            if atom in cycles:
                wanted = [member for member in component if member in needed]
                self._functions |= solve(self.manager, self._equations(component), wanted)
                nodes = self.manager.check()
                leap += nodes
            elif rules[atom]:
                bodies = [self.all_of(list(map(self.function, body))) for body in rules[atom]]
                self._functions[atom] = self.any_of(bodies)
                before, nodes = nodes, self.manager.check()
                leap += 4 * len(bodies)  # a long chain is rightly copied whole
                if wary and nodes - before > leap + 16 * sum(map(len, rules[atom])):
                    raise OutOfNodes
            else:
                leap += 4
                self._functions[atom] = self._leaf(atom)

    def function(self, literal: Literal) -> F:
        function = self._functions.get(literal)
        if function is None:
            function = self._functions[literal] = ~self._functions[-literal]
        return function

    def all_of(self, functions: list[F]) -> F:
        return self._combine(and_, functions) if functions else self.manager.true

    def any_of(self, functions: list[F]) -> F:
        return self._combine(or_, functions) if functions else self.manager.false

    def diagram(self, roots: Sequence[F]) -> Diagram:
        return Diagram(self.layout, self.manager.flatten(roots))

    def _combine(self, operation: Callable[[F, F], F], functions: list[F]) -> F:
        """Join neighbours in the order, in rounds, so that no long result is copied often."""
        if len(functions) > 2:
            functions.sort(key=self.manager.level, reverse=True)
        while len(functions) > 8:
            joined = []
            for start in range(0, len(functions), 4):
                joined.append(reduce(operation, functions[start : start + 4]))
                self.manager.check()
            functions = joined
        return reduce(operation, functions)

    def _leaf(self, atom: Atom) -> F:
        outcome = self.layout.program.outcomes.get(atom)
        if outcome is None:
            return self.manager.false
        variable = self.manager.variable
        tests = [variable(v) if value else ~variable(v) for v, value in self.layout.tests(outcome)]
        return reduce(and_, reversed(tests), self.manager.true)

    def _equations(self, component: list[Atom]) -> Equations[F]:
        members = set(component)
        equations: Equations[F] = {}
        for atom in component:
            terms: dict[tuple[Atom, ...], list[F]] = {}
            for body in self.layout.program.rules[atom]:
                unknowns = tuple(sorted(members.intersection(body)))
                if atom not in unknowns:
                    known = [self.function(x) for x in body if x not in members]
                    terms.setdefault(unknowns, []).append(self.all_of(known))
            equations[atom] = {key: self.any_of(bodies) for key, bodies in terms.items()}
        return equations
