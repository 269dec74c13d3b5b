"""Draws many worlds at once over a ground program."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.prior import sample_prior
from hybrid.engines.protocol import Floats
from hybrid.ground.graph import reachable
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE, Literal
from hybrid.ground.simplify import simplify
from hybrid.job import checkpoint
from hybrid.tasks.compiling import naming_cycles
from hybrid.tasks.sampling.batches import ABSENT
from hybrid.tasks.sampling.bits import (
    Evaluator,
    Picks,
    Worlds,
    batch_size,
    called,
    holding,
    unpacked,
)
from hybrid.tasks.sampling.evidence import condition
from hybrid.tasks.sampling.weighting import Drawn


class Chunk(NamedTuple):
    seed: np.random.SeedSequence
    tries: int


class Table(NamedTuple):
    """The numbers of a batch."""

    states: NDArray[np.uint8]
    log_probabilities: Floats | None
    log_weights: Floats | None


class Sampler:
    """It holds no names and no Prolog, so a worker can have a copy."""

    def __init__(
        self, grounding: Grounding, atoms: Sequence[Root], facts: frozenset[str], scored: bool
    ) -> None:
        """Of the atoms, those among the `facts` are given only in the worlds that reach them."""
        self._program = program = grounding.program
        self._literals = [atom.literal for atom in atoms]
        self._facts = [column for column, atom in enumerate(atoms) if atom.text in facts]
        self._scored = scored
        self._roots = [root.literal for root in (*grounding.queries, *grounding.evidence)]
        wanted = list(dict.fromkeys(map(abs, self._literals)))
        if facts or scored:
            wanted = reachable(program.rules, [*self._literals, *self._roots])
        with naming_cycles(grounding):
            simplified, self._stand_ins = simplify(program, wanted)
        self._evaluator = Evaluator(simplified, self._stand_ins.values())
        self._parts = condition(grounding)
        bound = {choice for part in self._parts for choice in part.choices}
        self._free = [choice for choice in range(len(program.choices)) if choice not in bound]
        self._free_slots = np.cumsum([0, *(len(program.choices[c]) for c in self._free)]).tolist()
        self._free_weights = [weight for c in self._free for weight in program.choices[c]]
        self.batch_size = batch_size(program, len(atoms))

    def draw(self, chunk: Chunk) -> Table:
        """At least one sample, and at most one for each try."""
        picks, log_weights = self._worlds(chunk.tries, np.random.default_rng(chunk.seed))
        count = picks.shape[1]
        simplified = self._evaluator.truths(picks)
        truths = [0] * len(self._program.rules)
        truths[TRUE] = simplified[TRUE]
        for atom, literal in self._stand_ins.items():
            truths[atom] = holding(simplified, (literal,))
        columns = [holding(truths, (literal,)) for literal in self._literals]
        states = unpacked(columns, count).view(np.uint8)
        log_probabilities = None
        if self._facts or self._scored:
            calls = called(self._program, truths, self._roots)
            reached = unpacked([calls[abs(self._literals[at])] for at in self._facts], count)
            states[self._facts] = np.where(reached, states[self._facts], ABSENT)
            log_probabilities = self._score(picks, calls) if self._scored else None
        return Table(states.T, log_probabilities, log_weights)

    def _worlds(self, tries: int, rng: np.random.Generator) -> Drawn:
        """The parts are independent, so any worlds of theirs can be put side by side."""
        found = []
        for part in self._parts:
            while not (drawn := part.method.draw(tries, rng)).picks.shape[1]:
                checkpoint()
            found.append(drawn)
        count = min((drawn.picks.shape[1] for drawn in found), default=tries)
        free = sample_prior(self._free_slots, self._free_weights, count, rng)
        if not found:
            return Drawn(free)
        picks = np.empty((len(self._program.choices), count), np.int32)
        picks[self._free] = free
        for part, drawn in zip(self._parts, found, strict=True):
            picks[part.choices] = drawn.picks[:, :count]
        weights = [drawn.log_weights[:count] for drawn in found if drawn.log_weights is not None]
        return Drawn(picks, np.sum(weights, axis=0) if weights else None)

    def _score(self, picks: Picks, calls: Sequence[Worlds]) -> Floats:
        """The log-probability of the outcomes of those choices that each world reaches."""
        program = self._program
        reached = [0] * len(program.choices)
        for atom, outcome in program.outcomes.items():
            reached[outcome.choice] |= calls[atom]
        weights = np.array(program.weights)[np.array(program.slots[:-1], np.intp)[:, None] + picks]
        logs: Floats = np.sum(np.log(weights), axis=0, where=unpacked(reached, picks.shape[1]))
        return logs


def heads(grounding: Grounding) -> list[Root]:
    """The heads of probabilistic clauses that grounding reached, but for the queries."""
    atoms: dict[str, Literal] = {text: atom for atom, text in grounding.names.items()}
    texts = {head for origin in grounding.origins for head in origin.heads} & atoms.keys()
    texts -= {query.text for query in grounding.queries}
    return [Root(text, atoms[text], 0, None) for text in texts]
