"""Lazy sampling that does not run Prolog twice for the same outcomes.

The worlds so far form a tree, with a choice at each fork. A leaf is a world that has been seen, or
a branch that has not. A sample is a leaf, drawn by its probability. Prolog runs only on
an unseen branch, with that branch's outcomes given. A world that fails the evidence is dropped
from the tree, so rare evidence gets ever cheaper.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from hybrid.bridge.sampling import Fork, LazySource, Try
from hybrid.errors import ImpossibleEvidenceError
from hybrid.tasks.sampling.sparse import LazySample, Sparse

MOST_NODES = 1 << 17
"""Each atom of a remembered sample counts as one too."""
LEAST_SHARE = 1e-6
"""A branch that is less likely than this will hardly be drawn again."""
MOST_TRIES, MOST_SAMPLES = 256, 1 << 16
"""In one batch."""
TRY_WORK, LEAF_WORK, SAMPLE_WORK = 60, 0.5, 0.1
"""What each costs here, in the units of `LazySource.work`."""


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
    def __init__(self, source: LazySource) -> None:
        self._source = source
        self._leaves = {_Node(0.0): None}  # a set that keeps its order
        self._room = MOST_NODES

    def draw(self, budget: int, seed: int) -> tuple[Sparse, float]:
        """Some samples, and the work that they took besides Prolog's, which has a budget."""
        rng = np.random.default_rng(seed)
        leaves = list(self._leaves)
        if not leaves:
            raise ImpossibleEvidenceError("the evidence is impossible: it holds in no world")
        logs = np.array([leaf.log_probability for leaf in leaves])
        log_total = np.logaddexp.reduce(logs)
        shares, is_new = np.exp(logs - log_total), np.array([not leaf.sample for leaf in leaves])
        count = round(MOST_TRIES / max(shares[is_new].sum(), MOST_TRIES / MOST_SAMPLES))
        drawn = rng.choice(len(leaves), count, p=shares / shares.sum())
        rows = np.flatnonzero(is_new[drawn])
        starts = [leaves[number] for number in drawn[rows]]
        columns, tries = self._source.tries([start.outcomes() for start in starts], budget, seed)
        if len(tries) < len(rows):  # the work is used up
            drawn, rows = drawn[: rows[len(tries) - 1] + 1], rows[: len(tries)]
        found = [each.world and (columns, each.world) for each in tries]
        samples = [leaf.sample for leaf in leaves] + found
        drawn[rows] = len(leaves) + np.arange(len(tries))
        rejected = [row for row, each in zip(rows, found, strict=True) if not each]
        for start, each, sample in zip(starts, tries, found, strict=False):
            self._remember(start, each, sample, log_total + math.log(LEAST_SHARE))
        used, order = np.unique(np.delete(drawn, rejected), return_inverse=True)
        batch = Sparse.of(filter(None, map(samples.__getitem__, used.tolist())), order)
        cells = sum(len(codes) for codes, _, _ in batch.worlds)
        return batch, TRY_WORK * len(tries) + LEAF_WORK * len(leaves) + SAMPLE_WORK * count + cells

    def _remember(self, node: _Node, tried: Try, sample: LazySample | None, floor: float) -> None:
        for fork in tried.forks:
            if node in self._leaves and not node.sample:
                if self._room <= 0 or node.log_probability < floor:
                    return
                self._split(node, fork)
            if node.choice != fork.choice or fork.pick not in node.children:
                return
            node = node.children[fork.pick]
        if tried.is_whole and node in self._leaves and not node.sample:
            if not sample:
                del self._leaves[node]
            elif self._room > 0:
                node.sample = sample
                self._room -= len(sample[1][0])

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
