"""Rewrites a ground program to a smaller one that means the same for some root atoms.

Atoms keep their numbers; `hybrid.ground.split` cuts out and renumbers what the roots still use.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, filterfalse
from operator import not_
from typing import NamedTuple

from hybrid.ground.graph import (
    NegativeCycle,
    body_atoms,
    derived_components,
    is_cyclic,
    negative_cycle,
    strong_components,
)
from hybrid.ground.program import FALSE, TRUE, Atom, Body, Dnf, GroundProgram, Literal
from hybrid.job import checkpoint


class Simplified(NamedTuple):
    program: GroundProgram
    """Only the rules that the roots reach are simplified; none of those mentions a constant."""
    roots: dict[Atom, Literal]
    """What stands for each root: `TRUE`, `FALSE` or an atom, never another negation."""


def simplify(
    program: GroundProgram, roots: Collection[Atom], components: Iterable[list[Atom]] | None = None
) -> Simplified:
    """Remove constants, impossible outcomes and bodies, unfounded cycles, aliases and repeats.

    Raises `NegativeCycle` if a cycle through negation is left. A caller that has the roots'
    `derived_components` may pass them.
    """
    rewriter = _Rewriter(program)
    work = [iter(components or derived_components(program.rules, roots))]
    while work:
        for component in work[-1]:
            if not is_cyclic(rewriter.rules, component):
                rewriter.settle_atom(component[0])
            elif pieces := rewriter.settle_cycle(component):
                work.append(iter(pieces))
                break
        else:
            work.pop()
    replaced = {root: rewriter.positive(root) for root in roots}
    rules = tuple(rewriter.rules)
    return Simplified(GroundProgram(rules, program.outcomes, program.choices), replaced)


class _Rewriter:
    """Settles atoms in dependency order, each as a constant, another literal or itself."""

    def __init__(self, program: GroundProgram) -> None:
        self.program = program
        self.rules = list(program.rules)
        self._replacements: dict[Literal, Literal] = {}
        self._atom_by_rules: dict[Dnf, Atom] = {}
        self._rivals: dict[Atom, int] = {}  # each outcome of a choice with several heads, and that
        self._settle_leaves()
        self._values = set(self._rivals)  # the rivals, and all that is derived from them

    def _settle_leaves(self) -> None:
        outcomes, choices = self.program.outcomes, self.program.choices
        for atom in filterfalse(outcomes.__contains__, compress(count(), map(not_, self.rules))):
            self._replace(atom, FALSE)
        many_headed = {outcome.choice for outcome in outcomes.values() if outcome.pick}
        for atom, outcome in outcomes.items():
            weights = choices[outcome.choice]
            weight = weights[outcome.pick]
            if not weight:
                self._replace(atom, FALSE)
            elif weight > 0.5 and weights.count(0.0) == len(weights) - 1:
                self._replace(atom, TRUE)
            if outcome.choice in many_headed:
                self._rivals[atom] = outcome.choice

    def settle_atom(self, atom: Atom) -> None:
        dnf = self.rules[atom]
        is_value = not self._values.isdisjoint(chain.from_iterable(dnf))
        if is_value:
            self._values.add(atom)
        if len(dnf) == 1 and len(dnf[0]) == 1 and not (is_value and self._is_table_row(atom)):
            self._replace(atom, self._settled(dnf[0][0]))
            return
        if (rewritten := self._rewrite(atom, ())) != dnf:  # else a copy would only take memory
            dnf = self.rules[atom] = rewritten
        if not dnf or not dnf[0]:
            equal = TRUE if dnf else FALSE
        elif len(dnf) == 1 and len(dnf[0]) == 1:
            equal = dnf[0][0]
        else:
            equal = self._atom_by_rules.setdefault(dnf, atom)
        if equal != atom and (abs(equal) == TRUE or not (is_value and self._is_table_row(atom))):
            self._replace(atom, equal)

    def _is_table_row(self, atom: Atom) -> bool:
        """Merged with y(b), `x(a) :- y(b)` would not be known to exclude x's other values."""
        rules = self.program.rules
        return any(map(rules.__getitem__, body_atoms(rules[atom]))) and atom in self._conditions

    @cached_property
    def _conditions(self) -> set[Literal]:
        return set(chain.from_iterable(chain.from_iterable(self.program.rules)))

    def settle_cycle(self, component: list[Atom]) -> list[list[Atom]]:
        """Settle a strongly connected component, or return the pieces into which it falls."""
        checkpoint()
        rules, members = self.rules, set(component)
        for atom in component:
            rules[atom] = self._rewrite(atom, members)
        for atom in members - _derivable(rules, members, hopeful=True):
            rules[atom] = ()
        if any(rules[atom] == ((),) for atom in component):
            for atom in _derivable(rules, members, hopeful=False):
                rules[atom] = ((),)
        pieces = list(
            strong_components(
                component, lambda atom: filter(members.__contains__, body_atoms(rules[atom]))
            )
        )
        if len(pieces) > 1 or not is_cyclic(rules, component):
            return pieces
        if cycle := negative_cycle(rules.__getitem__, component):
            raise NegativeCycle(cycle)
        self._merge_equals(component, members)
        return []

    def positive(self, root: Atom) -> Literal:
        """A negation keeps an atom, because 1 - P would lose a tiny probability."""
        literal = self._settled(root)
        if literal >= FALSE:
            return literal
        self.rules[root] = ((literal,),)
        return self._atom_by_rules.setdefault(self.rules[root], root)

    def _settled(self, literal: Literal) -> Literal:
        return self._replacements.get(literal, literal)

    def _replace(self, atom: Atom, literal: Literal) -> None:
        self._replacements[atom] = literal
        self._replacements[-atom] = -literal

    def _rewrite(self, head: Atom, unsettled: Collection[Atom]) -> Dnf:
        """The head's rules in a canonical form.

        An unsettled atom may be neither true nor false, so it does not cancel its negation.
        """
        replacement, choice_of = self._replacements.get, self._rivals.get
        bodies: set[Body] = set()
        units: set[Literal] = set()
        for old in self.rules[head]:
            if len(old) == 2:  # most bodies are two atoms that have nothing to do with each other
                x, y = old
                x, y = replacement(x, x), replacement(y, y)
                if y < x:
                    x, y = y, x
                if TRUE < x < y and x != head != y and choice_of(x, -1) != choice_of(y):
                    bodies.add((x, y))
                    continue
            literals = set(map(replacement, old, old))
            if FALSE in literals or head in literals:
                continue
            literals.discard(TRUE)
            if len(literals) > 1:
                body = tuple(sorted(literals))
                if body[0] < 0 and _has_opposites(literals, unsettled):
                    continue
                picked = self._rivals.keys() & literals
                if len(picked) < 2 or len(set(map(choice_of, picked))) == len(picked):
                    bodies.add(body)
            elif literals:
                units |= literals
            else:
                return ((),)
        if not units:
            return tuple(sorted(bodies))
        if _has_opposites(units, unsettled):
            return ((),)
        return (*zip(sorted(units)), *sorted(filter(units.isdisjoint, bodies)))

    def _merge_equals(self, component: list[Atom], members: set[Atom]) -> None:
        """Within a positive cycle, remove aliases, and merge atoms that imply each other."""
        rules = self.rules

        def implied_by(atom: Atom) -> Iterator[Atom]:
            return (body[0] for body in rules[atom] if len(body) == 1 and body[0] in members)

        kept = []
        for first, *others in list(strong_components(component, implied_by)):
            if not others and len(rules[first]) == 1 and any(implied_by(first)):
                self._replace(first, self._settled(rules[first][0][0]))
                continue
            kept.append(first)
            rules[first] += tuple(body for atom in others for body in rules[atom])
            for atom in others:
                self._replace(atom, first)
        if len(kept) < len(component):
            for atom in kept:
                rules[atom] = self._rewrite(atom, members)
        self._atom_by_rules.update((rules[atom], atom) for atom in kept)


def _has_opposites(literals: set[Literal], unsettled: Collection[Atom]) -> bool:
    return any(x < 0 and -x in literals and -x not in unsettled for x in literals)


def _derivable(rules: Sequence[Dnf], members: set[Atom], hopeful: bool) -> set[Atom]:
    """The members' least model, if all literals but the members hold (`hopeful`) or none does."""
    heads: list[Atom] = []
    missing: list[int] = []
    waiting: defaultdict[Atom, list[int]] = defaultdict(list)
    ready = []
    for head in members:
        for body in rules[head]:
            needs = members.intersection(body) if hopeful else body
            for literal in needs:
                waiting[literal].append(len(heads))
            heads.append(head)
            missing.append(len(needs))
            if not needs:
                ready.append(head)
    derived = set()
    for atom in ready:
        if atom not in derived:
            derived.add(atom)
            for rule in waiting[atom]:
                missing[rule] -= 1
                if not missing[rule]:
                    ready.append(heads[rule])
    return derived
