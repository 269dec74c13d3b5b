"""Variables that are not yet in the network. Rules of a form that was met before cost little."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from hybrid.engines.tree.family import Family, Rule, hubs
from hybrid.engines.tree.network import Test, Variable

_MOST_USES = 4
"""For each outcome of a private choice. Beside coins, one that many rules test is a parent."""
_END_OF_RULE = -1


class Draft(NamedTuple):
    family: Family
    variables: Sequence[Variable]
    """What the family's numbers stand for."""

    def rules(self) -> list[Rule]:
        family, variables = self
        return [
            (value, tuple([(variables[number], mask) for number, mask in cube]))
            for value, cube in family.rules
        ]

    def parents(self) -> tuple[Variable, ...]:
        return tuple([self.variables[number] for number in self.family.parents])

    def folded(self) -> tuple[Variable, ...]:
        return tuple([self.variables[number] for number in self.family.folded])

    def private(self) -> set[Variable]:
        return {self.variables[number] for number in self.family.private}


class Drafter:
    def __init__(self, sizes: Sequence[int], uses: Sequence[int]) -> None:
        """`uses` says of each choice how often the problem mentions it."""
        self._sizes, self._uses = sizes, uses
        self.domains: dict[Variable, int] = {}
        """The values that evidence has left to some variables."""
        self._family = cache(Family)
        self._studied: dict[object, tuple[Family, list[int]]] = {}

    def __call__(self, rules: Iterable[tuple[int, Iterable[Test]]], values: int) -> Draft:
        """Tests on one variable are merged. Those that must hold go, as do rules that cannot."""
        numbers: dict[Variable, int] = {}
        form: list[int] = []
        for value, tests in rules:
            for variable, mask in tests:
                if variable not in numbers:
                    numbers[variable] = len(numbers)
                form.append(numbers[variable])
                form.append(mask)
            form.append(_END_OF_RULE)
            form.append(value)
        variables, sizes, uses = [*numbers], self._sizes, self._uses
        kinds = [(sizes[v], uses[v]) if v < len(uses) else sizes[v] for v in variables]
        key = (values, len(form), *form, *kinds, *map(self.domains.get, variables))
        studied = self._studied.get(key)
        if studied is None:
            studied = self._studied[key] = self._study(form, variables, values)
        return Draft(studied[0], [variables[number] for number in studied[1]])

    def _study(
        self, form: Sequence[int], variables: Sequence[Variable], values: int
    ) -> tuple[Family, list[int]]:
        """The family, and the number in the form of each of its variables."""
        domains = [self.domains.get(v, (1 << self._sizes[v]) - 1) for v in variables]
        kept: dict[int, int] = {}
        rules: list[Rule] = []
        masks: dict[int, int] = {}
        for number, argument in zip(form[::2], form[1::2], strict=True):
            if number != _END_OF_RULE:
                masks[number] = masks[number] & argument if number in masks else argument
                continue
            cube = []
            for tested, mask in masks.items():
                if not mask & domains[tested]:
                    break
                if mask & domains[tested] != domains[tested]:
                    cube.append((tested, mask))
            else:
                renumbered = [(kept.setdefault(n, len(kept)), mask) for n, mask in cube]
                rules.append((argument, tuple(renumbered)))
            masks = {}
        mentions = Counter(form[::2])
        sizes = {number: self._sizes[variables[number]] for number in kept}
        choices = (n for n in kept if variables[n] < len(self._uses))
        own = {n for n in choices if self._uses[variables[n]] == mentions[n]}
        coins = {n for n in own if mentions[n] <= _MOST_USES * sizes[n]}
        if len(coins) > 1:
            parents = hubs(rules)
            coins = {n for n in coins if kept[n] not in parents}
        private = coins or own
        marked = tuple(-size if n in private else size for n, size in sizes.items())
        return self._family(tuple(rules), marked, values), list(kept)
