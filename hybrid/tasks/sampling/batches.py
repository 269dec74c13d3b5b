"""Samples as a table, and as Python values."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.protocol import Floats
from hybrid.ground.grounding import Root
from hybrid.tasks.sampling.tally import Sums

if TYPE_CHECKING:
    import pandas

ABSENT = 2
"""The state of an atom that a sample did not reach; 0 is false and 1 is true."""

type Sample = dict[str, bool | float]
"""By an atom's text: whether it holds, or the value that it drew from a distribution."""


@dataclass(frozen=True)
class Batch:
    atoms: Sequence[Root]
    """In the order of their texts."""
    facts: frozenset[str]
    """The atoms that are there only as heads of probabilistic clauses, and are not queries."""
    states: NDArray[np.uint8]
    """A row for each sample, and a column for each atom."""
    log_probabilities: Floats | None = None
    """Of the outcomes that each sample drew, if they were asked for."""
    log_weights: Floats | None = None
    """None if the samples come from the posterior itself."""
    values: Mapping[int, Mapping[int, float]] = field(default_factory=dict)
    """What distributions gave, by row and column."""

    def __len__(self) -> int:
        return len(self.states)

    def take(self, rows: NDArray[np.intp]) -> "Batch":
        def some(numbers: Floats | None) -> Floats | None:
            return None if numbers is None else numbers[rows]

        old = enumerate(rows.tolist() if self.values else ())
        values = {new: self.values[row] for new, row in old if row in self.values}
        probabilities, weights = some(self.log_probabilities), some(self.log_weights)
        return Batch(self.atoms, self.facts, self.states[rows], probabilities, weights, values)

    def first(self, count: int) -> "Batch":
        return self.take(np.arange(count))

    def sums(self) -> Sums:
        holds = self.states == 1
        if self.log_weights is None:
            return Sums.plain(self.atoms, np.count_nonzero(holds, axis=0).tolist(), len(self))
        scale = float(self.log_weights.max())
        weights = np.exp(np.array([[1], [2]]) * (self.log_weights - scale))
        total, squares = weights.sum(axis=1).tolist()
        return Sums(self.atoms, len(self), scale, total, squares, *(weights @ holds).tolist())

    def samples(self, start: int = 0, stop: int | None = None) -> Iterator[Sample]:
        texts = [atom.text for atom in self.atoms]
        for row, states in enumerate(self.states[start:stop].tolist(), start):
            pairs = zip(texts, states, strict=True)
            sample: Sample = {text: state == 1 for text, state in pairs if state != ABSENT}
            for column, value in self.values.get(row, {}).items():
                sample[texts[column]] = value
            yield sample


class Samples(Sequence[Sample]):
    """A sequence of dictionaries, which is kept as a compact table."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.batches = list(batches)
        self._starts = list(accumulate(map(len, self.batches), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Sample]:
        for batch in self.batches:
            yield from batch.samples()

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sample]: ...
    def __getitem__(self, index: int | slice) -> Sample | list[Sample]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        row = index - self._starts[number]
        return next(self.batches[number].samples(row, row + 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Samples | list) and list(self) == list(other)

    def __repr__(self) -> str:
        more = [f"... ({len(self) - 5:,} more)"] if len(self) > 5 else []
        return f"[{', '.join([*map(repr, self[:5]), *more])}]"

    @property
    def log_probabilities(self) -> Floats | None:
        """Of the outcomes that each sample drew, if they were asked for."""
        found = [b.log_probabilities for b in self.batches if b.log_probabilities is not None]
        return np.concatenate(found) if found else None

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each sample, and a column for each atom."""
        import pandas

        def frame(batch: Batch) -> pandas.DataFrame:
            if batch.values or (batch.states == ABSENT).any():
                return pandas.DataFrame(list(batch.samples()))
            return pandas.DataFrame(batch.states == 1, columns=[atom.text for atom in batch.atoms])

        return pandas.concat(list(map(frame, self.batches)), ignore_index=True)
