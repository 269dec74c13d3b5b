"""The batches of samples that answer a question."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, count

import numpy as np

from hybrid import job
from hybrid.bridge.sampling import LazySource
from hybrid.ground.grounding import Grounding
from hybrid.tasks.sampling.batches import ABSENT, Batch
from hybrid.tasks.sampling.bits import USUAL_CELLS
from hybrid.tasks.sampling.lazy import lazy_batches
from hybrid.tasks.sampling.settings import Settings
from hybrid.tasks.sampling.sparse import Sparse

FIRST_BATCH = 64
WARM_UP = 3
"""The first batches are too small to show how heavy a world can be, and are dropped."""
FEW_ROWS = 128
"""Where each world has answers of its own, only so many share a table."""

type Batches = Generator[Batch]


def batches(source: Grounding | LazySource, settings: Settings) -> Batches:
    """The wanted number of samples, without weights."""
    if isinstance(source, Grounding):
        return settings.limited(_thinned(weighted_batches(source, settings), settings))
    return _tables(settings.limited(lazy_batches(source, settings)), settings.scored)


def weighted_batches(grounding: Grounding, settings: Settings) -> Batches:
    """They have no end."""
    from hybrid.parallel import Workers
    from hybrid.tasks.sampling.sampler import Chunk, Sampler, heads

    facts = heads(grounding) if settings.facts else []
    atoms = sorted([*grounding.queries, *facts], key=lambda atom: atom.text)
    texts = frozenset(fact.text for fact in facts)
    with job.stage("preparing to sample"):
        sampler = Sampler(grounding, atoms, texts, settings.scored)

    def chunks() -> Iterator[Chunk]:
        """They start small and do not depend on the count, so a longer run starts alike."""
        tries = FIRST_BATCH
        for seed in _seeds(settings):
            yield Chunk(seed, tries)
            tries = min(4 * tries, sampler.batch_size)

    with (
        Workers(sampler, jobs=settings.jobs, executor=settings.executor) as workers,
        closing(workers.map(Sampler.draw, chunks())) as tables,
    ):
        for table in tables:
            yield Batch(atoms, texts, *table)


def _seeds(settings: Settings) -> "Iterator[np.random.SeedSequence]":
    """One for each batch, so that it does not matter who draws it."""
    root = np.random.SeedSequence(list(settings.entropy) if settings.entropy else None)
    return (root.spawn(1)[0] for _ in count())


def _thinned(weighted: Batches, settings: Settings) -> Batches:
    """Keeps each weighted world with a chance in proportion to its weight."""
    rng = np.random.default_rng(next(_seeds(settings)).spawn(1)[0])
    with closing(weighted):
        for number, batch in enumerate(weighted):
            if batch.log_weights is None:
                yield batch
            elif number >= WARM_UP:
                chances = np.exp(batch.log_weights - batch.log_weights.max())
                if number == WARM_UP:
                    _warn_of_thinning(len(batch), chances.sum())
                kept = np.flatnonzero(rng.random(len(batch)) < chances)
                yield replace(batch.take(kept), log_weights=None)


def _warn_of_thinning(worlds: int, kept: float) -> None:
    job.warn(
        "the evidence is too hard to compile, so the samples are picked by weight and are "
        f"approximate: {worlds:,} weighted worlds gave about {kept:,.0f}"
        + ", which is too few to trust"
        * bool(kept < 10)
    )


def _tables(drawn: Generator[Sparse], scored: bool) -> Batches:
    with closing(drawn):
        for batch in drawn:
            width = max(1, len(batch.columns))
            cells = sum(1 + len(codes) for codes, _, _ in batch.worlds)
            is_dense = width * len(batch.worlds) <= FEW_ROWS * cells
            rows = max(FEW_ROWS, USUAL_CELLS // width if is_dense else 0)
            for part in batch.parts(rows) if len(batch) > rows else [batch]:
                yield _table(part, scored)


def _table(batch: Sparse, scored: bool) -> Batch:
    queries = {root.text: root for root, is_fact in batch.columns if not is_fact}
    facts = {root.text: root for root, is_fact in batch.columns if is_fact}
    atoms = [root for _, root in sorted((facts | queries).items())]
    by_text = {atom.text: column for column, atom in enumerate(atoms)}
    columns = [0, *(by_text[root.text] for root, _ in batch.columns)]
    listed, drawn, logs = zip(*batch.worlds, strict=True)
    codes = np.fromiter(chain.from_iterable(listed), np.intp)
    rows = np.repeat(np.arange(len(listed)), list(map(len, listed)))
    states = np.full((len(listed), len(atoms)), ABSENT, np.uint8)
    states[rows, np.array(columns)[abs(codes)]] = codes > 0
    values = {
        row: {columns[place]: value for place, value in pairs}
        for row, pairs in enumerate(drawn)
        if pairs
    }
    scores = np.array(logs) if scored else None
    table = Batch(atoms, frozenset(facts.keys() - queries.keys()), states, scores, None, values)
    return table if batch.order is None else table.take(batch.order)
