"""Marginals, with the independent parts of a model shared out among workers."""

import math
from concurrent.futures import Executor

from hybrid.engines.compiler import solve_apart
from hybrid.engines.pieces import Sum
from hybrid.engines.protocol import EngineName, Marginals
from hybrid.ground.grounding import Grounding
from hybrid.parallel import Workers
from hybrid.tasks.compiling import known_engine, naming_cycles, observations, problem_for
from hybrid.tasks.marginals import Probabilities, marginals


def marginals_on_workers(
    grounding: Grounding, engine: EngineName, jobs: int, executor: Executor | None
) -> Probabilities:
    queries = [query.literal for query in grounding.queries]
    problem = problem_for(grounding, queries, [seen.literal for seen in grounding.evidence])
    evidence = observations(grounding, grounding.evidence)
    with Workers(None, jobs=jobs, executor=executor) as workers, naming_cycles(grounding):
        log_evidence, values = solve_apart(
            problem, known_engine(engine), evidence, lambda sums: workers.map(_work_out, sums)
        )
    if log_evidence == -math.inf:
        return marginals(grounding, engine)  # naming the conflict takes a compiled model
    return Probabilities(grounding.queries, values, log_evidence)


def _work_out(_: None, each: Sum) -> Marginals:
    return each()
