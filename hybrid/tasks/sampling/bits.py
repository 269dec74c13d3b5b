"""Which atoms hold in each of many worlds. A set of worlds is an integer, with a bit for each."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.ground.graph import components, is_cyclic
from hybrid.ground.program import TRUE, Atom, Body, GroundProgram, Literal
from hybrid.job import checkpoint

type Worlds = int
type Picks = NDArray[np.int32]
"""The outcome of each choice (a row) in each world (a column)."""
type Flags = NDArray[np.bool_]

USUAL_CELLS, MOST_CELLS = 1 << 23, 1 << 25
MIN_BATCH, GOOD_BATCH, MAX_BATCH = 64, 1024, 1 << 16


def batch_size(program: GroundProgram, columns: int = 0) -> int:
    """Worlds to draw at once. Many share the cost of visiting each rule, and few save memory."""
    cells = 1 + len(program.choices) + columns + len(program.rules) // 16
    good = min(GOOD_BATCH, MOST_CELLS // cells)
    return min(MAX_BATCH, max(MIN_BATCH, good, USUAL_CELLS // cells))


def packed(flags: Flags) -> list[Worlds]:
    """The set for each row."""
    data = np.packbits(flags, axis=1, bitorder="little")
    raw, width = data.tobytes(), data.shape[1]
    return [int.from_bytes(raw[at : at + width], "little") for at in range(0, len(raw), width)]


def unpacked(sets: Sequence[Worlds], count: int) -> Flags:
    """A row for each set."""
    width = -(-count // 8)
    data = np.frombuffer(b"".join([each.to_bytes(width, "little") for each in sets]), np.uint8)
    return np.unpackbits(data.reshape(-1, width), axis=1, count=count, bitorder="little").view(bool)


def holding(truths: Sequence[Worlds], body: Iterable[Literal]) -> Worlds:
    worlds = truths[TRUE]
    for literal in body:
        worlds &= truths[literal] if literal > 0 else ~truths[-literal]
    return worlds


class Cycle(NamedTuple):
    atoms: list[Atom]
    users: dict[Atom, list[tuple[Atom, Body]]]
    """The rules of the cycle that have each of its atoms in their body."""


type Step = Atom | Cycle


class Evaluator:
    """Finds the least model of many worlds. The roots must reach no cycle through negation."""

    def __init__(self, program: GroundProgram, roots: Iterable[Literal]) -> None:
        self.program = program
        self.steps: list[Step] = []
        self._leaves: list[Atom] = []
        for component in components(program.rules, roots):
            if is_cyclic(program.rules, component):
                self.steps.append(self._cycle(component))
            elif component[0] in program.outcomes:
                self._leaves += component
            else:
                self.steps += component
        outcomes = np.array([program.outcomes[atom] for atom in self._leaves], np.int32)
        self._choices, self._picks = outcomes.reshape(-1, 2).T

    def _cycle(self, atoms: list[Atom]) -> Cycle:
        users: dict[Atom, list[tuple[Atom, Body]]] = {atom: [] for atom in atoms}
        for head in atoms:
            for body in self.program.rules[head]:
                for atom in users.keys() & body:
                    users[atom].append((head, body))
        return Cycle(atoms, users)

    def truths(self, picks: Picks) -> list[Worlds]:
        """By atom, for those that the roots reach."""
        truths = self.outcome_truths(picks)
        for step in self.steps:
            self.derive(truths, step)
        return truths

    def outcome_truths(self, picks: Picks) -> list[Worlds]:
        truths = [0] * len(self.program.rules)
        truths[TRUE] = (1 << picks.shape[1]) - 1
        found = packed(picks[self._choices] == self._picks[:, None])
        for atom, worlds in zip(self._leaves, found, strict=True):
            truths[atom] = worlds
        return truths

    def derive(self, truths: list[Worlds], step: Step) -> None:
        if isinstance(step, int):
            for body in self.program.rules[step]:
                truths[step] |= holding(truths, body)
            return
        for atom in step.atoms:
            self.derive(truths, atom)
        changed = deque(filter(truths.__getitem__, step.atoms))
        waiting = set(changed)
        while changed:
            checkpoint()
            waiting.remove(atom := changed.popleft())
            for head, body in step.users[atom]:
                if (grown := truths[head] | holding(truths, body)) != truths[head]:
                    truths[head] = grown
                    if head not in waiting:
                        waiting.add(head)
                        changed.append(head)


def called(
    program: GroundProgram, truths: Sequence[Worlds], roots: Sequence[Literal]
) -> list[Worlds]:
    """By atom, the worlds in which Prolog would call it: it leaves a body at the first failure."""
    calls = [0] * len(program.rules)
    for root in roots:
        calls[abs(root)] = truths[TRUE]
    for component in reversed(list(components(program.rules, roots))):
        members = set(component)
        changed, waiting = deque(component), set(component)
        while changed:
            waiting.remove(head := changed.popleft())
            for body in program.rules[head]:
                worlds = calls[head]
                for literal in body:
                    if worlds & ~calls[atom := abs(literal)]:
                        calls[atom] |= worlds
                        if atom in members and atom not in waiting:
                            waiting.add(atom)
                            changed.append(atom)
                    worlds &= truths[atom] if literal > 0 else ~truths[atom]
    return calls
