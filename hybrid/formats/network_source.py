"""A Bayesian network as a model: a predicate for each variable, and a clause for each row."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from hybrid.bridge.precompiled import quoted
from hybrid.errors import InputError, ParseError, Position
from hybrid.ground.bayes import Node, Row
from hybrid.job import checkpoint

ROUNDING = 0.02
"""A row may miss 1 by this much, as three times 0.33 does. It is scaled."""
_RESERVED = {"query", "evidence", "call", "not"}


def network_source(nodes: Sequence[Node], path: str) -> Iterator[str]:
    if not nodes:
        raise InputError(f"{path} is a Bayesian network without variables")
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
            given = ", ".join(body)
            heads = _heads(own, row, f"{path}: the row of {node.name}{given and f' for {given}'}")
            yield f"{heads} :- {given}.\n" if body else f"{heads}.\n"
        for atom, column in zip(own, zip(*node.table, strict=True), strict=True):
            if not any(column):
                yield f"0.0::{atom}.\n"


def unreadable(cause: str, text: str, path: str, line: int = 0) -> ParseError:
    """The error for a network's file. Line 0 is nowhere."""
    shown = text.split("\n")[: line or 1][-1]
    place = Position(path, line, len(shown) - len(shown.lstrip()) + 1, shown, len(shown.strip()))
    return ParseError(f"cannot read {path} as a Bayesian network: {cause}", [place] * bool(line))


def _heads(atoms: Collection[str], row: Row, place: str) -> str:
    total = math.fsum(row)
    if min(row) < 0:
        raise InputError(f"{place} has a negative probability, {min(row):g}")
    if not abs(total - 1) <= ROUNDING:
        raise InputError(f"{place} {f'adds up to {total:g}, not to 1' if total else 'is missing'}")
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
