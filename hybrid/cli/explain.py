"""`hybrid explain`."""

from typing import Annotated, Literal

import typer

from hybrid.cli.command import KnowledgeOption, Output, Run, engine_named, mode
from hybrid.cli.text import headed, json_line, warn_of_no_query
from hybrid.errors import InputError


@mode(web=True)
def app(
    run: Run,
    proofs: Annotated[
        int, typer.Option("-n", "--proofs", min=0, help="The most proofs to list for a query.")
    ] = 10,
    everything: Annotated[
        bool, typer.Option("--all", help="List every proof, influence and clause.")
    ] = False,
    queries: Annotated[
        list[str] | None,
        typer.Option("-q", "--query", metavar="GOAL", help="Explain this, not the model's own."),
    ] = None,
    format: Annotated[Literal["text", "json", "dot", "svg", "html"], typer.Option()] = "text",
    picture: Annotated[
        Literal["sld", "graph", "bdd"],
        typer.Option(help="For dot and svg: the SLD tree, the explanation graph or the BDD."),
    ] = "bdd",
    knowledge: KnowledgeOption = "auto",
) -> Output:
    """Print each query's proofs, the facts that matter to it, or why it fails."""
    if format in ("svg", "html") and run.is_one_of_several:
        raise InputError(f"--format {format} shows one model", hint="--combine reads files as one")
    program, say = run.program, run.options.terminal.say
    found = run.job(
        lambda: program.explain(
            queries or None,
            proofs=None if everything else proofs,
            pictures=format not in ("text", "json"),
            engine=engine_named(knowledge),
        )
    )
    drawn = sum(bool(each.pictures) for each in found.values())
    if not found:
        warn_of_no_query(run)
    elif 0 < drawn < len(found) and format != "html":
        say(f"warning: only {drawn} of {len(found)} queries are drawn\nhint: pick with --query")
    if skipped := sum(each.is_skipped for each in found.values()):
        say(
            f"warning: {skipped:,} of {len(found):,} queries get only their probability\n"
            "hint: those named with --query are always explained"
        )
    if format == "json":
        return json_line(run, found.to_dict())
    text = run.job(lambda: found.written(format, picture))
    return headed(run, text) if format == "text" else text
