"""The decisions with the highest expected utility. All are taken before anything is seen."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from hybrid.engines.optimum.strategy import best_strategy
from hybrid.engines.optimum.utility import DecisionProblem
from hybrid.engines.protocol import EngineName
from hybrid.errors import ModelError
from hybrid.ground.grounding import Grounding, Origin
from hybrid.ground.program import Literal, Outcome
from hybrid.job import stage, warn
from hybrid.tasks.compiling import listed, naming_cycles, observations
from hybrid.tasks.marginals import marginals
from hybrid.tasks.optimisation.results import Search, Strategy, begin_search

LARGEST_UTILITY = 1e150


def best_decisions(
    grounding: Grounding, search: Search = "exhaustive", engine: EngineName = "auto"
) -> Strategy:
    """The grounding must have names and utilities."""
    exact = begin_search(search)
    problem = decision_problem(grounding)
    # Each option has some weight in the program, so this fails only if every strategy does.
    marginals(replace(grounding, queries=()), engine)
    with stage("search") as sizes, naming_cycles(grounding):
        sizes.append(f"{len(problem.decisions):,} decisions")
        utility, picks = best_strategy(problem, engine, exact)
    return Strategy(_named(grounding, picks), utility + 0.0, exact)


def decision_problem(grounding: Grounding) -> DecisionProblem:
    if not grounding.utilities:
        warn("nothing has a utility\nhint: give one with `utility(GOAL, NUMBER).`")
    utilities: dict[Literal, float] = defaultdict(float)
    for root, value in grounding.utilities:
        if math.isnan(value) or abs(value) > LARGEST_UTILITY:
            raise ModelError(
                f"the utility of {root.text} is {value}; the limit is ±{LARGEST_UTILITY:g}",
                grounding.positions(root.place),
                "evidence on the decisions rules a strategy out altogether",
            )
        utilities[root.literal] += value
    decisions = {
        choice: _options(grounding, origin)
        for choice, origin in enumerate(grounding.origins)
        if "?" in origin.labels
    }
    evidence = observations(grounding, grounding.evidence)
    return DecisionProblem(grounding.program, decisions, dict(utilities), evidence)


def _options(grounding: Grounding, origin: Origin) -> list[int]:
    if None in origin.labels:
        raise ModelError(
            f"a disjunction mixes decisions and probabilities: {listed(origin.heads)}",
            grounding.positions(origin.place),
            "mark all of its heads with `?::`, or none",
        )
    return [1, 0] if len(origin.heads) == 1 else list(range(len(origin.heads)))


def _named(grounding: Grounding, picks: Mapping[int, int]) -> dict[str, bool]:
    """Several decisions can have one head. They get a line each only if one would not tell all."""
    by_head: dict[str, list[Outcome]] = defaultdict(list)
    for choice in sorted(picks):
        for pick, head in enumerate(grounding.origins[choice].heads):
            by_head[head].append(Outcome(choice, pick))
    program = grounding.program
    units = (body[0] for dnf in program.rules for body in dnf if len(body) == 1)
    unconditional = set(map(program.outcomes.get, units))
    values = {}
    for head, outcomes in by_head.items():
        taken = [outcome for outcome in outcomes if picks[outcome.choice] == outcome.pick]
        if len(taken) in (0, len(outcomes)) or not unconditional.isdisjoint(taken):
            values[head] = bool(taken)
            continue
        numbered = {f"{head}#{number}": outcome for number, outcome in enumerate(outcomes, 1)}
        values.update({name: outcome in taken for name, outcome in numbered.items()})
        origins = (grounding.origins[outcome.choice] for outcome in outcomes)
        places = [" ".join(map(str, grounding.positions(origin.place))) for origin in origins]
        meanings = listed([f"{name} ({at})" for name, at in zip(numbered, places, strict=True)])
        warn(f"{head} is decided anew for each instance of its rules: {meanings}")
    return values
