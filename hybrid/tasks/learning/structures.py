"""Cuts the examples into cases, so that few programs are compiled and no case is counted twice.

The likelihood of an example is a product over the independent parts of the ground program. Parts
that have the same rules share one *structure*, whatever their atoms are called and whatever their
probabilities. A *case* is what an example sees of one part, and equal cases are merged.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.bdd.order import estimate
from hybrid.engines.protocol import EngineName, Floats, Problem
from hybrid.errors import LimitError
from hybrid.ground.graph import reachable
from hybrid.ground.program import TRUE, Atom, GroundProgram
from hybrid.ground.simplify import simplify
from hybrid.ground.split import extract, independent_parts
from hybrid.job import checkpoint, memory_limit
from hybrid.tasks.learning.examples import Indices, Sightings
from hybrid.tasks.learning.parameters import Parameters
from hybrid.tasks.matrices import distinct_rows

SMALL_PART = 100
"""Atoms in a part that is compiled whole, however little of it an example needs."""
SAMPLES = 8
SPARSE = 20
"""Examples that need less than one atom in so many get programs of their own."""
MUCH_WORK = 1 << 21
"""Atoms times examples, below which compiling costs more than it can save."""
HARD_BITS = 16
EASIER_BITS = 8


@dataclass(frozen=True)
class Structure:
    problem: Problem
    learnable: tuple[bool, ...]
    """By slot of the problem."""
    slots: Indices
    """A column for each way to fill the problem's slots from the table."""
    fillings: Indices
    """By case, its column of `slots`."""
    signs: NDArray[np.int8]
    """A row for each case, and a column for each observed atom."""
    counts: Floats
    examples: Indices
    """The first example that has each case: a column, or one for each observed atom."""
    engine: EngineName = "auto"
    """The one to use if the user has named none."""


def find_structures(
    program: GroundProgram, parameters: Parameters, seen: Sightings, counts: Floats
) -> tuple[list[Structure], Indices]:
    """The structures, and the examples that are impossible on the face of it."""
    atoms = np.flatnonzero(np.bincount(seen.atoms))
    program, roots = simplify(program, atoms.tolist())
    literals = np.zeros(len(program.rules), np.intp)
    literals[atoms] = [roots[atom] for atom in atoms.tolist()]
    seen = on_literals(seen, literals[seen.atoms])
    certain = seen.atoms == TRUE
    impossible = [seen.examples[certain & (seen.signs < 0)]]
    seen = seen.where(~certain)

    shapes = _Shapes(program, parameters)
    pieces, columns = shapes.place(seen)
    structures = []
    for shape, chosen in _grouped(np.array(shapes.shape_of, np.intp)[pieces]):
        checkpoint()
        some = Sightings(seen.examples[chosen], columns[chosen], seen.signs[chosen])
        structure, contradictory = shapes.structure(shape, pieces[chosen], some, counts)
        structures.append(structure)
        impossible.append(contradictory)
    return structures, np.concatenate(impossible)


def on_literals(seen: Sightings, literals: Indices) -> Sightings:
    """The same sightings, each made of the atom of its literal."""
    return Sightings(
        seen.examples, np.abs(literals), np.where(literals < 0, -seen.signs, seen.signs)
    )


@dataclass
class _Shape:
    problem: Problem
    learnable: tuple[bool, ...]
    fillings: dict[tuple[int, ...], int] = field(default_factory=dict)
    """The kinds of the problem's choices, in each piece that has this shape."""


class _Shapes:
    """A *piece* is a part of the program, or as much of a part as some examples need."""

    def __init__(self, program: GroundProgram, parameters: Parameters) -> None:
        self._program, self._parameters = program, parameters
        learnable = parameters.learnable().tolist()
        self._learnable = [tuple(learnable[a:b]) for a, b in pairwise(parameters.starts.tolist())]
        self._numbers: dict[Any, int] = {}
        self._shapes: list[_Shape] = []
        self.shape_of: list[int] = []
        self._filling_of: list[int] = []

    def place(self, seen: Sightings) -> tuple[Indices, Indices]:
        """For each sighting, its piece, and its atom's place among those observed there."""
        observed = np.flatnonzero(np.bincount(seen.atoms)).tolist()
        parts, wanted = independent_parts(self._program, observed), set(observed)
        part_of = np.zeros(len(self._program.rules), np.intp)
        for number, atoms in enumerate(parts):
            part_of[atoms] = number
        pieces, columns = np.empty((2, len(seen.atoms)), np.intp)
        whole = np.zeros((2, len(part_of)), np.intp)
        for number, chosen in _grouped(part_of[seen.atoms]):
            atoms = parts[number]
            if len(atoms) > SMALL_PART and self._is_better_cut(atoms, wanted, seen.where(chosen)):
                pieces[chosen], columns[chosen] = self._cut(seen.where(chosen))
                continue
            for atom, place in self._add_piece(atoms, wanted).items():
                whole[:, atom] = place
            pieces[chosen], columns[chosen] = whole[:, seen.atoms[chosen]]
        return pieces, columns

    def _is_better_cut(self, part: list[Atom], wanted: set[Atom], seen: Sightings) -> bool:
        """Whether each example needs so little of the part that the whole is wasteful or hard."""
        starts = _run_starts(seen.examples)
        picked = range(0, len(starts) - 1, max(1, len(starts) // SAMPLES))
        samples = [seen.atoms[starts[n] : starts[n + 1]].tolist() for n in picked]
        needs = [reachable(self._program.rules, atoms) for atoms in samples]
        share = sum(map(len, needs)) / len(needs) / len(part)
        if share * SPARSE < 1 and len(part) * len(starts) > MUCH_WORK:
            return True
        if share > 0.5 or (bits := self._bits(part, wanted)) < HARD_BITS:
            return False
        each = (self._bits(need, set(atoms)) for need, atoms in zip(needs, samples, strict=True))
        return all(own + EASIER_BITS < bits for own in each)

    def _bits(self, atoms: list[Atom], wanted: set[Atom]) -> float:
        program, literals, _ = extract(self._program, atoms)
        observed = tuple(literals[atom] for atom in atoms if atom in wanted)
        return estimate(Problem(program, (), observed)).log_size

    def _cut(self, seen: Sightings) -> Indices:
        """Place the sightings in pieces that are made for the atoms that each example sees."""
        known: dict[frozenset[Atom], dict[Atom, tuple[int, int]]] = {}
        placed: list[tuple[int, int]] = []
        every = seen.atoms.tolist()
        for start, stop in pairwise(_run_starts(seen.examples)):
            atoms = frozenset(every[start:stop])
            if atoms not in known:
                known[atoms] = {}
                for part in independent_parts(self._program, sorted(atoms)):
                    known[atoms] |= self._add_piece(part, atoms)
            placed += map(known[atoms].__getitem__, every[start:stop])
        return np.array(placed, np.intp).T

    def _add_piece(
        self, atoms: list[Atom], wanted: set[Atom] | frozenset[Atom]
    ) -> dict[Atom, tuple[int, int]]:
        """For each wanted atom: the new piece, and its column."""
        checkpoint()
        program, literals, choices = extract(self._program, atoms)
        seen = [atom for atom in atoms if atom in wanted]
        observed = tuple(map(literals.__getitem__, seen))
        kinds = tuple(map(self._parameters.kinds.__getitem__, choices))
        learnable = tuple(each for kind in kinds for each in self._learnable[kind])
        possible = tuple(tuple(map(bool, choice)) for choice in program.choices)
        key = program.rules, tuple(program.outcomes.items()), observed, learnable, possible
        number = self._numbers.setdefault(key, len(self._shapes))
        if number == len(self._shapes):
            self._shapes.append(_Shape(Problem(program, (), observed), learnable))
        fillings = self._shapes[number].fillings
        self.shape_of.append(number)
        self._filling_of.append(fillings.setdefault(kinds, len(fillings)))
        return {atom: (len(self.shape_of) - 1, column) for column, atom in enumerate(seen)}

    def structure(
        self, number: int, pieces: Indices, seen: Sightings, counts: Floats
    ) -> tuple[Structure, Indices]:
        """A shape with its cases, and the examples that see an atom both true and false."""
        shape = self._shapes[number]
        own, pieces = np.unique(pieces, return_inverse=True)
        cases, rows = np.unique(seen.examples * len(own) + pieces, return_inverse=True)
        examples, pieces = np.divmod(cases, len(own))
        fillings = np.array([self._filling_of[piece] for piece in own.tolist()], np.intp)[pieces]
        signs = _blank_signs(len(cases), len(shape.problem.observed))
        signs[rows, seen.atoms] = seen.signs
        contradictory = seen.examples[signs[rows, seen.atoms] != seen.signs]
        firsts, merged = distinct_rows(np.hstack([fillings[:, None].view(np.int8), signs]))
        sizes = np.diff(shape.problem.program.slots)
        within = np.arange(sizes.sum()) - np.repeat(shape.problem.program.slots[:-1], sizes)
        starts = self._parameters.starts[np.array(list(shape.fillings), np.intp).T]
        return Structure(
            shape.problem,
            shape.learnable,
            np.repeat(starts, sizes, axis=0) + within[:, None],
            fillings[firsts],
            signs[firsts],
            np.bincount(merged, counts[examples]).astype(float),
            examples[firsts, None],
        ), contradictory


def _blank_signs(cases: int, atoms: int) -> NDArray[np.int8]:
    if 5 * cases * atoms > memory_limit():  # merging the cases copies them
        raise LimitError(
            f"{cases:,} examples over {atoms:,} connected atoms do not fit in memory",
            hint="learn from fewer examples, or raise --max-memory",
        )
    return np.zeros((cases, atoms), np.int8)


def _run_starts(numbers: Indices) -> list[int]:
    """Where each run of equal numbers starts, and then where the last one ends."""
    return [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]


def _grouped(numbers: Indices) -> Iterator[tuple[int, Indices]]:
    """Each number that occurs, with its places in order."""
    order = np.argsort(numbers, kind="stable")
    for start, stop in pairwise(_run_starts(numbers[order])):
        yield int(numbers[order[start]]), order[start:stop]
