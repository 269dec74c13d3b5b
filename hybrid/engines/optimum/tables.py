"""A search over a sum of tables.

It visits the variables in the opposite order to elimination, and adds up their residuals. So its
first bound is what elimination found, and no step raises it.

A candidate's state is the log of a distribution: the shares of its bound, with an axis for each
summed variable that a later step needs. Its keys are the picks that a later step needs.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.optimum.elimination import Eliminated, Table, eliminate, less, log_sum
from hybrid.engines.optimum.ordering import Order, by_distance, elimination_order, neighbours_in
from hybrid.engines.optimum.search import TIE, Batch, Indices
from hybrid.engines.protocol import Floats

_ROOMY_CELLS = 1024
"""A larger state sets aside the axes that the branch at hand does not need."""


def table_spaces(
    tables: Sequence[Table], maximised: Collection[int], may_split: bool = False, scale: int = 1
) -> Iterator["TableSpace"]:
    """A space for each independent group of tables. Their scores add up.

    A larger `scale` spends more memory on tighter bounds.
    """
    sizes = {v: n for scope, values in tables for v, n in zip(scope, values.shape, strict=True)}
    neighbours = neighbours_in(table.scope for table in tables)
    by_first: dict[int | None, list[Table]] = defaultdict(list)
    for table in tables:
        by_first[table.scope[0] if table.scope else None].append(table)
    yield TableSpace(eliminate(by_first[None], Order([], [], []), (), False), sizes, maximised)
    for start in sizes:
        if start in neighbours:
            group = {other: neighbours.pop(other) for other in by_distance(neighbours, start)}
            own = [table for variable in group for table in by_first[variable]]
            order = elimination_order(group, sizes, maximised, scale)
            yield TableSpace(eliminate(own, order, maximised, may_split), sizes, maximised)


class _SetAside(NamedTuple):
    """Stores the distribution of some axes given the others. A new last key points to it."""

    axes: tuple[int, ...]

    def __call__(self, batch: Batch) -> Batch:
        bounds, keys, state, shared = batch
        rest = log_sum(state, self.axes)
        stored = less(state, np.expand_dims(rest, self.axes))
        return Batch(bounds, np.vstack([keys, np.arange(len(bounds))]), rest, (*shared, stored))


class _Restore(NamedTuple):
    """Brings back the axes that were set aside last, and sums out those that are done with."""

    axes: tuple[int, ...]
    key: int
    closed: tuple[int, ...]

    def __call__(self, batch: Batch) -> Batch:
        bounds, keys, state, shared = batch
        state = np.expand_dims(state, self.axes) + shared[-1].take(keys[self.key], -1)
        return Batch(bounds, np.delete(keys, self.key, 0), log_sum(state, self.closed), shared[:-1])


class _Visit(NamedTuple):
    moves: list[_SetAside | _Restore]
    options: int
    """1 for a summed variable, which joins the state's axes."""
    lookups: list[tuple[list[int], Floats]]
    """The keys that index a residual's last axes, and that residual."""
    closed: tuple[int, ...]
    """The axes to sum out afterwards."""
    kept: list[int]
    """The keys to keep. The step's own pick is the last."""
    cells: int


class TableSpace:
    def __init__(
        self, eliminated: Eliminated, sizes: Mapping[int, int], maximised: Collection[int]
    ) -> None:
        self._bound, residuals = eliminated
        self._maximised = maximised
        self.variables = _visiting_order(residuals)
        planner = _Planner(self.variables, residuals, sizes, maximised)
        self._visits = [planner.visit(step, residuals[v]) for step, v in enumerate(self.variables)]

    def start(self) -> Batch:
        return Batch(np.array([self._bound]), np.zeros((0, 1), np.intp), np.zeros(1))

    def cells(self, step: int) -> int:
        return self._visits[step].cells

    def extend(self, step: int, batch: Batch) -> Batch:
        moves, options, lookups, closed, kept, _ = self._visits[step]
        for move in moves:
            batch = move(batch)
        state = batch.state[..., None, :]
        if self.variables[step] not in self._maximised:
            state = state[..., None, :]
        for rows, values in lookups:
            state = state + (values[..., *batch.keys[rows]] if rows else values[..., None])
        state = log_sum(state.reshape(*state.shape[:-2], -1), closed)
        totals = log_sum(state, tuple(range(state.ndim - 1)))
        keys = np.empty((len(batch.keys) + 1, options, len(batch.bounds)), np.intp)
        keys[:-1], keys[-1] = batch.keys[:, None], np.arange(options)[:, None]
        bounds = (batch.bounds + totals.reshape(options, -1)).ravel()
        return Batch(bounds, keys.reshape(len(keys), -1)[kept], less(state, totals), batch.shared)

    def beats(self, step: int, batch: Batch, rivals: Indices, others: Indices) -> NDArray[np.bool_]:
        scores = batch.state.reshape(-1, len(batch.bounds)) + batch.bounds
        margin = TIE / len(self.variables) * np.abs(batch.bounds[others])
        return np.asarray((scores[:, rivals] >= scores[:, others] - margin).all(axis=0))


class _Planner:
    """Follows the state's axes and the keys through the search."""

    def __init__(
        self,
        variables: Sequence[int],
        residuals: Mapping[int, list[Table]],
        sizes: Mapping[int, int],
        maximised: Collection[int],
    ) -> None:
        self._variables, self._sizes, self._maximised = variables, sizes, maximised
        self._last_use = {
            other: step
            for step, variable in enumerate(variables)
            for table in residuals[variable]
            for other in table.scope
        }
        self._axes: list[int] = []
        self._keys: list[int | None] = []  # None points to what was set aside
        self._aside: list[tuple[list[int], set[int]]] = []  # the axes before, and those that stayed

    def visit(self, step: int, residuals: list[Table]) -> _Visit:
        variable = self._variables[step]
        needed = {v for table in residuals for v in table.scope[1:] if v not in self._maximised}
        moves: list[_SetAside | _Restore] = []
        cells = self._cells()
        while not needed.issubset(self._axes):
            cells = max(cells, self._cells(self._aside[-1][0]))
            moves.append(self._restore(step))
        if self._cells() * self._sizes[variable] > _ROOMY_CELLS and len(needed) < len(self._axes):
            moves.append(self._set_aside(needed))

        is_picked = variable in self._maximised
        self._axes += [] if is_picked else [variable]
        lookups = []
        for table in residuals:
            keys = {
                key: row
                for row, key in enumerate(self._keys)
                if key is not None and key in table.scope
            }
            values = table.over([*self._axes, *[variable] * is_picked, *keys])
            values = values if is_picked else np.expand_dims(values, len(self._axes))
            lookups.append((list(keys.values()), values))
        options = self._sizes[variable] if is_picked else 1
        cells = max(cells, options * (self._cells() + len(self._keys)))
        self._keys.append(variable)
        kept = [
            row
            for row, key in enumerate(self._keys)
            if key is None or (key in self._maximised and self._last_use[key] > step)
        ]
        self._keys = [self._keys[row] for row in kept]
        return _Visit(moves, options, lookups, self._close(step + 1), kept, cells)

    def _cells(self, axes: list[int] | None = None) -> int:
        return math.prod(map(self._sizes.__getitem__, axes or self._axes))

    def _set_aside(self, staying: set[int]) -> _SetAside:
        before = self._axes
        self._aside.append((before, staying))
        self._axes = [variable for variable in before if variable in staying]
        self._keys.append(None)
        return _SetAside(_places_outside(before, staying))

    def _restore(self, step: int) -> _Restore:
        self._axes, stayed = self._aside.pop()
        key = max(row for row, key in enumerate(self._keys) if key is None)
        del self._keys[key]
        return _Restore(_places_outside(self._axes, stayed), key, self._close(step))

    def _close(self, step: int) -> tuple[int, ...]:
        """Drop the axes that neither this step, a later one nor a stored distribution needs."""
        before, pinned = self._axes, self._aside[-1][1] if self._aside else ()
        self._axes = [v for v in before if v in pinned or self._last_use[v] >= step]
        return _places_outside(before, self._axes)


def _places_outside(axes: list[int], inside: Collection[int]) -> tuple[int, ...]:
    return tuple(place for place, variable in enumerate(axes) if variable not in inside)


def _visiting_order(residuals: dict[int, list[Table]]) -> list[int]:
    """Each variable after those in its residuals. Depth first and small branches first, so that
    few are open at a time."""
    waiting: dict[int, int] = {}
    dependents: dict[int, list[int]] = defaultdict(list)
    branch = dict.fromkeys(residuals, 1)
    for variable, tables in residuals.items():
        context = {other for table in tables for other in table.scope[1:]}
        waiting[variable] = len(context)
        for other in context:
            dependents[other].append(variable)
        for parent in tables[0].scope[1:2]:
            branch[parent] += branch[variable]
    order = []
    ready = [variable for variable, count in waiting.items() if not count]
    while ready:
        order.append(ready.pop())
        for variable in sorted(dependents[order[-1]], key=branch.__getitem__, reverse=True):
            waiting[variable] -= 1
            if not waiting[variable]:
                ready.append(variable)
    return order
