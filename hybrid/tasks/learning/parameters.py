"""The weights to learn, as one vector, and the probabilities of outcomes that follow from it.

Choices that always have the same probabilities are of one *kind*, and the *table* has a slot for
each outcome of each kind. The vector starts with *shares*: a group of them, one for each learnable
head and one for "no head", divides the *room* that a disjunction's fixed heads leave. After the
shares come the weights of logistic forms.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hybrid.bridge.learning import WrittenWeight, weight_key
from hybrid.engines.protocol import Floats
from hybrid.errors import ModelError
from hybrid.ground.grounding import Grounding, Origin
from hybrid.ground.program import Choice
from hybrid.job import checkpoint
from hybrid.tasks.learning.examples import Indices
from hybrid.terms import Term

NO_HEAD = -1
"""In the place of a weight's number."""


class Shares(NamedTuple):
    groups: Indices
    weights: Indices
    """The number of the weight that each share stands for, or `NO_HEAD`."""
    rooms: Floats
    slots: Indices
    """The slots that shares fill, and `owners` the share in each."""
    owners: Indices


class Logistics(NamedTuple):
    """A sparse matrix of features, with a row for each kind and a column for each weight."""

    slots: Indices
    """By row, of the outcome "true". That of "false" follows it."""
    offsets: Floats
    rows: Indices
    columns: Indices
    features: Floats
    weights: Indices
    """The number of the weight in each column."""


class Parameters(NamedTuple):
    kinds: list[int]
    """By choice."""
    starts: Indices
    """Each kind's first slot, and then the size of the table."""
    fixed: Floats
    """By slot, the probability that is there whatever is learnt."""
    shares: Shares
    logistics: Logistics

    def learnable(self) -> Any:
        """For each slot, whether it changes."""
        changing = np.zeros(len(self.fixed), bool)
        changing[self.shares.slots] = True
        changing[self.logistics.slots] = changing[self.logistics.slots + 1] = True
        return changing


def find_parameters(
    grounding: Grounding, weights: Sequence[WrittenWeight], normalize: bool
) -> Parameters:
    """With `normalize`, several learnable heads leave nothing to "no head"."""
    finder = _Finder(grounding, weights, normalize)
    kinds = list(map(finder.kind, grounding.program.choices, grounding.origins))
    fixed, shares = finder.shares()
    return Parameters(kinds, _indices(finder.starts), fixed, shares, finder.logistics())


class _Finder:
    def __init__(
        self, grounding: Grounding, weights: Sequence[WrittenWeight], normalize: bool
    ) -> None:
        self._grounding, self._normalize = grounding, normalize
        self._numbers = {weight.key: number for number, weight in enumerate(weights)}
        self._kinds: dict[Any, int] = {}
        self.starts = [0]
        self._fixed: list[float] = []
        self._groups: dict[tuple[int, ...], list[tuple[list[int], float]]] = {}
        """By the group's weights: for each of its kinds, the shares' slots and their room."""
        self._group_of: dict[int, tuple[int, ...]] = {}
        self._rows: list[tuple[int, float]] = []
        self._features: list[tuple[int, int, float]] = []

    def kind(self, choice: Choice, origin: Origin) -> int:
        key = (choice, origin.clause, origin.labels) if origin.labels else choice
        kind = self._kinds.setdefault(key, len(self._kinds))
        if kind == len(self.starts) - 1:
            checkpoint()
            self._fixed += choice
            match origin.labels:
                case [Term("t", [Term("logistic", [offset, terms])])]:
                    self._add_logistic(origin, offset, terms)
                case [_, *_]:
                    self._add_disjunction(origin)
            self.starts.append(len(self._fixed))
        return kind

    def _number(self, origin: Origin, index: int, label: Term) -> int:
        return self._numbers[weight_key(origin.clause, index, label.args[1:])]

    def _add_logistic(self, origin: Origin, offset: float, terms: list[Term]) -> None:
        for index, label, feature in (term.args for term in terms):
            if feature:
                self._features.append(
                    (len(self._rows), self._number(origin, index, label), feature)
                )
        self._rows.append((self.starts[-1], offset))
        self._fixed[-2:] = 0.0, 0.0

    def _add_disjunction(self, origin: Origin) -> None:
        picks = [pick for pick, label in enumerate(origin.labels) if label is not None]
        group = tuple(self._number(origin, n, origin.labels[pick]) for n, pick in enumerate(picks))
        if any(self._group_of.setdefault(number, group) != group for number in group):
            raise ModelError(
                "the weights of one disjunction must be told apart by the same variables",
                self._grounding.positions(origin.place),
                "its heads share one total, so write t(_,X) on all of them or on none",
            )
        slots = [self.starts[-1] + pick for pick in (*picks, len(origin.labels))]
        room = math.fsum(self._fixed[slot] for slot in slots)
        self._groups.setdefault(group, []).append((slots, room))

    def shares(self) -> tuple[Floats, Shares]:
        fixed = self._fixed.copy()
        shares: list[tuple[int, int, float]] = []
        filled: list[tuple[int, int]] = []
        for number, (group, kinds) in enumerate(sorted(self._groups.items())):
            # A fixed head may be computed. The learnt ones must then fit beside its largest value.
            least = min(room for _, room in kinds)
            members = group if self._normalize and len(group) > 1 else (*group, NO_HEAD)
            for slots, room in kinds:
                for slot in slots:
                    fixed[slot] = 0.0
                fixed[slots[-1]] = room - least
                filled += [(slots[n], len(shares) + n) for n in range(len(members)) if least]
            shares += [(number, weight, least) for weight in members]
        groups, weights, rooms = _columns(shares, 3)
        slots_filled, owners = map(_indices, _columns(filled, 2))
        found = Shares(_indices(groups), _indices(weights), rooms, slots_filled, owners)
        return np.array(fixed), found

    def logistics(self) -> Logistics:
        slots, offsets = _columns(self._rows, 2)
        rows, numbers, features = _columns(self._features, 3)
        weights, columns = np.unique(_indices(numbers), return_inverse=True)
        return Logistics(_indices(slots), offsets, _indices(rows), columns, features, weights)


def _columns(rows: Sequence[Sequence[float]], width: int) -> Floats:
    return np.array(rows, float).reshape(-1, width).T


def _indices(numbers: Sequence[int] | Floats) -> Indices:
    return np.array(numbers, np.intp)
