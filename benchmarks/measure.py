"""Running a whole process, and comparing ours with a peer's."""

import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HYBRID = [str(Path(sys.executable).with_name("hybrid"))]
LIMIT = float(os.environ.get("BENCHMARK_LIMIT", "20"))
"""Seconds after which a peer is stopped."""
OWN_LIMIT = 60.0

type Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float = math.nan
    output: str = ""
    status: str = "ok"
    """Or `timeout`, or `failed`."""

    def __str__(self) -> str:
        if self.status == "timeout":
            return f">{self.seconds:.0f} s"
        if self.status != "ok":
            return self.status
        memory = "" if math.isnan(self.megabytes) else f", {self.megabytes:.0f} MB"
        return f"{self.seconds:.3g} s{memory}"


@dataclass(frozen=True)
class Row:
    workload: str
    ours: Measurement
    peer: str = ""
    theirs: Measurement | None = None
    agree: bool | None = None
    """Whether the answers are the same; None if they cannot be compared."""

    @property
    def ratio(self) -> float | None:
        """How many times as fast we are; at least that, if the peer was stopped."""
        if self.theirs is None or self.theirs.status == "failed" or self.ours.status != "ok":
            return None
        return self.theirs.seconds / self.ours.seconds


def measure(command: Command, limit: float = LIMIT) -> Measurement:
    """Time and peak memory. A run of under a second counts as the best of three."""
    first = _measure_once(command, limit)
    if first.status != "ok" or first.seconds > 1:
        return first
    return best([first, _measure_once(command, limit), _measure_once(command, limit)])


def _measure_once(command: Command, limit: float) -> Measurement:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that a peer's own children are stopped with it
        )
        timer = threading.Timer(limit, os.killpg, [process.pid, signal.SIGKILL])
        timer.start()
        _, code, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = code
        output.seek(0)
        status = "timeout" if seconds >= limit else "failed" if code else "ok"
        return Measurement(seconds, usage.ru_maxrss / 1024, output.read(), status)


def hybrid(*arguments: str | Path) -> Measurement:
    return measure([*HYBRID, *arguments], OWN_LIMIT)


def best(runs: Sequence[Measurement]) -> Measurement:
    return min(runs, key=lambda run: (run.status == "failed", run.seconds))


def time_call(call: Callable[[], object], repeats: int) -> Measurement:
    """The mean time of a call in this process, after one to warm up."""
    call()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return Measurement((time.perf_counter() - start) / repeats)


def printed_table(output: str) -> dict[str, float]:
    rows = re.findall(r"^(.+):\t *([-+.\de]+)", output, re.MULTILINE)
    return {atom.replace(" ", ""): float(value) for atom, value in rows}


def same_values(ours: Mapping[str, float], theirs: Mapping[str, float]) -> bool:
    """ProbLog rounds values below 1e-9 to 0."""
    return bool(ours) and all(
        math.isclose(ours.get(atom, 0), theirs.get(atom, 0), rel_tol=1e-5, abs_tol=1e-8)
        for atom in {*ours, *theirs}
    )
