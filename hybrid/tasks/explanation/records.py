"""The plain values of which an explanation is made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hybrid.terms import ByAtom

type PictureName = Literal["sld", "graph", "bdd"]
type NodeKind = Literal["goal", "fact", "and", "true", "false", "repeat", "failed", "more"]
type EdgeKind = Literal["plain", "negative", "link"]

MAX_DRAWN = 12
"""Queries that get pictures."""


class Proof(NamedTuple):
    goals: tuple[str, ...]
    """Facts and coins, perhaps negated. A choice among heads may show as `(a ; b)`."""
    probability: float


class Influence(NamedTuple):
    fact: str
    prior: float
    posterior: float
    """The fact's probability, given the query and the evidence."""
    derivative: float
    """Of the query's probability, by the fact's."""


class Failure(NamedTuple):
    """Where one clause fails."""

    line: int | None
    """Of the clause; None if the query is not resolved with a clause that has one."""
    goal: str
    reason: str
    causes: tuple["Failure", ...] = ()
    """Where the clauses of that goal fail in turn."""


class Node(NamedTuple):
    kind: NodeKind
    label: str
    note: str = ""
    row: int | None = None
    """Nodes with the same number are drawn side by side."""


class Edge(NamedTuple):
    source: int
    target: int
    label: str = ""
    kind: EdgeKind = "plain"
    is_bold: bool = False


@dataclass
class Picture:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    is_partial: bool = False
    example: str = ""
    """For a diagram: how its top node's probability follows from those below."""
    clauses: list[tuple[int, str]] = field(default_factory=list)
    """The line and the text of those that its edges name."""

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        self.is_partial |= node.kind == "more"
        return len(self.nodes) - 1


@dataclass(frozen=True)
class Explained:
    """Why one query has its probability."""

    query: str
    probability: float
    """Given the evidence."""
    proofs: tuple[Proof, ...]
    """They exclude each other, and come likeliest first, with probabilities given the evidence."""
    remaining: float
    """The probability of the proofs that are not listed."""
    minimal_proofs: tuple[Proof, ...]
    """They may overlap. Their probabilities leave the evidence aside."""
    has_all_minimal_proofs: bool
    influences: tuple[Influence, ...]
    """Of each fact that has any, the strongest first."""
    diagram_nodes: int | None
    """None if the diagram was too large. The proofs then cover only the listed minimal ones."""
    failures: tuple[Failure, ...] = ()
    """For a query with probability 0."""
    is_skipped: bool = False
    """If so, the queries before it were too much work, and only its probability is known."""
    pictures: dict[PictureName, Picture] = field(default_factory=dict, repr=False)


class Findings(ByAtom[Explained]):
    """By the query's text, in which spacing does not matter."""

    def __init__(
        self,
        queries: Iterable[Explained],
        program: Sequence[str],
        evidence: Sequence[str],
        limit: int | None,
    ) -> None:
        super().__init__({each.query: each for each in queries})
        self.program = program
        """The lines of the ground program, which defines the names in the proofs."""
        self.evidence = evidence
        self.limit = limit
        """The most proofs that are listed for a query."""
