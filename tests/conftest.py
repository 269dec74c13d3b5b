import subprocess
import sys

import pytest


@pytest.fixture
def hybrid_command():
    """Run the command line in a process of its own."""

    def run(*arguments, stdin="", **options):
        command = [sys.executable, "-m", "hybrid", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, **options
        )
        assert "Traceback" not in done.stderr + done.stdout
        assert "a fault in Hybrid itself" not in done.stderr
        return done

    return run


@pytest.fixture
def model_file(tmp_path):
    """Save a model's text, and give its path."""

    def save(text, name="model.pl", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return save
