"""A search over a sum of tables: logs of probabilities, or utilities.

Bucket elimination leaves each variable a *residual*: the tables in its bucket, less the message
that it sent. The search visits the variables in the opposite order and adds these up. So its first
bound is what elimination found, and no step raises it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid import job
from hybrid.engines.optimum.ordering import Order, by_distance, elimination_order, neighbours_in
from hybrid.engines.optimum.search import TIE, Batch, Indices
from hybrid.engines.protocol import Floats

_MOST_BITS = 24
_MOST_CELLS = 1 << 26
_MOST_STATE_CELLS = 1 << 22
_BYTES_PER_CELL = 24


class TooWide(Exception):
    """The tables would not fit."""


class Table(NamedTuple):
    scope: tuple[int, ...]
    values: Floats
    """An axis for each variable. Minus infinity rules a cell out."""

    def over(self, scope: Sequence[int]) -> Floats:
        """The values, to be broadcast over more variables."""
        places = [scope.index(variable) for variable in self.scope]
        shape = [1] * len(scope)
        for place, size in zip(places, self.values.shape, strict=True):
            shape[place] = size
        axes = sorted(range(len(places)), key=places.__getitem__)
        return self.values.transpose(axes).reshape(shape)


def table_spaces(
    tables: Sequence[Table], maximised: Collection[int], may_split: bool = False
) -> Iterator["TableSpace"]:
    """A space for each independent group of tables. Their scores add up.

    The values of the variables that are not maximised are added as probabilities. If there are
    none, `may_split` lets tables that would be too large give way to looser bounds.
    """
    sizes = {
        v: size for scope, values in tables for v, size in zip(scope, values.shape, strict=True)
    }
    neighbours = neighbours_in(table.scope for table in tables)
    by_first: dict[int | None, list[Table]] = defaultdict(list)
    for table in tables:
        by_first[table.scope[0] if table.scope else None].append(table)
    if constants := by_first.pop(None, None):
        yield TableSpace(constants, Order([], []), sizes, maximised, may_split)
    for start in sizes:
        if start in neighbours:
            job.progress("eliminating", 1 - len(neighbours) / len(sizes))
            group = {
                variable: neighbours.pop(variable) for variable in by_distance(neighbours, start)
            }
            own = [table for variable in group for table in by_first[variable]]
            order = elimination_order(group, sizes, maximised)
            yield TableSpace(own, order, sizes, maximised, may_split)


class _Visit(NamedTuple):
    """One step of the search. The state has an axis for each summed variable that is still open."""

    options: int
    """1 for a summed variable, which joins the state's axes."""
    lookups: list[tuple[list[int], Floats]]
    """The rows of the keys that index a residual's last axes, and that residual."""
    closed: tuple[int, ...]
    """The axes that no later step needs."""
    keys: list[int]
    """The rows that a later step needs. The step's own pick is the last row."""
    cells: int


class TableSpace:
    """The state is the log of a distribution: the shares of the bound, by the open variables."""

    def __init__(
        self,
        tables: Sequence[Table],
        order: Order,
        sizes: Mapping[int, int],
        maximised: Collection[int],
        may_split: bool,
    ) -> None:
        self._sizes, self._maximised = sizes, maximised
        most_bits = _affordable_bits(order)
        if max(order.bits, default=0) > most_bits - 1e-9 and not may_split:
            raise TooWide
        self._bound = 0.0
        with np.errstate(all="ignore"):
            residuals = self._eliminate(tables, order.variables, 2**most_bits)
        self.variables = _visiting_order(residuals)
        self._visits = list(self._plan(residuals))
        if any(visit.cells > _MOST_STATE_CELLS for visit in self._visits):
            raise TooWide

    def _eliminate(
        self, tables: Sequence[Table], order: Sequence[int], most_cells: int
    ) -> dict[int, list[Table]]:
        """The residuals of the maximised variables, and of the summed ones that those depend on."""
        turn = {variable: place for place, variable in enumerate(order)}.__getitem__
        buckets: dict[int, list[Table]] = defaultdict(list)
        residuals: dict[int, list[Table]] = {}
        needed: set[int] = set()

        def file(table: Table) -> None:
            if table.scope:
                buckets[min(table.scope, key=turn)].append(table)
            else:
                self._bound += float(table.values)

        for table in tables:
            file(table)
        for variable in order:
            job.checkpoint()
            groups = self._groups(buckets.pop(variable), most_cells)
            sums = [_added(group, turn) for group in groups]
            for scope, values in _balanced(sums) if len(sums) > 1 else sums:
                maximised = variable in self._maximised
                message = values.max(axis=0) if maximised else log_sum(values, (0,))
                file(Table(scope[1:], message))
                if maximised or variable in needed:
                    residuals.setdefault(variable, []).append(Table(scope, _less(values, message)))
                    needed.update(scope)
        return residuals

    def _groups(self, tables: list[Table], most_cells: int) -> list[list[Table]]:
        """A bucket, split into mini-buckets if its table would be too large."""
        groups: list[tuple[set[int], list[Table]]] = []
        for table in sorted(tables, key=lambda table: -table.values.size):
            for scope, members in groups:
                if (
                    scope.issuperset(table.scope)
                    or self._cells({*scope, *table.scope}) <= most_cells
                ):
                    scope.update(table.scope)
                    members.append(table)
                    break
            else:
                groups.append((set(table.scope), [table]))
        return [members for _, members in groups]

    def _cells(self, variables: Collection[int]) -> int:
        return math.prod(map(self._sizes.__getitem__, variables))

    def _plan(self, residuals: dict[int, list[Table]]) -> Iterator[_Visit]:
        last_use = {v: user for user in self.variables for t in residuals[user] for v in t.scope}
        axes: list[int] = []
        keys: list[int] = []
        for variable in self.variables:
            maximised = variable in self._maximised
            axes += [variable] * (not maximised)
            lookups = []
            for table in residuals.pop(variable):
                rows = [row for row, key in enumerate(keys) if key in table.scope]
                values = table.over([*axes, *[variable] * maximised, *map(keys.__getitem__, rows)])
                lookups.append((rows, values if maximised else np.expand_dims(values, len(axes))))
            options = self._sizes[variable] if maximised else 1
            keys.append(variable)
            rows = [
                row
                for row, key in enumerate(keys)
                if key in self._maximised and last_use[key] != variable
            ]
            closed = tuple(axis for axis, v in enumerate(axes) if last_use[v] == variable)
            cells = options * (self._cells(axes) + len(keys))
            yield _Visit(options, lookups, closed, rows, cells)
            axes = [v for v in axes if last_use[v] != variable]
            keys = [keys[row] for row in rows]

    def start(self) -> Batch:
        return Batch(np.array([self._bound]), np.zeros((0, 1), np.intp), np.zeros(1))

    def cells(self, step: int) -> int:
        return self._visits[step].cells

    def extend(self, step: int, batch: Batch) -> Batch:
        options, lookups, closed, kept, _ = self._visits[step]
        is_new_axis = self.variables[step] not in self._maximised
        state = batch.state[..., None, None, :] if is_new_axis else batch.state[..., None, :]
        for rows, values in lookups:
            state = state + (values[..., *batch.keys[rows]] if rows else values[..., None])
        state = totals = log_sum(state, closed).reshape(*_open_shape(state, closed), -1)
        if state.ndim > 1:
            totals = log_sum(state, tuple(range(state.ndim - 1)))
        keys = np.empty((len(batch.keys) + 1, options, len(batch.bounds)), np.intp)
        keys[:-1], keys[-1] = batch.keys[:, None], np.arange(options)[:, None]
        bounds = (batch.bounds + totals.reshape(options, -1)).ravel()
        return Batch(bounds, keys.reshape(len(keys), -1)[kept], _less(state, totals))

    def beats(self, step: int, batch: Batch, rivals: Indices, others: Indices) -> NDArray[np.bool_]:
        scores = batch.state.reshape(-1, len(batch.bounds)) + batch.bounds
        margin = TIE / len(self.variables) * np.abs(batch.bounds[others])
        return np.asarray((scores[:, rivals] >= scores[:, others] - margin).all(axis=0))


def _affordable_bits(order: Order) -> int:
    """How large the tables may be, base 2, for all of them to fit."""
    bits = _MOST_BITS
    if order.cells() > 1 << 16:
        most_cells = min(_MOST_CELLS, job.memory_limit() // _BYTES_PER_CELL)
        while bits > 8 and order.cells(bits) > most_cells:
            bits -= 1
    return bits


def _open_shape(state: Floats, closed: tuple[int, ...]) -> list[int]:
    return [size for axis, size in enumerate(state.shape[:-2]) if axis not in closed]


def log_sum(logs: Floats, axes: tuple[int, ...]) -> Floats:
    """The log of the sum of the exponentials."""
    if not axes:
        return logs
    if logs.size <= 256:
        return np.asarray(np.logaddexp.reduce(logs, axis=axes))
    peaks = logs.max(axis=axes, keepdims=True)
    shares = _less(logs, peaks)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(shares, out=shares).sum(axis=axes)) + peaks.squeeze(axes))


def _less(values: Floats, totals: Floats) -> Floats:
    """Where a total is minus infinity, the values are too, and they stay so."""
    return values - np.maximum(totals, -np.finfo(float).max)


def _added(tables: list[Table], turn: Callable[[int], int]) -> Table:
    """The sum of some tables, with its variables in the order in which they go."""
    scope = tuple(sorted({variable for table in tables for variable in table.scope}, key=turn))
    return Table(scope, reduce(np.add, [table.over(scope) for table in reversed(tables)]))


def _balanced(tables: list[Table]) -> list[Table]:
    """Shift value between mini-buckets until they agree on their variable: a tighter bound."""
    peaks = [values.reshape(len(values), -1).max(axis=1) for _, values in tables]
    mean = np.mean(peaks, axis=0)
    return [
        Table(scope, (_less(values.T, peak) + mean).T)
        for (scope, values), peak in zip(tables, peaks, strict=True)
    ]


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
