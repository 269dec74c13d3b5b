"""`hybrid FILE...`: the default mode."""

from typing import Annotated, Literal

import typer

from hybrid.cli import MODES
from hybrid.cli.command import JobsOption, KnowledgeOption, Output, Run, engine_named, mode
from hybrid.cli.text import headed, json_line, warn_of_no_query
from hybrid.formats.results import table

_MODE_LINES = "\n".join(f"  {name:14}{purpose}" for name, purpose in MODES.items())


@mode(
    ignored_flags=[
        *["--logspace", "--nologspace", "--propagate-evidence", "--dont-propagate-evidence"],
        *["--propagate-weights", "--profile", "--trace", "-d", "--debug", "-T", "--full-trace"],
        "--symbolic",
    ],
    ignored_options=["--recursion-limit", "--profile-level", "--compile-timeout"],
    web=True,
    epilog=f"\b\nModes, as in `hybrid MODE FILE` and `hybrid MODE --help`:\n{_MODE_LINES}",
)
def app(
    run: Run,
    knowledge: KnowledgeOption = "auto",
    jobs: JobsOption = 1,
    format: Annotated[Literal["text", "prolog", "json"], typer.Option()] = "text",
    convergence: Annotated[
        float, typer.Option("-c", "--convergence", min=0, help="For -k kbest: see `hybrid bounds`.")
    ] = 1e-9,
) -> Output:
    """Print the probability of each query, given the evidence."""
    if knowledge == "kbest":
        from hybrid.cli.bounds import report_bounds

        return report_bounds(run, convergence, format)
    program = run.program
    found = run.job(lambda: program.marginals(engine=engine_named(knowledge), jobs=jobs))
    if not found:
        warn_of_no_query(run)
    if format == "json":
        return json_line(run, {"probabilities": dict(sorted(found.items()))})
    if format == "prolog":
        results = (f"problog_result({atom}, {p:.8g}).\n" for atom, p in sorted(found.items()))
        return "".join(results)
    return headed(run, table(found))
