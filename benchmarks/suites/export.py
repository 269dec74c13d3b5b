"""Ground programs and Bayesian networks beside ProbLog's, and what the compact forms cost."""

import random
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.measure import (
    OWN_LIMIT,
    Measurement,
    Row,
    hybrid,
    measure,
    printed_table,
    same_values,
    swipl,
)
from benchmarks.peers import problog
from benchmarks.workloads import chance, save_workload
from hybrid import Program

PYTHON = "import sys, hybrid; print(hybrid.Program.from_file(sys.argv[1]).ground())"
PROLOG = """use_module(library(hybrid)), current_prolog_flag(argv, [File]), load_model(File, M),
    ground_text(M:declared, Text), write(Text)"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    yield from ground_programs(scratch, seed)
    yield from networks(scratch, seed)
    yield from compact_forms(scratch, random.Random(seed))


def ground_programs(scratch: Path, seed: int) -> Iterator[Row]:
    for family, size, flags in [
        ("mesh", 5, ["--break-cycles"]),
        ("dice", 50, []),
        ("kb", 50_000, []),
    ]:
        model = save_workload(scratch, family, size, seed)
        ours, theirs = hybrid("ground", model, *flags), problog("ground", model, *flags)
        agree = same_answers(ours, theirs) if theirs.status == "ok" else None
        yield Row(" ".join([f"ground, {family} {size}", *flags]), ours, "ProbLog", theirs, agree)
    yield Row("the same from Python", measure([sys.executable, "-c", PYTHON, model], OWN_LIMIT))
    yield Row("the same from swipl", swipl(PROLOG, model))
    mesh = save_workload(scratch, "mesh", 20, seed)
    yield Row("ground, mesh 20 as cnf", hybrid("ground", mesh, "--format", "cnf"))


def same_answers(*grounded: Measurement) -> bool:
    return same_values(*(Program(each.output).marginals() for each in grounded))


def networks(scratch: Path, seed: int) -> Iterator[Row]:
    """ProbLog cannot export a disjunction of several heads, so it gets a model without."""
    model = save_workload(scratch, "grid", 50, seed)
    flags = ["--format", "hugin"]
    yield Row("bn, grid 50", hybrid("bn", model, *flags), "ProbLog", problog("bn", model, *flags))
    model = save_workload(scratch, "pedigree", 300, seed)
    written = hybrid("bn", model, *flags)
    yield Row("bn, pedigree 300", written)
    network = scratch / "pedigree.net"
    network.write_text(written.output, "utf-8")
    yield Row("every marginal of that .net file", hybrid(network))
    coins = scratch / "coins.pl"
    coins.write_text("0.3::heads(I) :- between(1,16,I). query(heads(_)).", "utf-8")
    yield Row("worlds, 65,536 of them", hybrid("worlds", coins))


def bushy_tree(rng: random.Random, leaves: int, parents: list[int]) -> str:
    if leaves == 1:
        return str(chance(rng))
    (test, *others), some = rng.sample(parents, len(parents)), rng.randrange(1, leaves)
    then, otherwise = (bushy_tree(rng, each, others) for each in (some, leaves - some))
    return f"if(p({test}), {then}, {otherwise})"


def compact_forms(scratch: Path, rng: random.Random) -> Iterator[Row]:
    def saved(parents: int, clauses: str, certain: bool = False) -> Path:
        facts = (f"{'' if certain else f'{chance(rng)}::'}p({i}).\n" for i in range(parents))
        path = scratch / "form.pl"
        path.write_text(f"{''.join(facts)}{clauses}\nquery(c).\n", "utf-8")
        return path

    def summands(parents: int) -> list[str]:
        return [f"{rng.uniform(-2, 2)}*p({i})" for i in range(parents)]

    keys = map(", ".join, product(["true", "false"], repeat=12))
    table = ", ".join(f"[{key}]-{chance(rng)}" for key in keys)
    parents = ", ".join(f"p({i})" for i in range(12))
    yield Row("table, 12 parents", hybrid(saved(12, f"c ~ table([{parents}], [{table}]).")))
    for size in (2000, 20_000):
        causes = ", ".join(f"{chance(rng)}/{size}*p({i})" for i in range(size))
        yield Row(
            f"noisy-or, {size} parents", hybrid(saved(size, f"c ~ noisy_or(0.1, [{causes}])."))
        )
    for size in (500, 5000):
        tests = "".join(f"if(p({i}), {chance(rng)}, " for i in range(size))
        yield Row(f"tree, {size} deep", hybrid(saved(size, f"c ~ tree({tests}0.5{')' * size}).")))
    for size in (1000, 10_000):
        model = saved(60, f"c ~ tree({bushy_tree(rng, size, list(range(60)))}).")
        yield Row(f"tree, {size} leaves over 60 parents", hybrid(model))
    for size, kind in ((20, "uncertain"), (30, "uncertain"), (5000, "certain")):
        model = saved(size, f"c ~ logistic({' + '.join(summands(size))}).", kind == "certain")
        yield Row(f"logistic, {size} {kind} parents", hybrid(model))

    size, terms = 9, summands(9)
    model = saved(size, f"c ~ logistic({' + '.join(terms)}).")
    ours, facts = hybrid(model), model.read_text("utf-8").partition("c ~")[0]
    counts = "".join(f"count(p({i}), N{i}), " for i in range(size))
    total = " + ".join(terms).replace("*p(", "*N").replace(")", "")
    model.write_text(
        f"{facts}count(G, 1) :- call(G).\ncount(G, 0) :- \\+call(G).\n"
        f"P::c :- {counts}P is 1/(1 + exp(-({total}))).\nquery(c).\n",
        "utf-8",
    )
    theirs = problog(model)
    tables = (printed_table(run.output) for run in (ours, theirs))
    agree = same_values(*tables) if theirs.status == "ok" else None
    yield Row(f"logistic, {size} parents", ours, "ProbLog, spelt out", theirs, agree)
