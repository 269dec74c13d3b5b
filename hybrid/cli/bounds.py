"""`hybrid bounds`: guaranteed bounds that tighten with time."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Annotated, Literal

import typer

from hybrid.cli.command import Output, Run, mode
from hybrid.cli.text import headed, json_line, warn_of_no_query
from hybrid.errors import TimeLimitError
from hybrid.formats.results import table
from hybrid.tasks.intervals import last_in_time


@mode(ignored_options=["-k", "--knowledge"])
def app(
    run: Run,
    convergence: Annotated[
        float, typer.Option("-c", "--convergence", min=0, help="Stop when no interval is wider.")
    ] = 1e-9,
    format: Annotated[Literal["text", "prolog", "json"], typer.Option()] = "text",
) -> Output:
    """Print a lower and an upper bound for each query. -t and Ctrl-C give the best so far."""
    return report_bounds(run, convergence, format)


def report_bounds(run: Run, convergence: float, format: str) -> str:
    improving = run.program.iter_bounds(convergence=convergence)
    found = last_in_time(improving, run.job, (TimeLimitError, KeyboardInterrupt))
    if not found:
        warn_of_no_query(run)
    if found.width > max(convergence, 0.5):
        run.options.terminal.say(
            "note: these bounds are wide; `hybrid sample --estimate` may tell more"
        )
    if format == "json":
        return json_line(run, {"bounds": dict(sorted(found.items()))})
    ends = {
        atom: (_rounded(low, ROUND_FLOOR), _rounded(high, ROUND_CEILING))
        for atom, (low, high) in sorted(found.items())
    }
    if format == "prolog":
        return "".join(f"problog_result({atom}, {a}, {b}).\n" for atom, (a, b) in ends.items())
    return headed(run, table({atom: " .. ".join(pair) for atom, pair in ends.items()}))


def _rounded(value: float, direction: str) -> str:
    """Outwards to eight digits, once the noise of floating point is gone."""
    return f"{float(Context(prec=8, rounding=direction).plus(Decimal(f'{value:.13g}'))):.8g}"
