"""From a ground program to a network, with atoms that exclude each other as one variable."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

from hybrid.engines.protocol import Evidence, Problem
from hybrid.engines.tree.builder import Draft, NetworkBuilder
from hybrid.engines.tree.family import CubeSet
from hybrid.engines.tree.kinship import kinship
from hybrid.engines.tree.network import Cube, Network, Test, Variable
from hybrid.ground.graph import body_atoms, derived_components
from hybrid.ground.program import Atom, Body, Literal
from hybrid.job import checkpoint

_GROUPS_TRIED = 16
"""How many variables a block of atoms may try to join: there may be thousands of siblings."""
_FEW_VALUES = 8


def encode(problem: Problem, known: Evidence) -> Network:
    """The problem's network. Evidence that is `known` is built in, and needs no port."""
    return _Encoder(problem, known).network()


class _Block(NamedTuple):
    """Atoms that exclude each other."""

    atoms: list[Atom]
    draft: Draft


class _Encoder:
    def __init__(self, problem: Problem, known: Evidence) -> None:
        program = problem.program
        self.rules = program.rules
        self.outcomes = program.outcomes
        self.known = known
        self.asked = [*problem.queries, *problem.observed]
        self.components = list(derived_components(self.rules, self.asked))
        self.levels: dict[Atom, Variable] = {}
        self.cubes: dict[Atom, list[Cube]] = {}

        bodies = (body_atoms(self.rules[atom]) for atom in chain.from_iterable(self.components))
        mentions = Counter(chain(self.asked, self.asked, chain.from_iterable(bodies)))
        uses = [0] * len(program.choices)
        self.shared_choices = set()
        """All but the choices of a single clause, whose outcomes are each used once."""
        for atom, (choice, _) in program.outcomes.items():
            uses[choice] += mentions[atom]
            if mentions[atom] > 1:
                self.shared_choices.add(choice)
        self.choice_count = len(uses)
        counts = [len(choice) - choice.count(0) for choice in program.choices]
        self.builder = NetworkBuilder(counts, uses)

        self.tests: dict[Literal, Test] = {}
        seen = defaultdict(list)
        for atom, (choice, pick) in program.outcomes.items():
            weights = program.choices[choice]
            mask = 1 << (pick - weights[:pick].count(0)) if weights[pick] else 0
            self.tests[atom] = self.builder.test(choice, mask)
            if atom in known:
                seen[choice].append(atom)
        for atoms in seen.values():
            self._observe(atoms)

    def network(self) -> Network:
        for atom in self.known:
            if not self.rules[atom] and atom not in self.outcomes:
                self._observe([atom])
        for wave in self._waves():
            checkpoint()
            self._add_atoms([component[0] for component in wave if len(component) == 1])
            for component in wave:
                if len(component) > 1:
                    self._add_cycle(component)
        return self.builder.finish({atom: self._test(atom) for atom in self.asked})

    def _waves(self) -> list[list[list[Atom]]]:
        """The components by depth. The values of a Bayesian network's node come in one wave."""
        depths = [0] * len(self.rules)
        waves: list[list[list[Atom]]] = []
        for component in self.components:
            used = chain.from_iterable(body_atoms(self.rules[atom]) for atom in component)
            depth = max(map(depths.__getitem__, used), default=0)
            if depth == len(waves):
                waves.append([])
            waves[depth].append(component)
            for atom in component:
                depths[atom] = depth + 1
        return waves

    def _test(self, literal: Literal) -> Test:
        if literal not in self.tests:
            if literal < 0:
                self.tests[literal] = self.builder.negation(self._test(-literal))
            elif literal in self.levels:
                self.tests[literal] = self.builder.truth(self.levels[literal])
            else:
                self.tests[literal] = self.builder.false
        return self.tests[literal]

    def _cubes(self, bodies: Iterable[Body]) -> list[Cube]:
        """The bodies that can hold, as tests."""
        tests, unit = self.tests, self.builder.true[0]
        cubes = []
        for body in bodies:
            masks: dict[Variable, int] = {}
            for literal in body:
                variable, mask = tests.get(literal) or self._test(literal)
                masks[variable] = masks[variable] & mask if variable in masks else mask
            if all(masks.values()):
                masks.pop(unit, None)
                cubes.append(tuple(masks.items()))
        return cubes

    def _add_atoms(self, atoms: Sequence[Atom]) -> None:
        """Add atoms that do not depend on each other."""
        self.cubes = {}
        for atom in atoms:
            if cubes := self._cubes(body for body in self.rules[atom] if atom not in body):
                self.cubes[atom] = cubes
            else:
                self.tests[atom] = self.builder.false
                self._observe([atom])
        self.builder.expect(chain.from_iterable(self.cubes.values()))
        by_parents: dict[frozenset[Variable], list[_Block]] = defaultdict(list)
        for block in self._blocks():
            checkpoint()
            parents = frozenset(filter(self._is_shared, block.draft.variables))
            if parents and not self._is_complete(block):
                by_parents[parents].append(block)
            else:
                self._add_block(block)
        for blocks in by_parents.values():
            for block in self._variables(blocks):
                self._add_block(block)

    def _is_complete(self, block: _Block) -> bool:
        """Whether one of the atoms always holds, so that no other can join them."""
        family = block.draft.family
        narrow = family.values > 1 and self.builder.is_narrow(block.draft)
        return narrow and family.size == family.values

    def _variables(self, blocks: list[_Block]) -> Iterable[_Block]:
        """Join blocks that have the same parents. If there are several ways, kin go first."""
        merged = self._merged(blocks)
        if len(merged) in (1, len(blocks)):
            return merged
        by_kin = defaultdict(list)
        for block in blocks:
            by_kin[self._kin[block.atoms[0]]].append(block)
        merged = [block for kindred in by_kin.values() for block in self._merged(kindred)]
        partial = [block for block in merged if not self._is_complete(block)]
        return [*filter(self._is_complete, merged), *self._merged(partial)]

    @cached_property
    def _kin(self) -> dict[Atom, Atom]:
        outcomes = self.outcomes.items()
        coins = {atom: choice for atom, (choice, _) in outcomes if not self._is_shared(choice)}
        return kinship(self.rules, [list(chain(*wave)) for wave in self._waves()], coins)

    def _is_shared(self, variable: Variable) -> bool:
        return variable >= self.choice_count or variable in self.shared_choices

    def _block(self, atoms: list[Atom]) -> _Block:
        rules = [(value, cube) for value, atom in enumerate(atoms) for cube in self.cubes[atom]]
        return _Block(atoms, self.builder.draft(rules, len(atoms)))

    def _blocks(self) -> Iterable[_Block]:
        """The wave's atoms, with the heads of one clause together if they exclude each other."""
        group = {atom: [atom] for atom in self.cubes}
        first_head: dict[Variable, Atom] = {}
        choice_count, shared = self.choice_count, self.shared_choices
        for atom, cubes in self.cubes.items():
            for variable, _ in chain.from_iterable(cubes):
                if variable < choice_count and variable not in shared:
                    other = first_head.setdefault(variable, atom)
                    if group[other] is not group[atom]:
                        small, large = sorted((group[atom], group[other]), key=len)
                        large += small
                        group.update(dict.fromkeys(small, large))
        for atom, atoms in group.items():
            if atom == atoms[0]:
                block = self._block(atoms)
                if block.draft.family.exclusive:
                    yield block
                else:
                    yield from (self._block([atom]) for atom in atoms)

    def _merged(self, blocks: list[_Block]) -> list[_Block]:
        """Blocks with the same parents, joined where all their rules contradict each other."""
        if len(blocks) == 1:
            return blocks
        groups: list[tuple[list[_Block], CubeSet]] = []
        for block in blocks:
            checkpoint()
            cubes = [cube for _, cube in block.draft.rules]
            for members, taken in groups[-_GROUPS_TRIED:]:
                if taken.excludes(cubes):
                    members.append(block)
                    taken.add(cubes)
                    break
            else:
                groups.append(([block], CubeSet(cubes)))
        return [
            self._block([atom for block in members for atom in block.atoms])
            if len(members) > 1
            else members[0]
            for members, _ in groups
        ]

    def _add_block(self, block: _Block) -> None:
        atoms, draft = block
        builder = self.builder
        if len(atoms) == 1 and self.known.get(atoms[0]) is False:
            # Each rule fails on its own, so nothing need tie their bodies together.
            for cubes in _by_variables(self.cubes[atoms[0]], self._is_shared):
                builder.require(builder.negation(builder.disjunction(cubes)))
            self.tests[atoms[0]] = builder.false
            return
        if self._only_renames(block):
            for atom in atoms:
                mask = reduce(or_, [cube[0][1] for cube in self.cubes[atom]])
                self.tests[atom] = builder.test(draft.variables[0], mask)
        else:
            variable = builder.define(draft)
            for value, atom in enumerate(atoms):
                self.tests[atom] = builder.test(variable, 1 << value)
        if self.known:
            self._observe(atoms)

    def _only_renames(self, block: _Block) -> bool:
        """Whether the atoms are best taken as tests on their one parent."""
        atoms, (rules, _, variables) = block
        if len(variables) != 1 or variables[0] < self.choice_count:
            return False
        is_coarser = len(rules) > len(atoms) and self.builder.sizes[variables[0]] > _FEW_VALUES
        return not is_coarser and all(cube for _, cube in rules)

    def _observe(self, atoms: Sequence[Atom]) -> None:
        """Build in what is known of the atoms of one variable. They become constants."""
        builder = self.builder
        for atom in atoms:
            if atom in self.known:
                builder.require(self._test(atom if self.known[atom] else -atom))
        settled = any(self.known.get(atom) for atom in atoms)
        for atom in atoms:
            if settled or atom in self.known:
                self.tests[atom] = builder.true if self.known.get(atom) else builder.false
                self.tests.pop(-atom, None)

    def _add_cycle(self, component: Collection[Atom]) -> None:
        builder = self.builder
        levels = {atom: builder.level() for atom in component}
        self.levels.update(levels)
        for head in component:
            checkpoint()
            guards: dict[frozenset[Variable], list[Body]] = defaultdict(list)
            for body in self.rules[head]:
                if head not in body:
                    inside = frozenset(levels[literal] for literal in body if literal in levels)
                    guards[inside].append(tuple(x for x in body if x not in levels))
            for inside, bodies in guards.items():
                if cubes := self._cubes(bodies):
                    builder.level_rule(levels[head], sorted(inside), builder.disjunction(cubes))
        for atom in component:
            self._observe([atom])


def _by_variables(
    cubes: Iterable[Cube], counts: Callable[[Variable], bool]
) -> Iterable[list[Cube]]:
    groups = defaultdict(list)
    for cube in cubes:
        groups[frozenset(variable for variable, _ in cube if counts(variable))].append(cube)
    return groups.values()
