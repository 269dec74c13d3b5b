"""Diagrams in OxiDD."""

import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from hybrid.engines.bdd.diagram import Nodes, flatten
from hybrid.engines.bdd.manager import OutOfNodes
from hybrid.job import checkpoint, memory_limit

# Bytes of the memory limit for each of these, which leaves room for the other two.
BYTES_PER_NODE = 96
BYTES_PER_CACHE_ENTRY = 96
BYTES_PER_FLAT_NODE = 200

MANY_NODES = 400_000
"""From here on, going through a file and numpy is quicker than walking the nodes."""


class OxiddManager:
    name = "OxiDD"

    def __init__(self, variables: int, budget: int | None, cache: int) -> None:
        """A `budget` counts dead nodes too. Without one, they are collected when memory is full."""
        self._memory = memory_limit()
        most = min(self._memory // BYTES_PER_NODE, 1 << 30)
        self._budget = min(budget or most, most)
        self._collects = budget is None
        cache = min(cache, self._memory // BYTES_PER_CACHE_ENTRY)
        # With room to spare, `check` acts before OxiDD's own collector, whose timing varies.
        self._manager = BDDManager(self._budget + self._budget // 4, cache, 1)
        self._manager.add_vars(variables)
        self._variables = variables
        self.false = self._manager.false()
        self.true = self._manager.true()

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        except DDMemoryError:
            raise OutOfNodes from None

    def variable(self, number: int) -> BDDFunction:
        return self._manager.var(number)

    def level(self, function: BDDFunction) -> int:
        level = function.node_level()
        return self._variables if level is None else level

    def check(self) -> int:
        checkpoint()
        nodes = self._manager.approx_num_inner_nodes()
        if nodes > self._budget and not (self._collects and self._manager.gc() > nodes // 4):
            raise OutOfNodes
        return nodes

    def flatten(self, roots: Sequence[BDDFunction]) -> Nodes:
        if self.check() > MANY_NODES and any(root.node_level() is not None for root in roots):
            with suppress(OSError):  # no room for the file
                return self._export(roots)
        return flatten(roots, (self.false, self.true), self.level, _cofactors)

    def _export(self, roots: Sequence[BDDFunction]) -> Nodes:
        """Read the nodes from a DDDMP file, which lists them from the bottom up."""
        import tempfile

        import numpy as np

        with tempfile.TemporaryDirectory() as directory:
            path = os.path.join(directory, "nodes")
            self._manager.export_dddmp(path, [self.false, self.true, *roots], ascii=True)
            with open(path) as file:
                lines = map(str.split, iter(file.readline, ".nodes\n"))
                header = {key: values for key, *values in lines}
                count = int(header[".nnodes"][0])
                if count * BYTES_PER_FLAT_NODE > self._memory:
                    raise OutOfNodes
                file.readline(), file.readline()  # the terminals
                rows = np.loadtxt(file, np.int32, usecols=(1, 2, 3), max_rows=count - 2, ndmin=2)
        false, true, *numbers = map(int, header[".rootids"])
        places = np.arange(-1, count, dtype=np.int32)
        places[[false, true]] = 0, 1
        support = np.array(header[".ids"], dtype=np.int32)
        return Nodes(
            array("i", [self._variables] * 2) + array("i", support[rows[:, 0]].tobytes()),
            array("i", [0, 1]) + array("i", places[rows[:, 2]].tobytes()),
            array("i", [0, 1]) + array("i", places[rows[:, 1]].tobytes()),
            places[numbers].tolist(),
        )


def _cofactors(function: BDDFunction) -> tuple[BDDFunction, BDDFunction]:
    return cast("tuple[BDDFunction, BDDFunction]", function.cofactors())
