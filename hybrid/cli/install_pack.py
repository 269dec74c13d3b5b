"""`hybrid install-pack`: make library(hybrid) available to the user's own swipl."""

import os
import site
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from hybrid import files
from hybrid.bridge.prolog import PACK, janus
from hybrid.cli.command import plain_app
from hybrid.cli.terminal import Terminal, run_and_exit
from hybrid.errors import InputError, InstallationError
from hybrid.terms import quoted

app = plain_app()

_TRIAL = "use_module(library(hybrid)), prob(true, 1.0)"


@app.command()
def install_pack(
    swipl: Annotated[str, typer.Option(help="The swipl to try it with.")] = "swipl",
) -> None:
    """Let `use_module(library(hybrid))` work in any swipl of this user."""
    run_and_exit(Terminal(), lambda: _install(swipl))


def _install(swipl: str) -> int:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    pack = data / "swi-prolog/pack/hybrid"
    try:
        (pack / "prolog").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {pack}: {error.strerror}") from None
    if pack.resolve() == PACK.resolve():
        raise InputError(f"{pack} is this very installation, and swipl finds it already")
    files.write_text(pack / "pack.pl", [files.read_text(PACK / "pack.pl")])
    files.write_text(pack / "prolog/hybrid.pl", _forwarding_file())
    janus()  # this compiles our Prolog code, for swipl too
    _try(swipl)
    print(f"library(hybrid) is installed in {pack}")
    return 0


def _forwarding_file() -> list[str]:
    """A file that loads the real library, and tells it where its Python packages are."""
    directories = dict.fromkeys([*site.getsitepackages(), str(Path(__file__).parents[2])])
    return [
        "% Written by `hybrid install-pack`.\n",
        ":- module(hybrid_pack, []).\n:- encoding(utf8).\n",
        ":- multifile hybrid_python:package_directory/1.\n",
        *(f"hybrid_python:package_directory({quoted(path)}).\n" for path in directories),
        f":- reexport({quoted(str(PACK / 'prolog/hybrid.pl'))}).\n",
    ]


def _try(swipl: str) -> None:
    try:
        command = [swipl, "--on-error=status", "-q", "-g", _TRIAL, "-t", "halt"]
        trial = subprocess.run(command, capture_output=True, text=True, input="")
        complaint = trial.stderr.strip() or "it failed" if trial.returncode else ""
    except OSError as error:
        complaint = str(error.strerror)
    if complaint:
        raise InstallationError(
            f"the pack is installed, but {swipl} cannot use it: {complaint}",
            hint="it needs SWI-Prolog 9.2 or later, whose janus runs the same Python as hybrid",
        )
