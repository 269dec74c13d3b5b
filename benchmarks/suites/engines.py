"""`-k auto` beside the better engine, growth with size, and compiled networks beside pyAgrum.

BENCHMARK_NETWORKS may name a directory of .net files to add to the generated network.
"""

import os
import random
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.measure import HYBRID, Row, compared, hybrid, measure, same_values, time_call
from benchmarks.workloads import save_workload
from benchmarks.workloads.networks import random_network
from hybrid import Program

SIZES = [
    *[("grid", 7), ("grid", 16), ("mesh", 7), ("mesh", 8), ("network", 30), ("network", 60)],
    *[("smokers", 16), ("smokers", 50), ("hmm", 1000), ("dice", 60), ("kb", 50_000)],
    *[("pedigree", 300), ("diagnosis", 100), ("bayes", 200), ("grammar", 10), ("heads", 200)],
    *[("negation", 200), ("feeder", 1000), ("closure", 14)],
]
GROWING = {"hmm": 2000, "kb": 30_000}
OBSERVED_NODES = 10


def rows(scratch: Path, seed: int) -> Iterator[Row]:
    for family, size in SIZES:
        yield auto_beside_each_engine(save_workload(scratch, family, size, seed))
    for family, size in GROWING.items():
        small, large = (hybrid(save_workload(scratch, family, n, seed)) for n in (size, 10 * size))
        yield Row(f"{family} {size}", small, "ten times the size", large)
    yield beside_pyagrum(save_network(scratch / "random-500.net", 500, seed), seed)
    if directory := os.environ.get("BENCHMARK_NETWORKS"):
        yield from (beside_pyagrum(path, seed) for path in sorted(Path(directory).glob("*.net")))


def auto_beside_each_engine(model: Path) -> Row:
    auto = hybrid(model)
    runs = {k: measure([*HYBRID, model, "-k", k], 1 + 2 * auto.seconds) for k in ("bdd", "tree")}
    better = min(runs, key=lambda engine: (runs[engine].status != "ok", runs[engine].seconds))
    return compared(model.stem.replace("-", " "), auto, f"-k {better}", runs[better])


def save_network(path: Path, size: int, seed: int) -> Path:
    import pyagrum

    network = pyagrum.BayesNet()
    for number, (values, parents, table) in enumerate(random_network(size, random.Random(seed))):
        network.add(pyagrum.LabelizedVariable(f"x{number}", "", [f"v{v}" for v in range(values)]))
        for parent in parents:
            network.addArc(parent, number)
        for row, chances in table.items():
            network.cpt(number)[{f"x{p}": v for p, v in zip(parents, row, strict=True)}] = chances
    pyagrum.saveBN(network, str(path))
    return path


def beside_pyagrum(path: Path, seed: int) -> Row:
    """Every marginal, for evidence on the same nodes whose values change with each call."""
    import pyagrum

    network = pyagrum.loadBN(str(path))
    nodes = sorted(network.nodes())
    observed = random.Random(seed).sample(nodes, min(OBSERVED_NODES, len(nodes) // 2))
    cases = [_possible_case(network, observed, seed + case) for case in range(6)]
    inference = pyagrum.LazyPropagation(network)
    inference.setEvidence(cases[0])
    compiled = Program.from_file(path).compile()
    atoms = {
        (node, value): f"{network.variable(node).name()}({label})".lower()
        for node in nodes
        for value, label in enumerate(network.variable(node).labels())
    }
    our_cases, their_cases = cycle(cases), cycle(cases)

    def ours() -> Any:
        return compiled.marginals({atoms[seen]: True for seen in next(our_cases).items()})

    def theirs() -> Any:
        inference.updateEvidence(next(their_cases))
        inference.makeInference()
        return [inference.posterior(node) for node in nodes]

    for _ in cases:
        ours()  # compiles for each observed value
    expected = {
        atoms[node, value]: p
        for node, table in zip(nodes, theirs(), strict=True)
        for value, p in enumerate(table.tolist())
    }
    agree = same_values(ours(), expected)
    name = f"{path.stem}, compiled, new evidence"
    return Row(name, time_call(ours, len(cases)), "pyAgrum", time_call(theirs, len(cases)), agree)


def _possible_case(network: Any, observed: list[int], seed: int) -> dict[int, int]:
    rng, values = random.Random(seed), dict[int, int]()
    for node in network.topologicalOrder():
        row = {network.variable(p).name(): values[p] for p in network.parents(node)}
        chances = network.cpt(node)[row]
        values[node] = rng.choices(range(len(chances)), chances)[0]
    return {node: values[node] for node in observed}
