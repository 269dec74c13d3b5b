"""Build .env/ for ./run: SWI-Prolog and Python from conda-forge, the rest from PyPI.

This runs on whatever python3 the machine has, so it keeps to old syntax and the standard library.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".env"
STAMP = ENVIRONMENT / ".stamp"

# conda-forge's swipl carries a janus that is linked to this very Python.
CONDA_PACKAGES = ["swi-prolog=9.2.9", "python=3.13", "pip>=25.1", "graphviz"]
# janus-swi and pyeda are built from source, and GCC 15 refuses them without these flags.
CFLAGS = "-O2 -std=gnu17 -Wno-error=incompatible-pointer-types"

INSTALL_WITH_RATTLER = """
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(prefix, *specs):
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)  # rattler's threads can outlive the interpreter
"""

# Importing janus reads these from source, which takes a third of a small model's time.
PRECOMPILE = """
from janus_swi import query_once
query_once("use_module(library(error)), findall(_F, source_file(_F), _Files), qcompile(_Files)")
"""


def say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr, flush=True)


def install_conda_packages() -> None:
    has_compiler = shutil.which("gcc") and Path("/usr/include/stdio.h").exists()
    packages = CONDA_PACKAGES + ([] if has_compiler else ["c-compiler"])
    conda_install(ENVIRONMENT, packages)


def conda_install(prefix: Path, packages: list[str]) -> None:
    say(f"installing {', '.join(packages)} from conda-forge")
    with tempfile.TemporaryDirectory() as scratch:
        pip_install_rattler(Path(scratch))
        subprocess.run(
            [sys.executable, "-c", INSTALL_WITH_RATTLER, str(prefix), *packages],
            env={**os.environ, "PYTHONPATH": str(Path(scratch, "site"))},
            check=True,
        )


def pip_install_rattler(scratch: Path) -> None:
    """Fetch a conda client, with the machine's pip or else with a new virtual environment's."""
    python = sys.executable
    if subprocess.run([python, "-m", "pip", "--version"], capture_output=True).returncode:
        venv.create(scratch / "venv", with_pip=True)
        python = str(scratch / "venv/bin/python")
    pip(python, "--target", str(scratch / "site"), "py-rattler")


def install_hybrid() -> None:
    say("installing Hybrid and its Python packages (two of them are compiled)")
    # A cached wheel of janus-swi would point at another environment's SWI-Prolog.
    pip(
        str(ENVIRONMENT / "bin/python"),
        *["--no-cache-dir", "--editable", str(ROOT), "--group", f"{ROOT}/pyproject.toml:dev"],
        PATH=f"{ENVIRONMENT}/bin{os.pathsep}{os.environ['PATH']}",
        SWIPL=str(ENVIRONMENT / "bin/swipl"),
        CFLAGS=CFLAGS,
    )
    subprocess.run([str(ENVIRONMENT / "bin/python"), "-c", PRECOMPILE], check=True)


def pip(python: str, *arguments: str, **variables: str) -> None:
    command = [python, "-m", "pip", "install", "-qq", "--disable-pip-version-check", *arguments]
    subprocess.run(command, env={**os.environ, **variables}, check=True)


def main() -> None:
    stamp = os.environ.pop("HYBRID_STAMP")
    for name in ("VIRTUAL_ENV", "SWI_HOME_DIR", "PYTHONHOME"):
        os.environ.pop(name, None)
    with open(ROOT / ".env.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another ./run may be at the same work
        if STAMP.exists() and STAMP.read_text("utf-8") == stamp:
            return
        say(f"building the environment in {ENVIRONMENT}; this happens once, and takes a minute")
        shutil.rmtree(ENVIRONMENT, ignore_errors=True)
        install_conda_packages()
        install_hybrid()
        STAMP.write_text(stamp, "utf-8")
        say("ready")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("run: the set-up failed, for the reason above. Call ./run again to retry.")
    except KeyboardInterrupt:
        sys.exit("run: the set-up was interrupted. Call ./run again to start it afresh.")
