"""The way into the engine: a search for a cheap junction tree, which can stop and go on."""

from math import inf

from hybrid.engines.protocol import Evidence, Problem
from hybrid.engines.tree.encoding import encode
from hybrid.engines.tree.limits import require_memory
from hybrid.engines.tree.model import JunctionTree
from hybrid.engines.tree.ordering import KINDS, Attempt, attempts
from hybrid.engines.tree.pairing import SECONDS_PER_CELL, Pairing
from hybrid.engines.tree.plan import Plan
from hybrid.errors import LimitError
from hybrid.job import checkpoint

_LONGEST_SEARCH = 4.0


class TreeSearch:
    """All seconds here are predicted from sizes, so the same problem always gets the same tree."""

    def __init__(self, problem: Problem, known: Evidence) -> None:
        """The tree will hold only for evidence that includes what is `known`."""
        self._problem = problem
        self._next: Attempt | None = None
        self._best: Pairing | JunctionTree | None = None
        self._multiplying = inf
        """The part of `seconds` that another order can change."""
        self._spent = self._filling = 0.0
        self._refusal: LimitError | None = None
        self.is_signed = self.is_noisy = False
        try:
            self.network = network = encode(problem, known)
        except LimitError as refusal:  # it waits for `build`, so that a diagram gets its turn
            self._refusal = refusal.with_traceback(None)
            return
        self.is_signed, self.is_noisy = network.signed, network.is_noisy
        self._filling = SECONDS_PER_CELL * sum(f.template.cell_count for f in network.factors)
        self._attempts = attempts(network)
        self._next = next(self._attempts, None)
        self._try_next()
        for _ in range(KINDS - 1):
            if self._next and self._next.seconds < self._multiplying:
                self._try_next()

    @property
    def seconds(self) -> float:
        """For one answer from the best tree so far."""
        return self._filling + self._multiplying

    def improve(self, seconds: float = _LONGEST_SEARCH) -> None:
        """Search until that has taken so long in all, or as long as an answer would."""
        while self._next and self._spent + self._next.seconds < min(seconds, self._multiplying):
            self._try_next()

    def _try_next(self) -> None:
        checkpoint()
        if self._next:
            self._spent += self._next.seconds
            found = Pairing(self.network, self._next.find(), self._multiplying)
            if found.seconds < self._multiplying:
                self._best, self._multiplying = found, found.seconds
            self._next = next(self._attempts, None)

    def build(self) -> JunctionTree:
        """The best tree, or a `LimitError` if its tables do not fit."""
        if self._refusal:
            raise self._refusal
        if not isinstance(self._best, JunctionTree):
            require_memory(8 * self._best.largest if self._best else inf)
            assert self._best
            self._best = JunctionTree(self._problem, Plan(self.network, self._best))
        return self._best
