"""A part that is not plainly easy for diagrams: each question goes to the engine that suits it."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hybrid import job
from hybrid.engines.bdd.compiled import CompiledBdd
from hybrid.engines.bdd.oxidd_manager import BYTES_PER_NODE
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
from hybrid.engines.tree.search import TreeSearch
from hybrid.errors import LimitError

CHEAP_SECONDS = 0.15
"""A tree that answers within this time, or within the time that it took to make, has no rival."""
SECONDS_PER_RULE = 5e-6
SPECIAL_GAIN = 3
"""A tree for particular evidence must be so many times cheaper than the one for all."""
NODES_PER_SECOND = 150_000
LONGEST_TRIAL = 20
HOPELESS_SECONDS = 1e4
"""No further search makes such a tree usable."""


class Dispatcher:
    """The junction tree answers, unless a diagram proves cheaper or the tree cannot."""

    def __init__(self, problem: Problem, prefer_tree: bool) -> None:
        self._problem = problem
        self._prefer_tree = prefer_tree
        rules = sum(map(len, problem.program.rules))
        self._cheap = max(CHEAP_SECONDS, SECONDS_PER_RULE * rules)
        self._lock = threading.RLock()
        self._general = self._search({})
        self._special: tuple[Evidence, TreeSearch] = {}, self._general
        self._trial: CompiledBdd | None = None
        self._nodes_outgrown = 0
        self._reported: set[str] = set()

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        return self._ask(evidence, lambda engine: engine.marginals(weights, evidence))

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._ask(_agreed(evidence), lambda each: each.batch_marginals(weights, evidence))

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._ask(_agreed(evidence), lambda engine: engine.gradient(weights, evidence))

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        return self._ask(evidence, lambda engine: engine.sample(weights, evidence, count, rng))

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        return self._ask(evidence, lambda engine: engine.best_world(weights, evidence))

    def _ask[T](self, known: Evidence, question: Callable[[Compiled], T]) -> T:
        with self._lock:
            search = self._search_for(known)
            if not self._prefer_tree and self._cheap < search.seconds <= HOPELESS_SECONDS:
                nodes = int(NODES_PER_SECOND * min(search.seconds, LONGEST_TRIAL))
                if nodes > 2 * self._nodes_outgrown:
                    try:
                        return self._ask_trial(nodes, question)
                    except LimitError:
                        self._trial, self._nodes_outgrown = None, nodes
                        self._report(f"a diagram needs more than {nodes} nodes")
            try:
                return self._ask_tree(search, question)
            except NeedsDiagram as reason:
                self._report(f"bdd, as {reason}")
            except LimitError as error:
                if self._prefer_tree:
                    raise
                self._report(f"bdd, as {error.message}")
            return question(self._diagram)

    def _search(self, known: Evidence) -> TreeSearch:
        search = TreeSearch(self._problem, known)
        search.improve(2 * self._cheap)
        return search

    def _search_for(self, known: Evidence) -> TreeSearch:
        """The tree for all evidence, or if that is dear, one with this evidence built in."""
        if self._general.seconds <= self._cheap or not known:
            return self._general
        if known != self._special[0]:
            self._special = dict(known), self._search(known)
        special = self._special[1]
        return special if SPECIAL_GAIN * special.seconds < self._general.seconds else self._general

    def _ask_trial[T](self, nodes: int, question: Callable[[Compiled], T]) -> T:
        """Ask a diagram that is allowed about as much work as the tree would take."""
        with job.lower_memory_limit(nodes * BYTES_PER_NODE):
            self._trial = self._trial or CompiledBdd(self._problem)
            answer = question(self._trial)
        self._report(f"bdd, as it needs under {nodes} nodes, which is less work than the tree")
        return answer

    def _ask_tree[T](self, search: TreeSearch, question: Callable[[Compiled], T]) -> T:
        if self._prefer_tree or search.seconds <= HOPELESS_SECONDS:
            search.improve()
        tree = search.build()
        self._report(f"tree, {tree}, predicted to take {search.seconds:.2g} s")
        return question(tree)

    @cached_property
    def _diagram(self) -> CompiledBdd:
        self._trial = None
        return CompiledBdd(self._problem)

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
