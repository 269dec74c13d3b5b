"""Run suites, and print a Markdown table for each.

A suite is a module of benchmarks/suites/ with `rows(scratch: Path, seed: int) -> Iterator[Row]`.
"""

import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import suites
from benchmarks.measure import Row

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def cells(row: Row) -> list[str]:
    at_least = ">" if row.theirs and row.theirs.status == "timeout" else ""
    ratio = "" if row.ratio is None else f"{at_least}{row.ratio:,.{int(row.ratio < 20)}f}x"
    answers = {True: "same", False: "DIFFER", None: ""}[row.agree]
    return [row.workload, str(row.ours), row.peer, str(row.theirs or ""), ratio, answers]


def main(
    names: Annotated[list[str] | None, typer.Argument(help=f"Out of {', '.join(SUITES)}.")] = None,
    seed: int = 7,
) -> None:
    """Time Hybrid and its peers on generated workloads. Fails if any answers differ."""
    if unknown := set(names or ()) - set(SUITES):
        raise typer.BadParameter(f"there is no suite {', '.join(unknown)}")
    differences = 0
    for name in names or SUITES:
        print(f"\n### {name}\n\n| Workload | Hybrid | Peer | Its time | Ratio | Answers |")
        print("|---|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as scratch:
            for row in import_module(f"benchmarks.suites.{name}").rows(Path(scratch), seed):
                print(f"| {' | '.join(cells(row))} |", flush=True)
                differences += row.agree is False
    raise typer.Exit(min(differences, 1))


if __name__ == "__main__":
    typer.run(main)
