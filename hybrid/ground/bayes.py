"""A Bayesian network, as it is read from a file or written to one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from hybrid.errors import LimitError

TRUTH_VALUES = ("0", "1")
MAX_CELLS = 50_000_000
"""In all the tables together."""

type Row = Sequence[float]


class Node(NamedTuple):
    name: str
    states: tuple[str, ...]
    parents: tuple[int, ...]
    """Their places in the network, which are before this node's."""
    table: Sequence[Row]
    """A distribution for each combination of the parents' states; the last varies fastest."""


@dataclass(frozen=True)
class Network:
    nodes: Sequence[Node]
    """Each query and observation has a node of its name, whose state "1" means true."""
    atoms: Mapping[str, tuple[int, int]]
    """The node and the state that stand for each of the user's atoms."""
    evidence: Mapping[str, bool]


def check_cells(cells: int, hint: str = "ask fewer queries") -> None:
    if cells > MAX_CELLS:
        raise LimitError(f"the network's tables pass the limit of {MAX_CELLS:,} cells", hint=hint)


def unused(name: str, taken: set[str]) -> str:
    """Claim this name, or else a numbered one like it."""
    found, number = name, len(taken)
    while found in taken:
        found, number = f"{name}_{number}", number + 1
    taken.add(found)
    return found


def combinations(nodes: Sequence[Node], node: Node) -> Iterator[tuple[str, ...]]:
    """The parents' states, for each row of a node's table."""
    return product(*(nodes[parent].states for parent in node.parents))
