"""`hybrid mpe FILE...`: the most probable world."""

from typing import Annotated, Any

import typer

from hybrid.cli.command import KnowledgeOption, Output, Run, engine_named, mode
from hybrid.cli.optimisation import FormatOption, assignment_json, probability_text
from hybrid.cli.text import SEPARATOR, headed, json_line
from hybrid.tasks.optimisation.results import BestWorld
from hybrid.tasks.optimisation.worlds import MOST_WORLDS


@mode(ignored_flags=["--use-semiring", "--use-maxsat"], ignored_options=["--solver"], web=True)
def app(
    run: Run,
    full: Annotated[
        bool, typer.Option("--full", help="Show the atoms that ordinary rules derive too.")
    ] = False,
    free_queries: Annotated[
        bool, typer.Option("--free-queries", help="Only report the queries; they need not hold.")
    ] = False,
    least: Annotated[
        bool, typer.Option("--minpe", help="Find the least probable world that is possible.")
    ] = False,
    top: Annotated[
        int, typer.Option(min=1, max=MOST_WORLDS, metavar="K", help="Print the K best worlds.")
    ] = 1,
    knowledge: KnowledgeOption = "auto",
    format: FormatOption = "text",
) -> Output:
    """Print the most probable world in which the evidence and the queries hold."""
    program, engine = run.program, engine_named(knowledge)
    worlds = run.job(
        lambda: program.best_worlds(
            top, free_queries=free_queries, full=full, least=least, engine=engine
        )
    )
    if format == "json":
        return json_line(run, {"worlds": list(map(_world_json, worlds))})
    return headed(run, SEPARATOR.join(map(world_text, worlds)))


def world_text(world: BestWorld) -> str:
    """One literal a line, and then the probability."""
    lines = [atom if value else f"\\+{atom}" for atom, value in world.items()]
    for head, instead_of, position in world.departures:
        clause = f"line {position.line}" if position else "a clause"
        picked, best = head or "no head", instead_of or "no head"
        lines.append(f"% {clause} picks {picked}; in the best world, {best}")
    return "\n".join([*lines, f"% Probability: {probability_text(world)}\n"])


def _world_json(world: BestWorld) -> dict[str, Any]:
    departures = [
        {"head": head, "instead_of": instead_of, "line": position and position.line}
        for head, instead_of, position in world.departures
    ]
    return {**assignment_json(world), "departures": departures}
