"""The batches of samples that answer a question."""

import math
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from numbers import Integral, Real

import numpy as np

from hybrid import job
from hybrid.bridge.sampling import Interpreter, LazySample
from hybrid.errors import InputError
from hybrid.ground.grounding import Grounding
from hybrid.parallel import Workers
from hybrid.tasks.sampling.batches import ABSENT, Batch
from hybrid.tasks.sampling.bits import MAX_BATCH, USUAL_CELLS
from hybrid.tasks.sampling.memory import Memory
from hybrid.tasks.sampling.sampler import Chunk, Sampler, heads

FIRST_BATCH = 64
LAZY_BATCH = 256

type Batches = Generator[Batch]


@dataclass(frozen=True)
class Settings:
    count: int | None
    """None for no end."""
    seed: float | None = None
    facts: bool = False
    scored: bool = False
    jobs: int = 1
    executor: Executor | None = None

    def __post_init__(self) -> None:
        if self.count is not None and not (isinstance(self.count, Integral) and self.count > 0):
            raise InputError(
                f"the number of samples must be a positive integer, not {self.count!r}"
            )
        if self.seed is not None and not (
            isinstance(self.seed, Real) and abs(self.seed) < math.inf
        ):
            raise InputError(f"the seed must be a number, not {self.seed!r}")

    def seeds(self) -> Iterator[np.random.SeedSequence]:
        """One for each batch, so that it does not matter who draws it."""
        entropy = None
        if self.seed is not None:
            whole = self.seed == int(self.seed)
            entropy = list(repr(int(self.seed) if whole else float(self.seed)).encode())
        root = np.random.SeedSequence(entropy)
        return (root.spawn(1)[0] for _ in count())


def batches(
    source: Grounding | Interpreter, settings: Settings, *, weighted: bool = False
) -> Batches:
    """The wanted number of samples. They have no weights, unless they may be `weighted`."""
    if isinstance(source, Grounding):
        endless = _from_ground_program(source, settings)
    else:
        endless = _from_interpreter(source, settings)
    thinning, done = _Thinning(settings), 0
    with closing(endless):
        for batch in endless:
            batch = batch if weighted else thinning.apply(batch)
            if settings.count and done + len(batch) >= settings.count:
                endless.close()
                yield batch.take(np.arange(settings.count - done))
                return
            done += len(batch)
            job.progress(f"{done:,} samples", done / settings.count if settings.count else None)
            yield batch


def _from_ground_program(grounding: Grounding, settings: Settings) -> Batches:
    facts = heads(grounding) if settings.facts else []
    atoms = sorted([*grounding.queries, *facts], key=lambda atom: atom.text)
    texts = frozenset(fact.text for fact in facts)
    with job.stage("preparing to sample"):
        sampler = Sampler(grounding, atoms, texts, settings.scored)

    def chunks() -> Iterator[Chunk]:
        """They start small and do not depend on the count, so a longer run starts alike."""
        tries = FIRST_BATCH
        for seed in settings.seeds():
            yield Chunk(seed, tries)
            tries = min(4 * tries, sampler.batch_size)

    with (
        Workers(sampler, jobs=settings.jobs, executor=settings.executor) as workers,
        closing(workers.map(Sampler.draw, chunks())) as tables,
    ):
        for table in tables:
            yield Batch(atoms, texts, *table)


def _from_interpreter(interpreter: Interpreter, settings: Settings) -> Batches:
    job.report("sampling lazily, one world at a time")
    if settings.jobs != 1 or settings.executor:
        job.warn("this model is sampled by the interpreter, which uses one core")
    memory, rng = Memory(interpreter), np.random.default_rng(next(settings.seeds()))
    left, most, failures = settings.count or math.inf, FIRST_BATCH, 0
    while True:
        tries = int(min(most, left + failures))  # a try is dear, so a few samples take few
        samples, rows = memory.draw(runs := min(LAZY_BATCH, tries), tries, rng)
        failures += max(0, runs - len(rows))
        if samples:
            table = _tabulated(samples, settings.scored)
            left -= len(rows)
            most = min(4 * most, MAX_BATCH, max(LAZY_BATCH, USUAL_CELLS // (1 + len(table.atoms))))
            yield table.take(rows)


def _tabulated(samples: Sequence[LazySample], scored: bool) -> Batch:
    queries = {root.text: root for sample in samples for root in sample.queries}
    facts = {root.text: root for sample in samples for root in sample.facts}
    atoms = [root for _, root in sorted((facts | queries).items())]
    columns = {atom.text: column for column, atom in enumerate(atoms)}
    states = np.full((len(samples), len(atoms)), ABSENT, np.uint8)
    values = {}
    for row, sample in enumerate(samples):
        for root in (*sample.facts, *sample.queries):
            states[row, columns[root.text]] = root.literal > 0
        if sample.values:
            values[row] = {columns[text]: value for text, value in sample.values}
    scores = np.array([sample.log_probability for sample in samples]) if scored else None
    return Batch(atoms, frozenset(facts.keys() - queries.keys()), states, scores, None, values)


class _Thinning:
    """Keeps each weighted world with a chance in proportion to its weight."""

    WARM_UP = 3
    """The first batches are too small to show how heavy a world can be, and are dropped."""

    def __init__(self, settings: Settings) -> None:
        self._rng = np.random.default_rng(next(settings.seeds()).spawn(1)[0])
        self._batches = 0

    def apply(self, batch: Batch) -> Batch:
        if batch.log_weights is None:
            return batch
        self._batches += 1
        if self._batches <= self.WARM_UP:
            return replace(batch.take(np.arange(0)), log_weights=None)
        chances = np.exp(batch.log_weights - batch.log_weights.max())
        if self._batches == self.WARM_UP + 1:
            job.warn(
                "the evidence is too hard to compile, so the samples are picked by weight and are "
                f"approximate: {len(batch):,} weighted worlds gave about {chances.sum():,.0f}"
                + ", which is too few to trust"
                * bool(chances.sum() < 10)
            )
        kept = np.flatnonzero(self._rng.random(len(batch)) < chances)
        return replace(batch.take(kept), log_weights=None)
