"""Writes variables and factors, and keeps every table narrow."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain

from hybrid.engines.tree import tables
from hybrid.engines.tree.drafts import Draft, Drafter
from hybrid.engines.tree.family import Family, Rule
from hybrid.engines.tree.limits import require_memory
from hybrid.engines.tree.network import LEVEL, Cube, Factor, Network, Template, Test, Variable
from hybrid.engines.tree.selector import Leaf, decision_tree
from hybrid.ground.program import Atom

_FEW_PARENTS = 5
_MOST_SPARSE_CELLS = 1 << 22
_BYTES_PER_CELL = 64


class NetworkBuilder:
    def __init__(self, outcome_counts: Sequence[int], uses: Sequence[int]) -> None:
        """By choice: its possible outcomes, and how often the problem mentions any of them."""
        self.sizes = [*outcome_counts, 1]
        self._unit = len(outcome_counts)
        self.true: Test = (self._unit, 1)
        self.false: Test = (self._unit, 0)
        self._factors: list[Factor] = []
        self._popularity: Counter[Test] = Counter()
        self._conjunctions: dict[Cube, Test] = {}
        self.draft = Drafter(self.sizes, uses)
        self._templates: dict[tuple[object, ...], Template] = {}

    def negation(self, test: Test) -> Test:
        variable, mask = test
        return variable, mask ^ ((1 << self.sizes[variable]) - 1)

    def test(self, variable: Variable, mask: int) -> Test:
        """The test, or a constant if it cannot fail or cannot hold."""
        if mask == (1 << self.sizes[variable]) - 1:
            return self.true
        return (variable, mask) if mask else self.false

    def expect(self, draft: Draft) -> None:
        """Announce rules. Long ones are chained from their commonest tests, to share the start."""
        if draft.family.longest > _FEW_PARENTS + 1:
            long = (cube for _, cube in draft.rules() if len(cube) > _FEW_PARENTS + 1)
            self._popularity.update(chain.from_iterable(long))

    def is_narrow(self, family: Family) -> bool:
        """Whether one table does better than a chain of them."""
        rules = len(family.rules)
        if len(family.sizes) > 64 + rules or len(family.parents) > 60:
            return False
        if family.rows <= 4 * rules:
            return True
        return len(family.parents) <= _FEW_PARENTS and family.cells <= _MOST_SPARSE_CELLS

    def define(self, draft: Draft) -> Variable:
        """Add a variable. Rules for different values must exclude each other."""
        if self.is_narrow(draft.family):
            return self._tabulate(draft)
        rules, private, values = draft.rules(), draft.private(), draft.family.values
        if leaves := decision_tree(rules, private, self.sizes):
            return self.define(self.draft(self._by_leaf(leaves), values))
        # Each link of the chain keeps the value of the one before, or gets one from its own rules.
        carried: list[Rule] = []
        for link in self._links(rules, private, values):
            variable = self._tabulate(self.draft([*link, *carried], values))
            carried = [(value, ((variable, 1 << value),)) for value in range(values)]
        return variable

    def _by_leaf(self, leaves: Sequence[Leaf]) -> list[Rule]:
        """Add a variable for the leaf that is reached, and put the rules in terms of it."""
        selector = self._new_variable(len(leaves))
        for parent in dict.fromkeys(chain.from_iterable(path for path, _ in leaves)):
            masks = (path.get(parent, -1) for path, _ in leaves)
            self._add((selector, parent), tables.allowing, self.sizes[parent], *masks)
        return [
            (value, ((selector, 1 << number), *cube))
            for number, (_, rules) in enumerate(leaves)
            for value, cube in rules
        ]

    def _links(
        self, all_rules: Sequence[Rule], private: set[Variable], values: int
    ) -> Iterable[list[Rule]]:
        """The rules, in narrow groups that test the same variables."""
        groups: dict[tuple[Variable, ...], list[Rule]] = defaultdict(list)
        for value, cube in all_rules:
            shared = sorted((v for v, _ in cube if v not in private), reverse=True)
            groups[tuple(shared)].append((value, cube))
        # With one order for all chains, those that share parents run side by side.
        for _, rules in sorted(groups.items()):
            if len(rules) > 1 and self.is_narrow(self.draft(rules, values).family):
                yield rules
                continue
            by_variables: dict[frozenset[Variable], list[Rule]] = defaultdict(list)
            for value, cube in rules:
                if len(cube) > 2:
                    ordered = sorted(
                        cube, key=lambda test: (test[0] in private, -self._popularity[test], test)
                    )
                    cube = (self._conjunction(tuple(ordered[:-1])), ordered[-1])
                by_variables[frozenset(variable for variable, _ in cube)].append((value, cube))
            yield from by_variables.values()

    def _conjunction(self, cube: Cube) -> Test:
        result = cube[0]
        for test in cube[1:]:
            pair = (result, test)
            if pair not in self._conjunctions:
                self._conjunctions[pair] = (self._tabulate(self.draft([(0, pair)], 1)), 1)
            result = self._conjunctions[pair]
        return result

    def disjunction(self, conjunctions: Iterable[Iterable[Test]]) -> Test:
        draft = self.draft([(0, tests) for tests in conjunctions], 1)
        cubes = [cube for _, cube in draft.family.rules]
        if not cubes:
            return self.false
        if not all(cubes):
            return self.true
        if len(cubes) == 1 and len(cubes[0]) == 1:
            return draft.variables[0], cubes[0][0][1]
        return self.test(self.define(draft), 1)

    def _tabulate(self, draft: Draft) -> Variable:
        family = draft.family
        if family.cells > _MOST_SPARSE_CELLS:
            require_memory(family.cells * _BYTES_PER_CELL)
        variable = self._new_variable(family.size)
        self._factors.append(Factor((*draft.parents(), variable), family.template, draft.folded()))
        return variable

    def _new_variable(self, size: int) -> Variable:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def constrain(self, draft: Draft, mask: int) -> None:
        """Rule out the worlds in which a variable that nothing uses has none of these values."""
        family = draft.family
        if (
            self.is_narrow(family)
            and len(family.parents) < 2
            and family.cells <= _MOST_SPARSE_CELLS
        ):
            arguments = family.template, family.size, mask
            self._add(draft.parents(), Template.restricted, *arguments, choices=draft.folded())
        else:
            self.require((self.define(draft), mask))

    def require(self, test: Test) -> None:
        """Rule out the worlds in which the test fails."""
        variable, mask = test
        self._add((variable,), tables.allowing, self.sizes[variable], mask)
        self.draft.domains[variable] = self.draft.domains.get(variable, mask) & mask

    def level(self) -> Variable:
        return self._new_variable(LEVEL)

    def truth(self, level: Variable) -> Test:
        """A Boolean for an atom on a cycle, which is cheaper to carry elsewhere than its level."""
        variable = self._new_variable(2)
        self._add((variable, level), tables.truth_of_level)
        return variable, 1

    def level_rule(self, head: Variable, body: Sequence[Variable], guard: Test) -> None:
        """Where the guard holds, the head's level is at most the greatest in the body."""
        body = list(body)
        while len(body) > 2:
            both = self.level()
            self.level_rule(both, [body.pop(), body.pop()], self.true)
            body.append(both)
        variable, mask = guard
        levels = sorted([head, *body])
        arguments = self.sizes[variable], mask, len(levels), levels.index(head)
        self._add((variable, *levels), tables.level_rule, *arguments)

    def _add(
        self,
        scope: tuple[Variable, ...],
        table: Callable[..., Template],
        *arguments: Hashable,
        choices: tuple[int, ...] = (),
    ) -> None:
        key = table, arguments
        if key not in self._templates:
            self._templates[key] = table(*arguments)
        if scope and scope[0] == self._unit:  # it would tie unrelated factors together
            scope = scope[1:]
        self._factors.append(Factor(scope, self._templates[key], choices))

    def finish(self, tests: Mapping[Atom, Test]) -> Network:
        asked = dict.fromkeys(variable for variable, _ in tests.values())
        mentions = Counter(chain(asked, chain.from_iterable(f.scope for f in self._factors)))
        ports = {}
        for variable, count in mentions.items():
            size = self.sizes[variable]
            if variable < self._unit:
                self._add((variable,), tables.prior, size, choices=(variable,))
            # A variable is summed out where its last two tables meet, so it needs two.
            if variable in asked or (count == 1 and variable > self._unit):
                if variable in asked:
                    ports[variable] = len(self._factors)
                if size == LEVEL:
                    self._add((variable,), tables.any_level)
                else:
                    self._add((variable,), tables.allowing, size, (1 << size) - 1)
        return Network(self.sizes, self._factors, tests, ports)
