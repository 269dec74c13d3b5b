"""An acyclic ground program as a Bayesian network whose tables stay in proportion to the program.

An atom is a node with two states, and the coins of its clauses are summed into its table. Atoms
that exclude each other are the states of one node, so that a network written as a program comes
back with the same graph. What is too wide for one table becomes a chain of helpers.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from hybrid.ground.bayes import TRUTH_VALUES, Network, Node, Row, check_cells, unused
from hybrid.ground.graph import linked, strong_components
from hybrid.ground.listing import Listing
from hybrid.ground.program import Atom, Body, Literal
from hybrid.job import checkpoint

_ROWS_PER_CLAUSE = 16
_ROWS_IN_A_LINK = 32
_LAST_ARGUMENT = re.compile(r"(.*[(,])([^(),]+)\)")

type Tests = dict[int, frozenset[int]]
"""A conjunction: the states that each of some nodes must be in."""


def network(listing: Listing) -> Network:
    builder = _Builder(listing)
    builder.add(listing.atoms, [builder.clauses_and_stem, listing.definitions.__getitem__])
    for atom in dict.fromkeys(map(abs, [*listing.queries, *listing.evidence])):
        if builder.nodes[builder.states[atom][0]].name != listing.names[atom]:
            builder.add_indicator(atom)
    names = listing.names
    return Network(
        builder.nodes,
        {names[atom]: builder.states[atom] for atom in listing.atoms if atom in names},
        {names[abs(seen)]: seen > 0 for seen in listing.evidence},
    )


class _Cause(NamedTuple):
    """Where the tests hold, this makes an atom true with some chance."""

    tests: Tests
    chance: float = 1.0
    miss: float = 0.0


class _Builder:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.nodes: list[Node] = []
        self.states: dict[Atom, tuple[int, int]] = {}
        self._choice_nodes: dict[int, int] = {}
        self._cells = 0
        self._taken = set(listing.names.values())

    def clauses_and_stem(self, atom: Atom) -> Iterable[Hashable]:
        """Atoms that differ only in their last argument are often the values of one variable."""
        split = _LAST_ARGUMENT.fullmatch(self.listing.names.get(atom, ""))
        return [*self.listing.definitions[atom], *([split[1]] if split else [])]

    def add(
        self, atoms: Sequence[Atom], guesses: Sequence[Callable[[Atom], Iterable[Hashable]]]
    ) -> None:
        """Try atoms that share a trait as one node. Where that fails, go on to the next guess."""
        if not guesses or len(atoms) == 1:
            for atom in self._in_order(atoms):
                self._add_atom(atom)
            return
        groups = _in_groups(atoms, guesses[0])
        group_of = {atom: number for number, group in enumerate(groups) for atom in group}

        def used(number: int) -> Iterator[int]:
            return (group_of[atom] for atom in self._parents(groups[number]) if atom in group_of)

        for numbers in strong_components(range(len(groups)), used):
            members = [atom for number in reversed(numbers) for atom in groups[number]]
            independent = (
                len(members) > 1 and len(numbers) == 1 and numbers[0] not in used(numbers[0])
            )
            if not (independent and self._add_exclusive(members)):
                self.add(members, guesses[1:])

    def _in_order(self, atoms: Sequence[Atom]) -> Iterable[Atom]:
        if len(atoms) == 1:
            return atoms
        inside = set(atoms).__contains__
        found = strong_components(atoms, lambda atom: filter(inside, self._parents([atom])))
        return chain.from_iterable(found)

    def _clause_numbers(self, atoms: Iterable[Atom]) -> Iterable[int]:
        return dict.fromkeys(chain.from_iterable(map(self.listing.definitions.__getitem__, atoms)))

    def _parents(self, atoms: Iterable[Atom]) -> Iterator[Atom]:
        clauses = self.listing.clauses
        return (abs(x) for number in self._clause_numbers(atoms) for x in clauses[number].body)

    def _tests(self, body: Body) -> Tests:
        tests: Tests = {}
        for literal in body:
            node, allowed = self._test(literal)
            tests[node] = tests[node] & allowed if node in tests else allowed
        return tests

    def _test(self, literal: Literal) -> tuple[int, frozenset[int]]:
        node, state = self.states[abs(literal)]
        if literal > 0:
            return node, frozenset([state])
        return node, frozenset(range(len(self.nodes[node].states))) - {state}

    def _size(self, parents: Iterable[int]) -> int:
        return math.prod(len(self.nodes[parent].states) for parent in parents)

    def _rows(self, parents: Sequence[int], tests: Tests) -> list[int]:
        """The rows of a table over the parents in which the tests hold."""
        rows = [0]
        for parent in parents:
            size = len(self.nodes[parent].states)
            rows = [row * size + state for row in rows for state in tests.get(parent, range(size))]
        return rows

    def _add_exclusive(self, atoms: Sequence[Atom]) -> bool:
        """Make one node of the atoms, if its table is small and no two clauses apply at once."""
        checkpoint()
        clauses = [self.listing.clauses[number] for number in self._clause_numbers(atoms)]
        bodies = [self._tests(clause.body) for clause in clauses]
        parents = tuple(dict.fromkeys(chain.from_iterable(bodies)))
        size, states = self._size(parents), {atom: state for state, atom in enumerate(atoms)}
        if size > _ROWS_PER_CLAUSE * len(clauses):
            return False
        applies: dict[int, int] = {}
        for number, tests in enumerate(bodies):
            for row in self._rows(parents, tests):
                if applies.setdefault(row, number) != number:
                    return False
        self._spend(size * len(atoms))
        idle = len(applies) < size or any(each.chances and each.chances[-1] for each in clauses)
        rows = []
        for heads, _, chances in clauses:
            shares = [0.0] * len(atoms) + [chances[-1] if chances else 0.0] * idle
            for head, chance in zip(heads, chances or [1.0], strict=False):
                shares[states[head]] += chance
            rows.append(shares)
        rows.append([0.0] * len(atoms) + [1.0])
        name, labels = self._variable(atoms)
        table = [rows[applies.get(row, -1)] for row in range(size)]
        node = self._node(name, (*labels, *[unused("none", set(labels))] * idle), parents, table)
        self.states.update((atom, (node, state)) for atom, state in states.items())
        return True

    def _variable(self, atoms: Sequence[Atom]) -> tuple[str, list[str]]:
        """The name of the node for these atoms, and of their states."""
        texts = [self.listing.names.get(atom, f"aux_{atom}") for atom in atoms]
        splits = [split for text in texts if (split := _LAST_ARGUMENT.fullmatch(text))]
        if len(splits) < len(texts) or len({split[1] for split in splits}) > 1:
            return self._helper_name(), texts
        stem = splits[0][1]
        name = stem[:-1] if stem.endswith("(") else f"{stem[:-1]})"
        return unused(name, self._taken), [split[2] for split in splits]

    def _add_atom(self, atom: Atom) -> None:
        checkpoint()
        causes = [self._cause(atom, number) for number in self.listing.definitions[atom]]
        parents = set(chain.from_iterable(cause.tests for cause in causes))
        most_rows = max(_ROWS_IN_A_LINK, _ROWS_PER_CLAUSE * len(causes))
        if len(parents) > most_rows.bit_length() or self._size(parents) > most_rows:
            causes = self._last_link(
                [cause._replace(tests=self._short(cause.tests)) for cause in causes]
            )
        self.states[atom] = self._either(causes, self.listing.names.get(atom)), 1

    def add_indicator(self, atom: Atom) -> None:
        self._either([_Cause(self._tests((atom,)))], self.listing.names[atom])

    def _cause(self, atom: Atom, number: int) -> _Cause:
        heads, body, chances = self.listing.clauses[number]
        tests = self._tests(body)
        if len(heads) == 1:
            return _Cause(tests, *chances)
        if number not in self._choice_nodes:
            shares = chances if chances[-1] else chances[:-1]
            states = tuple(map(str, range(len(shares))))
            self._choice_nodes[number] = self._node(self._helper_name(), states, (), [shares])
        picks = frozenset(pick for pick, head in enumerate(heads) if head == atom)
        return _Cause(tests | {self._choice_nodes[number]: picks})

    def _short(self, tests: Tests) -> Tests:
        """The same conjunction, with helpers for its start if it is long."""
        link: Tests = {}
        for node, allowed in tests.items():
            if len(link) > 1 and self._size([*link, node]) > _ROWS_IN_A_LINK:
                link = {self._either([_Cause(link)]): frozenset([1])}
            link[node] = allowed
        return link

    def _last_link(self, causes: Iterable[_Cause]) -> list[_Cause]:
        """The same disjunction, with helpers for its start."""
        link: list[_Cause] = []
        parents: set[int] = set()
        for cause in causes:
            wider = parents.union(cause.tests)
            if link and wider != parents and self._size(wider) > _ROWS_IN_A_LINK:
                helper = self._either(link)
                link, wider = [_Cause({helper: frozenset([1])})], {helper, *cause.tests}
            link.append(cause)
            parents = wider
        return link

    def _either(self, causes: Sequence[_Cause], name: str | None = None) -> int:
        parents = tuple(dict.fromkeys(chain.from_iterable(cause.tests for cause in causes)))
        table = [(1.0, 0.0)] * self._size(parents)
        self._spend(2 * len(table))
        for tests, chance, miss in causes:
            for row in self._rows(parents, tests):
                false, true = table[row]
                table[row] = false * miss, min(1.0, true + false * chance)
        return self._node(name or self._helper_name(), TRUTH_VALUES, parents, table)

    def _spend(self, cells: int) -> None:
        self._cells += cells
        check_cells(self._cells)

    def _helper_name(self) -> str:
        return unused(f"c{len(self.nodes)}", self._taken)

    def _node(
        self, name: str, states: tuple[str, ...], parents: tuple[int, ...], table: Sequence[Row]
    ) -> int:
        self.nodes.append(Node(name, states, parents, table))
        return len(self.nodes) - 1


def _in_groups(
    atoms: Sequence[Atom], traits: Callable[[Atom], Iterable[Hashable]]
) -> list[list[Atom]]:
    """The groups that shared traits tie together, all in the order of `atoms`."""
    places = {atom: place for place, atom in enumerate(atoms)}
    groups = sorted(sorted(map(places.__getitem__, group)) for group in linked(atoms, traits))
    return [[atoms[place] for place in group] for group in groups]
