"""The most probable values of the queries, with all else summed out."""

from dataclasses import replace

from hybrid.engines.optimum.assignment import best_values
from hybrid.engines.protocol import EngineName
from hybrid.errors import ModelError
from hybrid.ground.grounding import Grounding
from hybrid.job import stage
from hybrid.tasks.compiling import naming_cycles, observations
from hybrid.tasks.marginals import marginals
from hybrid.tasks.optimisation.results import Assignment, Search, begin_search


def best_assignment(
    grounding: Grounding, search: Search = "exhaustive", engine: EngineName = "auto"
) -> Assignment:
    exact = begin_search(search)
    if not grounding.queries:
        raise ModelError(
            "there is no query to find a value for",
            hint="name each atom with `query(ATOM).`; `hybrid mpe` gives a whole world",
        )
    log_evidence = marginals(replace(grounding, queries=()), engine).log_evidence
    queries = [query.literal for query in grounding.queries]
    evidence = observations(grounding, grounding.evidence)
    with stage("search"), naming_cycles(grounding):
        log_joint, values = best_values(grounding.program, queries, evidence, engine, exact)
    named = {query.text: values[query.literal] for query in grounding.queries}
    return Assignment(named, log_joint - log_evidence, exact)
