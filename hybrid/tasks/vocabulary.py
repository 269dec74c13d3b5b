"""What the names mean that a user gives to a compiled model. A new name grounds it again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hybrid.errors import InputError
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import Outcome
from hybrid.tasks.marginals import subqueried
from hybrid.terms import Term, lookup_key

type Name = str | Term


class Vocabulary:
    def __init__(
        self, ground: Callable[[Sequence[Name]], Grounding], instances: Callable[[Name], list[str]]
    ) -> None:
        """`ground` grounds the question, with further goals as its last queries."""
        self._ground, self._instances = ground, instances
        self._patterns: dict[Name, list[str]] = {}
        self._subqueried: set[Any] = set()
        self._ground_with([])

    def _ground_with(self, further: list[Name]) -> None:
        token = subqueried.set(self._subqueried)
        try:
            grounding = self._ground(further)
        finally:
            subqueried.reset(token)
        self.grounding, self._further = grounding, further
        observed = list(map(Root.unnegated, grounding.evidence))
        self.observed = [root.text for root in observed]
        """The atom of each of the model's own observations."""
        self._roots: dict[Name, Root] = {}
        for root in [*observed, *grounding.queries]:
            self._roots[lookup_key(root.text)] = self._roots[root.text] = root
            if isinstance(root.term, Term):
                self._roots[root.term] = root
        self.heads: dict[str, list[Outcome]] = defaultdict(list)
        for choice, origin in enumerate(grounding.origins):
            for pick, head in enumerate(origin.heads):
                self.heads[head].append(Outcome(choice, pick))

    def _find(self, name: Name) -> Root | None:
        found = self._roots.get(name)
        return found or (self._roots.get(lookup_key(name)) if isinstance(name, str) else None)

    def learn(self, names: Iterable[Name]) -> None:
        new = [name for name in names if not (name in self._patterns or self._find(name))]
        if new:
            self._ground_with([*self._further, *new])
            self._patterns |= {name: self._instances(name) for name in new if not self._find(name)}

    def by_instance[T](self, given: Mapping[Name, T]) -> dict[Name, T]:
        """The same values, with a pattern's for each of its instances."""
        self.learn(name for name in given if name not in self.heads)
        return {each: given[name] for name in given for each in self._patterns.get(name, [name])}

    def texts(self, names: Iterable[Name]) -> list[str]:
        """The instances of these names, as they are printed."""
        given = dict.fromkeys(names)
        self.learn(given)
        return [self.root(each).text for each in self.by_instance(given)]

    def root(self, name: Name) -> Root:
        if found := self._find(name):
            return found
        raise InputError(f"{name} is not one of the compiled queries")

    def outcomes(self, name: Name) -> list[Outcome]:
        """The outcomes whose probability a head's name stands for."""
        text = name if name in self.heads else self.root(name).text
        outcomes = self.heads.get(str(text), [])
        origins = [self.grounding.origins[outcome.choice] for outcome in outcomes]
        if not outcomes:
            raise InputError(f"{text} is not the head of a probabilistic clause that can apply")
        if len({(o.clause, at.pick) for o, at in zip(origins, outcomes, strict=True)}) > 1:
            raise InputError(
                f"{text} has more than one probability",
                self.grounding.positions(*(origin.place for origin in origins[:4])),
                "move the one that you mean to a fact of its own",
            )
        if origins[0].clause in self._subqueried:
            raise InputError(
                f"the probability of {text} cannot vary, since a subquery depends on it",
                self.grounding.positions(origins[0].place),
                "write the other probability in the model",
            )
        return outcomes

    def evidence_but_for(self, names: Iterable[Name]) -> list[Root]:
        """The model's own observations of other atoms than these."""
        named = {self.root(name).text for name in names}
        pairs = zip(self.grounding.evidence, self.observed, strict=True)
        return [seen for seen, atom in pairs if atom not in named]
