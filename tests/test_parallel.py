import itertools
import os
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

import pytest

from hybrid import InputError, LimitError
from hybrid.bridge.workers import run_job
from hybrid.job import Job
from hybrid.parallel import Workers


def scaled(factor, chunk):
    return factor * chunk


def refuse(_, chunk):
    raise InputError(f"chunk {chunk}")


def die(*_):
    os._exit(1)


def sign_and_sleep(directory, _):
    Path(directory, str(os.getpid())).touch()
    time.sleep(60)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_ended(directory):
    command = ["ps", "-o", "stat=", "-p", ",".join(os.listdir(directory))]
    states = subprocess.run(command, capture_output=True, text=True).stdout.split()
    return all(state.startswith("Z") for state in states)


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_errors_come_back(jobs):
    with Workers(3, jobs=jobs) as workers:
        assert list(workers.map(scaled, range(20))) == list(range(0, 60, 3))
        assert list(itertools.islice(workers.map(scaled, itertools.count()), 3)) == [0, 3, 6]
        with pytest.raises(InputError, match="chunk 0"):
            list(workers.map(refuse, range(9)))


class Watched(Executor):
    """One worker, which is replaced after 100 calls."""

    def __init__(self):
        self.supplied = []
        self.pool = ThreadPoolExecutor(1)

    def submit(self, order) -> Future:
        self.supplied.append(bool(order.pickled))
        if len(self.supplied) == 100:
            self.pool = ThreadPoolExecutor(1)
        return self.pool.submit(order)


def test_a_large_shared_value_is_sent_again_only_for_a_new_worker():
    executor = Watched()
    with Workers(list(range(50_000)), jobs=2, executor=executor) as workers:
        assert list(workers.map(list.__getitem__, range(300))) == list(range(300))
    assert sum(executor.supplied) < 20


def test_a_worker_that_dies_is_an_error():
    with Workers(0, jobs=2) as workers, pytest.raises(LimitError, match="worker process ended"):
        list(workers.map(die, range(2)))


def test_a_cancelled_job_ends_its_processes(tmp_path):
    def work():
        with Workers(tmp_path, jobs=2) as workers:
            results = workers.map(sign_and_sleep, range(4))
            return list(results)

    job = Job()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(run_job, work, job)
        eventually(lambda: len(os.listdir(tmp_path)) == 2)
        job.cancel()
    assert all_ended(tmp_path)


def test_processes_do_not_outlive_a_killed_parent(tmp_path):
    script = (
        "import sys; from hybrid.parallel import Workers; from tests import test_parallel as t;"
        "list(Workers(sys.argv[1], jobs=2).map(t.sign_and_sleep, range(2)))"
    )
    root = Path(__file__).parent.parent
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=root) as parent:
        eventually(lambda: len(os.listdir(tmp_path)) == 2)
        parent.kill()
    eventually(lambda: all_ended(tmp_path))


@pytest.mark.parametrize("options", [{"jobs": 0}, {"jobs": 1.5}, {"executor": "dask"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        Workers(0, **options)
