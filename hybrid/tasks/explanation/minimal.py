"""The DNF of minimal proofs: the ground program unfolded, keeping each literal's likeliest proofs.

A proof is a set of bits, one for each outcome that it rules out. So a conjunction is a union, and
a proof is redundant if it includes another.
"""

import math
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator
from functools import reduce
from itertools import chain
from operator import or_

from hybrid.ground.graph import strong_components
from hybrid.ground.program import TRUE, GroundProgram, Literal
from hybrid.job import checkpoint
from hybrid.tasks.explanation.paths import Conditions, Path

type _Proofs = dict[int, float]
"""The cost of each proof, which is minus its log-probability. The cheapest come first."""

MAX_MINIMAL_PROOFS = 2_000
PAIRS_PER_PROOF = 20
"""A conjunction tries about this many pairs for each proof that it may keep."""


class TooManyProofs(Exception):
    pass


class Unfolding:
    def __init__(
        self,
        program: GroundProgram,
        width: int,
        strict: bool = False,
        allowed: Container[int] | None = None,
    ) -> None:
        """Keep up to `width` proofs for a literal, and only those over the `allowed` choices.

        The program must be simplified. With `strict`, dropping a proof raises `TooManyProofs`.
        """
        self._program, self._width, self._strict, self._allowed = program, width, strict, allowed
        self._known: dict[Literal, _Proofs] = {TRUE: {0: 0.0}, -TRUE: {}}
        self.partial: set[Literal] = set()
        """The literals that may have more proofs than were kept."""
        self._has_dropped = False  # within the component at hand, or below it
        # A choice has a bit for each possible outcome, then a guard that a carry sets if all are.
        self.fields: dict[int, tuple[int, list[int]]] = {}
        """For each choice that has been met: its first bit, and its possible outcomes."""
        self._choice_at: list[int] = []
        self._costs: dict[tuple[int, int], float] = {}  # by a choice and its bits
        self._firsts = self._guards = self._outcome_bits = 0

    def proofs(self, literal: Literal) -> list[Path]:
        def unknown(user: Literal) -> Iterator[Literal]:
            return (used for used in self._needs(user) if used not in self._known)

        for component in strong_components([literal] * (literal not in self._known), unknown):
            self._solve(component)
        return self._paths(self._known[literal])

    def minimised(self, conjunctions: Iterable[Iterable[Literal]]) -> list[Path]:
        """These conjunctions of outcomes' literals, without the impossible and the redundant."""
        each = (self._all_of([self._leaf(x) for x in literals]) for literals in conjunctions)
        return self._paths(self._any_of(each))

    def _paths(self, proofs: _Proofs) -> list[Path]:
        return [Path(self._conditions(bits), -cost) for bits, cost in proofs.items()]

    def _needs(self, literal: Literal) -> Iterator[Literal]:
        used = chain.from_iterable(self._program.rules[abs(literal)])
        return used if literal > 0 else (-each for each in used)

    def _solve(self, component: list[Literal]) -> None:
        """Atoms grow from false to their least fixpoint, so their negations shrink from true."""
        known, positive = self._known, component[0] > 0
        users: dict[Literal, list[Literal]] = {literal: [] for literal in component}
        self._has_dropped = False
        for literal in component:
            known[literal] = known[-TRUE if positive else TRUE]
            for used in self._needs(literal):
                if used in users:
                    users[used].append(literal)
                elif used in self.partial:
                    self._has_dropped = True
        queue = deque(reversed(component))
        waiting = set(component)
        while queue:
            checkpoint()
            literal = queue.popleft()
            waiting.remove(literal)
            old, new = known[literal], self._derive(literal)
            if users[literal]:
                new = self._any_of([new, old]) if positive else self._narrowed(old, new)
            known[literal] = new
            if new.keys() != old.keys():
                stale = [user for user in dict.fromkeys(users[literal]) if user not in waiting]
                queue += stale
                waiting.update(stale)
        if self._has_dropped:
            self.partial.update(component)

    def _narrowed(self, old: _Proofs, new: _Proofs) -> _Proofs:
        """What is kept must imply what was, or dropping proofs could make a cycle swing forever."""
        return self._both(old, new) if self._has_dropped else new

    def _derive(self, literal: Literal) -> _Proofs:
        rules, known = self._program.rules[abs(literal)], self._known
        if not rules:
            return self._leaf(literal)
        if literal > 0:
            return self._any_of(self._all_of([known[x] for x in body]) for body in rules)
        return self._all_of([self._any_of(known[-x] for x in body) for body in rules])

    def _leaf(self, literal: Literal) -> _Proofs:
        choice, pick = self._program.outcomes[abs(literal)]
        if self._allowed is not None and choice not in self._allowed:
            self._drop()
            return {}
        start, picks = self.fields.get(choice) or self._new_field(choice)
        own = 1 << picks.index(pick)
        bits = (own if literal < 0 else (1 << len(picks)) - 1 - own) << start
        return {bits: self._cost(bits, self._tested(bits))}

    def _new_field(self, choice: int) -> tuple[int, list[int]]:
        start = len(self._choice_at)
        picks = [pick for pick, weight in enumerate(self._program.choices[choice]) if weight]
        self._choice_at += [choice] * (len(picks) + 1)
        self._firsts |= 1 << start
        self._guards |= 1 << start + len(picks)
        self._outcome_bits = self._guards - self._firsts
        return self.fields.setdefault(choice, (start, picks))

    def _any_of(self, alternatives: Iterable[_Proofs]) -> _Proofs:
        found: _Proofs = {}
        for proofs in alternatives:
            found |= proofs
        return self._best(found)

    def _all_of(self, parts: list[_Proofs]) -> _Proofs:
        parts.sort(key=len)
        result = parts[0] if parts else self._known[TRUE]
        for part in parts[1:]:
            result = self._both(result, part)
        return result

    def _both(self, left: _Proofs, right: _Proofs) -> _Proofs:
        checkpoint()
        if not (left and right):
            return {}
        is_large = len(left) * len(right) > PAIRS_PER_PROOF * self._width
        if is_large:
            self._drop()
        found: _Proofs = {}
        if len(left) == 1 and not self._tested(next(iter(left))) & self._tested(reduce(or_, right)):
            ((bits, cost),) = left.items()  # independent, so nothing is reordered or redundant
            return {bits | more: cost + extra for more, extra in right.items()}
        others = [(bits, cost, self._tested(bits)) for bits, cost in right.items()]
        for rank, (bits, cost) in enumerate(left.items(), 1):
            tested = self._tested(bits)
            for more, extra, also in others[: 4 * self._width // rank] if is_large else others:
                union = bits | more
                if not tested & also:
                    found[union] = cost + extra
                elif union in (bits, more):
                    found[union] = max(cost, extra)
                elif not (union + self._firsts) & self._guards and union not in found:
                    both = tested & also
                    counted = self._cost(bits, both) + self._cost(more, both)
                    found[union] = cost + extra - counted + self._cost(union, both)
        return self._best(found)

    def _best(self, found: _Proofs) -> _Proofs:
        """The likeliest proofs that include no other. Rounding keeps equal costs equal."""
        kept: _Proofs = {}
        by_last_bit: dict[int, list[int]] = defaultdict(list)
        for bits in sorted(found, key=lambda bits: (round(found[bits], 9), bits.bit_count(), bits)):
            if not bits:
                return {0: 0.0}
            missing = ~bits
            rivals: Iterable[int] = kept
            if len(kept) > 8 * bits.bit_count():
                rivals = chain.from_iterable(by_last_bit[last] for last in _places(bits))
            if not all(map(missing.__and__, rivals)):
                continue
            if len(kept) == self._width:
                self._drop()
                break
            kept[bits] = found[bits]
            by_last_bit[bits.bit_length() - 1].append(bits)
        return kept

    def _drop(self) -> None:
        if self._strict:
            raise TooManyProofs
        self._has_dropped = True

    def _tested(self, bits: int) -> int:
        """The guards of the choices of which the proof says something."""
        return (bits + self._outcome_bits) & self._guards

    def _conditions(self, bits: int) -> Conditions:
        conditions = {}
        for guard in _places(self._tested(bits)):
            choice = self._choice_at[guard]
            start, picks = self.fields[choice]
            own = bits >> start & (1 << len(picks)) - 1
            conditions[choice] = [pick for i, pick in enumerate(picks) if not own >> i & 1]
        return conditions

    def _cost(self, bits: int, guards: int) -> float:
        """Of what a proof says about the choices with these guards."""
        total = 0.0
        for guard in _places(guards):
            choice = self._choice_at[guard]
            start, picks = self.fields[choice]
            key = choice, bits >> start & (1 << len(picks)) - 1
            if key not in self._costs:
                weights, allowed = self._program.choices[choice], self._conditions(key[1] << start)
                self._costs[key] = -math.log(sum(weights[pick] for pick in allowed[choice]))
            total += self._costs[key]
        return total


def _places(bits: int) -> Iterator[int]:
    while bits:
        place = bits.bit_length() - 1
        yield place
        bits ^= 1 << place
