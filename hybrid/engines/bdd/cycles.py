"""The least solution of a positive cycle's equations."""

import heapq
from collections import deque

from hybrid.engines.bdd.manager import Function, Manager
from hybrid.ground.program import Atom

type Equations[F] = dict[Atom, dict[tuple[Atom, ...], F]]
"""Each unknown is a disjunction of terms: a conjunction of other unknowns, and its coefficient."""

CONSTANT = 0
"""In a linear equation, the column of the term without an unknown."""
FEW_WANTED = 2
"""Up to this many solutions are carried through the elimination, not substituted back."""


def solve[F: Function](
    manager: Manager[F], equations: Equations[F], wanted: list[Atom]
) -> dict[Atom, F]:
    if any(len(unknowns) > 1 for terms in equations.values() for unknowns in terms):
        values = _iterate(manager, equations)
    else:
        values = _Elimination(manager, equations).solve(wanted)
    return {atom: values[atom] for atom in wanted}


def _iterate[F: Function](manager: Manager[F], equations: Equations[F]) -> dict[Atom, F]:
    """Start from false, and whenever an unknown grows, add again the terms that it is in."""
    values = {atom: terms.get((), manager.false) for atom, terms in equations.items()}
    uses: dict[Atom, list[tuple[Atom, tuple[Atom, ...]]]] = {atom: [] for atom in equations}
    for head, terms in equations.items():
        for unknowns in terms:
            for atom in unknowns:
                uses[atom].append((head, unknowns))
    queue = deque(atom for atom in equations if values[atom] != manager.false)
    queued = set(queue)
    while queue:
        queued.remove(queue[0])
        for head, unknowns in uses[queue.popleft()]:
            term = equations[head][unknowns]
            for atom in unknowns:
                term &= values[atom]
            before = values[head]
            values[head] = before | term
            manager.check()
            if values[head] != before and head not in queued:
                queued.add(head)
                queue.append(head)
    return values


class _Elimination[F: Function]:
    """Gaussian elimination. In a least solution x = b | a & x is x = b, so no pivot is inverted."""

    def __init__(self, manager: Manager[F], equations: Equations[F]) -> None:
        self._manager = manager
        self._rows = {
            atom: {key[0] if key else CONSTANT: function for key, function in terms.items()}
            for atom, terms in equations.items()
        }
        self._users: dict[Atom, set[Atom]] = {atom: set() for atom in (CONSTANT, *equations)}
        self._top_levels = dict.fromkeys(self._users, manager.level(manager.true))
        for head, row in self._rows.items():
            for atom, function in row.items():
                self._users[atom].add(head)
                for end in (head, atom):
                    self._top_levels[end] = min(self._top_levels[end], manager.level(function))

    def solve(self, wanted: list[Atom]) -> dict[Atom, F]:
        queue = [self._priority(atom) for atom in self._rows]
        heapq.heapify(queue)
        carried = len(wanted) <= FEW_WANTED
        for atom in wanted if carried else ():
            self._rows[-atom] = {atom: self._manager.true}
            self._users[atom].add(-atom)
        eliminated = []
        while queue:
            *_, atom = priority = heapq.heappop(queue)
            if priority < (current := self._priority(atom)):
                heapq.heappush(queue, current)
                continue
            row = self._eliminate(atom)
            if not carried:
                eliminated.append((atom, row))
        if carried:
            return {atom: self._rows[-atom].get(CONSTANT, self._manager.false) for atom in wanted}
        return self._substitute_back(eliminated, set(wanted))

    def _priority(self, atom: Atom) -> tuple[int, int, Atom]:
        """Follow the variables from the bottom up, so that each step adds only to the top."""
        return -self._top_levels[atom], len(self._rows[atom]) * len(self._users[atom]), atom

    def _eliminate(self, pivot: Atom) -> dict[Atom, F]:
        row = self._rows.pop(pivot)
        for atom in row:
            self._users[atom].discard(pivot)
        for user in sorted(self._users.pop(pivot)):
            target = self._rows[user]
            factor = target.pop(pivot)
            for atom, function in row.items():
                if atom != user:
                    if (old := target.get(atom)) is None:
                        target[atom] = factor & function
                    else:  # these two disjunctions share more nodes than factor & function does
                        target[atom] = (old | factor) & (old | function)
                    self._users[atom].add(user)
                    self._manager.check()
        return row

    def _substitute_back(
        self, eliminated: list[tuple[Atom, dict[Atom, F]]], needed: set[Atom]
    ) -> dict[Atom, F]:
        for atom, row in eliminated:
            if atom in needed:
                needed.update(row)
        values = {CONSTANT: self._manager.true}
        while eliminated:
            atom, row = eliminated.pop()
            if atom in needed:
                value = self._manager.false
                for other, function in row.items():
                    value |= function & values[other]
                    self._manager.check()
                values[atom] = value
        return values
