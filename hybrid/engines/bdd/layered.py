"""Evaluates a diagram with numpy, a layer of nodes at a time, for many columns of weights."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.bdd.diagram import FALSE_NODE, TRUE_NODE, Diagram
from hybrid.engines.bdd.sums import Indices, KeyedSum, RangeSum
from hybrid.engines.prior import draw
from hybrid.engines.protocol import BatchResult, Floats
from hybrid.job import checkpoint


class _Arithmetic(NamedTuple):
    add: np.ufunc
    multiply: np.ufunc
    divide: np.ufunc
    encode: Callable[[Floats], Floats]
    decode: Callable[[Floats], Floats]
    log: Callable[[Floats], Floats]
    zero: float
    one: float


_PLAIN = _Arithmetic(np.add, np.multiply, np.divide, np.asarray, np.asarray, np.log, 0.0, 1.0)
_LOGS = _Arithmetic(np.logaddexp, np.add, np.subtract, np.log, np.exp, np.asarray, -np.inf, 0.0)


def _plainly_or_on_logs[T](work: Callable[[_Arithmetic], T]) -> T:
    try:
        with np.errstate(all="ignore", under="raise"):
            return work(_PLAIN)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return work(_LOGS)


class Layered:
    """Weights have a row for each slot of the layout's program, and a column for each case."""

    def __init__(self, diagram: Diagram) -> None:
        self._layout = layout = diagram.layout
        variables = np.asarray(diagram.nodes.variables, dtype=np.int32)
        children = np.array([diagram.nodes.lows, diagram.nodes.highs], dtype=np.int32)
        self._roots = np.asarray(diagram.nodes.roots, dtype=np.intp)
        heights: Indices = -variables
        if len(diagram) < 64 * len(layout.variables):  # then the levels make too many layers
            heights = np.array(_heights(diagram))
            order = np.argsort(heights, kind="stable")
            places = np.argsort(order)
            heights, variables, children = heights[order], variables[order], children[:, order]
            children, self._roots = places[children].astype(np.int32), places[self._roots]
        self._variables, self._children = variables, children
        bounds = [*(np.flatnonzero(np.diff(heights)) + 1).tolist(), len(diagram)]
        self._layers = list(pairwise(bounds))
        self._choices = np.array([*(v.choice for v in layout.variables), -1], dtype=np.int32)
        owners = self._choices[variables]
        sides = np.arange(2, dtype=np.int32)[:, None]
        self._labels = np.where(owners[children] == owners, -1, 2 * variables + sides)
        self._slots = np.array(layout.slots, dtype=np.intp)
        self._branches = np.array(layout.branches, dtype=np.intp).reshape(-1, 2)

    def __len__(self) -> int:
        return len(self._variables)

    def probabilities(self, weights: Floats) -> BatchResult:
        """The probability of each root."""
        with np.errstate(under="ignore"):  # what underflows here is below any float in the result
            values = self._upward(_PLAIN, self._table(weights))
        return BatchResult(np.zeros(weights.shape[1]), np.minimum(values[self._roots], 1))

    def conditionals(self, weights: Floats, selectors: range) -> BatchResult:
        """The root's value, and relative to it the derivative by each selector."""
        rows = np.full(len(self._choices), -1)
        rows[[self._layout.roots[selector] for selector in selectors]] = range(len(selectors))
        nodes = np.flatnonzero((rows >= 0)[self._variables])
        by_selector = KeyedSum(rows[self._variables[nodes]], np.arange(len(nodes)))

        def work(numbers: _Arithmetic) -> BatchResult:
            table = numbers.encode(self._table(weights))
            values = self._upward(numbers, table)
            total = values[self._roots[0]]
            result = np.zeros((len(selectors), len(total)))
            if len(nodes):
                reach = self._downward(numbers, table)
                joints = numbers.multiply(reach[nodes], values[self._children[1, nodes]])
                result[by_selector.keys] = by_selector(_shares(numbers, joints, total))
            return BatchResult(numbers.log(total), np.minimum(result, 1))

        return _plainly_or_on_logs(work)

    def gradient(self, weights: Floats) -> BatchResult:
        """The root's value given each outcome, relative to its value."""
        parents, children, labels, spread = self._exits

        def work(numbers: _Arithmetic) -> BatchResult:
            table = numbers.encode(self._table(weights))
            values = self._upward(numbers, table)
            total = values[self._roots[0]]
            given = numbers.multiply(self._downward(numbers, table)[parents], values[children])
            flows = numbers.multiply(given, table[labels])
            shares = _shares(numbers, np.concatenate([given, flows, total[None]]), total)
            result = np.ones(weights.shape)
            result[self._slots] = spread(shares)
            return BatchResult(numbers.log(total), result)

        return _plainly_or_on_logs(work)

    def sample(self, weights: Floats, picks: NDArray[np.int32], rng: "np.random.Generator") -> None:
        """Walk a path for each column of `picks`, and draw again the choices that it tests."""

        def chances(numbers: _Arithmetic) -> Floats:
            table = numbers.encode(self._table(weights[:, None]))
            values = self._upward(numbers, table)
            high = numbers.multiply(table[self._labels[1]], values[self._children[1]])
            return _shares(numbers, high, values).ravel()

        chance_of_high = _plainly_or_on_logs(chances)
        taken = np.full(picks.shape, -1, dtype=np.intp)
        columns = np.arange(picks.shape[1])
        nodes: Indices = np.full(len(columns), self._roots[0])
        while len(columns := columns[nodes > TRUE_NODE]):
            checkpoint()
            nodes = nodes[nodes > TRUE_NODE]
            sides = (rng.random(len(nodes)) < chance_of_high[nodes]).astype(np.intp)
            choices = self._choices[self._variables[nodes]]
            own = choices < len(picks)  # the others are switches
            taken[choices[own], columns[own]] = self._labels[sides[own], nodes[own]]
            nodes = self._children[sides, nodes]
        tested = taken >= 0
        starts, stops = self._branches.T
        places = starts[taken[tested]] + draw(
            weights[self._slots], starts, stops, taken[tested], rng
        )
        firsts = np.asarray(self._layout.program.slots)[np.nonzero(tested)[0]]
        picks[tested] = self._slots[places] - firsts

    def _table(self, weights: Floats) -> Floats:
        """The weight of each label."""
        ones = np.ones((1, weights.shape[1]))
        ordered = np.concatenate([weights[self._slots], ones])
        table = np.concatenate([ordered[self._branches[:, 0]], ones])
        several = np.flatnonzero(self._branches[:, 1] - self._branches[:, 0] > 1)
        table[several] = np.add.reduceat(ordered, self._branches[several].ravel())[::2]
        return table

    def _upward(self, numbers: _Arithmetic, table: Floats) -> Floats:
        """Each node's weight of paths to true."""
        values = np.empty((len(self), table.shape[1]))
        values[FALSE_NODE], values[TRUE_NODE] = numbers.zero, numbers.one
        for start, stop in self._layers:
            checkpoint()
            edges = values.take(self._children[:, start:stop], axis=0)
            numbers.multiply(edges, table.take(self._labels[:, start:stop], axis=0), out=edges)
            numbers.add(edges[0], edges[1], out=values[start:stop])
        return values

    def _downward(self, numbers: _Arithmetic, table: Floats) -> Floats:
        """Each inner node's weight of paths from the only root, which is the last node."""
        parents, labels, firsts = self._incoming
        reach = np.empty((len(self), table.shape[1]))
        reach[-1] = numbers.one
        for start, stop in reversed(self._layers[:-1]):
            checkpoint()
            span = slice(firsts[start], firsts[stop])
            edges = reach.take(parents[span], axis=0)
            numbers.multiply(edges, table.take(labels[span], axis=0), out=edges)
            numbers.add.reduceat(edges, firsts[start:stop] - span.start, out=reach[start:stop])
        return reach

    @cached_property
    def _incoming(self) -> tuple[Indices, Indices, Indices]:
        """The edges' parents and labels in the order of their children, and each child's first."""
        children = self._children.ravel()
        order = np.argsort(children, kind="stable")
        firsts = np.concatenate([[0], np.cumsum(np.bincount(children, minlength=len(self)))])
        return order % len(self), self._labels.ravel()[order], firsts

    @cached_property
    def _exits(self) -> tuple[Indices, Indices, Indices, RangeSum]:
        """The edges that leave a choice, and the sum that credits their shares to outcomes.

        An edge counts for the outcomes of its branch, and with its weight for all outcomes of the
        choices that it skips. So does the whole, for the choices above the root.
        """
        sides, parents = np.nonzero((self._labels >= 0) & (self._children != FALSE_NODE))
        children, labels = self._children[sides, parents], self._labels[sides, parents]
        layout, size = self._layout, len(self._slots)
        tops = [layout.variables[layout.roots[variable.choice]] for variable in layout.variables]
        begins = np.array([*(top.start for top in tops), size])[self._variables]
        ends = np.array([*(top.stop for top in tops), size])[self._variables]
        starts = np.concatenate([self._branches[labels, 0], ends[parents], [0]])
        stops = np.concatenate([self._branches[labels, 1], begins[children], begins[self._roots]])
        return parents, children, labels, RangeSum(starts, stops, size)


def _shares(numbers: _Arithmetic, parts: Floats, total: Floats) -> Floats:
    """Parts over the total, as plain floats; of no meaning, but no NaN, if the total is 0."""
    return numbers.decode(
        numbers.divide(parts, np.where(total == numbers.zero, numbers.one, total))
    )


def _heights(diagram: Diagram) -> list[int]:
    heights = [0, 0]
    for low, high in zip(diagram.nodes.lows[2:], diagram.nodes.highs[2:], strict=True):
        heights.append(1 + max(heights[low], heights[high]))
    return heights
