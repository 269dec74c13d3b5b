"""Generated models: `python -m benchmarks.workloads FAMILY SIZE [SEED]` prints one.

Facts come shuffled, as real data does.
"""

import random
from pathlib import Path

from benchmarks.workloads.decisions import projects, sensors, upkeep, viral
from benchmarks.workloads.graphs import (
    ancestors,
    chain,
    closure,
    feeder,
    grid,
    mesh,
    network,
    smokers,
)
from benchmarks.workloads.networks import bayes, diagnosis, hmm, pedigree
from benchmarks.workloads.parts import REACH, chance, edge_facts, lattice, one_of, scale_free
from benchmarks.workloads.programs import dice, faults, grammar, heads, kb, negation, subqueries

__all__ = [
    "FAMILIES",
    "REACH",
    "chance",
    "edge_facts",
    "lattice",
    "one_of",
    "save_workload",
    "scale_free",
    "workload",
]

FAMILIES = {
    family.__name__: family
    for family in (
        *(grid, mesh, network, smokers, feeder, closure, ancestors, chain),
        *(hmm, pedigree, diagnosis, bayes),
        *(dice, kb, grammar, heads, negation, faults, subqueries),
        *(viral, sensors, upkeep, projects),
    )
}


def workload(family: str, size: int, seed: int) -> str:
    return "\n".join(FAMILIES[family](size, random.Random(seed))) + "\n"


def save_workload(directory: Path, family: str, size: int, seed: int) -> Path:
    path = directory / f"{family}-{size}.pl"
    path.write_text(workload(family, size, seed), "utf-8")
    return path
