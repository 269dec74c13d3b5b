"""Rewrites positive cycles away. Atoms keep their numbers and their meaning; helpers are added."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heapify, heappop, heappush

from hybrid.errors import LimitError
from hybrid.ground.graph import body_atoms, components, is_cyclic
from hybrid.ground.program import Atom, Body, Dnf, Literal
from hybrid.job import checkpoint

MAX_NEW_RULES = 2_000_000


def without_cycles(rules: Sequence[Dnf], roots: Collection[Literal]) -> list[Dnf]:
    """Rules that mean the same for all that the roots reach. No cycle may go through negation."""
    breaker = _Breaker(rules)
    wanted = set(map(abs, roots))
    for component in reversed(list(components(rules, roots))):
        exits = wanted.intersection(component)
        for atom in component:
            wanted.update(body_atoms(rules[atom]))
        if is_cyclic(rules, component):
            members = set(component)
            needs = (members.intersection(body) for atom in component for body in rules[atom])
            if all(len(needed) <= 1 for needed in needs):
                breaker.eliminate(component, last=exits if len(exits) == 1 else ())
            else:
                breaker.unroll(component)
    return breaker.rules


class _Breaker:
    def __init__(self, rules: Sequence[Dnf]) -> None:
        self.rules = list(rules)
        self._new_rules = 0
        self._helpers: dict[frozenset[frozenset[Literal]], Atom] = {}

    def eliminate(self, component: list[Atom], last: Collection[Atom]) -> None:
        """Gaussian elimination, for bodies with one member at most; fewest neighbours first.

        An eliminated atom is put in terms of the remaining ones, which do not use it. So if the
        one atom that is wanted goes `last`, it needs none of the others.
        """
        # guards[head][member] are the bodies under which member implies head; 0 stands for none.
        guards: dict[Atom, dict[Atom, list[Body]]] = {atom: defaultdict(list) for atom in component}
        users: dict[Atom, set[Atom]] = defaultdict(set)

        def link(head: Atom, member: Atom, guard: Body) -> None:
            if member != head:
                guards[head][member].append(guard)
                users[member].add(head)

        def fill(atom: Atom) -> int:
            return len(guards[atom]) * len(users[atom])

        for head in component:
            for body in self.rules[head]:
                member = next((literal for literal in body if literal in guards), 0)
                link(head, member, tuple(literal for literal in body if literal != member))
        queue = [(atom in last, fill(atom), atom) for atom in component]
        heapify(queue)
        while queue:
            _, cost, atom = heappop(queue)
            if atom not in guards or cost != fill(atom):
                continue
            self._spend(cost)
            own = {member: self._either(bodies) for member, bodies in guards.pop(atom).items()}
            self.rules[atom] = tuple((m, *guard) if m else guard for m, guard in own.items())
            for member in own:
                users[member].discard(atom)
            for head in sorted(users[atom]):
                step = self._either(guards[head].pop(atom))
                for member, guard in own.items():
                    link(head, member, guard + step)
            for neighbour in users.pop(atom).union(own) - {0}:
                heappush(queue, (neighbour in last, fill(neighbour), neighbour))

    def unroll(self, component: list[Atom]) -> None:
        """Copy the rules for each round of the iteration to the least model.

        A round sees its own earlier atoms, so only those used ahead of their turn carry news to the
        next. Each round but the last derives at least one of those.
        """
        order = component[::-1]
        waiting = set(order)
        carried: set[Atom] = set()
        for atom in order:
            carried |= waiting.intersection(body_atoms(self.rules[atom])) - {atom}
            waiting.remove(atom)
        self._spend(len(carried) * sum(len(self.rules[atom]) for atom in order))
        latest: dict[Atom, Atom | None] = dict.fromkeys(order)
        for rounds_left in range(len(carried), -1, -1):
            checkpoint()
            for atom in order:
                bodies = (body for body in self.rules[atom] if atom not in body)
                renamed = (tuple(latest.get(x, x) or 0 for x in body) for body in bodies)
                dnf = tuple(body for body in renamed if 0 not in body)
                if not rounds_left:
                    self.rules[atom], latest[atom] = dnf, atom
                elif dnf:
                    latest[atom] = self._helper(dnf)

    def _either(self, bodies: Collection[Body]) -> Body:
        """A body of one literal at most that holds where one of these does."""
        dnf = tuple(dict.fromkeys(bodies))
        if () in dnf:
            return ()
        return dnf[0] if len(dnf) == len(dnf[0]) == 1 else (self._helper(dnf),)

    def _helper(self, dnf: Dnf) -> Atom:
        """Equal helpers are shared: an undirected graph has each of them twice."""
        key = frozenset(frozenset(map(self._meaning, body)) for body in dnf)
        if key not in self._helpers:
            self._helpers[key] = len(self.rules)
            self.rules.append(dnf)
        return self._helpers[key]

    def _meaning(self, literal: Literal) -> Literal:
        """What a literal is another name for, if it is one."""
        dnf = self.rules[literal] if literal > 0 else ()
        return dnf[0][0] if len(dnf) == 1 and len(dnf[0]) == 1 else literal

    def _spend(self, rules: int) -> None:
        checkpoint()
        self._new_rules += rules
        if self._new_rules > MAX_NEW_RULES:
            raise LimitError(
                f"breaking the program's cycles passes the limit of {MAX_NEW_RULES:,} new rules",
                hint="`hybrid ground` without --break-cycles writes the cycles as they are",
            )
