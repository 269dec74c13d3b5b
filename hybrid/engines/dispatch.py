"""A part that is not plainly easy for diagrams: each question goes to the engine that suits it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from hybrid import job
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
from hybrid.ground.graph import has_cycle
from hybrid.ground.program import GroundProgram

if TYPE_CHECKING:  # each engine is loaded only if it is tried
    import numpy as np
    from numpy.typing import NDArray

    from hybrid.engines.tree.search import TreeSearch

SMALL = 6000
"""Atoms and literals in a part that may be answered in less time than numpy takes to load."""
PROBE_NODES = 30_000
PROBE_NODES_PER_LITERAL = 20
MANY_OUTCOMES = 250
"""To tell n outcomes apart takes n * n cells of tables, but only n * log(n) nodes."""
TINY_SECONDS = 3e-4
TINY_EVIDENCE = 200
"""Within both, a tree without cycles gives its first marginals without numpy."""
NARROW_BITS = 12
NARROW_CYCLIC_BITS = 10
CHEAP_SECONDS = 0.15
"""A tree that answers within this time, or within the time that it took to make, has no rival."""
SECONDS_PER_LITERAL = 2e-6
SPECIAL_GAIN = 3
"""A tree for particular evidence must be so many times cheaper than the one for all."""
DEAR_SECONDS = 1.0
SHORT_TRIAL_NODES = 120_000
"""Where the first tree is dear, this trial takes about as long as the search for a better one."""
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
        self._general: TreeSearch | None = None
        self._special: tuple[Evidence, TreeSearch] | None = None
        self._trial: Compiled | None = None
        self._nodes_outgrown = 0
        self._is_unasked = True
        self._reported: set[str] = set()
        self._is_small = self._size <= SMALL and not prefer_tree
        self._has_wide_choice = not prefer_tree and _has_wide_choice(problem.program)
        if not (self._is_small or self._has_wide_choice or problem.observed):
            self._search_for_all()

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        def question(engine: Compiled) -> Marginals:
            return engine.marginals(weights, evidence)

        try:
            with self._lock:
                # Joining the evidence multiplies a diagram's nodes, and costs a tree nothing.
                if evidence and self._is_unasked and self._has_tiny_tree(evidence):
                    self._is_unasked = False
                    return self._ask_the_cheaper(evidence, question)
                return self._ask_one(evidence, question)
        except LimitError:
            if len(self._problem.queries) < 2 or self._is_cyclic:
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
            if (self._is_small or self._has_wide_choice) and self._is_unasked:
                self._is_unasked = False
                more = PROBE_NODES_PER_LITERAL * self._size if self._has_wide_choice else 0
                answer = self._try(PROBE_NODES + more, question)
                if self._problem.observed:
                    self._trial = None  # it would grow with each evidence, and a tree would not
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
            if self._trial and not self._problem.observed:
                return question(self._trial)
            if not varied and self._is_narrow:
                return question(self._diagram)
            return self._ask_the_cheaper(known, question)

    def _ask_the_cheaper[T](self, known: Evidence, question: Callable[[Compiled], T]) -> T:
        """A diagram gets as much work as the tree is predicted to take."""
        search = self._search_for(known)
        is_noisy = search.is_noisy
        if self._is_small and DEAR_SECONDS < search.seconds <= HOPELESS_SECONDS:
            answer = self._try(SHORT_TRIAL_NODES, question, is_noisy)
            if answer is not None:
                return answer
        if search.seconds <= 100 * HOPELESS_SECONDS:
            search.improve(min(self._cheap, search.seconds / 5))
        if not self._prefer_tree and self._cheap < search.seconds <= HOPELESS_SECONDS:
            nodes = min(int(NODES_PER_SECOND * search.seconds), MOST_TRIAL_NODES)
            answer = self._try(nodes, question, is_noisy)
            if answer is not None:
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

    def _has_tiny_tree(self, known: Evidence) -> bool:
        if not self._is_small or self._has_wide_choice or len(known) > TINY_EVIDENCE:
            return False
        return not self._is_cyclic and self._search_for(known).seconds <= TINY_SECONDS

    @cached_property
    def _is_cyclic(self) -> bool:
        problem = self._problem
        return has_cycle(problem.program.rules, problem.observed + problem.queries)

    @cached_property
    def _is_narrow(self) -> bool:
        """Whether the diagrams are small for any evidence."""
        if not self._is_small or self._nodes_outgrown:
            return False
        from hybrid.engines.bdd.order import estimate

        order = estimate(self._problem)
        if order.log_size > (NARROW_CYCLIC_BITS if order.is_cyclic else NARROW_BITS):
            return False
        self._report(f"bdd, as the part is small, and of width {order.width}")
        return True

    def _search_for(self, known: Evidence) -> TreeSearch:
        """The first evidence is built into its tree, since most models see no other.

        Once other evidence comes, or if that tree is dear, the tree for all evidence competes.
        """
        if known and not self._general and (not self._special or known == self._special[0]):
            special = self._search_given(known)
            if special.seconds <= self._cheap or special.is_signed:
                return special
        general = self._search_for_all()
        if known and general.seconds > self._cheap:
            special = self._search_given(known)
            if SPECIAL_GAIN * special.seconds < general.seconds:
                return special
        return general

    def _search_for_all(self) -> TreeSearch:
        self._general = self._general or _new_search(self._problem, {})
        return self._general

    def _search_given(self, known: Evidence) -> TreeSearch:
        if not self._special or known != self._special[0]:
            self._special = dict(known), _new_search(self._problem, known)
        return self._special[1]

    def _try[T](
        self, nodes: int, question: Callable[[Compiled], T], wary: bool = False
    ) -> T | None:
        """The answer of a diagram within so many nodes, if they are enough."""
        if nodes <= 2 * self._nodes_outgrown:
            return None
        try:
            self._trial = self._trial or self._new_diagram(nodes, wary)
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
    def _diagram(self) -> Compiled:
        self._trial = None
        is_noisy = not self._is_narrow and self._search_for_all().is_noisy
        return self._new_diagram(None, wary=is_noisy)

    def _new_diagram(self, nodes: int | None, wary: bool) -> Compiled:
        from hybrid.engines.bdd.compiled import CompiledBdd
        from hybrid.engines.bdd.workshop import Allowance

        allowance = Allowance(nodes, MOST_TRIAL_NODES, wary, self._nodes_outgrown)
        return CompiledBdd(self._problem, allowance=allowance)

    def _report(self, message: str) -> None:
        """Say each thing once: learning asks the same question thousands of times."""
        if message not in self._reported:
            self._reported.add(message)
            job.report(f"engine: {message}")


def _new_search(problem: Problem, known: Evidence) -> TreeSearch:
    from hybrid.engines.tree.search import TreeSearch

    return TreeSearch(problem, known)


def _has_wide_choice(program: GroundProgram) -> bool:
    """Whether a table over the outcomes in use would be far larger than the program."""
    if max(map(len, program.choices), default=0) < MANY_OUTCOMES:
        return False
    widest = max(Counter(choice for choice, _ in program.outcomes.values()).values(), default=0)
    return widest >= MANY_OUTCOMES and widest**2 > PROBE_NODES_PER_LITERAL * program.size


def _agreed(evidence: EvidenceBatch) -> Evidence:
    """What all the cases of a batch have seen alike."""
    return {
        atom: bool(signs[0] > 0)
        for atom, signs in evidence.items()
        if len(signs) and signs[0] and (signs == signs[0]).all()
    }
