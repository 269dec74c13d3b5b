"""`hybrid map FILE...`: the most probable values of the queries."""

from hybrid.cli.command import KnowledgeOption, Output, Run, engine_named, mode
from hybrid.cli.optimisation import (
    FormatOption,
    SearchOption,
    assignment_json,
    probability_text,
    scored_table,
)
from hybrid.cli.text import json_line


@mode(web=True)
def app(
    run: Run,
    search: SearchOption = "exhaustive",
    knowledge: KnowledgeOption = "auto",
    format: FormatOption = "text",
) -> Output:
    """Print the values of the queries that together are most probable, given the evidence."""
    program = run.program
    found = run.job(lambda: program.map(search=search, engine=engine_named(knowledge)))
    if format == "json":
        return json_line(run, {**assignment_json(found), "exact": found.exact})
    return scored_table(run, found, probability_text(found))
