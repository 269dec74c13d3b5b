"""Learning from partly observed examples, against ProbLog's lfi for the same number of steps."""

import random
import re
import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from benchmarks.measure import OWN_LIMIT, Measurement, Row, hybrid, measure, swipl
from benchmarks.peers import problog
from hybrid import Program

STEPS = "10"
FEW_STEPS = "3"
SEEN = 0.7
"""The share of an example's atoms that is observed."""

type Model = Callable[[Callable[[float], str]], str]
"""Writes a model, with a function that turns a true probability into a label."""


def network(size: int, seed: int) -> Model:
    """A Bayesian network of tables over up to two parents."""

    def text(label: Callable[[float], str]) -> str:
        rng, lines = random.Random(seed), []
        for node in range(size):
            parents = rng.sample(range(max(0, node - 5), node), min(node, 2))
            for signs in product(["", "\\+"], repeat=len(parents)):
                body = ", ".join(f"{sign}x{p}" for sign, p in zip(signs, parents, strict=True))
                lines.append(f"{label(rng.uniform(0.1, 0.9))}::x{node} :- {body or 'true'}.")
            lines.append(f"query(x{node}).")
        return "\n".join(lines)

    return text


def smokers(size: int) -> Model:
    """Friends in a ring, with weights that all of them share."""
    people = " ".join(f"person({n}). friend({n},{(n + 1) % size})." for n in range(size))
    return lambda label: "\n".join(
        [
            people,
            f"{label(0.25)}::stress(X) :- person(X).",
            f"{label(0.35)}::influences(X,Y) :- friend(X,Y).",
            f"{label(0.1)}::ill(X) :- person(X).",
            f"{label(0.5)}::ill(X) :- smokes(X).",
            "smokes(X) :- stress(X).",
            "smokes(X) :- influences(Y,X), smokes(Y).",
            "query(smokes(X)) :- person(X). query(ill(X)) :- person(X).",
        ]
    )


def lesson(scratch: Path, model: Model, count: int, seed: int) -> tuple[Path, Path]:
    """The model to learn, and examples from the true one."""
    rng, starts = random.Random(seed), random.Random(seed)
    path, examples = scratch / "model.pl", scratch / "examples.ev"
    path.write_text(model(lambda _: f"t({starts.uniform(0.3, 0.7):.2f})"))
    with examples.open("w") as file:
        for world in Program(model(lambda p: f"{p:.3f}")).sample(count, seed=seed):
            seen = [(atom, value) for atom, value in world.items() if rng.random() < SEEN]
            file.writelines(f"evidence({atom},{str(value).lower()}).\n" for atom, value in seen)
            file.write("---\n")
    return path, examples


def printed(run: Measurement) -> tuple[list[float], str]:
    """The weights and the number of steps."""
    found = re.search(r"^\S+ \[(.*?)\] \[.*\] (\d+)$", run.output, re.MULTILINE)
    return ([float(weight) for weight in found[1].split(",")], found[2]) if found else ([], "no")


def is_as_likely(
    model: Path, examples: Path, ours: Measurement, theirs: Measurement
) -> bool | None:
    """The two take different steps, so the test is that ours end no lower."""
    if theirs.status != "ok" or ours.status != "ok":
        return None
    weights = iter(printed(theirs)[0])
    text = re.sub(r"\bt\([\d.]+\)::", lambda _: f"t({next(weights)})::", model.read_text())
    score = Program(text).learn(examples, max_steps=0).log_likelihood
    return float(ours.output.split()[0]) >= score * (1 + 1e-4)


def through_other_doors(model: Path, examples: Path) -> Iterator[tuple[str, Measurement]]:
    script = "import hybrid, sys; hybrid.Program.from_file(sys.argv[1]).learn(sys.argv[2], "
    script += f"max_steps={STEPS})"
    yield "Python", measure([sys.executable, "-c", script, model, examples], OWN_LIMIT)
    goal = "use_module(library(hybrid)), current_prolog_flag(argv, Words), append(_, [F, E], Words)"
    goal += f", load_model(F, M), lfi(M:E, _, [max_steps({STEPS})])"
    yield "Prolog", swipl(goal, model, examples)


def against_problog(name: str, files: tuple[Path, Path]) -> Row:
    ours, theirs = hybrid("lfi", *files, "-n", STEPS), problog("lfi", *files, "-n", STEPS)
    title = f"{name}, {printed(ours)[1]} steps"
    return Row(title, ours, "ProbLog", theirs, is_as_likely(*files, ours, theirs))


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    for name, model in {"network of 8": network(8, seed), "4 smokers": smokers(4)}.items():
        # ProbLog finishes the smaller one within its limit, so that the answers can be compared.
        yield against_problog(f"{name}, 100 examples", lesson(scratch, model, 100, seed))
        files = lesson(scratch, model, 1000, seed)
        yield (row := against_problog(f"{name}, 1,000 examples", files))
        for door, run in through_other_doors(*files):
            yield Row(f"the same, from {door}", run, "ProbLog", row.theirs)
    for name, model in {"network of 20": network(20, seed), "8 smokers": smokers(8)}.items():
        for count in (10_000, 100_000):
            arguments: list[str | Path] = [
                "lfi",
                *lesson(scratch, model, count, seed),
                "-n",
                FEW_STEPS,
            ]
            yield Row(f"{name}, {count:,} examples, {FEW_STEPS} steps", hybrid(*arguments))
        yield Row("the same, --jobs 2", hybrid(*arguments, "--jobs", "2"))
