"""Collections and aggregates over uncertain facts, picks from lists, and facts from CSV."""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import OWN_LIMIT, Row, compared, hybrid, measure, swipl
from benchmarks.peers import problog

LIBRARIES = ":- use_module(library(lists)).\n:- use_module(library(aggregate)).\n"

# The rule for q/1, a size that takes ProbLog seconds, and one beyond it.
COLLECTIONS = {
    "findall and length": ("q(N) :- findall(I, v(I,_), L), length(L, N).", 14, 300),
    "findall and a threshold": ("q(3) :- findall(I, v(I,_), L), length(L, N), N > 3.", 14, 10_000),
    "sum<X>": ("q(sum<X>) :- v(_,X).", 10, 150),
    "avg<X>": ("q(avg<X>) :- v(_,X).", 10, 30),
    "max<I>": ("q(max<I>) :- v(I,_).", 10, 3000),
}
CSV_MODEL = """:- use_module(library(db)).
:- csv_load('links.csv', link).
P::edge(X,Y) :- link(X,Y,P).
near(Z) :- between(1,{sources},X), edge(X,Y), edge(Y,Z).
query(near(_)).
"""


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    def written(name: str, text: str) -> Path:
        (scratch / name).write_text(text, "utf-8")
        return scratch / name

    def beside_problog(name: str, model: Path) -> Row:
        return compared(name, hybrid(model), "ProbLog", problog(model))

    for name, (rule, small, large) in COLLECTIONS.items():
        for size in (small, large):
            model = written("collect.pl", f"{LIBRARIES}{_facts(size, seed)}{rule}\nquery(q(_)).\n")
            title = f"{name}, {size:,} facts"
            yield beside_problog(title, model) if size == small else Row(title, hybrid(model))

    pick = "q(Y) :- numlist(1,35,L), select_uniform(a,L,_,R), select_uniform(b,R,Y,_)."
    yield beside_problog("two picks from 35", written("pick.pl", f"{LIBRARIES}{pick} query(q(_))."))

    for count, sources in ((100_000, 1), (100_000, 100), (1_000_000, 1)):
        table = _links(count, seed)
        written("links.csv", table)
        model = written("links.pl", CSV_MODEL.format(sources=sources))
        yield beside_problog(f"CSV, {count:,} rows, two steps from {sources}", model)
    script = "import sys, hybrid; hybrid.Program.from_file(sys.argv[1]).marginals()"
    in_python = measure([sys.executable, "-c", script, model], OWN_LIMIT)
    yield Row(f"CSV, {count:,} rows, in Python", in_python)
    goal = (
        "use_module(library(hybrid)), current_prolog_flag(argv, [File]), load_model(File, Model),"
        "forall(prob(Model:near(_), _), true)"
    )
    in_prolog = swipl(goal, model)
    yield Row(f"CSV, {count:,} rows, in Prolog", in_prolog)
    written("links.csv", table.replace(",", ";").replace(".", ","))
    yield Row(f"CSV, {count:,} rows with decimal commas", hybrid(model))
    written("links.csv", re.sub(r"(?m)^(\d+),(\d+)", r"user\1,user\2", table))
    written("links.pl", CSV_MODEL.replace("between(1,{sources},X)", "X = user1"))
    yield beside_problog(f"CSV, {count:,} rows of names, two steps from 1", model)


def _facts(count: int, seed: int) -> str:
    chance = random.Random(seed)
    scale = min(1, 30 / count)
    return "".join(
        f"{chance.uniform(0.1, 0.9) * scale:.5f}::v({number},{chance.randint(1, 6)}).\n"
        for number in range(count)
    )


def _links(count: int, seed: int) -> str:
    chance, nodes = random.Random(seed), count // 5
    lines = (
        f"{number % nodes},{chance.randrange(nodes)},{chance.uniform(0.1, 0.9):.4f}\n"
        for number in range(count)
    )
    return "".join(["source,target,p\n", *lines])
