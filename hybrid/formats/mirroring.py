"""Tables that mean the same whichever parent varies fastest.

In XDSL and UAI files that is the last parent, but pyAgrum takes it to be the first. So a table over
A and B is written over A, B and a copy of A, which reads the same from both ends.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from hybrid.ground.bayes import Network, Node, check_cells, unused
from hybrid.job import checkpoint


def mirrored(network: Network) -> Network:
    """The nodes keep their places, and the copies follow them all."""
    nodes = list(network.nodes)
    taken = {node.name for node in nodes}
    cells = 0
    for number, node in enumerate(network.nodes):
        checkpoint()
        sizes = {parent: len(nodes[parent].states) for parent in node.parents}
        if len(sizes) < 2 or _is_symmetric(node, sizes):
            continue
        *sides, middle = sorted(sizes, key=sizes.__getitem__)
        side = math.prod(map(sizes.__getitem__, sides))
        cells += side * len(node.table) * len(node.states)
        check_cells(cells, "the hugin format needs smaller tables")
        copies = range(len(nodes), len(nodes) + len(sides))
        nodes += [_copy(nodes[parent], parent, taken) for parent in reversed(sides)]
        places = product(*(_offsets(sizes, part) for part in (sides, [middle], sides[::-1])))
        table = [node.table[min(left, right) + centre] for left, centre, right in places]
        nodes[number] = node._replace(parents=(*sides, middle, *copies), table=table)
    return replace(network, nodes=nodes)


def _offsets(sizes: dict[int, int], parents: Sequence[int]) -> list[int]:
    """Where each combination of these parents lies in a table over all, which `sizes` lists."""
    strides, stride = {}, 1
    for parent in reversed(sizes):
        strides[parent], stride = stride, stride * sizes[parent]
    steps = (range(0, strides[parent] * sizes[parent], strides[parent]) for parent in parents)
    return list(map(sum, product(*steps)))


def _is_symmetric(node: Node, sizes: dict[int, int]) -> bool:
    shape = list(sizes.values())
    backwards = (node.table[row] for row in _offsets(sizes, node.parents[::-1]))
    return shape == shape[::-1] and list(backwards) == list(node.table)


def _copy(node: Node, place: int, taken: set[str]) -> Node:
    states = range(len(node.states))
    identity = [[float(row == column) for column in states] for row in states]
    return Node(unused(f"copy of {node.name}", taken), node.states, (place,), identity)
