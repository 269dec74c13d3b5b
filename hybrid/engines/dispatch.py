"""A part that is not plainly easy for diagrams: each question goes to the engine that suits it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from hybrid import job
from hybrid.engines.bdd.compiled import CompiledBdd
from hybrid.engines.bdd.order import estimate
from hybrid.engines.bdd.workshop import Allowance
from hybrid.engines.protocol import (
    BatchResult,
    Compiled,
    Evidence,
    EvidenceBatch,
    Floats,
    Marginals,
    Problem,
    World,
)
from hybrid.engines.tree.limits import NeedsDiagram
from hybrid.errors import LimitError

if TYPE_CHECKING:  # what the probe answers never loads numpy or goatd
    import numpy as np
    from numpy.typing import NDArray

    from hybrid.engines.tree.search import TreeSearch

SMALL = 6000
"""Atoms and literals in a part whose diagram may be done before a tree's libraries are loaded."""
PROBE_NODES = 30_000
NARROW_BITS = 12
NARROW_CYCLIC_BITS = 10
CHEAP_SECONDS = 0.15
"""A tree that answers within this time, or within the time that it took to make, has no rival."""
SECONDS_PER_LITERAL = 2e-6
SPECIAL_GAIN = 3
"""A tree for particular evidence must be so many times cheaper than the one for all."""
NODES_PER_SECOND = 400_000
MOST_TRIAL_NODES = 15_000_000
HOPELESS_SECONDS = 1e4
"""No further search makes such a tree usable."""


class Dispatcher:
    """The junction tree answers, unless a diagram proves cheaper or the tree cannot."""

    def __init__(self, problem: Problem, prefer_tree: bool) -> None:
        self._problem = problem
        self._prefer_tree = prefer_tree
        self._size = problem.program.size
        self._cheap = max(CHEAP_SECONDS, SECONDS_PER_LITERAL * self._size)
        self._lock = threading.RLock()
        self._special: tuple[Evidence, TreeSearch] | None = None
        self._trial: CompiledBdd | None = None
        self._nodes_outgrown = 0
        self._has_probed = False
        self._reported: set[str] = set()
        self._is_small = self._size <= SMALL and not prefer_tree
        if not self._is_small:
            self._general  # noqa: B018

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        try:
            return self._ask_one(evidence, lambda engine: engine.marginals(weights, evidence))
        except LimitError:
            if len(self._problem.queries) < 2 or self._general.network.signed:
                raise
            from hybrid.engines.tree.apart import marginals_apart

            self._report("tree, for a few queries at a time")
            with suppress(LimitError):
                return marginals_apart(self._problem, weights, evidence)
            raise

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._ask_batch(evidence, lambda each: each.batch_marginals(weights, evidence))

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._ask_batch(evidence, lambda engine: engine.gradient(weights, evidence))

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        return self._ask(evidence, lambda engine: engine.sample(weights, evidence, count, rng))

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        return self._ask_one(evidence, lambda engine: engine.best_world(weights, evidence))

    def _ask_one[T](self, known: Evidence, question: Callable[[Compiled], T]) -> T:
        """A question that needs no numpy. Most models are asked only one, so probe a diagram."""
        with self._lock:
            if self._is_small and not self._has_probed:
                self._has_probed = True
                answer = self._try(PROBE_NODES, question)
                self._trial = None  # for many questions, a tree may be the better investment
                if answer is not None:
                    return answer
            return self._ask(known, question)

    def _ask_batch[T](self, evidence: EvidenceBatch, question: Callable[[Compiled], T]) -> T:
        """One tree serves all evidence. A diagram that does can be huge, even if it is narrow."""
        varied = any((signs != signs[:1]).any() for signs in evidence.values())
        return self._ask(_agreed(evidence), question, varied)

    def _ask[T](
        self, known: Evidence, question: Callable[[Compiled], T], varied: bool = False
    ) -> T:
        with self._lock:
            if not varied and self._is_narrow:
                return question(self._diagram)
            search = self._search_for(known)
            if not self._prefer_tree and self._cheap < search.seconds <= HOPELESS_SECONDS:
                nodes = min(int(NODES_PER_SECOND * search.seconds), MOST_TRIAL_NODES)
                if (answer := self._try(nodes, question, search.network.is_noisy)) is not None:
                    return answer
            try:
                return self._ask_tree(search, question)
            except NeedsDiagram as reason:
                self._report(f"bdd, as {reason}")
            except LimitError as error:
                if self._prefer_tree:
                    raise
                self._report(f"bdd, as {error.message}")
            return question(self._diagram)

    @cached_property
    def _is_narrow(self) -> bool:
        """Whether the diagrams are small for any evidence."""
        if not self._is_small or self._nodes_outgrown:
            return False
        order = estimate(self._problem)
        if order.log_size > (NARROW_CYCLIC_BITS if order.is_cyclic else NARROW_BITS):
            return False
        self._report(f"bdd, as the part is small, and of width {order.width}")
        return True

    @cached_property
    def _general(self) -> TreeSearch:
        return self._search({})

    def _search(self, known: Evidence) -> TreeSearch:
        from hybrid.engines.tree.search import TreeSearch

        return TreeSearch(self._problem, known)

    def _search_for(self, known: Evidence) -> TreeSearch:
        """The tree for all evidence, or if that is dear, one with this evidence built in."""
        search = self._general
        if known and search.seconds > self._cheap:
            if not self._special or known != self._special[0]:
                self._special = dict(known), self._search(known)
            if SPECIAL_GAIN * self._special[1].seconds < search.seconds:
                search = self._special[1]
        if search.seconds <= 100 * HOPELESS_SECONDS:
            search.improve(min(self._cheap, search.seconds / 5))
        return search

    def _try[T](
        self, nodes: int, question: Callable[[Compiled], T], wary: bool = False
    ) -> T | None:
        """The answer of a diagram within so many nodes, if they are enough."""
        if nodes <= 2 * self._nodes_outgrown:
            return None
        allowance = Allowance(nodes, wary=wary, outgrown=self._nodes_outgrown)
        try:
            self._trial = self._trial or CompiledBdd(self._problem, allowance=allowance)
            answer = question(self._trial)
        except LimitError:
            self._trial, self._nodes_outgrown = None, nodes
            self._report(f"a trial of a diagram, with up to {nodes} nodes, has failed")
            return None
        self._report(f"bdd, as it needs under {nodes} nodes, which is less work than the tree")
        return answer

    def _ask_tree[T](self, search: TreeSearch, question: Callable[[Compiled], T]) -> T:
        if search.seconds <= (100 if self._prefer_tree else 1) * HOPELESS_SECONDS:
            search.improve()
        tree = search.build()
        self._report(f"tree, {tree}, predicted to take {search.seconds:.2g} s")
        return question(tree)

    @cached_property
    def _diagram(self) -> CompiledBdd:
        self._trial = None
        is_noisy = not self._is_narrow and self._general.network.is_noisy
        allowance = Allowance(if_wide=MOST_TRIAL_NODES, wary=is_noisy)
        return CompiledBdd(self._problem, allowance=allowance)

    def _report(self, message: str) -> None:
        """Say each thing once: learning asks the same question thousands of times."""
        if message not in self._reported:
            self._reported.add(message)
            job.report(f"engine: {message}")


def _agreed(evidence: EvidenceBatch) -> Evidence:
    """What all the cases of a batch have seen alike."""
    return {
        atom: bool(signs[0] > 0)
        for atom, signs in evidence.items()
        if len(signs) and signs[0] and (signs == signs[0]).all()
    }
