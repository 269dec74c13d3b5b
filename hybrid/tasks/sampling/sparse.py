"""Samples as Prolog gives them, each with its own atoms. They can be counted without numpy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from hybrid.bridge.sampling import Column, World
from hybrid.tasks.sampling.tally import Sums

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

type LazySample = tuple[Sequence[Column], World]


@dataclass(frozen=True)
class Sparse:
    columns: Sequence[Column]
    worlds: Sequence[World]
    order: "NDArray[np.intp] | None" = None
    """Which world each sample is, unless there is one sample for each."""

    @staticmethod
    def of(samples: Iterable[LazySample], order: "NDArray[np.intp] | None" = None) -> "Sparse":
        """With only the columns that the samples use."""
        places: dict[tuple[str, bool], int] = {}
        used: list[Column] = []

        def moved(code: int, columns: Sequence[Column]) -> int:
            column = columns[abs(code) - 1]
            place = places.setdefault((column.root.text, column.is_fact), len(used) + 1)
            if place > len(used):
                used.append(column)
            return place if code > 0 else -place

        worlds = [
            ([moved(c, old) for c in codes], [(moved(c, old), x) for c, x in values], log)
            for old, (codes, values, log) in samples
        ]
        return Sparse(used, worlds, order)

    def __len__(self) -> int:
        return len(self.worlds if self.order is None else self.order)

    def first(self, count: int) -> "Sparse":
        return self if count == len(self) else next(self.parts(count))

    def parts(self, size: int) -> Iterator["Sparse"]:
        for start in range(0, len(self), size):
            if self.order is None:
                worlds, order = self.worlds[start : start + size], None
            else:
                import numpy as np

                used, order = np.unique(self.order[start : start + size], return_inverse=True)
                worlds = [self.worlds[each] for each in used.tolist()]
            yield Sparse.of(((self.columns, world) for world in worlds), order)

    def sums(self) -> Sums:
        if self.order is None:
            seen = Counter(chain.from_iterable([codes for codes, _, _ in self.worlds]))
        else:
            import numpy as np

            seen = Counter()
            times = np.bincount(self.order, minlength=len(self.worlds)).tolist()
            for (codes, _, _), each in zip(self.worlds, times, strict=True):
                seen.update(dict.fromkeys(codes, each))
        hits = [seen[place] for place in range(1, len(self.columns) + 1)]
        return Sums.plain([root for root, _ in self.columns], hits, len(self))
