"""Marginals for one case, with all tables in one array.

Most products are too small to be worth a call to numpy, and too unlike to be stacked. Here all
the small ones of one height are a single gather, multiplication and sum.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from hybrid.engines.protocol import Evidence, Floats, Marginals, Problem
from hybrid.engines.tree.arithmetic import Scaled
from hybrid.engines.tree.contraction import Contraction
from hybrid.engines.tree.leaves import column, weighted_leaves
from hybrid.engines.tree.levels import LevelMaps
from hybrid.engines.tree.limits import SMALLEST_CELL, Underflow
from hybrid.engines.tree.network import Indices
from hybrid.engines.tree.pairing import Node
from hybrid.engines.tree.plan import Plan, Step
from hybrid.job import checkpoint

_SMALL_STEP = 2048
"""The cells of a step that is as quick by index arrays as by matrices."""
_SCALED_EVERY = 4
"""Layers. Few tables meet in between, so they seldom leave the range of floats."""
_LARGEST_CELL = 1e15
_NUMBERS, _NO_LEVELS = Scaled(), LevelMaps()

type _Cells = Indices | slice


class _LargeStep(NamedTuple):
    contraction: Contraction
    table_count: int
    left: _Cells
    right: _Cells
    result: _Cells
    asks_left: bool
    """Whether a query's port lies below the left tables."""
    asks_right: bool

    def stack(self, values: Floats, cells: _Cells) -> Floats:
        return values[cells].reshape(self.table_count, -1, 1, 1)


class _Layer(NamedTuple):
    """The products of one height. Their results are neighbours in the array."""

    cells: slice
    operands: Indices
    """For each term of the small steps: in the first row a left cell, in the second a right one."""
    targets: Indices
    """The cell of the layer to which the term is added."""
    large: list[_LargeStep]
    tables: tuple[Indices, Indices] | None
    """If the layer is scaled: where in it each table starts, and its size."""


class FlatTree:
    """For a network without levels. A result that floats cannot hold raises `Underflow`."""

    def __init__(self, problem: Problem, plan: Plan) -> None:
        self._plan = plan
        self._leaves = weighted_leaves(plan, problem.program)
        self._filled: tuple[tuple[float, ...], Floats] | None = None
        nodes = list(chain.from_iterable(stack.nodes for stack in plan.stacks))
        sizes = np.repeat([s.cells for s in plan.stacks], [len(s.nodes) for s in plan.stacks])
        self._starts = np.empty(plan.node_count, np.intp)
        self._starts[nodes] = np.cumsum(sizes) - sizes
        self._roots = self._starts[plan.roots]

        asked = [plan.network.port_values(query, True) for query in problem.queries]
        self._query_count = len(asked)
        self._holding = self._sums(asked)
        factors = plan.network.factors
        every_value = {port: range(factors[port].template.cell_count) for port, _ in asked}
        self._any_value = self._sums(every_value.items())
        places = {port: place for place, port in enumerate(every_value)}
        self._query_ports = np.array([places[port] for port, _ in asked], np.intp)

        self._asks = set(every_value)
        self._terms = cache(_terms)
        by_height = groupby(plan.steps, lambda step: step.height)
        self._layers = [self._layer(list(steps)) for _, steps in by_height]

    def _sums(self, parts: Iterable[tuple[Node, Sequence[int]]]) -> tuple[Indices, Indices]:
        """Some cells of each of some tables, and the number of the part that each belongs to."""
        triples = [x for n, (node, cells) in enumerate(parts) for c in cells for x in (n, node, c)]
        numbers, nodes, cells = np.array(triples, np.intp).reshape(-1, 3).T
        return numbers.copy(), self._starts[nodes] + cells

    def _layer(self, steps: Sequence[Step]) -> _Layer:
        checkpoint()
        starts, asks = self._starts, self._asks
        first = int(starts[steps[0].nodes[0]])
        small, large = [np.zeros((3, 0), np.intp)], []
        for _, contraction, nodes, lefts, rights in steps:
            asks_left, asks_right = not asks.isdisjoint(lefts), not asks.isdisjoint(rights)
            if asks_left or asks_right:
                asks.update(nodes)
            if len(nodes) * contraction.cells <= _SMALL_STEP:
                cells = starts.take([lefts, rights, nodes])[:, :, None] + self._terms(contraction)
                small.append(cells.reshape(3, -1))
                continue
            layouts = contraction.left, contraction.right, contraction.result
            left, right, result = (
                self._cells(each, layout.cells)
                for each, layout in zip((lefts, rights, nodes), layouts, strict=True)
            )
            large.append(
                _LargeStep(contraction, len(nodes), left, right, result, asks_left, asks_right)
            )
        terms = np.concatenate(small, axis=1)
        terms[2] -= first
        tables = None
        if steps[0].height % _SCALED_EVERY == 0:
            sizes = np.repeat([step.cells for step in steps], [len(step.nodes) for step in steps])
            tables = np.cumsum(sizes) - sizes, sizes
        stop = first + sum(len(step.nodes) * step.cells for step in steps)
        return _Layer(slice(first, stop), terms[:2], terms[2], large, tables)

    def _cells(self, nodes: Sequence[Node], size: int) -> _Cells:
        starts = self._starts.take(nodes)
        if len(nodes) == 1 or (np.diff(starts) == size).all():
            return slice(starts[0], starts[-1] + size)
        return (starts[:, None] + np.arange(size)).ravel()

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        values = self._values(tuple(weights), evidence)
        with np.errstate(all="ignore"):
            scales = [self._up(layer, values) for layer in self._layers]
            too_small = np.count_nonzero(values > SMALLEST_CELL) != np.count_nonzero(values != 0)
            if too_small or values.max(initial=0) > _LARGEST_CELL:
                raise Underflow
            totals = values[self._roots]
            if not totals.all():
                return Marginals(-np.inf, [0.0] * self._query_count)
            # With these, an adjoint times its cell is a probability, so it needs no scale.
            adjoints = np.zeros(len(values))
            adjoints[self._roots] = 1 / totals
            for layer, scale in zip(reversed(self._layers), reversed(scales), strict=True):
                self._down(layer, scale, values, adjoints)
            holding, whole = (
                np.bincount(parts, adjoints[cells] * values[cells], self._query_count)
                for parts, cells in (self._holding, self._any_value)
            )
        if not np.isfinite(whole).all():
            raise Underflow
        taken_out = np.concatenate([totals, *(scale for scale in scales if scale is not None)])
        found = np.minimum(holding / whole[self._query_ports], 1)
        return Marginals(float(np.log(taken_out).sum()), found.tolist())

    def _values(self, weights: tuple[float, ...], evidence: Evidence) -> Floats:
        """The array, with the leaves filled in."""
        filled = self._filled
        if not filled or filled[0] != weights:
            numbers = column(weights)
            tables = [leaves.tables(numbers, _NUMBERS).ravel() for leaves in self._leaves]
            self._filled = filled = weights, np.concatenate([[], *tables])
        values = np.empty(self._plan.cells)
        values[: len(filled[1])] = filled[1]
        port_values = self._plan.network.port_values
        _, refuted = self._sums(port_values(atom, not seen) for atom, seen in evidence.items())
        values[refuted] = 0
        return values

    def _up(self, layer: _Layer, values: Floats) -> Floats | None:
        """Fill in the layer. Returns what its tables were divided by."""
        results = values[layer.cells]
        pairs = values.take(layer.operands)
        results[:] = np.bincount(layer.targets, pairs[0] * pairs[1], len(results))
        for step in layer.large:
            checkpoint()
            left, right = step.stack(values, step.left), step.stack(values, step.right)
            product = step.contraction.forward(left, right, _NUMBERS, _NO_LEVELS)
            values[step.result] = product.ravel()
        if not layer.tables:
            return None
        starts, sizes = layer.tables
        scale: Floats = np.maximum.reduceat(results, starts)
        scale[scale == 0] = 1
        results /= scale.repeat(sizes)
        return scale

    def _down(self, layer: _Layer, scale: Floats | None, values: Floats, adjoints: Floats) -> None:
        outer = adjoints[layer.cells]
        if layer.tables and scale is not None:
            outer /= scale.repeat(layer.tables[1])
        terms = values.take(layer.operands)[::-1] * outer.take(layer.targets)
        np.add.at(adjoints, layer.operands.ravel(), terms.ravel())
        for step in layer.large:
            checkpoint()
            results = step.contraction.backward(
                step.stack(adjoints, step.result),
                step.stack(values, step.left) if step.asks_right else None,
                step.stack(values, step.right) if step.asks_left else None,
                _NUMBERS,
                _NO_LEVELS,
            )
            for cells, result in zip((step.left, step.right), results, strict=True):
                if result is not None:
                    adjoints[cells] = result.ravel()


def _terms(contraction: Contraction) -> Indices:
    """`Contraction.terms` as three rows, with an axis for the tables of a stack in between."""
    left, right, result = (
        layout.numbered() for layout in (contraction.left, contraction.right, contraction.result)
    )
    terms = np.empty((3, *left.shape[:3], *right.shape[2:]), np.intp)
    terms[0], terms[1], terms[2] = left[:, :, :, None], right[:, None], result[:, :, None]
    return terms.reshape(3, 1, -1)
