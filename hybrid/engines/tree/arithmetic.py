"""The kinds of number that a pass can run on."""

from typing import Protocol

import numpy as np

from hybrid.engines.protocol import Floats
from hybrid.engines.tree.limits import SMALLEST_CELL, Underflow


class Arithmetic(Protocol):
    zero: float
    one: float
    plus: np.ufunc

    def of(self, numbers: Floats) -> Floats: ...

    def plain(self, numbers: Floats) -> Floats:
        """The numbers in the terms of `shares`."""

    def log(self, table: Floats) -> Floats: ...

    def multiply_matrices(self, left: Floats, right: Floats) -> Floats:
        """Axes 2 and 3 of seven are the matrices'."""

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        """Each table with 1 as its largest cell, and by case the log of all that was taken out."""

    def shares(self, adjoints: Floats, tables: Floats) -> tuple[Floats, Floats]:
        """As plain numbers: the derivative of the log of the total by each cell, and its share."""


class Scaled:
    """Floats, with a scale for each table. Rather than lose a cell, it raises `Underflow`."""

    zero = 0.0
    one = 1.0
    plus: np.ufunc = np.add

    def of(self, numbers: Floats) -> Floats:
        return numbers

    plain = of

    def log(self, table: Floats) -> Floats:
        return np.log(table)

    def multiply_matrices(self, left: Floats, right: Floats) -> Floats:
        rows, inner, columns = *left.shape[2:4], right.shape[3]
        trailing = max(left[0, 0, 0, 0].size, right[0, 0, 0, 0].size)
        product: Floats
        if inner == 1:
            product = left * right
        elif trailing == 1:
            product = (left[..., 0, 0, 0] @ right[..., 0, 0, 0])[..., None, None, None]
        elif trailing < 16 and rows * inner * columns > 256:
            product = np.matmul(left, right, axes=[(2, 3)] * 3)
        else:
            product = np.einsum("gsij...,gsjk...->gsik...", left, right)
        return product

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        return self._rescale(tables, tables)

    def _rescale(self, tables: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        largest = sizes.max(axis=(1, 2), keepdims=True)
        floor = largest * SMALLEST_CELL
        if np.count_nonzero(sizes > floor) != np.count_nonzero(sizes != 0):
            raise Underflow
        logs = np.log(largest).sum(axis=(0, 1, 2))
        return tables / np.where(largest, largest, 1.0), logs

    def shares(self, adjoints: Floats, tables: Floats) -> tuple[Floats, Floats]:
        derivatives = adjoints / (adjoints * tables).sum(axis=(1, 2), keepdims=True)
        return derivatives, derivatives * tables


class Signed(Scaled):
    """For tables over levels, whose cells may be negative."""

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        return self._rescale(tables, np.abs(tables))


class Shaken(Signed):
    """Disturbs every cell by hundreds of times the rounding error, to show what that can do."""

    NOISE = 2.0**-44

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        noise = self._rng.uniform(1 - self.NOISE, 1 + self.NOISE, (*tables.shape[:3], 1))
        return super().rescale(tables * noise)


class Residues(Scaled):
    """Whole numbers modulo a prime, with random ones for the weights that are not 0.

    Nothing is rounded, so a true zero comes out as 0, and anything else does once in millions.
    """

    PRIME = 4_194_301

    def of(self, numbers: Floats) -> Floats:
        return np.random.default_rng(0).integers(1, self.PRIME, numbers.shape) * np.sign(numbers)

    plain = of

    @classmethod
    def reduced(cls, numbers: Floats) -> Floats:
        whole = numbers.astype(np.int64)  # numpy divides these many times as fast as `%` on floats
        return (whole - whole // cls.PRIME * cls.PRIME).astype(np.float64)

    def multiply_matrices(self, left: Floats, right: Floats) -> Floats:
        total = np.zeros(1)
        for start in range(0, left.shape[3], 256):  # floats hold a sum of so many products exactly
            some = slice(start, start + 256)
            product = super().multiply_matrices(left[:, :, :, some], right[:, :, some])
            total = self.reduced(total + product)
        return total

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        return self.reduced(tables), np.zeros(1)

    def shares(self, adjoints: Floats, tables: Floats) -> tuple[Floats, Floats]:
        return adjoints, self.reduced(adjoints * tables)


class Logs:
    """Logarithms, which are slower but cannot underflow. With `np.maximum`, max-product."""

    zero = -np.inf
    one = 0.0

    def __init__(self, plus: np.ufunc = np.logaddexp) -> None:
        self.plus = plus

    def of(self, numbers: Floats) -> Floats:
        return np.log(numbers)

    def plain(self, numbers: Floats) -> Floats:
        return numbers

    def log(self, table: Floats) -> Floats:
        return table

    def multiply_matrices(self, left: Floats, right: Floats) -> Floats:
        total = left[:, :, :, :1] + right[:, :, :1]
        stride = max(1, (1 << 20) // total.size)
        for start in range(1, left.shape[3], stride):
            some = slice(start, start + stride)
            terms = left[:, :, :, some, None] + right[:, :, None, some]
            self.plus(total, self.plus.reduce(terms, axis=3), out=total)
        return total

    def rescale(self, tables: Floats) -> tuple[Floats, Floats]:
        largest = tables.max(axis=(1, 2), keepdims=True)
        return tables - np.where(largest > -np.inf, largest, 0.0), largest.sum(axis=(0, 1, 2))

    def shares(self, adjoints: Floats, tables: Floats) -> tuple[Floats, Floats]:
        products = adjoints + tables
        total = np.logaddexp.reduce(products, axis=1, keepdims=True)
        return np.exp(np.minimum(adjoints - total, 709.0)), np.exp(products - total)
