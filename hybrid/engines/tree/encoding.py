"""From a ground program to a network, with atoms that exclude each other as one variable."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from hybrid.engines.protocol import Evidence, Problem
from hybrid.engines.tree.blocks import Block, BlockFinder
from hybrid.engines.tree.builder import NetworkBuilder
from hybrid.engines.tree.drafts import Draft
from hybrid.engines.tree.literals import Tests
from hybrid.engines.tree.network import Cube, Network, Variable
from hybrid.engines.tree.survey import Survey
from hybrid.ground.program import Atom, Body
from hybrid.job import checkpoint

_FEW_VALUES = 8
_NONE = 0b10
"""The value of a lone atom's variable where the atom is false."""


def encode(problem: Problem, known: Evidence) -> Network:
    """The problem's network. Evidence that is `known` is built in, and needs no port."""
    return _Encoder(problem, known).network()


class _Encoder:
    def __init__(self, problem: Problem, known: Evidence) -> None:
        self.program = program = problem.program
        self.known = known
        self.asked = [*problem.queries, *problem.observed]
        self.survey = survey = Survey(program, self.asked)
        counts = [len(choice) - choice.count(0) for choice in program.choices]
        self.builder = NetworkBuilder(counts, survey.uses)
        self.tests = Tests(program, self.builder)
        self.finder = BlockFinder(survey, self.tests, self.builder)

    def network(self) -> Network:
        self._observe([atom for atom in self.known if not self.program.rules[atom]])
        for depth, atoms in enumerate(self.survey.waves):
            cycles = self.survey.cycles.get(depth, ())
            if cycles:
                cyclic = set(chain.from_iterable(cycles))
                atoms = [atom for atom in atoms if atom not in cyclic]
            for block in self.finder.blocks(atoms):
                checkpoint()
                self._add_block(block)
            if self.known:
                self._observe([atom for atom in atoms if atom not in self.tests])
            for component in cycles:
                self._add_cycle(component)
        return self.builder.finish({atom: self.tests[atom] for atom in self.asked})

    def _add_block(self, block: Block) -> None:
        atoms, draft = block
        builder, tests, known = self.builder, self.tests, self.known
        if self._only_renames(draft):
            masks = [0] * len(atoms)
            for value, ((_, mask),) in draft.family.rules:
                masks[value] |= mask
            for atom, mask in zip(atoms, masks, strict=True):
                tests[atom] = builder.test(draft.variables[0], mask)
            self._observe(atoms)
        elif len(atoms) == 1 and known.get(atoms[0]) is False:
            self._refute(draft)
            self._settle(atoms)
        elif any(map(known.get, atoms)):
            holding = [value for value, atom in enumerate(atoms) if known.get(atom)]
            builder.constrain(draft, 1 << holding[0] if len(holding) == 1 else 0)
            self._settle(atoms)
        else:
            variable = builder.define(draft)
            for value, atom in enumerate(atoms):
                tests[atom] = builder.test(variable, 1 << value)
            self._observe(atoms)

    def _refute(self, draft: Draft) -> None:
        """Each rule fails on its own, so nothing need tie their bodies together."""
        by_parents: dict[frozenset[Variable], list[Cube]] = defaultdict(list)
        for _, cube in draft.rules():
            by_parents[self.finder.parents([variable for variable, _ in cube])].append(cube)
        for cubes in by_parents.values():
            self.builder.constrain(self.builder.draft([(0, cube) for cube in cubes], 1), _NONE)

    def _only_renames(self, draft: Draft) -> bool:
        """Whether the values are best taken as tests on their one parent."""
        family, variables = draft.family, draft.variables
        if len(variables) != 1 or variables[0] < len(self.program.choices):
            return False
        is_coarser = len(family.rules) > family.values and family.sizes[0] > _FEW_VALUES
        return not is_coarser and all(cube for _, cube in family.rules)

    def _observe(self, atoms: Iterable[Atom]) -> None:
        """Build in what is known of these atoms. Later rules see only the values that are left."""
        for atom in atoms:
            if atom in self.known:
                self.builder.require(self.tests[atom if self.known[atom] else -atom])

    def _settle(self, atoms: Sequence[Atom]) -> None:
        """For atoms that have no variable. Those that are not known to hold are false."""
        for atom in atoms:
            self.tests[atom] = self.builder.true if self.known.get(atom) else self.builder.false

    def _add_cycle(self, component: Collection[Atom]) -> None:
        builder = self.builder
        levels = {atom: builder.level() for atom in component}
        self.tests.levels.update(levels)
        for head in component:
            checkpoint()
            guards: dict[frozenset[Variable], list[Body]] = defaultdict(list)
            for body in self.program.rules[head]:
                if head not in body:
                    inside = frozenset(levels[literal] for literal in body if literal in levels)
                    guards[inside].append(tuple(x for x in body if x not in levels))
            for inside, bodies in guards.items():
                guard = builder.disjunction(self.tests.of(bodies))
                if guard != builder.false:
                    builder.level_rule(levels[head], sorted(inside), guard)
        self._observe(component)
