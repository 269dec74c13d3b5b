"""The compiled Prolog files that are kept beside the sources, here in a copy of those."""

import shutil
import subprocess

import pytest

from hybrid.bridge.prolog import PACK


@pytest.fixture
def cache(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return (
        shutil.copytree(PACK / "prolog/hybrid", tmp_path / "code", ignore=ignored) / "__pycache__"
    )


def load(cache):
    goal = "load_compiled('engine/plans'), hybrid_plans:conjunction([a,b], (a,b))"
    command = ["swipl", "--on-warning=status", "-g", goal, "-t", "halt", "precompiled.pl"]
    done = subprocess.run(command, cwd=cache.parent, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_empty_file_is_compiled_again_and_only_other_editions_are_deleted(cache):
    load(cache)
    (compiled,) = cache.iterdir()
    being_written = cache / f".{compiled.name}.1"
    for path in compiled, being_written, cache / "outdated.qlf":
        path.write_bytes(b"")
    load(cache)
    assert set(cache.iterdir()) == {compiled, being_written}
    assert compiled.read_bytes()


def test_the_sources_serve_where_nothing_can_be_written(cache):
    cache.write_bytes(b"")
    load(cache)
