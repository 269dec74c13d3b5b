"""Jobs on worker threads."""

import gc
import subprocess
import sys
import threading
import time
import weakref

import pytest

from hybrid import machine
from hybrid.bridge.workers import run_job
from hybrid.errors import LimitError, TimeLimitError
from hybrid.job import Job, checkpoint


def test_the_end_of_a_job_ends_the_job_that_it_waits_for():
    ended = threading.Event()

    def endless():
        try:
            while True:
                checkpoint()
                time.sleep(0.001)
        finally:
            ended.set()

    with pytest.raises(TimeLimitError):
        run_job(lambda: run_job(endless, Job(), timeout=60), Job(), timeout=0.05)
    assert ended.wait(20)


def test_a_job_that_runs_out_of_memory_gives_it_back_without_the_collector():
    freed = threading.Event()

    def hungry():
        data = set()
        weakref.finalize(data, freed.set)
        raise MemoryError

    gc.disable()
    try:
        with pytest.raises(LimitError, match="out of memory"):
            run_job(hungry, Job())
        assert freed.wait(20)
    finally:
        gc.enable()


def test_a_process_that_is_forked_after_a_job_can_do_its_own():
    script = """
import multiprocessing, hybrid
def chance(p):
    return hybrid.Program(f"{p}::a. query(a).").marginals()["a"]
assert chance(0.25) == 0.25
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(chance, [0.5]).get(30) == [0.5]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("caps", [("max", "1048576"), ("1048576", None)])
def test_a_container_caps_the_memory(monkeypatch, tmp_path, caps):
    paths = tmp_path / "new", tmp_path / "old"
    for path, cap in zip(paths, caps, strict=True):
        if cap:
            path.write_text(f"{cap}\n")
    monkeypatch.setattr(machine, "CONTAINER_LIMITS", paths)
    assert machine.available_memory() == 1 << 20


def test_the_collector_runs_seldom_only_during_a_job():
    usual = gc.get_threshold()
    assert run_job(gc.get_threshold, Job())[0] > usual[0]
    with pytest.raises(TimeLimitError):
        run_job(lambda: time.sleep(0.2), Job(), timeout=0.01)
    assert gc.get_threshold() == usual
