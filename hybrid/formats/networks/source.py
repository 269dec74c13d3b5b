"""A Bayesian network as a model: a predicate for each variable, and a clause for each row."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from hybrid.ground.bayes import Node, Row
from hybrid.job import checkpoint
from hybrid.terms import quoted

_RESERVED = {"query", "evidence", "call", "not"}


def network_source(nodes: Sequence[Node]) -> Iterator[str]:
    names = [f"{node.name}_" if node.name.lower() in _RESERVED else node.name for node in nodes]
    predicates = _constants(names)
    atoms = [
        [f"{predicate}({state})" for state in _constants(node.states, integers=True)]
        for predicate, node in zip(predicates, nodes, strict=True)
    ]
    for node, predicate, own in zip(nodes, predicates, atoms, strict=True):
        checkpoint()
        yield f":- default_query({predicate}(_)).\n"
        bodies = product(*(atoms[parent] for parent in node.parents))
        for body, row in zip(bodies, node.table, strict=True):
            heads = _heads(own, row)
            yield f"{heads} :- {', '.join(body)}.\n" if body else f"{heads}.\n"
        for atom, column in zip(own, zip(*node.table, strict=True), strict=True):
            if not any(column):
                yield f"0.0::{atom}.\n"


def _heads(atoms: Collection[str], row: Row) -> str:
    """A row that was rounded is scaled."""
    total = math.fsum(row)
    possible = [(chance, atom) for chance, atom in zip(row, atoms, strict=True) if chance]
    if len(possible) == 1:
        return possible[0][1]
    return "; ".join(f"{chance / total!r}::{atom}" for chance, atom in possible)


def _constants(names: Sequence[str], integers: bool = False) -> list[str]:
    """Each name in lower case, unless two would then be alike; quoted where Prolog needs it."""
    counts = Counter(name.lower() for name in names)
    bare = re.compile(r"[a-z]\w*|0|-?[1-9]\d*" if integers else r"[a-z]\w*", re.ASCII)
    spelt = (name.lower() if counts[name.lower()] == 1 else name for name in names)
    return [name if bare.fullmatch(name) else quoted(name) for name in spelt]
