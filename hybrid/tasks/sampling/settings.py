"""What a user asks of sampling."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Protocol, Self

from hybrid import job
from hybrid.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Rows(Protocol):
    def __len__(self) -> int: ...
    def first(self, count: int) -> Self: ...


@dataclass(frozen=True)
class Settings:
    count: int | None
    """None for no end."""
    seed: float | None = None
    facts: bool = False
    scored: bool = False
    jobs: int = 1
    executor: "Executor | None" = None

    def __post_init__(self) -> None:
        if self.count is not None and not (isinstance(self.count, Integral) and self.count > 0):
            raise InputError(
                f"the number of samples must be a positive integer, not {self.count!r}"
            )
        if self.seed is not None and not (
            isinstance(self.seed, Real) and abs(self.seed) < math.inf
        ):
            raise InputError(f"the seed must be a number, not {self.seed!r}")

    @property
    def entropy(self) -> bytes | None:
        """The same for seeds that are equal."""
        if self.seed is None:
            return None
        return repr(int(self.seed) if self.seed == int(self.seed) else float(self.seed)).encode()

    def limited[T: Rows](self, endless: Generator[T]) -> Generator[T]:
        """The batches up to the wanted number of samples."""
        done = 0
        with closing(endless):
            for batch in endless:
                if self.count and done + len(batch) >= self.count:
                    endless.close()
                    yield batch.first(self.count - done)
                    return
                done += len(batch)
                job.progress(f"{done:,} samples", done / self.count if self.count else None)
                yield batch
