"""Between the program's terms and the plan's leaves: weights and evidence in, answers out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.protocol import Floats
from hybrid.engines.tree.arithmetic import Arithmetic
from hybrid.engines.tree.network import Indices, Template
from hybrid.engines.tree.pairing import Node
from hybrid.engines.tree.passes import Chooser
from hybrid.engines.tree.plan import Plan
from hybrid.engines.tree.wiring import Wiring
from hybrid.ground.program import Atom, GroundProgram

_FEW_TERMS = 256
"""For cases that share their weights, the gradient of such a table is one matrix product."""


class WeightedLeaves:
    """Factors with one template, and where their terms are among the weights."""

    def __init__(
        self, template: Template, choices: Indices, possible: Indices, slots: Indices
    ) -> None:
        """`choices` has a row for each factor. `possible` has the slots of possible outcomes."""
        self.has_choices = bool(choices.size)
        self._shape = template.shape
        self._choices = choices
        self._first_slots = slots
        self._cells, self._owners, ranks = template.arrays
        self._starts = np.flatnonzero(np.diff(self._cells, prepend=-1))
        self._drawn = np.flatnonzero(self._owners >= 0)
        """The terms that are weights."""
        firsts = np.searchsorted(possible, slots[choices])
        counts = np.searchsorted(possible, slots[choices[0] + 1]) - firsts[0]
        earlier = np.cumsum(counts) - counts
        self._outcome_owners = np.repeat(np.arange(len(counts)), counts)
        """For each possible outcome of a factor's choices. Evidence may leave one with no term."""
        outcome_ranks = np.arange(counts.sum()) - earlier[self._outcome_owners]
        self._outcome_slots = possible[firsts[:, self._outcome_owners] + outcome_ranks]
        self._outcomes = earlier[self._owners[self._drawn]] + ranks[self._drawn]
        self._slots = self._outcome_slots[:, self._outcomes]
        """By factor and drawn term."""

    def _terms(self, weights: Floats, one: float) -> Floats:
        cases = weights.shape[1] if len(self._drawn) else 1
        terms = np.full((len(self._slots), len(self._cells), cases), one)
        if len(self._drawn):
            terms[:, self._drawn] = weights[self._slots]
        return terms

    def tables(self, weights: Floats, numbers: Arithmetic) -> Floats:
        terms = self._terms(weights, numbers.one)
        count, size, cases = terms.shape
        if size > len(self._starts):
            terms = numbers.plus.reduceat(terms, self._starts, axis=1)
        rows, levels = self._shape
        tables = np.full((count, rows * levels, cases), numbers.zero)
        tables[:, self._cells[self._starts]] = terms
        return tables.reshape(count, rows, levels, cases)

    def fill_gradient(self, gradient: Floats, derivatives: Floats, weights: Floats) -> None:
        """Set the rows of these factors' outcomes, given the derivatives by their cells."""
        by_term = derivatives[:, self._cells, 0]
        # An outcome also counts in the rows that do not consult its choice. To add up the other
        # choices' shares, not take this one's from 1, keeps a small sum exact.
        if weights.shape[1] == 1 and by_term.shape[1] <= min(by_term.shape[2], _FEW_TERMS):
            factors = self._terms(weights, 1.0).swapaxes(1, 2)
            mixture = factors * (self._outcome_owners[:, None] != self._owners)
            mixture[:, self._outcomes, self._drawn] += 1
            gradient[self._outcome_slots] = mixture @ by_term
            return
        count, owners = self._choices.shape
        terms = by_term * self._terms(weights, 1.0)
        shares = np.zeros((count, owners + 2, terms.shape[2]))
        np.add.at(shares, (slice(None), self._owners + 1), terms)
        before = np.cumsum(shares, axis=1)[:, :-2]
        after = np.cumsum(shares[:, ::-1], axis=1)[:, ::-1][:, 2:]
        gradient[self._outcome_slots] = (before + after)[:, self._outcome_owners]
        np.add.at(gradient, self._slots, by_term[:, self._drawn])

    def fill_picks(
        self, picks: NDArray[np.int32], cells: Indices, log_weights: Floats, choose: Chooser
    ) -> None:
        """For each selected cell, pick one of its terms and so an outcome."""
        first = np.searchsorted(self._cells, cells)
        longest = int(np.diff(self._starts, append=len(self._cells)).max(initial=1))
        options = np.minimum(first[..., None] + np.arange(longest), len(self._cells))
        each = np.arange(len(cells))[:, None, None]
        logs = np.pad(self._terms(log_weights, 0.0)[..., 0], ((0, 0), (0, 1)))[each, options]
        logs[np.append(self._cells, -1)[options] != cells[..., None]] = -np.inf
        terms = first + choose(logs)
        factor, draw = np.nonzero(self._owners[terms] >= 0)
        terms = terms[factor, draw]
        choices = self._choices[factor, self._owners[terms]]
        slots = self._slots[factor, np.searchsorted(self._drawn, terms)]
        picks[choices, draw] = slots - self._first_slots[choices]


def weighted_leaves(plan: Plan, program: GroundProgram) -> list[WeightedLeaves]:
    factors = plan.network.factors
    slots = np.array(program.slots)
    possible = np.flatnonzero(program.weights)

    def choices(nodes: Sequence[Node]) -> Indices:
        flat = [choice for node in nodes for choice in factors[node].choices]
        return np.array(flat, np.intp).reshape(len(nodes), -1)

    return [
        WeightedLeaves(template, choices(nodes), possible, slots) for template, nodes in plan.leaves
    ]


def column(weights: Sequence[float]) -> Floats:
    return np.array(weights, np.float64)[:, None]


class _Tests(NamedTuple):
    """Tests on the ports of one stack."""

    places: Indices
    """Of the atoms, among those given."""
    rows: Indices
    holds: NDArray[np.bool_]
    """By test and value."""


class Ports:
    """The places of some atoms among the leaves."""

    def __init__(self, wiring: Wiring, atoms: Iterable[Atom]) -> None:
        found = defaultdict(list)
        self.count = 0
        for atom in atoms:
            port, values = wiring.plan.network.port_values(atom, True)
            found[wiring.stack_of[port]].append((self.count, wiring.row_of[port], values))
            self.count += 1
        self.stacks: dict[int, _Tests] = {}
        for stack, tests in found.items():
            places, rows, true_at = zip(*tests, strict=True)
            holds = np.zeros((len(tests), wiring.plan.leaves[stack].cells), bool)
            which = np.repeat(np.arange(len(tests)), list(map(len, true_at)))
            holds[which, list(chain.from_iterable(true_at))] = True
            self.stacks[stack] = _Tests(np.array(places), np.array(rows), holds)

    def observe(self, tables: list[Floats], seen: NDArray[np.int8], zero: float) -> None:
        """Rule out values, given a row of 1, -1 and 0 for each atom."""
        for stack, (places, rows, holds) in self.stacks.items():
            if seen[places].any():
                refuting = np.where(holds, -1, 1).astype(np.int8)
                test, value, case = np.nonzero(seen[places, None] == refuting[..., None])
                tables[stack] = np.repeat(tables[stack], seen.shape[1], axis=3)
                tables[stack][rows[test], value, 0, case] = zero

    def read(self, shares: Mapping[int, Floats], cases: int) -> Floats:
        """The probability of each atom, given those of the ports' values."""
        probabilities = np.empty((self.count, cases))
        for stack, (places, rows, holds) in self.stacks.items():
            probabilities[places] = np.einsum("tv,tvc->tc", holds, shares[stack][rows, :, 0])
        return probabilities
