"""Diagrams in OxiDD."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from hybrid.engines.bdd.diagram import Nodes, flatten
from hybrid.engines.bdd.manager import BYTES_PER_NODE, OutOfNodes, Stalled
from hybrid.engines.bdd.oxidd_classes import BDDFunction, BDDManager, DDMemoryError
from hybrid.job import checkpoint, memory_limit

# Bytes of the memory limit for each of these, which leaves room for the rest.
BYTES_PER_CACHE_ENTRY = 96
BYTES_PER_FLAT_NODE = 200

MANY_NODES = 400_000
"""From here on, going through a file and numpy is quicker than walking the nodes."""
FEW_NODES = 100_000
"""A budget within which no operation is watched."""
PATIENCE_PER_CACHE_ENTRY = 5e-7
"""Seconds. Within them an operation that makes almost no nodes overwrites the cache many times."""

# These give None only for a terminal.
_level = cast("Callable[[BDDFunction], int]", BDDFunction.node_level)
_cofactors = cast("Callable[[BDDFunction], tuple[BDDFunction, BDDFunction]]", BDDFunction.cofactors)


class OxiddManager:
    name = "OxiDD"

    def __init__(self, variables: int, budget: int | None, cache: int) -> None:
        """A `budget` counts dead nodes too. Without one, they are collected when memory is full."""
        self._memory = memory_limit()
        most = min(self._memory // BYTES_PER_NODE, 1 << 30)
        self._budget = min(budget or most, most)
        self._collects = budget is None
        cache = min(cache, self._memory // BYTES_PER_CACHE_ENTRY, 1024 << variables)
        # Operations run on the caller's stack, yet OxiDD would reserve a gigabyte for a thread.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(16 << 20))
        # With room to spare, `check` acts before OxiDD's own collector, whose timing varies.
        self._manager = BDDManager(self._budget + self._budget // 4, cache, 1)
        self._manager.add_vars(variables)
        self._variables = variables
        self._patience = 1 + PATIENCE_PER_CACHE_ENTRY * cache
        self._checks = 0
        self._is_operating = True
        self.false = self._manager.false()
        self.true = self._manager.true()

    def run[T](self, work: Callable[[], T]) -> T:
        try:
            if self._budget <= FEW_NODES:
                return work()
            from hybrid.engines.bdd.watchdog import watched

            stack_bytes = (16 + self._variables // 500) << 20  # OxiDD recurses for each variable
            return watched(work, self._progress, self._patience, stack_bytes)
        except DDMemoryError:
            raise OutOfNodes from None
        except Stalled:
            self._budget, self._collects = -1, False  # stops the work, should the operation end
            raise

    def _progress(self) -> object:
        if not self._is_operating:
            return object()
        return self._checks, self._manager.approx_num_inner_nodes() >> 16

    @contextmanager
    def _housekeeping(self) -> Iterator[None]:
        """Long work that makes no nodes, and is no stall."""
        self._is_operating = False
        try:
            yield
        finally:
            self._is_operating = True

    def variable(self, number: int) -> BDDFunction:
        return self._manager.var(number)

    def level(self, function: BDDFunction) -> int:
        level = function.node_level()
        return self._variables if level is None else level

    def check(self) -> int:
        checkpoint()
        self._checks += 1
        nodes = self._manager.approx_num_inner_nodes()
        if nodes > self._budget:
            with self._housekeeping():
                if not self._collects or self._manager.gc() <= nodes // 4:
                    raise OutOfNodes
        return nodes

    def flatten(self, roots: Sequence[BDDFunction]) -> Nodes:
        is_large = self.check() > MANY_NODES
        with self._housekeeping():
            if is_large and any(root.node_level() is not None for root in roots):
                with suppress(OSError):  # no room for the file
                    return self._export(roots)
            return flatten(roots, (self.false, self.true), self._variables, _level, _cofactors)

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
