"""What `hybrid mpe`, `hybrid map` and `hybrid dt` share."""

from typing import Annotated, Any, Literal

import typer

from hybrid.cli.command import Run
from hybrid.cli.text import headed
from hybrid.formats.results import table
from hybrid.tasks.logarithms import exp_text
from hybrid.tasks.optimisation.results import Assignment, Strategy

FormatOption = Annotated[Literal["text", "json"], typer.Option()]
SearchOption = Annotated[
    Literal["exhaustive", "local"],
    typer.Option(
        "-s", "--search", help="A local search is for large models, and may miss the best."
    ),
]


def probability_text(found: Assignment) -> str:
    return exp_text(found.log_probability, 10)


def assignment_json(found: Assignment) -> dict[str, Any]:
    return {
        "atoms": dict(found),
        "probability": found.probability,
        "log_probability": found.log_probability,
    }


def scored_table(run: Run, found: Assignment | Strategy, score: str) -> str:
    if not found.exact:
        run.options.terminal.say("note: a local search found this; it may not be the best")
    rows = table({atom: f"{value:<2d}" for atom, value in found.items()}) if found else ""
    return headed(run, f"{rows}SCORE: {score}\n")
