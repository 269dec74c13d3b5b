"""Lazy sampling that does not run the interpreter twice for the same outcomes.

The worlds so far form a tree, with a choice at each fork. A leaf is a world that has been seen, or
a branch that has not. A sample is a leaf, drawn by its probability. The interpreter runs only on
an unseen branch, with that branch's outcomes given. A world that fails the evidence is dropped
from the tree, so rare evidence gets ever cheaper.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hybrid.bridge.sampling import Fork, Interpreter, LazySample, Try
from hybrid.errors import ImpossibleEvidenceError

MOST_NODES = 1 << 17
"""Each atom of a remembered sample counts as one too."""
LEAST_SHARE = 1e-6
"""A branch that is less likely than this will hardly be drawn again."""


@dataclass(eq=False, slots=True)
class _Node:
    log_probability: float
    parent: "_Node | None" = None
    pick: int = 0
    choice: str = ""
    children: "dict[int, _Node]" = field(default_factory=dict)
    sample: LazySample | None = None

    def outcomes(self) -> list[list[str | int]]:
        found: list[list[str | int]] = []
        node = self
        while node.parent:
            found.append([node.parent.choice, node.pick])
            node = node.parent
        return found


class Memory:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._leaves = {_Node(0.0): None}  # a set that keeps its order
        self._room = MOST_NODES

    def draw(
        self, runs: int, most: int, rng: np.random.Generator
    ) -> tuple[list[LazySample], NDArray[np.intp]]:
        """Make at `most` so many tries, of which about `runs` take the interpreter.

        Gives some samples, and the place among them of each try that agrees with the evidence.
        """
        leaves = list(self._leaves)
        if not leaves:
            raise ImpossibleEvidenceError("the evidence is impossible: it holds in no world")
        logs = np.array([leaf.log_probability for leaf in leaves])
        log_total = np.logaddexp.reduce(logs)
        shares, is_new = np.exp(logs - log_total), np.array([not leaf.sample for leaf in leaves])
        count = round(runs / max(shares[is_new].sum(), runs / most))
        drawn = rng.choice(len(leaves), count, p=shares / shares.sum())
        rows = np.flatnonzero(is_new[drawn])
        starts = [leaves[number] for number in drawn[rows]]
        given = [start.outcomes() for start in starts]
        tries, stopped = self._interpreter.run(given, int(rng.integers(1 << 62)), self._room > 0)
        if stopped:  # what is kept must not depend on the rows after it
            drawn, rows = drawn[: rows[len(tries) - 1] + 1], rows[: len(tries)]
        samples = [leaf.sample for leaf in leaves] + [each.sample for each in tries]
        drawn[rows] = len(leaves) + np.arange(len(tries))
        rejected = [row for row, each in zip(rows, tries, strict=True) if not each.sample]
        for start, each in zip(starts, tries, strict=False):
            self._remember(start, each, log_total + math.log(LEAST_SHARE))
        used, places = np.unique(np.delete(drawn, rejected), return_inverse=True)
        return list(filter(None, map(samples.__getitem__, used.tolist()))), places

    def _remember(self, node: _Node, tried: Try, floor: float) -> None:
        for fork in tried.forks:
            if node in self._leaves and not node.sample:
                if self._room <= 0 or node.log_probability < floor:
                    return
                self._split(node, fork)
            if node.choice != fork.choice or fork.pick not in node.children:
                return
            node = node.children[fork.pick]
        if tried.is_whole and node in self._leaves and not node.sample:
            if not tried.sample:
                del self._leaves[node]
            elif self._room > 0:
                node.sample = tried.sample
                self._room -= len(tried.sample.queries) + len(tried.sample.facts)

    def _split(self, node: _Node, fork: Fork) -> None:
        node.choice = fork.choice
        node.children = {
            pick: _Node(node.log_probability + math.log(chance), node, pick)
            for pick, chance in enumerate(fork.chances)
            if chance > 0
        }
        del self._leaves[node]
        self._leaves.update(dict.fromkeys(node.children.values()))
        self._room -= len(node.children)
