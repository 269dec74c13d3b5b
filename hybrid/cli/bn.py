"""`hybrid bn FILE...`: the ground program as a Bayesian network."""

from typing import Annotated

import typer

from hybrid.cli.command import Output, Run, mode
from hybrid.formats.export import NetworkFormat


@mode(ignored_flags=["--keep-all", "--hide-builtins"], together=True)
def app(run: Run, format: Annotated[NetworkFormat, typer.Option()] = "internal") -> Output:
    """Print a Bayesian network in which each query and observation is a node."""
    program = run.program
    return run.job(lambda: program.bayesian_network().text(format))
