"""The other systems, each from PyPI in an environment of its own."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import HYBRID, LIMIT, Measurement, measure

ENVIRONMENTS = Path(__file__).parent / ".peers"
REQUIREMENTS = {"problog": ["problog==2.3.0", "pysdd", "setuptools"], "aspmc": ["aspmc==1.1.1"]}


def peer_program(peer: str, program: str) -> Path:
    """A program in the peer's environment, which is built on first use."""
    environment = ENVIRONMENTS / peer
    if not (environment / ".ready").exists():
        print(f"installing {peer} in {environment}", file=sys.stderr)
        shutil.rmtree(environment, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-qq", *REQUIREMENTS[peer]], check=True)
        (environment / ".ready").touch()
    return environment / "bin" / program


def problog(*arguments: str | Path, limit: float = LIMIT) -> Measurement:
    return measure([peer_program("problog", "problog"), *arguments], limit)


def problog_at_its_best(model: Path, limit: float = LIMIT) -> Measurement:
    """The faster of its two engines. The second need not run for longer than the first."""
    first = problog(model, "-k", "sdd", limit=limit)
    second = problog(model, "-k", "ddnnf", limit=first.seconds if first.status == "ok" else limit)
    return second if second.status == "ok" or first.status == "failed" else first


def aspmc(model: Path, limit: float = LIMIT) -> Measurement:
    """Its output is rewritten as ProbLog's table. The time that we take to ground is not counted.

    aspmc refuses arithmetic and ignores evidence, so it gets our ground program, with the evidence
    as constraints.
    """
    ground = model.with_suffix(".ground")
    subprocess.run([*HYBRID, "ground", model, "-o", ground], check=True)
    text = re.sub(r"^evidence\(\\\+(.*)\)\.$", r":- \1.", ground.read_text("utf-8"), flags=re.M)
    text = re.sub(r"^evidence\((.*)\)\.$", r":- \\+\1.", text, flags=re.M)
    if "\n:- " in text:
        text += "any_world.\nquery(any_world).\n"
    ground.write_text(text, "utf-8")
    # It logs its results, and removes its compiler's large files only on SIGTERM.
    wrapper = ["sh", "-c", 'exec timeout "$@" 2>&1', "sh", str(limit)]
    flags = ["-m", "problog", "-c", "-dt", "0.3", "-v", "result"]
    run = measure([*wrapper, peer_program("aspmc", "aspmc"), *flags, ground], limit + 3)
    if run.seconds >= limit:
        return Measurement(limit, status="timeout")
    found = dict(re.findall(r"^\[RESULT\] aspmc: (\S+): +(\S+)$", run.output, re.M))
    total = float(found.pop("any_world", 1))
    if not found or not total:
        return replace(run, status="failed")
    return replace(run, output="".join(f"{a}:\t{float(p) / total}\n" for a, p in found.items()))
