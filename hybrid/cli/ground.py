"""`hybrid ground FILE...`: the relevant ground program."""

from typing import Annotated

import typer

from hybrid.cli.command import Output, Run, mode
from hybrid.cli.text import warn_of_no_query
from hybrid.formats.export import GroundFormat


@mode(
    ignored_flags=[
        *["--transform-nnf", "--keep-all", "--keep-duplicates", "--any-order", "--hide-builtins"],
        *["--propagate-evidence", "--propagate-weights", "--compact", "--noninterpretable"],
    ],
    together=True,
)
def app(
    run: Run,
    format: Annotated[GroundFormat, typer.Option()] = "pl",
    break_cycles: Annotated[
        bool, typer.Option("--break-cycles", help="Rewrite cycles away; cnf always does.")
    ] = False,
) -> Output:
    """Print the ground clauses that the queries and the evidence need."""
    program = run.program
    text = run.job(lambda: program.ground(format=format, break_cycles=break_cycles))
    if not text:
        warn_of_no_query(run)
    return text
