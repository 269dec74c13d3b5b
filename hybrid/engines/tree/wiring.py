"""How a plan's stacks of tables feed each other, and how long each must be kept."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybrid.engines.tree.contraction import Contraction
from hybrid.engines.tree.network import Indices
from hybrid.engines.tree.pairing import Node
from hybrid.engines.tree.plan import Plan

_WORKING_COPIES = 5


class Piece(NamedTuple):
    """Some tables of an earlier stack, and their places among a step's operands."""

    stack: int
    rows: Indices | slice
    places: Indices | slice


class Product(NamedTuple):
    contraction: Contraction
    left: list[Piece]
    right: list[Piece]


class Route(NamedTuple):
    visited: Collection[int]
    spent: dict[int, list[int]]
    """By step, the stacks that the forward pass can drop after it."""
    memory: int
    """Bytes for one case."""


class Wiring:
    """Stacks are numbered: first the leaves, then the result of each step."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.counts = [len(stack.nodes) for stack in plan.stacks]
        """By stack, its tables."""
        self.cells = [len(stack.nodes) * stack.cells for stack in plan.stacks]
        """By stack, the cells of all its tables."""
        self.stack_of, self.row_of = [0] * plan.node_count, [0] * plan.node_count
        for number, stack in enumerate(plan.stacks):
            for row, node in enumerate(stack.nodes):
                self.stack_of[node], self.row_of[node] = number, row
        self.products = {
            stack: Product(step.contraction, self._pieces(step.lefts), self._pieces(step.rights))
            for stack, step in enumerate(plan.steps, len(plan.leaves))
        }
        self.roots = sorted({self.stack_of[root] for root in plan.roots})

    def _pieces(self, nodes: Sequence[Node]) -> list[Piece]:
        if len(nodes) == 1:
            row = self.row_of[nodes[0]]
            return [Piece(self.stack_of[nodes[0]], slice(row, row + 1), slice(None))]
        by_stack: dict[int, list[int]] = defaultdict(list)
        for place, node in enumerate(nodes):
            by_stack[self.stack_of[node]] += self.row_of[node], place
        return [
            Piece(stack, np.array(pairs[::2]), np.array(pairs[1::2]))
            for stack, pairs in by_stack.items()
        ]

    @cached_property
    def bytes_per_draw(self) -> int:
        terms = (
            len(nodes) * max(Counter(template.cells).values(), default=0)
            for template, nodes in self.plan.leaves
        )
        options = (len(step.nodes) * step.contraction.left.shape[2] for step in self.plan.steps)
        return 8 * (sum(terms) + sum(options))

    def route(self, leaves: Collection[int]) -> Route:
        """What a backward pass to these stacks of leaves has to visit and to keep."""
        visited, kept = set(leaves), set(leaves)
        last_use = {}
        for stack, (_, left, right) in self.products.items():
            for side, other in (left, right), (right, left):
                last_use.update({piece.stack: stack for piece in side})
                if any(piece.stack in visited for piece in side):
                    visited.add(stack)
                    kept.update(piece.stack for piece in other)
        spent = defaultdict(list)
        for stack, user in last_use.items():
            if stack not in kept:
                spent[user].append(stack)
        plan = self.plan
        live = peak = sum(self.cells[: len(plan.leaves)])
        for stack in self.products:
            live += self.cells[stack]
            peak = max(peak, live)
            live -= sum(self.cells[done] for done in spent.get(stack, ()))
        scratch = max((len(s.nodes) * s.contraction.largest for s in plan.steps), default=0)
        copies = _WORKING_COPIES * (2 if plan.network.signed else 1)  # levels have index arrays
        return Route(visited, spent, 8 * (peak + copies * scratch))
