"""A Bayesian network in the formats of other tools."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape

from hybrid.formats.graphviz import attributes
from hybrid.formats.mirroring import mirrored
from hybrid.ground.bayes import TRUTH_VALUES, Network, Node, Row, combinations, unused

_NOT_IN_A_WORD = re.compile(r"\W", re.ASCII)
_HUGIN_WORDS = {
    *["net", "node", "potential", "data", "states", "label", "class", "instance", "temporal"],
    *["discrete", "continuous", "decision", "utility", "function", "normal"],
}


def internal(network: Network) -> Iterator[str]:
    nodes = network.nodes
    for node in nodes:
        given = f" | {', '.join(nodes[p].name for p in node.parents)}" if node.parents else ""
        yield f"Factor ({node.name}{given}) = {', '.join(node.states)}\n"
        truths = [nodes[parent].states is TRUTH_VALUES for parent in node.parents]
        for states, row in zip(combinations(nodes, node), node.table, strict=True):
            key = (s == "1" if truth else s for s, truth in zip(states, truths, strict=True))
            yield f"{tuple(key)}: {list(row)}\n"
        yield "\n"


def hugin(network: Network) -> Iterator[str]:
    nodes, ids = network.nodes, identifiers(network)
    yield from (f"% evidence: {seen}\n" for seen in _observations(network, ids))
    yield "net\n{\n}\n"
    for node, name in zip(nodes, ids, strict=True):
        states = " ".join(f'"{state}"' for state in _state_names(node.states))
        label = node.name.replace("\\", "\\\\").replace('"', "'")  # pyAgrum reads no \"
        yield f'\nnode {name}\n{{\n  label = "{label}";\n  states = ({states});\n}}\n'
    for node, name in zip(nodes, ids, strict=True):
        given = f" | {' '.join(ids[parent] for parent in node.parents)}" if node.parents else ""
        blocks = [f"({_numbers(row)})" for row in node.table]
        for depth, parent in reversed(list(enumerate(node.parents))):
            size, gap = len(nodes[parent].states), "\n" + " " * (10 + depth)
            blocks = [f"({gap.join(blocks[at : at + size])})" for at in range(0, len(blocks), size)]
        yield f"\npotential ({name}{given})\n{{\n  data = {blocks[0]};\n}}\n"


def xdsl(network: Network) -> Iterator[str]:
    network = mirrored(network)
    nodes, ids = network.nodes, identifiers(network)
    order = [*dict.fromkeys(at for n, node in enumerate(nodes) for at in (*node.parents, n))]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield from (f"<!-- evidence: {seen} -->\n" for seen in _observations(network, ids))
    yield '<smile version="1.0" id="Hybrid" numsamples="1000">\n  <nodes>\n'
    for number in order:  # parents must come first
        node = nodes[number]
        yield f'    <cpt id="{ids[number]}">\n'
        yield from (f'      <state id="{state}" />\n' for state in _state_names(node.states))
        if node.parents:
            yield f"      <parents>{' '.join(ids[parent] for parent in node.parents)}</parents>\n"
        yield f"      <probabilities>{' '.join(map(_numbers, node.table))}</probabilities>\n"
        yield "    </cpt>\n"
    yield '  </nodes>\n  <extensions>\n    <genie version="1.0" app="Hybrid" name="Hybrid">\n'
    for number, x, y in _positions(nodes, order):
        yield (
            f'      <node id="{ids[number]}">\n'
            f"        <name>{escape(nodes[number].name, quote=False)}</name>\n"
            '        <interior color="ffffff" />\n'
            '        <outline color="000000" />\n'
            '        <font color="000000" name="Arial" size="8" />\n'
            f"        <position>{x} {y} {x + 100} {y + 40}</position>\n"
            "      </node>\n"
        )
    yield "    </genie>\n  </extensions>\n</smile>\n"


def uai08(network: Network) -> Iterator[str]:
    nodes = mirrored(network).nodes
    sizes = " ".join(str(len(node.states)) for node in nodes)
    yield f"BAYES\n{len(nodes)}\n{sizes}\n{len(nodes)}\n"
    for number, node in enumerate(nodes):
        yield " ".join(map(str, [len(node.parents) + 1, *node.parents, number])) + "\n"
    for node in nodes:
        yield f"\n{len(node.table) * len(node.states)}\n"
        yield from (f" {_numbers(row)}\n" for row in node.table)


def dot(network: Network) -> Iterator[str]:
    """Observed nodes are shaded, and those with other states than true and false are boxes."""
    yield 'digraph network {\n  node [fontname="Helvetica", style=filled];\n'
    for number, node in enumerate(network.nodes):
        look = attributes(
            label=node.name,
            shape="ellipse" if node.states is TRUTH_VALUES else "box",
            fillcolor="lightgrey" if node.name in network.evidence else "white",
        )
        yield f"  n{number} {look};\n"
        yield from (f"  n{parent} -> n{number};\n" for parent in node.parents)
    yield "}\n"


WRITERS: Mapping[str, Callable[[Network], Iterator[str]]] = {
    writer.__name__: writer for writer in (internal, hugin, xdsl, uai08, dot)
}


def identifiers(network: Network) -> list[str]:
    """The nodes' names in ASCII letters, digits and underscores. Those that are so keep theirs."""
    spellings = {node.name: _identifier(node.name) for node in network.nodes}
    taken = {name for name, spelt in spellings.items() if name == spelt}
    return [name if name == spelt else unused(spelt, taken) for name, spelt in spellings.items()]


def _identifier(name: str) -> str:
    word = _word(name)
    return f"{word}_" if word in _HUGIN_WORDS else word if word[0].isalpha() else f"n{word}"


def _word(text: str) -> str:
    return _NOT_IN_A_WORD.sub("_", text)


def _state_names(states: Sequence[str]) -> Sequence[str]:
    if states is TRUTH_VALUES:
        return states
    taken: set[str] = set()
    return [unused(_word(state), taken) for state in states]


def _observations(network: Network, ids: Iterable[str]) -> Iterator[str]:
    for node, name in zip(network.nodes, ids, strict=True):
        if node.name in network.evidence:
            yield f"{name} = {network.evidence[node.name]:d}"


def _numbers(row: Row) -> str:
    return _joined(tuple(row))


@lru_cache(maxsize=1024)  # most rows of a large table are repeats
def _joined(row: tuple[float, ...]) -> str:
    return " ".join(map(repr, row))


def _positions(nodes: Sequence[Node], order: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Each node's number, and a place for it in the row under its parents."""
    depths: dict[int, int] = {}
    filled: dict[int, int] = {}
    for number in order:
        depth = depths[number] = max((depths[p] + 1 for p in nodes[number].parents), default=0)
        filled[depth] = filled.get(depth, -1) + 1
        yield number, 20 + 120 * filled[depth], 20 + 80 * depth
