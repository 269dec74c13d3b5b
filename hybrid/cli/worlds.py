"""`hybrid worlds FILE...`: the table of possible worlds."""

from typing import Annotated, Literal

import typer

from hybrid.cli.command import Output, Run, mode
from hybrid.cli.text import headed, json_line


@mode()
def app(run: Run, format: Annotated[Literal["text", "json"], typer.Option()] = "text") -> Output:
    """Print the possible worlds, given the evidence: at most 65,536, over at most 500 atoms."""
    program = run.program
    found = run.job(program.worlds)
    if format == "json":
        return json_line(run, {"atoms": found.atoms, "worlds": [w._asdict() for w in found]})
    return headed(run, f"{found}\n")
