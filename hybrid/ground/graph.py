"""Walks over the graph in which an atom points to the atoms in its rules' bodies."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain

from hybrid.ground.program import Atom, Dnf, Literal
from hybrid.job import checkpoint


class NegativeCycle(Exception):
    """Each atom depends on the next and the last on the first; the first step is a negation."""

    def __init__(self, atoms: Sequence[Atom]) -> None:
        super().__init__(tuple(atoms))
        self.atoms = tuple(atoms)


def body_atoms(dnf: Dnf) -> Iterator[Atom]:
    """The atoms that these rules use, with repeats."""
    return map(abs, chain.from_iterable(dnf))


def reachable(rules: Sequence[Dnf], roots: Iterable[Literal]) -> list[Atom]:
    """The roots' atoms and all that they depend on, nearest first."""
    found = list(dict.fromkeys(map(abs, roots)))
    seen = set(found)
    for atom in found:
        for other in body_atoms(rules[atom]):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def components(rules: Sequence[Dnf], roots: Iterable[Literal]) -> Iterator[list[Atom]]:
    """The strongly connected components that the roots reach, each after those that it uses."""
    return strong_components(map(abs, roots), lambda atom: body_atoms(rules[atom]))


def derived_components(rules: Sequence[Dnf], roots: Iterable[Literal]) -> Iterator[list[Atom]]:
    """The same without the atoms that have no rules, which are most atoms."""
    has_rules = rules.__getitem__
    return strong_components(
        filter(has_rules, map(abs, roots)),
        lambda atom: filter(has_rules, map(abs, chain.from_iterable(rules[atom]))),
    )


def strong_components(
    roots: Iterable[int], successors: Callable[[int], Iterator[int]]
) -> Iterator[list[int]]:
    """The same for any graph: the path-based algorithm, with a stack of its own."""
    place: dict[int, int] = {}  # in `pending`, or -1 once the vertex's component is out
    pending: list[int] = []
    starts: list[int] = []  # the places in `pending` at which a component may still begin
    path = [(-1, iter(roots))]
    while path:
        position, rest = path[-1]
        for vertex in rest:
            known = place.get(vertex)
            if known is None:
                place[vertex] = known = len(pending)
                pending.append(vertex)
                starts.append(known)
                path.append((known, successors(vertex)))
                if not len(place) % 4096:
                    checkpoint()
                break
            if known >= 0:
                while starts[-1] > known:
                    starts.pop()
        else:
            path.pop()
            if starts and starts[-1] == position:
                starts.pop()
                component = pending[position:]
                del pending[position:]
                for vertex in component:
                    place[vertex] = -1
                yield component


def is_cyclic(rules: Sequence[Dnf], component: Sequence[Atom]) -> bool:
    """Whether a component has several atoms, or one that uses itself."""
    return len(component) > 1 or component[0] in body_atoms(rules[component[0]])


def has_cycle(rules: Sequence[Dnf], roots: Iterable[Literal]) -> bool:
    return any(is_cyclic(rules, component) for component in derived_components(rules, roots))


def negative_cycle(rules: Callable[[Atom], Dnf], component: Sequence[Atom]) -> list[Atom]:
    """A cycle through negation within a strongly connected component, or an empty list."""
    members = set(component)
    for head in sorted(component):
        for literal in chain.from_iterable(rules(head)):
            if -literal in members:
                return [head, *_shortest_path(rules, members, -literal, head)[:-1]]
    return []


def _shortest_path(
    rules: Callable[[Atom], Dnf], members: set[Atom], start: Atom, goal: Atom
) -> list[Atom]:
    came_from = {start: start}
    queue = deque([start])
    while goal not in came_from:
        atom = queue.popleft()
        for other in body_atoms(rules(atom)):
            if other in members and other not in came_from:
                came_from[other] = atom
                queue.append(other)
    path = [goal]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def linked(
    atoms: Iterable[Atom], traits: Callable[[Atom], Iterable[Hashable]]
) -> Iterator[list[Atom]]:
    """The smallest groups that keep together any two atoms with a trait in common."""
    first_with: dict[Hashable, Atom] = {}
    groups: dict[Atom, list[Atom]] = {}
    for atom in atoms:
        groups[atom] = group = [atom]
        for trait in traits(atom):
            joined = groups[first_with.setdefault(trait, atom)]
            if joined is not group:
                if len(joined) >= len(group):
                    group, joined = joined, group
                group += joined
                for member in joined:
                    groups[member] = group
    return (group for atom, group in groups.items() if atom == group[0])
