"""The other systems, each from PyPI in an environment of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Measurement, best, measure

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


def problog(*arguments: str | Path) -> Measurement:
    return measure([peer_program("problog", "problog"), *arguments])


def problog_at_its_best(model: Path) -> Measurement:
    return best([problog(model, "-k", "sdd"), problog(model, "-k", "ddnnf")])
