"""The command line: `hybrid [MODE] FILE...`. Each mode is a module with a Typer `app`."""

import gc
import sys
from importlib import import_module

MODES = {
    "prob": "the probability of each query (the default)",
    "mpe": "the most probable world",
    "map": "the most probable values of the queries",
    "dt": "the decisions with the highest expected utility",
    "sample": "random worlds, or estimates from them",
    "bounds": "guaranteed bounds, for models too hard for exact inference",
    "lfi": "learn the probabilities from examples",
    "explain": "the proofs of each query, and which facts matter",
    "worlds": "the table of possible worlds",
    "ground": "the relevant ground program",
    "bn": "the ground program as a Bayesian network",
    "shell": "ask questions interactively",
    "install-pack": "make library(hybrid) available to your own swipl",
}


def main() -> None:
    gc.set_threshold(200_000, 100)  # modules and ground programs are many objects, and no garbage
    arguments, mode, name = sys.argv[1:], "prob", "hybrid"
    if arguments and arguments[0] in MODES:
        mode = arguments.pop(0)
        name = f"hybrid {mode}"
    import_module(f"hybrid.cli.{mode.replace('-', '_')}").app(arguments, prog_name=name)
