"""Bucket elimination on a sum of tables: logs of probabilities, or utilities."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from hybrid import job
from hybrid.engines.optimum.ordering import Order
from hybrid.engines.protocol import Floats

_MOST_BITS = 24
_MOST_CELLS = 1 << 26
_BYTES_PER_CELL = 24
_LOWEST = np.finfo(float).min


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


class Eliminated(NamedTuple):
    """The bound and the residuals add up to the same as the tables did."""

    bound: float
    residuals: dict[int, list[Table]]
    """The tables in a variable's bucket, less the message that it sent, so never above 0. Summed
    variables are left out if no maximised one depends on them."""


def eliminate(
    tables: Sequence[Table], order: Order, maximised: Collection[int], may_split: bool
) -> Eliminated:
    """The values of the variables that are not maximised are added as probabilities. If there are
    none, `may_split` lets tables that would be too large give way to a looser bound."""
    most_bits = _affordable_bits(order)
    splits = max(order.bits, default=0) > most_bits
    if splits and not may_split:
        raise TooWide
    turn = {variable: place for place, variable in enumerate(order.variables)}.__getitem__
    buckets: dict[int, list[Table]] = defaultdict(list)
    residuals: dict[int, list[Table]] = defaultdict(list)
    constants: list[float] = []
    needed: set[int] = set()

    def file(table: Table) -> None:
        if table.scope:
            buckets[min(table.scope, key=turn)].append(table)
        else:
            constants.append(float(table.values))

    for table in tables:
        file(table)
    for variable in order.variables:
        job.checkpoint()
        job.progress("eliminating", turn(variable) / len(order.variables))
        bucket = buckets.pop(variable)
        groups = _mini_buckets(bucket, 2**most_bits) if splits else [bucket]
        sums = [_added(group, turn) for group in groups]
        for scope, values in _balanced(sums) if len(sums) > 1 else sums:
            message = values.max(axis=0) if variable in maximised else log_sum(values, (0,))
            file(Table(scope[1:], message))
            if variable in maximised or variable in needed:
                residuals[variable].append(Table(scope, less(values, message)))
                needed.update(scope)
    return Eliminated(math.fsum(constants), dict(residuals))


def log_sum(logs: Floats, axes: tuple[int, ...]) -> Floats:
    """The log of the sum of the exponentials."""
    if not axes:
        return logs
    if logs.size <= 256:
        return np.asarray(np.logaddexp.reduce(logs, axis=axes))
    peaks = logs.max(axis=axes, keepdims=True)
    shares = less(logs, peaks)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(shares, out=shares).sum(axis=axes)) + peaks.squeeze(axes))


def less(values: Floats, totals: Floats) -> Floats:
    """Where a total is minus infinity, the values are too, and they stay so."""
    return values - np.maximum(totals, _LOWEST)


def _affordable_bits(order: Order) -> int:
    """How large the tables may be, base 2, for all of them to fit."""
    bits = _MOST_BITS
    if order.cells() > 1 << 16:
        most_cells = min(_MOST_CELLS, job.memory_limit() // _BYTES_PER_CELL)
        while bits > 8 and order.cells(bits) > most_cells:
            bits -= 1
    return bits


def _mini_buckets(tables: list[Table], most_cells: int) -> list[list[Table]]:
    groups: list[tuple[dict[int, int], list[Table]]] = []
    for table in sorted(tables, key=lambda table: -table.values.size):
        own = dict(zip(table.scope, table.values.shape, strict=True))
        for sizes, members in groups:
            if own.keys() <= sizes.keys() or math.prod((sizes | own).values()) <= most_cells:
                sizes.update(own)
                members.append(table)
                break
        else:
            groups.append((own, [table]))
    return [members for _, members in groups]


def _added(tables: list[Table], turn: Callable[[int], int]) -> Table:
    """The sum of some tables, with its variables in the order in which they go."""
    scope = tuple(sorted({variable for table in tables for variable in table.scope}, key=turn))
    return Table(scope, reduce(np.add, sorted((t.over(scope) for t in tables), key=np.size)))


def _balanced(tables: list[Table]) -> list[Table]:
    """Shift value between mini-buckets until they agree on their variable: a tighter bound."""
    peaks = [values.reshape(len(values), -1).max(axis=1) for _, values in tables]
    mean = np.mean(peaks, axis=0)
    return [
        Table(scope, (less(values.T, peak) + mean).T)
        for (scope, values), peak in zip(tables, peaks, strict=True)
    ]
