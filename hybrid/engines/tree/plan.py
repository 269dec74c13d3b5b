"""The steps of a pass. Tables of one form are stacked, so that numpy handles them in one call."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hybrid.engines.tree.contraction import Contraction
from hybrid.engines.tree.network import LEVEL, Indices, Network, Template
from hybrid.engines.tree.pairing import Pairing
from hybrid.job import checkpoint

_STACKED_CELLS = 1 << 13
"""Larger products gain nothing from company, and stacking would copy them."""
_WORKING_COPIES = 5


class Leaves(NamedTuple):
    """Factors with one template."""

    template: Template
    choices: Indices
    """A row for each factor."""
    is_port: bool


class Piece(NamedTuple):
    """Some tables of an earlier stack, and their places among a step's operands."""

    stack: int
    rows: Indices | slice
    places: Indices | slice


class Step(NamedTuple):
    contraction: Contraction
    left: list[Piece]
    right: list[Piece]


class Plan:
    """Stacks are numbered: first the leaves, then the result of each step."""

    def __init__(self, network: Network, pairing: Pairing) -> None:
        self.network = network
        self.leaves: list[Leaves] = []
        self.steps: dict[int, Step] = {}
        self.counts: list[int] = []
        """By stack, its tables."""
        self.cells: list[int] = []
        """By stack, the cells of all its tables."""
        self.places: dict[int, tuple[int, int]] = {}
        """By factor or product, its stack and its row."""
        self.work = 0
        """The cells of all products, before anything is summed out."""
        self.bytes_per_draw = 0
        self._scratch = 0
        pairing.shorten_paths()
        self._stack_factors()
        self._stack_products(pairing)
        self.roots = sorted({self.places[root][0] for root in pairing.roots})

    def _add_stack(self, nodes: Sequence[int], cells: int) -> None:
        stack = len(self.counts)
        self.places.update({node: (stack, row) for row, node in enumerate(nodes)})
        self.counts.append(len(nodes))
        self.cells.append(len(nodes) * cells)

    def _stack_factors(self) -> None:
        factors, ports = self.network.factors, set(self.network.ports.values())
        groups = defaultdict(list)
        for node, factor in enumerate(factors):
            groups[factor.template, node in ports, not factor.scope].append(node)
        for (template, is_port, _), nodes in groups.items():
            choices = np.array([factors[node].choices for node in nodes], np.intp)
            self.leaves.append(Leaves(template, choices, is_port))
            self._add_stack(nodes, template.shape[0] * template.shape[1])
            most_terms = int(np.bincount(template.cells).max(initial=0))
            self.bytes_per_draw += 8 * len(nodes) * most_terms

    def _stack_products(self, pairing: Pairing) -> None:
        sizes, scopes, signed = self.network.sizes, pairing.scopes, self.network.signed
        layouts = {
            node: tuple(v for v in factor.scope if sizes[v] != LEVEL) if signed else factor.scope
            for node, factor in enumerate(self.network.factors)
        }
        heights = [0] * len(scopes)
        groups: dict[tuple[int, Contraction, int], list[tuple[int, int, int]]] = defaultdict(list)
        levels: tuple[tuple[bool, bool, bool], ...] = ()
        form = cache(Contraction)
        for node in pairing.bottom_up():
            checkpoint()
            left, right = pairing.children[node]
            if len(scopes[left]) > len(scopes[right]):
                left, right = right, left
            first, second, scope = layouts.pop(left), layouts.pop(right), scopes[node]
            variables = [*first, *[variable for variable in second if variable not in first]]
            if signed:
                union = sorted(v for v in scopes[left] | scopes[right] if sizes[v] == LEVEL)
                levels = tuple((v in scopes[left], v in scopes[right], v in scope) for v in union)
            contraction = form(
                tuple([sizes[variable] for variable in variables]),
                len(first),
                tuple(map(variables.index, second)),
                tuple([number for number, variable in enumerate(first) if variable not in scope]),
                levels,
            )
            layouts[node] = tuple([variables[number] for number in contraction.scope])
            heights[node] = height = max(heights[left], heights[right]) + 1
            alone = node if contraction.cells > _STACKED_CELLS else -1
            groups[height, contraction, alone].append((node, left, right))

        for key in sorted(groups, key=lambda key: key[0]):
            contraction = key[1]
            nodes, lefts, rights = zip(*groups[key], strict=True)
            self.steps[len(self.counts)] = Step(
                contraction, self._pieces(lefts), self._pieces(rights)
            )
            self._add_stack(nodes, self.network.cells(scopes[nodes[0]]))
            self.work += len(nodes) * contraction.cells
            self._scratch = max(self._scratch, len(nodes) * contraction.largest)
            self.bytes_per_draw += 8 * len(nodes) * contraction.left.shape[2]

    def _pieces(self, nodes: Sequence[int]) -> list[Piece]:
        if len(nodes) == 1:
            stack, row = self.places[nodes[0]]
            return [Piece(stack, slice(row, row + 1), slice(None))]
        by_stack = defaultdict(list)
        for place, node in enumerate(nodes):
            stack, row = self.places[node]
            by_stack[stack].append((row, place))
        return [Piece(stack, *np.array(pairs).T) for stack, pairs in by_stack.items()]

    def route(self, leaves: Collection[int]) -> "Route":
        """What a backward pass to these stacks of leaves has to visit and to keep."""
        visited, kept = set(leaves), set(leaves)
        last_use = {}
        for stack, (_, left, right) in self.steps.items():
            for side, other in (left, right), (right, left):
                last_use.update({piece.stack: stack for piece in side})
                if any(piece.stack in visited for piece in side):
                    visited.add(stack)
                    kept.update(piece.stack for piece in other)
        spent = defaultdict(list)
        for stack, user in last_use.items():
            if stack not in kept:
                spent[user].append(stack)
        live = peak = sum(self.cells[: len(self.leaves)])
        for stack in self.steps:
            live += self.cells[stack]
            peak = max(peak, live)
            live -= sum(self.cells[done] for done in spent.get(stack, ()))
        copies = _WORKING_COPIES * (2 if self.network.signed else 1)  # levels have index arrays
        return Route(visited, spent, 8 * (peak + copies * self._scratch))


class Route(NamedTuple):
    visited: Collection[int]
    spent: dict[int, list[int]]
    """By step, the stacks that the forward pass can drop after it."""
    memory: int
    """Bytes for one case."""
