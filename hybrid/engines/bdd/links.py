"""A ground program reduced to what matters for ordering its choices: who needs what."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hybrid.engines.bdd.sweep import sweep
from hybrid.ground.graph import body_atoms, is_cyclic
from hybrid.ground.program import Atom, Body, GroundProgram, Literal
from hybrid.job import checkpoint

FEW_LINKS = 4

type Gate = int
"""An atom that is no bundle, a whole cycle, or a long conjunction."""


class Link(NamedTuple):
    """A rule, or one literal of a long conjunction."""

    depth: int
    uses: tuple[Gate, ...]
    choices: tuple[int, ...]
    ties: tuple[Atom, ...] = ()
    """The atoms of a cycle that the rule joins."""


class Links:
    """An acyclic graph of gates, each with its links from the top of the diagram down."""

    def __init__(
        self,
        program: GroundProgram,
        components: Sequence[list[Atom]],
        joined: Sequence[Atom],
        bundle: int,
        effort: int,
    ) -> None:
        """The `joined` atoms will be conjoined. `effort` bounds the search for cycles' sweeps.

        An atom over at most `bundle` choices is a bundle: it counts as those choices.
        """
        self.gates: list[list[Link]] = []
        self.depths: list[int] = []
        self.cycles: set[Gate] = set()
        self.bundles: dict[Atom, tuple[int, ...]] = {}
        self._gate_of: dict[Atom, Gate] = {}
        self._rules = rules = program.rules
        largest = max(map(len, components), default=0)
        rivals = sum(2 * len(component) > largest for component in components)
        for component in components:
            atom = component[0]
            if atom in program.outcomes:
                self.bundles[atom] = (program.outcomes[atom].choice,)
            elif is_cyclic(rules, component):
                share = effort * len(component) // (largest * rivals)
                gate = self._add(self._cycle_links(component, share))
                self._gate_of |= dict.fromkeys(component, gate)
                self.cycles.add(gate)
            elif (choices := self._bundle(body_atoms(rules[atom]), bundle)) is not None:
                self.bundles[atom] = choices
            else:
                checkpoint()
                self._gate_of[atom] = self._add(sorted(map(self._link, rules[atom]), key=_depth))
        for atom in joined:
            if atom in self.bundles:
                self._add([Link(0, (), self.bundles[atom])])

    def coarsen(self) -> None:
        """Make one link of each gate's few links, so that no schedule leaves it half done."""
        for gate, links in enumerate(self.gates):
            if len(links) <= FEW_LINKS and gate not in self.cycles:
                uses = dict.fromkeys(used for link in links for used in link.uses)
                choices = (choice for link in links for choice in link.choices)
                self.gates[gate] = [Link(links[-1].depth, tuple(uses), tuple(choices))]

    def _add(self, links: list[Link]) -> Gate:
        self.gates.append(links)
        self.depths.append(1 + max(map(_depth, links), default=0))
        return len(self.gates) - 1

    def _bundle(self, atoms: Iterable[Atom], most: int) -> tuple[int, ...] | None:
        choices: dict[int, None] = {}
        for atom in atoms:
            if atom not in self.bundles:
                return None
            for choice in self.bundles[atom]:
                choices[choice] = None
            if len(choices) > most:
                return None
        return tuple(choices)

    def _link(self, body: Sequence[Literal]) -> Link:
        if len(body) > FEW_LINKS:
            gate = self._add(sorted((self._link((x,)) for x in body), key=_depth))
            return Link(self.depths[gate], (gate,), ())
        depth = 0
        uses: tuple[Gate, ...] = ()
        choices: tuple[int, ...] = ()
        for atom in map(abs, body):
            if atom in self.bundles:
                choices += self.bundles[atom]
            elif (gate := self._gate_of[atom]) not in uses:
                uses += (gate,)
                depth = max(depth, self.depths[gate])
        return Link(depth, uses, choices)

    def _cycle_links(self, component: list[Atom], effort: int) -> list[Link]:
        """A rule comes where the sweep reaches the last of its atoms."""
        vertices = {atom: vertex for vertex, atom in enumerate(component)}
        neighbours: list[set[int]] = [set() for _ in component]
        rules: list[tuple[list[int], Body]] = []
        for atom, head in vertices.items():
            for body in self._rules[atom]:
                ends = {vertices[x] for x in body if x in vertices} - {head}
                neighbours[head] |= ends
                for end in ends:
                    neighbours[end].add(head)
                rules.append(([head, *ends], tuple(x for x in body if x not in vertices)))
        graph = [sorted(others) for others in neighbours]
        places = {vertex: place for place, vertex in enumerate(sweep(graph, effort))}
        leaves = [max(places[v] for v in (u, *graph[u])) for u in range(len(graph))]

        def moment(ends: list[int]) -> tuple[int, int, int]:
            first = min(ends, key=places.__getitem__)
            last = max(map(places.__getitem__, ends))
            return last, leaves[first] if len(ends) > 1 else len(graph), places[first]

        rules.sort(key=lambda rule: moment(rule[0]), reverse=True)
        return [
            self._link(known)._replace(ties=tuple(component[end] for end in ends))
            for ends, known in rules
        ]


def _depth(link: Link) -> int:
    return link.depth
