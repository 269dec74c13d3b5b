"""The options of learning, checked once for all three doors."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from numbers import Integral, Real

from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError
from hybrid.tasks.compiling import known_engine
from hybrid.tasks.learning.examples import Examples


@dataclass(frozen=True)
class Settings:
    max_steps: int = 10_000
    tolerance: float = 1e-10
    seed: int = 0
    prior: float = 0.0
    restarts: int = 0
    normalize: bool = False
    leak: float | None = None
    engine: EngineName = "auto"
    jobs: int = 1
    executor: Executor | None = None

    def __post_init__(self) -> None:
        whole, any_number = (Integral, "a whole number"), (Real, "a number")
        kinds = {"max_steps": whole, "restarts": whole, "seed": whole}
        for name, (kind, said) in (kinds | {"tolerance": any_number, "prior": any_number}).items():
            value = getattr(self, name)
            if not (isinstance(value, kind) and 0 <= float(value) < math.inf):
                raise InputError(f"{name} must be {said} that is not negative, not {value!r}")
        known_engine(self.engine)
        if self.leak is not None and not (isinstance(self.leak, Real) and 0 <= self.leak <= 1):
            raise InputError(f"leak must be a probability, not {self.leak!r}")

    def leaks(self, examples: Examples) -> list[tuple[int, float]]:
        """The goals that get a probabilistic fact, each with its probability."""
        return [(goal, float(self.leak)) for goal in examples.seen_true()] if self.leak else []
