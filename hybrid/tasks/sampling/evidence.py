"""Chooses how to draw each independent part of the evidence.

Every choice rests on sizes and on trials with a fixed seed, so it is the same on each run.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hybrid import job
from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Compiled, Evidence, Floats, Problem
from hybrid.errors import LimitError
from hybrid.ground.grounding import Grounding
from hybrid.ground.program import GroundProgram
from hybrid.tasks.compiling import (
    impossible_evidence,
    listed,
    observations,
)
from hybrid.tasks.parts import independent_questions
from hybrid.tasks.sampling.bits import batch_size
from hybrid.tasks.sampling.weighting import Drawn, Rejection, Weighting

TRIAL = 4096
COMMON = 1 / 16
"""Evidence this likely is met sooner by rejection than by compiling."""
BEARABLE = 1 / 256
"""Evidence this likely is met by rejection if it does not compile easily."""
EASY_BYTES = 1 << 27
HARD_BYTES = 1 << 30
"""What compiling may take where weighted worlds are worth less than `COMMON` each."""
PATIENCE = 200
"""Batches of tries that may all fail before the evidence is given up."""


class Exact:
    """Draws from the compiled model, so no try fails. A copy in a worker compiles for itself."""

    def __init__(self, program: GroundProgram, evidence: Evidence, memory: int) -> None:
        self._program = program
        self._evidence = evidence
        self._memory = memory

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self._program, self._evidence, self._memory)

    @cached_property
    def compiled(self) -> Compiled:
        return compile_problem(Problem(self._program, (), tuple(self._evidence)))

    @cached_property
    def is_possible(self) -> bool:
        """Raises `LimitError` if the model does not compile within the memory."""
        weights = self._program.weights
        with job.lower_memory_limit(self._memory):
            if self.compiled.marginals(weights, self._evidence).log_evidence == -math.inf:
                return False
            self.compiled.sample(weights, self._evidence, 1, np.random.default_rng(0))
        return True

    def draw(self, count: int, rng: np.random.Generator) -> Drawn:
        assert self.is_possible
        with job.lower_memory_limit(self._memory):
            return Drawn(self.compiled.sample(self._program.weights, self._evidence, count, rng))


type Method = Exact | Rejection | Weighting


class Conditioned(NamedTuple):
    """The choices that a part of the evidence bears on, and how to draw them."""

    choices: list[int]
    method: Method


def condition(grounding: Grounding) -> list[Conditioned]:
    """Raises `ImpossibleEvidenceError`, or `LimitError` if no way finds a world that agrees."""
    found = []
    for part, choices in independent_questions(replace(grounding, queries=())):
        if part.evidence:
            method = _method(part)
            job.report(f"evidence on {len(choices):,} choices: {type(method).__name__.lower()}")
            found.append(Conditioned(choices, method))
    return found


def _method(part: Grounding) -> Method:
    program, rng = part.program, np.random.default_rng(0)
    literals = [root.literal for root in part.evidence]
    tries = min(TRIAL, batch_size(program))
    rejection = Rejection(program, literals)
    accepted = rejection.draw(tries, rng).picks.shape[1] / tries
    if accepted >= COMMON:
        return rejection
    if exact := _compiled(part, EASY_BYTES):
        return exact
    if accepted >= BEARABLE:
        return rejection
    weighting = Weighting(program, literals)
    if _worth(weighting.draw(tries, rng)) >= COMMON * tries:
        return weighting
    if exact := _compiled(part, HARD_BYTES):
        return exact
    for _ in range(PATIENCE):
        job.checkpoint()
        if _worth(weighting.draw(tries, rng)):
            return weighting
    raise LimitError(
        f"none of {PATIENCE * tries:,} worlds agrees with the evidence, and it is too hard to "
        f"compile: {listed([root.text for root in part.evidence])}",
        part.positions(part.evidence[0].place),
        "it is impossible or very rare; try with fewer observations",
    )


def _compiled(part: Grounding, memory: int) -> Exact | None:
    exact = Exact(part.program, observations(part, part.evidence), memory)
    try:
        if exact.is_possible:
            return exact
    except LimitError:
        return None
    raise impossible_evidence(part, exact.compiled, part.program.weights, part.evidence)


def _worth(drawn: Drawn) -> float:
    """The number of unweighted worlds that would tell as much."""
    if drawn.log_weights is None or not len(drawn.log_weights):
        return float(drawn.picks.shape[1])
    weights: Floats = np.exp(drawn.log_weights - drawn.log_weights.max())
    return float(weights.sum() ** 2 / np.square(weights).sum())
