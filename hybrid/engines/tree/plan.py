"""The products of a pass, in order. Those of one form and height make one step."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hybrid.engines.tree.contraction import Contraction
from hybrid.engines.tree.network import LEVEL, Network, Template
from hybrid.engines.tree.pairing import Node, Pairing
from hybrid.job import checkpoint

_STACKED_CELLS = 1 << 13
"""Larger products gain nothing from company, and stacking would copy them."""


class Leaves(NamedTuple):
    """Factors with one template."""

    template: Template
    nodes: Sequence[Node]

    @property
    def cells(self) -> int:
        return self.template.cell_count


class Step(NamedTuple):
    height: int
    contraction: Contraction
    nodes: Sequence[Node]
    lefts: Sequence[Node]
    rights: Sequence[Node]

    @property
    def cells(self) -> int:
        return self.contraction.result_cells


class Plan:
    def __init__(self, network: Network, pairing: Pairing) -> None:
        pairing.shorten_paths()
        self.network = network
        self.leaves = _leaves(network)
        self.steps = _steps(network, pairing)
        self.stacks: list[Leaves | Step] = [*self.leaves, *self.steps]
        """Each has a table of `cells` cells for each of its `nodes`."""
        self.roots = pairing.roots
        self.node_count = len(pairing.scopes)
        self.cells = sum(len(stack.nodes) * stack.cells for stack in self.stacks)
        """Of all tables."""
        self.work = sum(len(step.nodes) * step.contraction.cells for step in self.steps)
        """The cells of all products, before anything is summed out."""


def _leaves(network: Network) -> list[Leaves]:
    """Ports and roots do not mix with other factors."""
    ports = set(network.ports.values())
    groups = defaultdict(list)
    for node, factor in enumerate(network.factors):
        groups[factor.template, node in ports, not factor.scope].append(node)
    return [Leaves(template, nodes) for (template, *_), nodes in groups.items()]


def _steps(network: Network, pairing: Pairing) -> list[Step]:
    sizes, scopes, signed = network.sizes, pairing.scopes, network.signed
    axes = [factor.scope for factor in network.factors]  # the ordinary variables of each table
    if signed:
        axes = [tuple(v for v in scope if sizes[v] != LEVEL) for scope in axes]
    shapes = [tuple([sizes[variable] for variable in each]) for each in axes]
    axes += [()] * len(pairing.children)
    shapes += [()] * len(pairing.children)
    heights = [0] * len(scopes)
    groups: dict[tuple[int, Contraction, int], list[Node]] = defaultdict(list)
    levels: tuple[tuple[bool, bool, bool], ...] = ()
    form = cache(Contraction)
    for node in pairing.bottom_up():
        checkpoint()
        left, right = pairing.children[node]
        if len(scopes[left]) > len(scopes[right]):
            left, right = right, left
        first, second, scope = axes[left], axes[right], scopes[node]
        matches = [(first.index(v), second.index(v), v in scope) for v in first if v in second]
        if signed:
            union = sorted(v for v in scopes[left] | scopes[right] if sizes[v] == LEVEL)
            levels = tuple((v in scopes[left], v in scopes[right], v in scope) for v in union)
        contraction = form(shapes[left], shapes[right], tuple(matches), levels)
        both = first + second
        axes[node] = tuple([both[number] for number in contraction.scope])
        shapes[node] = contraction.result.sizes
        heights[node] = height = max(heights[left], heights[right]) + 1
        alone = node if contraction.cells > _STACKED_CELLS else -1
        groups[height, contraction, alone] += node, left, right
    steps = [
        Step(height, contraction, triples[::3], triples[1::3], triples[2::3])
        for (height, contraction, _), triples in groups.items()
    ]
    return sorted(steps, key=lambda step: step.height)
