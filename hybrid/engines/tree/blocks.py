"""Finds the atoms that exclude each other, and so can be the values of one variable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse
from typing import NamedTuple

from hybrid.engines.tree.builder import NetworkBuilder
from hybrid.engines.tree.drafts import Draft
from hybrid.engines.tree.family import CubeSet, hubs
from hybrid.engines.tree.kinship import kinship
from hybrid.engines.tree.literals import Tests
from hybrid.engines.tree.network import Variable
from hybrid.engines.tree.survey import Survey
from hybrid.ground.graph import linked
from hybrid.ground.program import Atom
from hybrid.job import checkpoint

_GROUPS_TRIED = 16
"""How many variables a block of atoms may try to join: there may be thousands of siblings."""


class Block(NamedTuple):
    """Atoms that exclude each other."""

    atoms: list[Atom]
    draft: Draft


class BlockFinder:
    def __init__(self, survey: Survey, tests: Tests, builder: NetworkBuilder) -> None:
        self._survey, self._tests, self._builder = survey, tests, builder

    def blocks(self, atoms: Sequence[Atom]) -> Iterator[Block]:
        """For atoms that do not depend on each other. Those that cannot hold are left out."""
        by_clause = list(self._by_clause(atoms))
        for block in by_clause:
            self._builder.expect(block.draft)
        by_parents: dict[frozenset[Variable], list[Block]] = defaultdict(list)
        for block in by_clause:
            if not self._is_complete(block) and (parents := self.parents(block.draft.variables)):
                by_parents[parents].append(block)
            else:
                yield block
        for siblings in by_parents.values():
            yield from self._joined(siblings)

    def parents(self, variables: Iterable[Variable]) -> frozenset[Variable]:
        return frozenset(filterfalse(self._survey.coins.__contains__, variables))

    def _block(self, atoms: list[Atom]) -> Block:
        """It is for the caller to see that the atoms exclude each other."""
        rules, tests = self._survey.rules, self._tests
        bodies = [(n, body) for n, atom in enumerate(atoms) for body in tests.of(rules[atom])]
        return Block(atoms, self._builder.draft(bodies, len(atoms)))

    def _by_clause(self, atoms: Sequence[Atom]) -> Iterator[Block]:
        """The heads of one clause are together, if they exclude each other."""
        for heads in linked(atoms, self._survey.coins_of):
            checkpoint()
            block = self._block(heads)
            family = block.draft.family
            if len(family.possible) < len(heads):
                yield from self._by_clause([heads[value] for value in sorted(family.possible)])
            elif family.exclusive and not self._is_scattered(block):
                yield block
            else:
                yield from (self._block([atom]) for atom in heads)

    def _is_scattered(self, block: Block) -> bool:
        """Whether the outcomes of a choice have conditions of their own, too many for one table.

        As one variable, the atoms would need a chain with all their values in each link.
        """
        family, variables = block.draft
        if family.values == 1 or self._builder.is_narrow(family):
            return False
        return any(variables[hub] in self._survey.coins for hub in hubs(family.rules))

    def _is_complete(self, block: Block) -> bool:
        """Whether one of the atoms always holds, so that no other can join them."""
        family = block.draft.family
        return (
            family.values > 1 and self._builder.is_narrow(family) and family.size == family.values
        )

    def _joined(self, blocks: list[Block]) -> list[Block]:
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
    def _kin(self) -> Mapping[Atom, Atom]:
        return kinship(self._survey)

    def _merged(self, blocks: list[Block]) -> list[Block]:
        """Blocks with the same parents, joined where all their rules contradict each other."""
        if len(blocks) < 2:
            return blocks
        if (whole := self._union(blocks)).draft.family.exclusive:
            return [whole]
        groups: list[tuple[list[Block], CubeSet]] = []
        for block in blocks:
            checkpoint()
            cubes = [cube for _, cube in block.draft.rules()]
            for members, taken in groups[-_GROUPS_TRIED:]:
                if taken.excludes(cubes):
                    members.append(block)
                    taken.add(cubes)
                    break
            else:
                groups.append(([block], CubeSet(cubes)))
        return [self._union(members) if members[1:] else members[0] for members, _ in groups]

    def _union(self, blocks: Iterable[Block]) -> Block:
        return self._block(list(chain.from_iterable(block.atoms for block in blocks)))
