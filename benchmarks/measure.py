"""Running a whole process, and comparing ours with a peer's."""

import contextlib
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HYBRID = [str(Path(sys.executable).with_name("hybrid"))]
SWIPL = [
    str(Path(sys.executable).with_name("swipl")),
    "-p",
    f"library={Path(__file__).parents[1] / 'prolog'}",
]
LIMIT = float(os.environ.get("BENCHMARK_LIMIT", "20"))
"""Seconds after which a peer is stopped."""
OWN_LIMIT = 60.0

# A child's peak memory starts at its parent's, so a small process stands in between.
_WATCHER = """
import os, signal, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ, file_actions=quiet)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))
_, code, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, code, file=sys.stderr)
"""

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
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        tempfile.TemporaryDirectory() as directory,  # ProbLog leaves files where it runs
    ):
        watcher = subprocess.Popen(
            [sys.executable, "-IS", "-c", _WATCHER, str(limit), *command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that a peer's own children are stopped with it
        )
        try:
            seconds, kilobytes, code = map(float, watcher.communicate()[1].split())
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(watcher.pid, signal.SIGKILL)
        output.seek(0)
        status = "timeout" if seconds >= limit else "failed" if code else "ok"
        return Measurement(seconds, kilobytes / 1024, output.read(), status)


def hybrid(*arguments: str | Path) -> Measurement:
    return measure([*HYBRID, *arguments], OWN_LIMIT)


def swipl(goal: str, *arguments: str | Path) -> Measurement:
    """The arguments are the goal's `argv`."""
    return measure([*SWIPL, "-g", goal, "-t", "halt", "--", *arguments], OWN_LIMIT)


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
    return {_comparable(atom): float(value) for atom, value in rows}


def _comparable(atom: str) -> str:
    """ProbLog cuts a float within an atom to 15 decimals, and quotes all text from a table."""
    plain = atom.replace(" ", "").replace("'", "")
    return re.sub(r"\d+\.\d{13,}", lambda found: f"{float(found[0]):.12g}", plain)


def same_values(ours: Mapping[str, float], theirs: Mapping[str, float]) -> bool:
    """ProbLog rounds values below 1e-9 to 0."""
    return bool(ours) and all(
        math.isclose(ours.get(atom, 0), theirs.get(atom, 0), rel_tol=1e-5, abs_tol=1e-8)
        for atom in {*ours, *theirs}
    )


def compared(workload: str, ours: Measurement, peer: str, theirs: Measurement) -> Row:
    """The row for two runs that each print a table of probabilities."""
    if not ours.status == theirs.status == "ok":
        return Row(workload, ours, peer, theirs)
    agree = same_values(printed_table(ours.output), printed_table(theirs.output))
    return Row(workload, ours, peer, theirs, agree)
