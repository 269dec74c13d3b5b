"""From grounded examples to the weights that make them likeliest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from hybrid.bridge.learning import Observed, WrittenWeight
from hybrid.engines.protocol import Floats
from hybrid.errors import HybridError, ImpossibleEvidenceError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.job import progress, report, stage, warn
from hybrid.parallel import Workers
from hybrid.tasks.compiling import (
    compile_grounding,
    impossible_evidence,
    listed,
    naming_cycles,
    observations,
)
from hybrid.tasks.learning.examples import Examples, Sightings
from hybrid.tasks.learning.expectation import Cases, expect
from hybrid.tasks.learning.fitting import climb
from hybrid.tasks.learning.objective import Objective, Point
from hybrid.tasks.learning.parameters import Parameters, find_parameters
from hybrid.tasks.learning.pooling import pooled
from hybrid.tasks.learning.settings import Settings
from hybrid.tasks.learning.structures import find_structures, on_literals
from hybrid.tasks.learning.untouched import final_values, mentioned


class Fit(NamedTuple):
    weights: list[WrittenWeight]
    values: list[float]
    touched: list[bool]
    """False for a weight about which the examples say nothing."""
    history: list[float]
    """The log-likelihood at the start and after each step, in the best run."""
    leaks: list[str]
    """The facts that were added to the model."""

    def shown(self) -> list[int]:
        """The weights' numbers, but for those that stand only for values that nothing reached."""
        reached = {weight.key[:2] for weight in self.weights if weight.values is not None}
        return [
            number
            for number, weight in enumerate(self.weights)
            if weight.values is not None or weight.key[:2] not in reached
        ]


def learn(observed: Observed, examples: Examples, settings: Settings) -> Fit:
    if not observed.weights:
        raise ModelError(
            "the model has no weight to learn",
            hint="write t(_) in the place of a probability, as in `t(_)::rain.`",
        )
    parameters = find_parameters(observed.grounding, observed.weights, settings.normalize)
    objective = Objective(parameters, observed.weights, settings.prior)
    rng = np.random.default_rng(settings.seed)
    probe = objective.table(objective.start(rng, as_written=False))
    grounding = _with_table(observed.grounding, parameters, probe)
    with stage("merging the examples") as sizes, naming_cycles(grounding):
        seen = _on_ground_atoms(observed, examples.sightings)
        structures, impossible = find_structures(
            grounding.program, parameters, seen, examples.counts
        )
        sizes.append(f"{sum(len(each.counts) for each in structures):,} cases")
        sizes.append(f"{len(structures):,} structures")

    cases = Cases(pooled(structures), probe, settings.engine)
    with stage("learning"), Workers(cases, jobs=settings.jobs, executor=settings.executor) as pool:

        def evaluate(vector: Floats) -> Point:
            return objective.point(vector, expect(pool, cases, objective.table(vector)))

        def begin(run: int) -> Point:
            vector = objective.start(rng, as_written=run == 0)
            expected = expect(pool, cases, objective.table(vector))
            if refused := [*impossible.tolist(), *expected.impossible]:
                raise _impossible(grounding, observed, examples, min(refused), settings)
            return objective.point(vector, expected)

        runs = (
            _run(objective, evaluate, begin(run), settings, run)
            for run in range(settings.restarts + 1)
        )
        best, history = max(runs, key=lambda run: run[0].value)

    known = (best.informed > 0) & mentioned(parameters, structures)
    values, touched = final_values(observed.weights, parameters, objective, best, known, settings)
    leaks = (
        f"{leak!r}::{text}"
        for goal, leak in settings.leaks(examples)
        for text, _ in observed.instances[goal]
    )
    fit = Fit(observed.weights, values, touched, history, list(dict.fromkeys(leaks)))
    idle = [observed.weights[number] for number in fit.shown() if not touched[number]]
    if idle:
        names = listed([f"{weight.label}::{weight.head}" for weight in idle])
        message = f"the examples say nothing about {names}, which {_was(idle)} not learnt"
        warn(str(HybridError(message, grounding.positions(*(w.place for w in idle[:3])))))
    return fit


def _was(several: Sequence[object]) -> str:
    return "were" if len(several) > 1 else "was"


def _run(
    objective: Objective,
    evaluate: Callable[[Floats], Point],
    point: Point,
    settings: Settings,
    run: int,
) -> tuple[Point, list[float]]:
    history, informed, gains = [point.log_likelihood], point.informed, []
    name = f"run {run + 1}, " if settings.restarts else ""
    for new in islice(climb(objective, evaluate, point, settings.tolerance), settings.max_steps):
        history.append(new.log_likelihood)
        gains.append(new.value - point.value)
        point, informed = new, informed + new.informed
        message = f"{name}step {len(gains)}: log-likelihood {point.log_likelihood:.12g}"
        report(message)
        progress(message, (run + _share_done(gains, settings)) / (settings.restarts + 1))
    return point._replace(informed=informed), history


def _share_done(gains: list[float], settings: Settings) -> float:
    """By the steps, or by the digits of the way from the first gain to the tolerance."""
    goal = max(settings.tolerance, 1e-15)
    first, least = (math.log(max(gain, goal) / goal) for gain in (gains[0], min(gains[-20:])))
    return max(len(gains) / settings.max_steps, 1 - least / first if first else 1)


def _with_table(grounding: Grounding, parameters: Parameters, table: Floats) -> Grounding:
    by_kind = [tuple(table[a:b].tolist()) for a, b in pairwise(parameters.starts.tolist())]
    choices = tuple(map(by_kind.__getitem__, parameters.kinds))
    return replace(grounding, program=replace(grounding.program, choices=choices))


def _on_ground_atoms(observed: Observed, seen: Sightings) -> Sightings:
    """To see a goal is to see each of its instances."""
    sizes = np.array(list(map(len, observed.instances)))
    literals = np.array([literal for _, literal in chain.from_iterable(observed.instances)])
    places = (np.cumsum(sizes) - sizes)[seen.atoms]
    if len(literals) > len(sizes):
        repeats = sizes[seen.atoms]
        places = np.repeat(places - np.cumsum(repeats) + repeats, repeats)
        places += np.arange(len(places))
        seen = seen.where(np.repeat(np.arange(len(repeats)), repeats))
    return on_literals(seen, literals[places])


def _impossible(
    grounding: Grounding, observed: Observed, examples: Examples, example: int, settings: Settings
) -> HybridError:
    seen = examples.sightings.where(examples.sightings.examples == example)
    # A root's place is its goal's number here, since looking for it in the file takes time.
    roots = [
        Root(text if sign > 0 else f"\\+{text}", sign * literal, goal, None)
        for goal, sign in zip(seen.atoms.tolist(), seen.signs.tolist(), strict=True)
        for text, literal in observed.instances[goal]
    ]
    grounding = replace(grounding, locate=lambda goal: examples.position(example, goal))
    try:
        observations(grounding, roots)
        compiled = compile_grounding(grounding, [], [r.literal for r in roots], settings.engine)
        error = impossible_evidence(grounding, compiled, grounding.program.weights, roots)
    except ImpossibleEvidenceError as contradiction:
        error = contradiction
    hint = "no weights can explain it: correct the example, or give the model a cause for it"
    return ImpossibleEvidenceError(
        error.message.replace("the evidence", examples.name(example), 1),
        list(dict.fromkeys(error.positions)),
        hint + "; under normalize, a disjunction always picks a head" * settings.normalize,
    )
