"""The E step: a forward and a backward pass over each batch of cases, here or in workers."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Compiled, EngineName, Floats
from hybrid.parallel import Workers
from hybrid.tasks.learning.examples import Indices
from hybrid.tasks.learning.structures import Structure

BATCH_CASES = 1024
BATCH_CELLS = 1 << 21
"""Slots times cases. Batches never depend on the number of workers, so neither do the sums."""
ERRAND_CELLS = 1 << 16
FLAT = 1e-11
"""Outcomes whose gradients differ by less than this make no difference to a case."""
STEEPEST = 1e200
"""An outcome of weight 0 can have an infinite gradient."""


class Expectation(NamedTuple):
    """Sums over the cases, by slot. Times a slot's probability, they are expected counts.

    A case that does not depend on a choice is left out of that choice's sums. So a rule whose body
    is seen to be false is not counted, and complete examples need only one step.
    """

    log_likelihood: float
    gradients: Floats
    """Of P(case | outcome) / P(case)."""
    contrasts: Floats
    """The same, less its least value among the choice's outcomes."""
    impossible: list[int]
    """Examples, not all of those that are impossible but the first among them."""


class _Sums(NamedTuple):
    log_likelihood: float
    slots: Indices
    values: Floats
    """The gradients and the contrasts."""
    impossible: list[int]


class _Batch:
    def __init__(self, structure: Structure, cases: slice) -> None:
        self._structure = structure
        self._counts, self._examples = structure.counts[cases], structure.examples[cases]
        signs = np.ascontiguousarray(structure.signs[cases].T)
        self._evidence = dict(zip(structure.problem.observed, signs, strict=True))
        fillings = structure.fillings[cases]
        self._fillings = fillings if (fillings != fillings[0]).any() else fillings[:1]
        self._rows = _learnable_rows(structure)
        self._matters: list[NDArray[np.uint8]] = []

    def probe(self, compiled: Compiled, table: Floats) -> None:
        """Note which choices matter to which cases, at weights that have no symmetry.

        At the weights in hand, a choice can be flat by chance.
        """
        slots = self._structure.slots[:, self._fillings]
        values = compiled.gradient(table[slots], self._evidence).values.clip(max=STEEPEST)
        self._matters = [np.packbits(np.ptp(values[r], axis=0) > FLAT, axis=1) for r in self._rows]

    def sums(self, compiled: Compiled, table: Floats) -> _Sums:
        slots = self._structure.slots[:, self._fillings]
        log_evidence, values = compiled.gradient(table[slots], self._evidence)
        places, sums = [np.empty(0, np.intp)], [np.empty((2, 0))]
        for rows, known in zip(self._rows, self._matters, strict=True):
            gradients = np.minimum(values[rows], STEEPEST)
            contrasts = gradients - gradients.min(axis=0)
            matters = np.unpackbits(known, axis=1, count=len(self._counts)).view(bool)
            counts = self._counts * (matters | (contrasts.max(axis=0) > FLAT))
            product = "ocn,cn->ocn" if len(self._fillings) > 1 else "ocn,cn->oc"
            places.append(slots[rows].ravel())
            sums.append(
                np.array([np.einsum(product, x, counts).ravel() for x in (gradients, contrasts)])
            )
        return _Sums(
            float((self._counts * log_evidence).sum()),
            np.concatenate(places),
            np.hstack(sums),
            self._culprits(compiled, table[slots], log_evidence == -math.inf),
        )

    def _culprits(self, compiled: Compiled, weights: Floats, lost: NDArray[np.bool_]) -> list[int]:
        if self._examples.shape[1] == 1 or not lost.any():
            return list(self._examples[lost, 0])

        def is_impossible(last: int) -> bool:
            """Whether a pool is, with only the examples up to this one."""
            pairs = zip(self._evidence.items(), self._examples[0], strict=True)
            evidence = {atom: signs * (example <= last) for (atom, signs), example in pairs}
            return bool(compiled.gradient(weights, evidence).log_evidence[0] == -math.inf)

        return [bisect_left(range(self._examples.max()), True, key=is_impossible)]


def _learnable_rows(structure: Structure) -> list[Indices]:
    """The learnable slots: for each number of them in a choice, a matrix of outcomes by choices."""
    by_size: dict[int, list[list[int]]] = {}
    starts = structure.problem.program.slots
    for choice in range(len(starts) - 1):
        rows = [
            row for row in range(starts[choice], starts[choice + 1]) if structure.learnable[row]
        ]
        by_size.setdefault(len(rows), []).append(rows)
    return [np.array(choices, np.intp).T for size, choices in by_size.items() if size]


type _Errand = list[tuple[int, slice]]
"""Batches that are worth one message to a worker: each a structure, and some of its cases."""


class Cases:
    """What each worker holds. It compiles a structure when it first meets it."""

    def __init__(self, structures: Sequence[Structure], probe: Floats, engine: EngineName) -> None:
        """`probe` is a table in which no probabilities are equal by chance."""
        self._structures, self._probe, self._engine = structures, probe, engine
        self._compiled: dict[int, Compiled] = {}
        self._batches: dict[tuple[int, int], _Batch] = {}
        self.errands: list[_Errand] = []
        room = 0
        for number, structure in enumerate(structures):
            cases, size = len(structure.counts), len(structure.slots)
            batches = math.ceil(cases / min(BATCH_CASES, max(1, BATCH_CELLS // size)))
            for first in range(batches):
                if room <= 0:
                    self.errands.append([])
                    room = ERRAND_CELLS
                # Cases are sorted, and an engine would specialise on what neighbours share.
                self.errands[-1].append((number, slice(first, None, batches)))
                room -= size * max(64, cases // batches)

    def run(self, order: tuple[_Errand, Floats]) -> list[_Sums]:
        errand, table = order
        return [self._sums(number, cases, table) for number, cases in errand]

    def _sums(self, number: int, cases: slice, table: Floats) -> _Sums:
        structure = self._structures[number]
        if number not in self._compiled:
            engine = structure.engine if self._engine == "auto" else self._engine
            self._compiled[number] = compile_problem(structure.problem, engine)
        if (number, cases.start) not in self._batches:
            batch = self._batches[number, cases.start] = _Batch(structure, cases)
            batch.probe(self._compiled[number], self._probe)
        return self._batches[number, cases.start].sums(self._compiled[number], table)


def expect(workers: Workers[Cases], cases: Cases, table: Floats) -> Expectation:
    scores, impossible = [], []
    totals = np.zeros((2, len(table)))
    for results in workers.map(Cases.run, ((errand, table) for errand in cases.errands)):
        for sums in results:
            scores.append(sums.log_likelihood)
            impossible += sums.impossible
            for total, values in zip(totals, sums.values, strict=True):
                np.add.at(total, sums.slots, values)
    return Expectation(math.fsum(scores), totals[0], totals[1], impossible)
