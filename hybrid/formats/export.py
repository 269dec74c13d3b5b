"""The ground program and its Bayesian network, for people and for other tools."""

from collections.abc import Collection
from typing import Any, Literal, get_args

from hybrid.errors import InputError, InstallationError, LimitError
from hybrid.formats import cnf, graphviz, ground
from hybrid.formats.bayes import WRITERS
from hybrid.ground.bayes import Network
from hybrid.ground.grounding import Grounding
from hybrid.ground.listing import Listing
from hybrid.tasks.export import as_network, relevant_clauses

GroundFormat = Literal["pl", "dot", "svg", "cnf", "internal"]
NetworkFormat = Literal["internal", "hugin", "xdsl", "uai08", "dot"]

MAX_DRAWN = 5000
"""Literals in a picture. Graphviz needs minutes for more."""


def ground_text(grounding: Grounding, format: GroundFormat, break_cycles: bool) -> str:
    _check_format(format, get_args(GroundFormat))
    found = relevant_clauses(grounding, break_cycles or format == "cnf")
    if format == "svg":
        return _picture(found)
    writers = {"pl": ground.source, "dot": ground.graph, "cnf": cnf.dimacs}
    return "".join(writers.get(format, ground.numbered)(found))


def _picture(found: Listing) -> str:
    size = sum(len(clause.heads) + len(clause.body) for clause in found.clauses)
    if size > MAX_DRAWN:
        raise LimitError(
            f"the ground program has {size:,} literals, and a picture's limit is {MAX_DRAWN:,}",
            hint="ask fewer queries, or take the dot format to Graphviz's sfdp",
        )
    return graphviz.svg("".join(ground.graph(found)))


def _check_format(format: str, known: Collection[str]) -> None:
    if format not in known:
        raise InputError(f"the format must be one of {', '.join(known)}, not {format!r}")


class BayesianNetwork(Network):
    """`nodes` has each node's name, states, parents and table, and `evidence` what was observed."""

    def text(self, format: NetworkFormat = "internal") -> str:
        _check_format(format, WRITERS)
        return "".join(WRITERS[format](self))

    def to_pyagrum(self) -> Any:
        """A `pyagrum.BayesNet`, with the same names and no digit lost."""
        try:
            import pyagrum
        except ImportError:
            raise InstallationError(
                "pyAgrum is not installed", hint="pip install pyagrum"
            ) from None
        result = pyagrum.BayesNet()
        for number, (name, states, parents, table) in enumerate(self.nodes):
            result.add(pyagrum.LabelizedVariable(name, "", list(states)), number)
            for parent in reversed(parents):  # a table's first variable varies fastest
                result.addArc(parent, number)
            result.cpt(number).fillWith([chance for row in table for chance in row])
        return result

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<BayesianNetwork of {len(self.nodes):,} nodes>"


def bayesian_network(grounding: Grounding) -> BayesianNetwork:
    built = as_network(grounding)
    return BayesianNetwork(built.nodes, built.atoms, built.evidence)
