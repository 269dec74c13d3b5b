"""Maps a function over chunks of work: in this process, on new ones, or on the user's executor.

    with Workers(program, jobs=4) as workers:
        for result in workers.map(function, chunks):  # function(program, chunk), in order
            ...

The shared value is unpickled once in each worker and then kept, so it can cache what is costly to
make, such as a compiled model. It should hold ground programs only: workers have no Prolog.
"""

import pickle
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from hybrid.bridge.workers import run_job
from hybrid.errors import InputError, LimitError
from hybrid.job import Job, checkpoint, memory_limit

MAX_JOBS = 256
EXECUTOR_WIDTH = 8
"""How many of an executor's workers are kept busy, unless `jobs` says."""
SMALL_BYTES = 1 << 15
"""A shared value of this size goes with every chunk."""
POLL_SECONDS = 0.05

_latest = threading.local()
"""A worker's shared value. Each thread has its own, since a compiled model is not thread-safe."""


class Workers[Shared]:
    def __init__(self, shared: Shared, *, jobs: int = 1, executor: Executor | None = None) -> None:
        if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs!r}")
        if executor is not None and not isinstance(executor, Executor):
            raise InputError(
                f"executor must be a concurrent.futures.Executor, not a {type(executor).__name__}",
                hint="for Dask, pass client.get_executor()",
            )
        self._shared = shared
        self._owns_executor = executor is None and jobs > 1
        if self._owns_executor:
            from hybrid.processes import Processes

            executor = Processes(jobs)
        self._executor = executor
        self._window = 2 * (jobs if jobs > 1 else EXECUTOR_WIDTH)
        self._key = uuid.uuid4().hex
        self._pickled = pickle.dumps(shared, pickle.HIGHEST_PROTOCOL) if executor else b""
        self._to_supply = self._window  # how many more chunks take the shared value along

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the processes that were started. The user's executor stays as it is."""
        if self._executor and self._owns_executor:
            self._executor.shutdown(cancel_futures=True)

    def map[Chunk, Result](
        self, function: Callable[[Shared, Chunk], Result], chunks: Iterable[Chunk]
    ) -> Generator[Result]:
        """The results in order. Only a few chunks are taken ahead, so they may be endless."""
        if self._executor is None:
            for chunk in chunks:
                checkpoint()
                yield function(self._shared, chunk)
            return
        rest = iter(chunks)
        pending: deque[tuple[Chunk, Future[Any]]] = deque()
        try:
            while True:
                for chunk in islice(rest, self._window - len(pending)):
                    pending.append((chunk, self._submit(function, chunk)))
                if not pending:
                    return
                chunk, future = pending[0]
                if results := _await(future):
                    pending.popleft()
                    yield results[0]
                else:  # a worker is new, perhaps in the place of one that was lost
                    self._to_supply = self._window
                    pending[0] = chunk, self._submit(function, chunk)
        except BrokenExecutor:
            raise LimitError(
                "a worker process ended before its work was done",
                hint="it may have run out of memory: try fewer jobs",
            ) from None
        finally:
            for _, future in pending:
                future.cancel()

    def _submit(self, function: Callable[..., Any], chunk: Any) -> Future[Any]:
        assert self._executor
        supplied = self._to_supply > 0 or len(self._pickled) <= SMALL_BYTES
        self._to_supply -= 1
        pickled = self._pickled if supplied else b""
        return self._executor.submit(_Order(function, chunk, self._key, pickled, memory_limit()))


def _await[T](future: Future[T]) -> T:
    checkpoint()
    while not wait([future], POLL_SECONDS).done:
        checkpoint()
    return future.result()


@dataclass(frozen=True, repr=False)
class _Order:
    """One chunk's work, as an object that an executor has no reason to look into."""

    function: Callable[..., Any]
    chunk: Any
    key: str
    pickled: bytes
    memory_limit: int

    def __call__(self) -> list[Any]:
        """A list of the one result, or an empty one if this worker lacks the shared value."""
        if getattr(_latest, "key", None) != self.key:
            if not self.pickled:
                return []
            _latest.shared, _latest.key = pickle.loads(self.pickled), self.key
        shared = _latest.shared
        return [run_job(lambda: self.function(shared, self.chunk), Job(self.memory_limit))]
