"""Each file in tests/prolog/ runs in a plain swipl process."""

import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(TESTS.glob("prolog/*.plt")), ids=lambda path: path.stem)
def test_unit(path):
    library = f"library={TESTS.parent / 'prolog'}"
    flags = ["--on-warning=status", "--on-error=status", "-p", library]
    command = ["swipl", *flags, "-g", "run_tests", "-t", "halt", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, input="")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout + done.stderr


def test_pldoc_reads_every_comment():
    goal = "use_module(library(pldoc)), doc_collect(true), use_module(library(hybrid))"
    command = ["swipl", "-p", f"library={TESTS.parent / 'prolog'}", "-g", goal, "-t", "halt"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, input="")
    assert (done.returncode, done.stderr) == (0, "")
