"""Marginals for a few queries at a time, where one tree for all of them is too wide.

A query depends only on its own ancestors and the evidence's, and they may be far narrower.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from hybrid import job
from hybrid.engines.protocol import Evidence, Marginals, Problem
from hybrid.engines.tree.search import TreeSearch
from hybrid.ground.graph import components
from hybrid.ground.program import Atom

_GROUP_SECONDS = 0.3
"""A group of queries that is predicted to take longer is halved."""


def marginals_apart(problem: Problem, weights: Sequence[float], evidence: Evidence) -> Marginals:
    """For two or more queries. Raises a `LimitError` if one is too hard even alone."""
    asked = set(problem.queries)
    in_order = chain.from_iterable(components(problem.program.rules, problem.queries))
    *earlier, last = (atom for atom in in_order if atom in asked)
    groups = [earlier, [last]]  # the last depends on most, so with it a refusal comes early
    found: dict[Atom, float] = {}
    while groups:
        job.progress("answering the queries in groups", len(found) / len(asked))
        group = groups.pop()
        search = TreeSearch(replace(problem, queries=tuple(group), observed=(*evidence,)), evidence)
        if search.seconds > _GROUP_SECONDS and len(group) > 1:
            groups += group[: len(group) // 2], group[len(group) // 2 :]
            continue
        search.improve()
        log_evidence, probabilities = search.build().marginals(weights, evidence)
        found.update(zip(group, probabilities, strict=True))
    return Marginals(log_evidence, [found[query] for query in problem.queries])
