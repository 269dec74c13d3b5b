"""Samples and anytime bounds."""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from hybrid import job
from hybrid.api.arguments import (
    Goals,
    Observations,
    Parameters,
    as_question,
)
from hybrid.api.base import ProgramBase
from hybrid.errors import InputError

if TYPE_CHECKING:  # numpy stays off a small model's path
    from concurrent.futures import Executor

    from hybrid.bridge.sampling import LazySource
    from hybrid.ground.grounding import Grounding
    from hybrid.tasks.intervals import Intervals
    from hybrid.tasks.sampling.batches import Samples
    from hybrid.tasks.sampling.estimates import Estimates
    from hybrid.tasks.sampling.settings import Settings


class Approximation(ProgramBase):
    def sample(
        self,
        n: int = 1,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        seed: float | None = None,
        with_facts: bool = False,
        with_probability: bool = False,
        jobs: int = 1,
        executor: Executor | None = None,
        timeout: float | None = None,
    ) -> Samples:
        """Random worlds that agree with the evidence, each a dictionary of the queries' answers.

        `with_facts` adds the heads of the probabilistic clauses that a world reaches, and
        `with_probability` sets the result's `log_probabilities`. The same `seed` gives the same
        samples, whatever the number of `jobs` and on any `executor`.
        """
        from hybrid.tasks.sampling.batches import Samples
        from hybrid.tasks.sampling.settings import Settings
        from hybrid.tasks.sampling.stream import batches

        if n is None:
            raise InputError("sample() needs a number", hint="iter_samples() can go on for ever")
        settings = Settings(n, seed, with_facts, with_probability, jobs, executor)
        source = partial(self._sampling_source, queries, evidence, params, settings)
        return self._run(lambda: Samples(batches(source(), settings)), timeout)

    def iter_samples(
        self,
        n: int | None = None,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        seed: float | None = None,
        with_facts: bool = False,
        with_probability: bool = False,
        jobs: int = 1,
        executor: Executor | None = None,
    ) -> Generator[Samples]:
        """What `sample` gives, in batches as they are drawn. Without `n` they never end."""
        from hybrid.tasks.sampling.batches import Samples
        from hybrid.tasks.sampling.settings import Settings
        from hybrid.tasks.sampling.stream import batches

        settings = Settings(n, seed, with_facts, with_probability, jobs, executor)
        source = partial(self._sampling_source, queries, evidence, params, settings)
        drawn = self._stepwise(lambda: batches(source(), settings))
        return (Samples([batch]) for batch in drawn if len(batch))

    def estimate(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        n: int | None = 100_000,
        params: Parameters = None,
        seed: float | None = None,
        jobs: int = 1,
        executor: Executor | None = None,
        timeout: float | None = None,
    ) -> Estimates:
        """The queries' probabilities, with intervals, from `n` samples or all that time allows."""
        from hybrid.tasks.intervals import last_in_time

        if n is None and timeout is None:
            raise InputError("estimate() needs a number of samples or a timeout")
        improving = self.iter_estimates(
            queries, evidence, n=n, params=params, seed=seed, jobs=jobs, executor=executor
        )
        found = last_in_time(improving, lambda work: self._run(work, timeout))
        if found.caveat:
            self._run(lambda: job.warn(found.caveat))
        return found

    def iter_estimates(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        n: int | None = None,
        params: Parameters = None,
        seed: float | None = None,
        jobs: int = 1,
        executor: Executor | None = None,
    ) -> Generator[Estimates]:
        """Estimates from ever more samples, up to `n`."""
        from hybrid.tasks.sampling.estimates import estimates
        from hybrid.tasks.sampling.settings import Settings

        settings = Settings(n, seed, jobs=jobs, executor=executor)
        return self._stepwise(
            lambda: estimates(self._sampling_source(queries, evidence, params, settings), settings)
        )

    def bounds(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        convergence: float = 1e-9,
        timeout: float | None = None,
    ) -> Intervals:
        """Intervals that are sure to contain the queries' probabilities.

        They are tightened until none is wider than `convergence`, or until the `timeout`.
        """
        from hybrid.tasks.intervals import last_in_time

        improving = self.iter_bounds(queries, evidence, params=params, convergence=convergence)
        return last_in_time(improving, lambda work: self._run(work, timeout))

    def iter_bounds(
        self,
        queries: Goals = None,
        evidence: Observations = None,
        *,
        params: Parameters = None,
        convergence: float = 1e-9,
    ) -> Generator[Intervals]:
        """The bounds as they tighten."""
        from hybrid.tasks.bounds.search import bounds

        def start() -> Generator[Intervals]:
            job.advise("bounds need the whole grounding, and `hybrid sample --estimate` does not")
            return bounds(self._ground(queries, evidence, params), convergence)

        return self._stepwise(start)

    def _sampling_source(
        self, queries: Goals, evidence: Observations, params: Parameters, settings: Settings
    ) -> Grounding | LazySource:
        from hybrid.bridge.sampling import sampling_source

        job.advise("")
        question = as_question(queries, evidence, params, names=settings.facts)
        return sampling_source(self._model, question, settings.count, settings.scored)

    def _stepwise[T](self, start: Callable[[], Generator[T]]) -> Generator[T]:
        """Take each step of a generator in a job."""

        def step[Result](work: Callable[[], Result]) -> Result:
            job.advise("")  # the usual advice points here
            return work()

        steps = self._run(partial(step, start))
        while found := self._run(partial(step, lambda: list(islice(steps, 1)))):
            try:
                yield found[0]
            except GeneratorExit:
                steps.close()
                raise
