"""The one operation of both passes: multiply two tables, and sum some variables out.

Tables of the same form are stacked, and have four axes: the table in the stack, the cell of the
ordinary variables, the cell of the levels, and the case of the batch. The last two may be of
size 1, and then hold for all.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from hybrid.engines.tree.network import Indices, order_count

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hybrid.engines.protocol import Floats
    from hybrid.engines.tree.arithmetic import Arithmetic
    from hybrid.engines.tree.levels import Gap, LevelMaps


class Layout(NamedTuple):
    """How to see a table as a stack of matrices."""

    sizes: tuple[int, ...]
    axes: tuple[int, ...]
    """The order in which the variables are wanted, as `transpose` takes it."""
    shape: tuple[int, int, int, int]
    """Outer shared cells, rows, columns, inner shared cells."""
    gaps: tuple[Gap, ...]
    """The levels that the table lacks."""

    @property
    def cells(self) -> int:
        return prod(self.sizes)

    def numbered(self) -> Indices:
        """The number of each cell of one table, in this `shape`."""
        import numpy as np

        return self.arrange(np.arange(self.cells).reshape(1, -1, 1, 1)).reshape(self.shape)

    def arrange[T: np.generic](self, table: NDArray[T]) -> NDArray[T]:
        count, _, *rest = table.shape
        moved = table.reshape(count, *self.sizes, *rest).transpose(self.axes)
        return moved.reshape(count, *self.shape, *rest)

    def restore(self, matrices: Floats) -> Floats:
        count, *_, levels, cases = matrices.shape
        sizes = (count, *self.sizes, levels, cases)
        split = matrices.reshape([sizes[axis] for axis in self.axes])
        back = sorted(range(len(sizes)), key=self.axes.__getitem__)
        return split.transpose(back).reshape(count, -1, levels, cases)


type Match = tuple[int, int, bool]
"""A variable of both tables: its left axis, its right axis, and whether the result keeps it."""


class Contraction:
    """The form of a product. Variables are numbered along the left axes and then the right."""

    def __init__(
        self,
        left_sizes: tuple[int, ...],
        right_sizes: tuple[int, ...],
        matches: Sequence[Match],
        levels: Sequence[tuple[bool, bool, bool]],
    ) -> None:
        """For each level, in rising order: is it in the left table, the right, and the result?"""
        sizes = left_sizes + right_sizes
        left = range(len(left_sizes))
        right = list(range(len(left), len(sizes)))
        summed = set()
        for left_axis, right_axis, is_kept in matches:
            right[right_axis] = left_axis
            if not is_kept:
                summed.add(left_axis)
        rows = [variable for variable in left if variable not in right]
        columns = [variable for variable in right if variable not in left]
        inner = [variable for variable in right if variable in summed]
        shared = [variable for variable in right if variable in left and variable not in summed]

        def cells(variables: Sequence[int]) -> int:
            return prod(sizes[variable] for variable in variables)

        # numpy is quick on a few large matrices, or on many small ones if they vary fastest.
        small = cells([*rows, *inner, *columns]) < min(cells(shared), 256)
        outer, last = ([], shared) if small else (shared, [])

        def layout(scope: Sequence[int], side: int, *middle: Sequence[int]) -> Layout:
            wanted = [*outer, *middle[0], *middle[1], *last]
            axes = (0, *[scope.index(v) + 1 for v in wanted], len(scope) + 1, len(scope) + 2)
            shape = cells(outer), cells(middle[0]), cells(middle[1]), cells(last)
            gaps = _gaps([level[side] for level in levels])
            return Layout(tuple(sizes[variable] for variable in scope), axes, shape, gaps)

        self.scope = [*outer, *rows, *columns, *last]
        self.left = layout(left, 0, rows, inner)
        self.right = layout(right, 1, inner, columns)
        self.result = layout(self.scope, 2, rows, columns)
        orders = order_count(len(levels))
        self.cells = cells([*left, *columns]) * orders
        self.largest = max(map(cells, (left, right, self.scope))) * orders
        """The cells of the largest array that it makes."""
        self.result_cells = cells(self.scope) * order_count(sum(level[2] for level in levels))
        self._sizes = {variable: sizes[variable] for variable in [*left, *columns]}
        self._scopes = left, right, self.scope

    def terms(self) -> list[list[int]]:
        """Without levels: the left cell of each term, its right cell, and that of the result."""
        return [_cell_numbers(self._sizes, scope) for scope in self._scopes]

    def forward(self, left: Floats, right: Floats, numbers: Arithmetic, maps: LevelMaps) -> Floats:
        product = numbers.multiply_matrices(
            _matrices(self.left, left, maps), _matrices(self.right, right, maps)
        )
        product = maps.collapse(product, self.result.gaps, signed=True)
        return product.reshape(len(product), -1, *product.shape[-2:])

    def backward(
        self,
        adjoint: Floats,
        left: Floats | None,
        right: Floats | None,
        numbers: Arithmetic,
        maps: LevelMaps,
    ) -> tuple[Floats | None, Floats | None]:
        """The adjoints of the two operands. Each is found if the other's value is given."""
        outer = adjoint.reshape(len(adjoint), *self.result.shape, *adjoint.shape[-2:])
        outer = maps.spread(outer, self.result.gaps, signed=True)
        of_left = of_right = None
        if right is not None:
            other = _matrices(self.right, right, maps).swapaxes(2, 3)
            of_left = _table(self.left, numbers.multiply_matrices(outer, other), maps)
        if left is not None:
            other = _matrices(self.left, left, maps).swapaxes(2, 3)
            of_right = _table(self.right, numbers.multiply_matrices(other, outer), maps)
        return of_left, of_right


def _cell_numbers(sizes: Mapping[int, int], scope: Sequence[int]) -> list[int]:
    """For each way to give all the variables a value, the cell of a table over some of them."""
    numbers = [0]
    for variable, size in sizes.items():
        if variable in scope:
            stride = prod([sizes[later] for later in scope[scope.index(variable) + 1 :]])
            numbers = [n + step for step in range(0, size * stride, stride) for n in numbers]
        else:
            numbers *= size
    return numbers


def _matrices(layout: Layout, table: Floats, maps: LevelMaps) -> Floats:
    matrices = layout.arrange(table)
    return matrices if table.shape[2] == 1 else maps.spread(matrices, layout.gaps)


def _table(layout: Layout, matrices: Floats, maps: LevelMaps) -> Floats:
    if layout.gaps and layout.gaps[-1][0] == 1:  # no level is left
        return layout.restore(matrices.sum(axis=-2, keepdims=True))
    return layout.restore(maps.collapse(matrices, layout.gaps))


def _gaps(present: Sequence[bool]) -> tuple[Gap, ...]:
    missing = [position for position in reversed(range(len(present))) if not present[position]]
    return tuple((len(present) - done, position) for done, position in enumerate(missing))
