"""Orders in which to take the choices into account. Any order is sound; a good one is quick.

The cost of a proof is minus the logarithm of its probability.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from hybrid.ground.program import TRUE, Atom, Body, GroundProgram, Literal
from hybrid.job import checkpoint

STEP = 1e-6
"""The cost of using a rule, so that of equally likely things the nearest comes first."""


class Ranker:
    def __init__(self, program: GroundProgram) -> None:
        self._program = program
        self.rankings = (
            self.by_best_proof,
            self.from_both_ends,
            self.from_the_roots,
            self.from_the_facts,
        )

    def by_best_proof(self, roots: Sequence[Literal]) -> list[int]:
        """The choices of the likeliest proofs first. They make a good lower bound."""
        costs = self._costs

        def detour(head: Atom, body: Body) -> float:
            return max(0.0, sum(map(costs.__getitem__, body)) + STEP - costs[head])

        return self._downwards(roots, detour)

    def from_the_roots(self, roots: Sequence[Literal]) -> list[int]:
        """The nearest choices first. They make a good upper bound if proofs fail early."""
        costs, outcomes = self._costs, self._program.outcomes

        def length(_: Atom, body: Body) -> float:
            return STEP + sum(costs[literal] for literal in body if abs(literal) in outcomes)

        return self._downwards(roots, length, 0.0)

    def from_the_facts(self, roots: Sequence[Literal]) -> list[int]:
        """First the choices whose rules are easiest to reach, for proofs that fail late."""
        return sorted(self.from_the_roots(roots), key=self._heights.__getitem__)

    def from_both_ends(self, roots: Sequence[Literal]) -> list[int]:
        pairs = zip(self.from_the_roots(roots), self.from_the_facts(roots), strict=True)
        return list(dict.fromkeys(chain.from_iterable(pairs)))

    def _downwards(
        self, roots: Iterable[Literal], length: Callable[[Atom, Body], float], share: float = 1.0
    ) -> list[int]:
        """Dijkstra's algorithm. A choice is put off by a `share` of its own rule's length."""
        rules, outcomes = self._program.rules, self._program.outcomes
        queue = sorted((0.0, 0, abs(root)) for root in roots)
        done: set[Atom] = set()
        choices: dict[int, None] = {}
        while queue:
            distance, _, head = heapq.heappop(queue)
            if head in done:
                continue
            checkpoint()
            done.add(head)
            if head in outcomes:
                choices[outcomes[head].choice] = None
            for body in rules[head]:
                step = length(head, body)
                for atom in set(map(abs, body)) - done:
                    further = step * share if atom in outcomes else step
                    heapq.heappush(queue, (distance + further, len(done), atom))
        return list(choices)

    @cached_property
    def _heights(self) -> list[float]:
        """By choice, the least cost of the derived atoms beside it in a body."""
        program, costs = self._program, self._costs
        heights = [math.inf] * len(program.choices)
        for body in chain.from_iterable(program.rules):
            height = sum(costs[literal] for literal in body if abs(literal) not in program.outcomes)
            for outcome in filter(None, map(program.outcomes.get, map(abs, body))):
                heights[outcome.choice] = min(heights[outcome.choice], height)
        return heights

    @cached_property
    def _costs(self) -> dict[Literal, float]:
        """Of each literal's best proof, by Knuth's algorithm. A derived atom's negation is free."""
        program = self._program
        queue = [(0.0, TRUE)]
        for atom in range(TRUE + 1, len(program.rules)):
            if outcome := program.outcomes.get(atom):
                chance = program.choices[outcome.choice][outcome.pick]
                queue += [(_cost(chance), atom), (_cost(1 - chance), -atom)]
            else:
                queue.append((0.0, -atom))
        heapq.heapify(queue)
        rules = list(_rules(program))
        missing = [len(body) for _, body in rules]
        users: dict[Literal, list[int]] = {}
        for number, (_, body) in enumerate(rules):
            for literal in body:
                users.setdefault(literal, []).append(number)
        costs: dict[Literal, float] = {}
        while queue:
            cost, literal = heapq.heappop(queue)
            if literal in costs:
                continue
            checkpoint()
            costs[literal] = cost
            for number in users.get(literal, ()):
                missing[number] -= 1
                if not missing[number]:
                    head, body = rules[number]
                    heapq.heappush(queue, (STEP + sum(map(costs.__getitem__, body)), head))
        return dict.fromkeys(range(-len(program.rules), len(program.rules)), _cost(0)) | costs


def _rules(program: GroundProgram) -> Iterator[tuple[Atom, Body]]:
    return ((head, body) for head, dnf in enumerate(program.rules) for body in dnf)


def _cost(chance: float) -> float:
    return -math.log(max(chance, 1e-300))
