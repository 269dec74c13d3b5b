"""From grounded examples to the weights that make them likeliest."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.bridge.learning import Observed, WrittenWeight
from hybrid.engines.protocol import EngineName, Floats
from hybrid.errors import HybridError, ImpossibleEvidenceError, InputError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.job import progress, report, stage, warn
from hybrid.parallel import Workers
from hybrid.tasks.compiling import (
    ENGINES,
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
from hybrid.tasks.learning.parameters import NO_HEAD, Parameters, find_parameters
from hybrid.tasks.learning.pooling import pooled
from hybrid.tasks.learning.structures import Structure, find_structures, on_literals

NOTHING_LEFT = 1e-9


@dataclass(frozen=True)
class Settings:
    max_steps: int = 10_000
    tolerance: float = 1e-10
    seed: int = 0
    prior: float = 0.0
    restarts: int = 0
    normalize: bool = False
    leak: float | None = None
    engine: EngineName = "auto"
    jobs: int = 1
    executor: Executor | None = None

    def __post_init__(self) -> None:
        whole, any_number = (Integral, "a whole number"), (Real, "a number")
        kinds = {"max_steps": whole, "restarts": whole, "seed": whole}
        for name, (kind, said) in (kinds | {"tolerance": any_number, "prior": any_number}).items():
            value = getattr(self, name)
            if not (isinstance(value, kind) and 0 <= float(value) < math.inf):
                raise InputError(f"{name} must be {said} that is not negative, not {value!r}")
        if self.engine not in ENGINES:
            raise InputError(f"the engine must be one of {', '.join(ENGINES)}, not {self.engine!r}")
        if self.leak is not None and not (isinstance(self.leak, Real) and 0 <= self.leak <= 1):
            raise InputError(f"leak must be a probability, not {self.leak!r}")

    def leaks(self, examples: Examples) -> list[tuple[int, float]]:
        """The goals that get a probabilistic fact, each with its probability."""
        return [(goal, float(self.leak)) for goal in examples.seen_true()] if self.leak else []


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

    known = (best.informed > 0) & _mentioned(parameters, structures)
    values, touched = _final_values(observed.weights, parameters, objective, best, known, settings)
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


def _mentioned(parameters: Parameters, structures: Sequence[Structure]) -> NDArray[np.bool_]:
    """By parameter, False for the share of an outcome that no observed atom depends on."""
    used = np.zeros(len(parameters.fixed))
    for structure in structures:
        program = structure.problem.program
        used[
            structure.slots[[program.slots[c] + pick for c, pick in program.outcomes.values()]]
        ] = 1
    shares = parameters.shares
    mentions = np.bincount(shares.owners, used[shares.slots], len(shares.groups))
    return np.concatenate([mentions, np.ones(len(parameters.logistics.weights))]) > 0


def _final_values(
    weights: Sequence[WrittenWeight],
    parameters: Parameters,
    objective: Objective,
    point: Point,
    known: NDArray[np.bool_],
    settings: Settings,
) -> tuple[list[float], list[bool]]:
    """Outcomes that the examples cannot tell apart divide their total as if there were no data."""
    neutral = _neutral_values(weights, settings)
    values, touched = neutral.copy(), [False] * len(weights)
    found = zip(objective.weights.tolist(), objective.values(point.vector).tolist(), strict=True)
    groups: dict[int, list[tuple[int, float, bool]]] = defaultdict(list)
    for place, (number, value) in enumerate(found):
        if place < len(parameters.shares.groups):
            groups[parameters.shares.groups[place]].append((number, value, known[place]))
        elif known[place]:
            values[number], touched[number] = value, True
    for members in groups.values():
        heads = [number for number, _, _ in members if number != NO_HEAD]
        unused = max(0.0, (weights[heads[0]].room or 0) - sum(neutral[n] for n in heads))
        pool = {n: unused if n == NO_HEAD else neutral[n] for n, _, sure in members if not sure}
        total, parts = sum(value for n, value, _ in members if n in pool), sum(pool.values())
        for number, value, _ in members[: len(heads)]:
            if number not in pool or len(pool) == 1 or total < NOTHING_LEFT:
                values[number], touched[number] = value, True
            elif not math.isclose(total, parts, rel_tol=1e-12):
                values[number] = total * (pool[number] / parts if parts else 1 / len(pool))
    return values, touched


def _neutral_values(weights: Sequence[WrittenWeight], settings: Settings) -> list[float]:
    """The values without data: the start, or else an equal share of what is left."""
    starts = [None if settings.prior else weight.start for weight in weights]
    values = [start or 0.0 for start in starts]
    disjunctions = defaultdict(list)
    for number, weight in enumerate(weights):
        if weight.room is not None:
            disjunctions[weight.key[0], weight.values, weight.room].append(number)
    for (_, _, room), numbers in disjunctions.items():
        exhaustive = settings.normalize and len(numbers) > 1
        unknown = [number for number in numbers if starts[number] is None]
        left = max(0.0, room - math.fsum(values[number] for number in numbers))
        for number in unknown:
            values[number] = left / (len(unknown) + (not exhaustive))
        total = math.fsum(values[number] for number in numbers)
        if total > room + 1e-12 or (exhaustive and total):
            for number in numbers:
                values[number] *= room / total
    return values
