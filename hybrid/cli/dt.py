"""`hybrid dt FILE...`: the decisions with the highest expected utility."""

from hybrid.cli.command import KnowledgeOption, Output, Run, engine_named, mode
from hybrid.cli.optimisation import FormatOption, SearchOption, scored_table
from hybrid.cli.text import json_line


@mode(web=True)
def app(
    run: Run,
    search: SearchOption = "exhaustive",
    knowledge: KnowledgeOption = "auto",
    format: FormatOption = "text",
) -> Output:
    """Print the decisions with the highest expected utility, given the evidence."""
    program = run.program
    found = run.job(lambda: program.dt(search=search, engine=engine_named(knowledge)))
    if format == "json":
        content = {"decisions": dict(found), "utility": found.utility, "exact": found.exact}
        return json_line(run, content)
    return scored_table(run, found, str(float(f"{found.utility:.12g}")))
