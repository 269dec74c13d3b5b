"""Makes a doubly recursive closure linear, so that it can be eliminated and need not be iterated.

`path(X,Y) :- path(X,Z), path(Z,Y)` means the same with `edge(Z,Y)` as its last goal. The ground
program has no names, so X and Y are recovered from how the rules join the atoms.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hybrid.ground.graph import strong_components
from hybrid.ground.program import Atom, Body, Dnf, GroundProgram
from hybrid.job import checkpoint

type _Join = tuple[Atom, Atom, Atom]
"""A head, and the two atoms of its body."""
type _Vertex = int


def linearise_closures(program: GroundProgram, components: Sequence[list[Atom]]) -> GroundProgram:
    """A program with the same meaning for each atom; the very same one if it has no closure."""
    changes: dict[Atom, Dnf] = {}
    for component in components:
        if len(component) > 4:
            changes |= _linear_rules(program.rules, component)
    if not changes:
        return program
    return replace(program, rules=tuple(changes.get(*each) for each in enumerate(program.rules)))


def _linear_rules(rules: Sequence[Dnf], component: list[Atom]) -> dict[Atom, Dnf]:
    members = set(component)
    joins: list[_Join] = []
    edges: dict[Atom, list[Body]] = defaultdict(list)
    for head in component:
        checkpoint()
        for body in rules[head]:
            if members.isdisjoint(map(abs, body)):
                edges[head].append(body)
            elif len(body) == 2 and members.issuperset(body):
                joins.append((head, *body))
            elif body != (head,):
                return {}
    ends = _ends(component, joins)
    atoms = {pair: atom for atom, pair in ends.items()}
    if len(atoms) < len(ends) or not _joins_everywhere(ends, joins):
        return {}
    into: dict[_Vertex, list[tuple[_Vertex, Body]]] = defaultdict(list)
    for atom, bodies in edges.items():
        start, end = ends[atom]
        into[end] += [(start, body) for body in bodies if start != end]
    return {
        atom: (
            *edges.get(atom, ()),
            *((atoms[start, via], *body) for via, body in into[end] if (start, via) in atoms),
        )
        for atom, (start, end) in ends.items()
    }


def _ends(component: list[Atom], joins: list[_Join]) -> dict[Atom, tuple[_Vertex, _Vertex]]:
    """Each atom's start and end, as the joins equate them."""
    equal: dict[int, set[int]] = defaultdict(set)  # an atom stands for its start, minus it its end
    for head, first, second in joins:
        for one, other in (head, first), (-first, second), (-second, -head):
            equal[one].add(other)
            equal[other].add(one)
    checkpoint()
    classes = strong_components(list(equal), lambda each: iter(equal[each]))
    vertices = {each: members[0] for members in classes for each in members}
    return {atom: (vertices[atom], vertices[-atom]) for atom in component}


def _joins_everywhere(ends: dict[Atom, tuple[_Vertex, _Vertex]], joins: list[_Join]) -> bool:
    """Whether any two vertices have an atom, and each atom a join through every other vertex."""
    count = len({vertex for pair in ends.values() for vertex in pair})
    loops = sum(start == end for start, end in ends.values())
    proper = {
        (head, ends[first][1]) for head, first, _ in joins if ends[first][1] not in ends[head]
    }
    pairs = count * (count - 1)
    return len(ends) == pairs + loops and len(proper) == pairs * (count - 2) + loops * (count - 1)
