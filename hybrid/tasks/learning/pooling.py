"""Joins structures that have few cases, as when each example is about a family of its own.

An engine's fixed cost would dwarf such a structure. A *pool* is a copy of the program for each of
many cases, side by side, so the whole is one case of one structure.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hybrid.engines.protocol import EngineName, Problem
from hybrid.ground.graph import components, is_cyclic
from hybrid.ground.program import TRUE, Atom, Choice, Dnf, GroundProgram, Outcome
from hybrid.job import checkpoint
from hybrid.tasks.learning.structures import Structure

FEW_STRUCTURES = 8
RARE = 1500
"""Atoms times cases in a structure that is pooled."""
FEW_CHOICES = 50
POOL_ATOMS = 30_000

type _Case = tuple[Structure, int]


def pooled(structures: Sequence[Structure]) -> list[Structure]:
    def is_rare(structure: Structure) -> bool:
        return len(structure.problem.program.rules) * len(structure.counts) <= RARE

    rare = list(filter(is_rare, structures))
    if len(rare) <= FEW_STRUCTURES:
        return list(structures)
    alike: dict[tuple[int, EngineName], list[_Case]] = defaultdict(list)
    for structure in rare:
        engine = _engine_for(structure.problem)
        for case, count in enumerate(map(int, structure.counts)):
            # A pool has one count, so a case joins one for each binary digit of its own.
            for bit in range(count.bit_length()):
                alike[1 << bit, engine] += [(structure, case)] * (count >> bit & 1)
    pools = [_pool(some, *key) for key, cases in alike.items() for some in _portions(cases)]
    return [*(each for each in structures if not is_rare(each)), *pools]


def _engine_for(problem: Problem) -> EngineName:
    """A small cycle's diagram for one case is far cheaper to evaluate again than its tree."""
    rules = problem.program.rules
    if len(problem.program.choices) > FEW_CHOICES:
        return "auto"
    cyclic = any(is_cyclic(rules, atoms) for atoms in components(rules, problem.observed))
    return "bdd" if cyclic else "auto"


def _portions(cases: list[_Case]) -> Iterator[list[_Case]]:
    start = atoms = 0
    for stop, (structure, _) in enumerate(cases, 1):
        atoms += len(structure.problem.program.rules)
        if atoms >= POOL_ATOMS or stop == len(cases):
            yield cases[start:stop]
            start, atoms = stop, 0


def _pool(cases: list[_Case], count: int, engine: EngineName) -> Structure:
    rules: list[Dnf] = [(), ((),)]
    outcomes: dict[Atom, Outcome] = {}
    choices: list[Choice] = []
    observed: list[Atom] = []
    for structure, _ in cases:
        checkpoint()
        program, shift = structure.problem.program, len(rules) - TRUE - 1
        rules += (_shifted(dnf, shift) for dnf in program.rules[TRUE + 1 :])
        for atom, (choice, pick) in program.outcomes.items():
            outcomes[atom + shift] = Outcome(choice + len(choices), pick)
        choices += program.choices
        observed += (atom + shift for atom in structure.problem.observed)
    signs = np.concatenate([each.signs[case] for each, case in cases])
    examples = [np.full(each.signs.shape[1], each.examples[case, 0]) for each, case in cases]
    seen = np.flatnonzero(signs)
    union = GroundProgram(tuple(rules), outcomes, tuple(choices))
    return Structure(
        Problem(union, (), tuple(observed[place] for place in seen.tolist())),
        tuple(flag for each, _ in cases for flag in each.learnable),
        np.concatenate([each.slots[:, each.fillings[case]] for each, case in cases])[:, None],
        np.zeros(1, np.intp),
        signs[None, seen],
        np.array([count], float),
        np.concatenate(examples)[None, seen],
        engine,
    )


def _shifted(dnf: Dnf, shift: int) -> Dnf:
    """Simplified rules mention no constant."""
    return tuple(tuple(x + shift if x > 0 else x - shift for x in body) for body in dnf)
