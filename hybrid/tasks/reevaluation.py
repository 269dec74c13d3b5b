"""One compiled model, evaluated again and again with other evidence and other probabilities."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hybrid.engines.protocol import Compiled, EngineName, Floats
from hybrid.errors import InputError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import Outcome
from hybrid.tasks.compiling import compile_grounding, listed
from hybrid.tasks.marginals import Probabilities, evaluate, subqueried
from hybrid.terms import ByAtom, Term, lookup_key

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

type Name = str | Term

TOLERANCE = 1e-6
"""By which the heads of a disjunction may exceed 1, as a softmax in single precision does."""


class Reevaluator:
    """Compiles again only when it meets an atom, or a possibility, that it has not compiled for."""

    def __init__(
        self,
        ground: Callable[[Sequence[Name]], Grounding],
        instances: Callable[[Name], list[str]],
        observe: Sequence[Name],
        vary: Sequence[Name],
        engine: EngineName,
    ) -> None:
        """`ground` grounds the question, with further goals as its last queries."""
        self._ground, self._instances, self._engine = ground, instances, engine
        self._patterns: dict[Name, list[str]] = {}
        self._subqueried: set[Any] = set()
        self._ground_with([])
        self.queries = [root.text for root in self._grounding.queries]
        self._ground_too([*observe, *vary])
        self._observed = {self._root(name).text for name in self._each(dict.fromkeys(observe))}
        self._opened = {self._root(name).text for name in self._each(dict.fromkeys(vary))}
        self._compiled: Compiled | None = self._compile(self._observed, self._opened)

    def _ground_with(self, further: list[Name]) -> None:
        token = subqueried.set(self._subqueried)
        try:
            grounding = self._ground(further)
        finally:
            subqueried.reset(token)
        self._grounding, self._further = grounding, further
        self._compiled = None
        self._roots: dict[Name, Root] = {}
        for root in [*map(_observed_atom, grounding.evidence), *grounding.queries]:
            self._roots[lookup_key(root.text)] = self._roots[root.text] = root
            if isinstance(root.term, Term):
                self._roots[root.term] = root
        self._heads: dict[str, list[Outcome]] = defaultdict(list)
        for choice, origin in enumerate(grounding.origins):
            for pick, head in enumerate(origin.heads):
                self._heads[head].append(Outcome(choice, pick))
        self._known_evidence = {_observed_atom(seen).text for seen in grounding.evidence}

    def _find(self, name: Name) -> Root | None:
        found = self._roots.get(name)
        return found or (self._roots.get(lookup_key(name)) if isinstance(name, str) else None)

    def _ground_too(self, names: Iterable[Name]) -> None:
        new = [name for name in names if not (name in self._patterns or self._find(name))]
        if new:
            self._ground_with([*self._further, *new])
            self._patterns |= {name: self._instances(name) for name in new if not self._find(name)}

    def _each[T](self, given: Mapping[Name, T]) -> dict[Name, T]:
        """The same values, with a pattern's for each of its instances."""
        self._ground_too(name for name in given if name not in self._heads)
        return {each: given[name] for name in given for each in self._patterns.get(name, [name])}

    def _root(self, name: Name) -> Root:
        if found := self._find(name):
            return found
        raise InputError(f"{name} is not one of the compiled queries")

    def _outcomes(self, name: Name) -> list[Outcome]:
        """The outcomes whose probability a head's name stands for."""
        text = name if name in self._heads else self._root(name).text
        outcomes = self._heads.get(str(text), [])
        origins = [self._grounding.origins[outcome.choice] for outcome in outcomes]
        if not outcomes:
            raise InputError(f"{text} is not the head of a probabilistic clause that can apply")
        if len({(o.clause, at.pick) for o, at in zip(origins, outcomes, strict=True)}) > 1:
            raise InputError(
                f"{text} has more than one probability",
                self._grounding.positions(*(origin.place for origin in origins[:4])),
                "move the one that you mean to a fact of its own",
            )
        if origins[0].clause in self._subqueried:
            raise InputError(
                f"the probability of {text} cannot vary, since a subquery depends on it",
                self._grounding.positions(origins[0].place),
                "write the other probability in the model",
            )
        return outcomes

    def _prepare(self, observed: Collection[Name], varied: Iterable[Name]) -> Compiled:
        self._ground_too(observed)
        seen = {self._root(name).text for name in observed} - self._known_evidence
        choices = self._grounding.program.choices
        opened = {
            self._grounding.origins[choice].heads[pick]
            for name in varied
            for choice, pick in self._outcomes(name)
            if 0.0 in choices[choice]
        }
        if self._compiled is None or not (seen <= self._observed and opened <= self._opened):
            self._compiled = self._compile(self._observed | seen, self._opened | opened)
            self._observed |= seen
            self._opened |= opened
        return self._compiled

    def _compile(self, observed: set[str], opened: set[str]) -> Compiled:
        grounding = self._grounding
        # An engine may drop an outcome of probability 0, so those that vary get some.
        choices = list(grounding.program.choices)
        for head in opened:
            for choice, _ in self._heads.get(head, ()):
                choices[choice] = (1 / len(choices[choice]),) * len(choices[choice])
        self._asked = replace(grounding, queries=tuple(map(self._root, self.queries)))
        return compile_grounding(
            replace(grounding, program=replace(grounding.program, choices=tuple(choices))),
            [root.literal for root in self._asked.queries],
            [root.literal for root in (*grounding.evidence, *map(self._root, sorted(observed)))],
            self._engine,
        )

    def _kept_evidence(self, evidence: Iterable[Name]) -> list[Root]:
        """The model's own observations, but for the atoms that are named."""
        named = {self._root(name).text for name in evidence}
        return [seen for seen in self._grounding.evidence if _observed_atom(seen).text not in named]

    def marginals(
        self, evidence: Mapping[Name, bool | None], probabilities: Mapping[Name, float]
    ) -> Probabilities:
        evidence, probabilities = self._each(evidence), self._each(probabilities)
        compiled = self._prepare(evidence, probabilities)
        seen = self._kept_evidence(evidence)
        for name, value in evidence.items():
            root = self._root(name)
            if value is not None:
                seen.append(root if value else Root(f"\\+{root.text}", -root.literal, 0, None))
        weights: Sequence[float] = self._grounding.program.weights
        if probabilities:
            weights = list(weights)
            self._set(weights, {name: _number(name, p) for name, p in probabilities.items()}, bool)
        return evaluate(self._asked, compiled, weights, seen)

    def _set(
        self, weights: Any, probabilities: Mapping[Name, Any], always: Callable[[Any], Any]
    ) -> None:
        """Put numbers, or rows of a batch, in their slots. "No head" takes what is left."""
        slots = self._grounding.program.slots
        changed = set()
        for name, value in probabilities.items():
            if not always((value >= 0) & (value <= 1)):
                raise ModelError(f"the probability of {name} must lie between 0 and 1")
            for choice, pick in self._outcomes(name):
                weights[slots[choice] + pick] = value
                changed.add(choice)
        for choice in changed:
            first, last = slots[choice], slots[choice + 1] - 1
            total = sum(weights[first:last])
            if not always(total <= 1 + TOLERANCE):
                heads = listed(self._grounding.origins[choice].heads)
                raise ModelError(f"{heads} exclude each other, but add up to more than 1")
            rounding = 1e-15 if last - first > 1 else 0.0
            weights[last] = (1 - total) * (1 - total > rounding)
            excess = 1 + (total - 1) * (total > 1)
            for slot in range(first, last):
                weights[slot] = weights[slot] / excess

    def _batch(
        self, evidence: Mapping[Name, ArrayLike], probabilities: Mapping[Name, ArrayLike]
    ) -> tuple[Floats, list[tuple[Root, Any]]]:
        """The weights, and each observed root with its sign in each case."""
        import numpy as np

        try:
            given = [np.asarray(v, float) for v in [*evidence.values(), *probabilities.values()]]
            (size,) = np.broadcast_shapes((1,), *(array.shape for array in given))
        except (TypeError, ValueError):
            raise InputError("a batch takes numbers, or flat arrays of one length") from None
        rows = [np.broadcast_to(array, size) for array in given]
        weights = np.array(self._grounding.program.weights, float)[:, None]
        if probabilities:
            weights = np.repeat(weights, size, axis=1)
            self._set(weights, dict(zip(probabilities, rows[len(evidence) :], strict=True)), np.all)
        signs = [(seen, np.ones(size)) for seen in self._kept_evidence(evidence)]
        for name, row in zip(evidence, rows, strict=False):
            if not np.all((row == 0) | (row == 1) | np.isnan(row)):
                raise InputError(f"the evidence on {name} must be True, False or None")
            signs.append((self._root(name), np.nan_to_num(2 * row - 1)))
        return weights, signs

    def batch(
        self, evidence: Mapping[Name, ArrayLike], probabilities: Mapping[Name, ArrayLike]
    ) -> ByAtom[Floats]:
        from hybrid.tasks.batches import posteriors

        evidence, probabilities = self._each(evidence), self._each(probabilities)
        compiled = self._prepare(evidence, probabilities)
        weights, signs = self._batch(evidence, probabilities)
        rows = dict(zip(self.queries, posteriors(compiled, weights, signs), strict=True))
        return ByAtom(rows, {root.text: root.term for root in self._asked.queries})

    def heads(self, name: Name) -> list[str]:
        """The instances of a name, in the order in which their probabilities are written."""

        def written(text: str) -> tuple[Any, int]:
            choice, pick = self._outcomes(text)[0]
            return self._grounding.origins[choice].place, pick

        self._ground_too([name])
        return sorted((self._root(each).text for each in self._each({name: None})), key=written)

    def gradient(
        self,
        factors: Mapping[Name, ArrayLike],
        evidence: Mapping[Name, ArrayLike],
        probabilities: Mapping[Name, ArrayLike],
        heads: Sequence[Name],
    ) -> dict[Name, Floats]:
        """Of the sum of the queries' probabilities, each times its factor in the case."""
        import numpy as np

        from hybrid.tasks.batches import posteriors, slopes

        evidence, probabilities = self._each(evidence), self._each(probabilities)
        heads = list(self._each(dict.fromkeys(heads)))
        compiled = self._prepare([*factors, *evidence], [*probabilities, *heads])
        asked = [self._root(query) for query in factors]
        if strangers := [root.text for root in asked if root.text not in self.queries]:
            raise InputError(f"{strangers[0]} is not one of the compiled queries")
        weights, signs = self._batch(evidence, probabilities)
        places = {text: place for place, text in enumerate(self.queries)}
        p = posteriors(compiled, weights, signs)[[places[root.text] for root in asked]]
        try:
            scales = np.array([np.broadcast_to(f, p.shape[1]) for f in factors.values()], float)
        except (TypeError, ValueError):
            raise InputError("a query's factor is a number, or one for each case") from None
        slope = slopes(compiled, weights, signs, asked, p, scales.reshape(p.shape))
        slots = self._grounding.program.slots
        return {
            head: np.sum(
                [
                    slope[slots[c] + pick] - slope[slots[c + 1] - 1]
                    for c, pick in self._outcomes(head)
                ],
                axis=0,
            )
            for head in heads
        }


def _observed_atom(seen: Root) -> Root:
    if isinstance(seen.term, Term) and seen.term.name == "\\+":
        return Root(seen.text.removeprefix("\\+").strip(), -seen.literal, 0, seen.term.args[0])
    return seen


def _number(name: Name, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        hint = "batch() takes arrays"
        raise InputError(f"the probability of {name} is not a number", hint=hint) from None
