"""All that the tasks know of an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from hybrid.ground.program import Atom, GroundProgram

if TYPE_CHECKING:  # numpy stays off a small model's path
    import numpy as np
    from numpy.typing import NDArray

type EngineName = Literal["auto", "bdd", "pyeda", "tree"]

type Floats = NDArray[np.float64]
type Evidence = Mapping[Atom, bool]
type EvidenceBatch = Mapping[Atom, NDArray[np.int8]]
"""For each atom and each case of a batch: 1 if seen true, -1 if seen false, 0 if not seen."""


@dataclass(frozen=True)
class Problem:
    """A ground program, with the atoms that will be asked for and those that may be observed."""

    program: GroundProgram
    queries: tuple[Atom, ...]
    observed: tuple[Atom, ...] = ()


class Marginals(NamedTuple):
    log_evidence: float
    """Minus infinity if the evidence is impossible; the probabilities then mean nothing."""
    probabilities: Sequence[float]
    """Of each of the problem's queries, given the evidence."""


class BatchResult(NamedTuple):
    log_evidence: Floats
    """By case."""
    values: Floats
    """A column for each case."""


class World(NamedTuple):
    log_probability: float
    picks: Sequence[int]
    """The outcome of each choice."""


class Compiled(Protocol):
    """A problem, compiled once for any weights and any evidence on its observed atoms.

    Weights go by the program's slots, and add up to 1 within each choice. An outcome to which the
    program gives probability 0 may be compiled away, so it must keep that weight. In a batch,
    weights have a column for each case, or a single column that all cases share.
    """

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals: ...

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        """P(query | evidence), a row for each query."""

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        """P(evidence | outcome) / P(evidence), a row for each slot.

        This is the derivative of log P(evidence) by the outcome's weight, also where that weight
        is 0. Times the weight, it is the outcome's posterior.
        """

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        """Worlds drawn exactly, given possible evidence: a row of picks for each choice."""

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        """The likeliest world in which the evidence holds. Here weights need not add up to 1."""
