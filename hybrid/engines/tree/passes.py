"""The passes over stacks of tables: up for the total, and down for derivatives or for a world."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.protocol import Floats
from hybrid.engines.tree.arithmetic import Arithmetic
from hybrid.engines.tree.levels import LevelMaps
from hybrid.engines.tree.network import Indices
from hybrid.engines.tree.wiring import Piece, Route, Wiring
from hybrid.job import checkpoint, progress

type Chooser = Callable[[Floats], Indices]
"""Picks a place along the last axis, given the logs of the weights."""


class Pass:
    """Runs up the tree when it is made. Then one of the ways down may be taken, once."""

    def __init__(
        self,
        wiring: Wiring,
        route: Route,
        leaves: Sequence[Floats],
        numbers: Arithmetic,
        maps: LevelMaps,
    ) -> None:
        self._wiring, self._route, self._numbers, self._maps = wiring, route, numbers, maps
        self._tables: dict[int, Floats] = {}
        self.log_total: Floats = np.zeros(1)
        """By case. If signs have cancelled so badly that the total is negative, it is NaN."""
        for stack, tables in enumerate(leaves):
            self._store(stack, tables)
        for stack, (contraction, left, right) in wiring.products.items():
            self._announce(stack, "up")
            operands = self._gather(left, stack), self._gather(right, stack)
            self._store(stack, contraction.forward(*operands, numbers, maps))
            for spent in route.spent.get(stack, ()):
                del self._tables[spent]
        for root in wiring.roots:
            self.log_total = self.log_total + numbers.log(self._tables[root]).sum(axis=(0, 1, 2))

    def _announce(self, stack: int, direction: str) -> None:
        checkpoint()
        if self._wiring.cells[stack] > 1 << 16:
            progress(f"passing messages {direction}", stack / len(self._wiring.cells))

    def _store(self, stack: int, tables: Floats) -> None:
        self._tables[stack], log_scale = self._numbers.rescale(tables)
        self.log_total = self.log_total + log_scale

    def _gather(self, pieces: Sequence[Piece], step: int) -> Floats:
        parts = [(piece.places, self._tables[piece.stack][piece.rows]) for piece in pieces]
        return _assemble(parts, self._wiring.counts[step])

    def adjoints(self) -> Iterator[tuple[int, Floats]]:
        """For the route's leaves, the total's derivative by each cell, up to a scale per table."""
        wiring, numbers, visited = self._wiring, self._numbers, self._route.visited
        parts: dict[int, list[tuple[Indices | slice, Floats]]] = {stack: [] for stack in visited}
        for root in wiring.roots:
            parts[root] = [(slice(None), np.full((wiring.counts[root], 1, 1, 1), numbers.one))]
        for stack in sorted(visited, reverse=True):
            self._announce(stack, "down")
            self._tables.pop(stack, None)
            adjoint, _ = numbers.rescale(_assemble(parts.pop(stack), wiring.counts[stack]))
            if stack not in wiring.products:
                yield stack, adjoint
                continue
            contraction, *sides = wiring.products[stack]
            wanted = [[piece for piece in side if piece.stack in visited] for side in sides]
            left = self._gather(sides[0], stack) if wanted[1] else None
            right = self._gather(sides[1], stack) if wanted[0] else None
            results = contraction.backward(adjoint, left, right, numbers, self._maps)
            for pieces, result in zip(wanted, results, strict=True):
                if result is not None:
                    for piece in pieces:
                        parts[piece.stack].append((piece.rows, result[piece.places]))

    def descend(self, count: int, choose: Chooser) -> Mapping[int, Indices]:
        """Fix every variable, so many times over: for each leaf, the cells that this selects."""
        wiring = self._wiring
        cells = {root: np.zeros((wiring.counts[root], count), np.intp) for root in wiring.roots}
        for stack, (contraction, *sides) in reversed(wiring.products.items()):
            checkpoint()
            outer, row, column, inner = np.unravel_index(cells.pop(stack), contraction.result.shape)
            tables = [self._gather(side, stack)[:, :, 0, 0] for side in sides]
            left, right = contraction.left.numbered(), contraction.right.numbered()
            options = left[outer, row, :, inner], right[outer, :, column, inner]
            each = np.arange(wiring.counts[stack])[:, None, None]
            first, second = (
                self._numbers.log(table[each, option])
                for table, option in zip(tables, options, strict=True)
            )
            chosen = choose(first + second)[..., None]
            for side, option in zip(sides, options, strict=True):
                selected = np.take_along_axis(option, chosen, axis=2)[..., 0]
                for source, rows, places in side:
                    if source not in cells:
                        cells[source] = np.empty((wiring.counts[source], count), np.intp)
                    cells[source][rows] = selected[places]
        return cells


def _assemble(parts: Sequence[tuple[Indices | slice, Floats]], count: int) -> NDArray[np.float64]:
    """One stack from tables that each know their place in it."""
    places, tables = parts[0]
    if len(parts) == 1 and isinstance(places, slice):
        return tables
    stack = np.empty((count, *tables.shape[1:3], max(part.shape[3] for _, part in parts)))
    for places, tables in parts:
        stack[places] = tables
    return stack
