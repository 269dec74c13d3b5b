"""Learning probabilities from examples."""

from functools import partial
from typing import TYPE_CHECKING, Any

from hybrid.api.base import ProgramBase
from hybrid.engines.protocol import EngineName

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from hybrid.api.learnt import Learnt


class Learning(ProgramBase):
    def learn(
        self,
        examples: Any,
        *,
        max_steps: int = 10_000,
        tolerance: float = 1e-10,
        seed: int = 0,
        prior: float = 0.0,
        restarts: int = 0,
        normalize: bool = False,
        leak: float | None = None,
        engine: EngineName = "auto",
        jobs: int = 1,
        executor: "Executor | None" = None,
        timeout: float | None = None,
    ) -> "Learnt":
        """The values of the t(...) weights under which the examples are likeliest.

        `examples` is a file of evidence, a CSV file, a data frame, or a list of those or of
        mappings from atoms to True, False or None. The program itself does not change.

        Learning stops when a step gains no more than `tolerance`. `prior` is a count that is added
        to each outcome, and `restarts` are further runs from random weights. `normalize` makes the
        heads of a disjunction add up to 1. `leak` is the probability of a fact that is added for
        each atom that is seen true. The result depends neither on `jobs` nor on `executor`.
        """
        from hybrid.api.learnt import Learnt
        from hybrid.bridge.learning import ground_observed
        from hybrid.tasks.learning.learnt import Fit, learn
        from hybrid.tasks.learning.reading import read_examples
        from hybrid.tasks.learning.settings import Settings

        settings = Settings(
            max_steps, tolerance, seed, prior, restarts, normalize, leak, engine, jobs, executor
        )

        def rewrite(fit: Fit, directory: str | None) -> str:
            from hybrid.tasks.learning.rewriting import learnt_text

            return self._run(lambda: learnt_text(self._model.name, fit, directory))

        def work() -> Learnt:
            read = read_examples(self._model.name, examples)
            leaks = settings.leaks(read)
            observed = ground_observed(self._model, read.goals, leaks, read.first_position)
            fit = learn(observed, read, settings)
            return Learnt(fit, partial(rewrite, fit))

        return self._run(work, timeout)
