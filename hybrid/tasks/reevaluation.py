"""One compiled model, evaluated again and again with other evidence and other probabilities."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hybrid.engines.protocol import Compiled, EngineName, Floats
from hybrid.errors import InputError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.tasks.compiling import compile_grounding, listed
from hybrid.tasks.marginals import Probabilities, evaluate
from hybrid.tasks.vocabulary import Name, Vocabulary
from hybrid.terms import ByAtom

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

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
        self._names = names = Vocabulary(ground, instances)
        self._engine = engine
        self.queries = [root.text for root in names.grounding.queries]
        names.learn([*observe, *vary])
        self._compile(set(names.texts(observe)), set(names.texts(vary)))

    def _prepare(self, observed: Collection[Name], varied: Iterable[Name]) -> Compiled:
        names = self._names
        names.learn(observed)
        seen = {names.root(name).text for name in observed}.difference(names.observed)
        opened = {
            names.grounding.origins[choice].heads[pick]
            for name in varied
            for choice, pick in names.outcomes(name)
            if 0.0 in names.grounding.program.choices[choice]
        }
        is_current = self._compiled_from is names.grounding
        if not (is_current and seen <= self._observed and opened <= self._opened):
            self._compile(self._observed | seen, self._opened | opened)
        return self._compiled

    def _compile(self, observed: set[str], opened: set[str]) -> None:
        """For evidence on further atoms, and for heads whose probability may leave 0 or 1."""
        names, grounding = self._names, self._names.grounding
        # An engine may drop an outcome of probability 0, so those that vary get some.
        choices = list(grounding.program.choices)
        for head in opened:
            for choice, _ in names.heads.get(head, ()):
                choices[choice] = (1 / len(choices[choice]),) * len(choices[choice])
        asked = replace(grounding, queries=tuple(map(names.root, self.queries)))
        self._compiled = compile_grounding(
            replace(grounding, program=replace(grounding.program, choices=tuple(choices))),
            [root.literal for root in asked.queries],
            [root.literal for root in (*grounding.evidence, *map(names.root, sorted(observed)))],
            self._engine,
        )
        self._compiled_from, self._asked = grounding, asked
        self._observed, self._opened = observed, opened

    def marginals(
        self, evidence: Mapping[Name, bool | None], probabilities: Mapping[Name, float]
    ) -> Probabilities:
        evidence = self._names.by_instance(evidence)
        probabilities = self._names.by_instance(probabilities)
        compiled = self._prepare(evidence, probabilities)
        seen = self._names.evidence_but_for(evidence)
        for name, value in evidence.items():
            root = self._names.root(name)
            if value is not None:
                seen.append(root if value else Root(f"\\+{root.text}", -root.literal, 0, None))
        weights: Sequence[float] = self._names.grounding.program.weights
        if probabilities:
            weights = list(weights)
            self._assign(
                weights, {name: _number(name, p) for name, p in probabilities.items()}, bool
            )
        return evaluate(self._asked, compiled, weights, seen)

    def _assign(
        self, weights: Any, probabilities: Mapping[Name, Any], always: Callable[[Any], Any]
    ) -> None:
        """Put numbers, or rows of a batch, in their slots. "No head" takes what is left."""
        slots = self._names.grounding.program.slots
        changed = set()
        for name, value in probabilities.items():
            if not always((value >= 0) & (value <= 1)):
                raise ModelError(f"the probability of {name} must lie between 0 and 1")
            for choice, pick in self._names.outcomes(name):
                weights[slots[choice] + pick] = value
                changed.add(choice)
        for choice in changed:
            first, last = slots[choice], slots[choice + 1] - 1
            total = sum(weights[first:last])
            if not always(total <= 1 + TOLERANCE):
                heads = listed(self._names.grounding.origins[choice].heads)
                raise ModelError(f"{heads} exclude each other, but add up to more than 1")
            rounding = 1e-15 if last - first > 1 else 0.0
            weights[last] = (1 - total) * (1 - total > rounding)
            excess = 1 + (total - 1) * (total > 1)
            for slot in range(first, last):
                weights[slot] = weights[slot] / excess

    def _columns(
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
        weights = np.array(self._names.grounding.program.weights, float)[:, None]
        if probabilities:
            weights = np.repeat(weights, size, axis=1)
            self._assign(
                weights, dict(zip(probabilities, rows[len(evidence) :], strict=True)), np.all
            )
        signs = [(seen, np.ones(size)) for seen in self._names.evidence_but_for(evidence)]
        for name, row in zip(evidence, rows, strict=False):
            if not np.all((row == 0) | (row == 1) | np.isnan(row)):
                raise InputError(f"the evidence on {name} must be True, False or None")
            signs.append((self._names.root(name), np.nan_to_num(2 * row - 1)))
        return weights, signs

    def batch(
        self, evidence: Mapping[Name, ArrayLike], probabilities: Mapping[Name, ArrayLike]
    ) -> ByAtom[Floats]:
        from hybrid.tasks.batches import posteriors

        evidence = self._names.by_instance(evidence)
        probabilities = self._names.by_instance(probabilities)
        compiled = self._prepare(evidence, probabilities)
        weights, signs = self._columns(evidence, probabilities)
        rows = dict(zip(self.queries, posteriors(compiled, weights, signs), strict=True))
        return ByAtom(rows, {root.text: root.term for root in self._asked.queries})

    def heads(self, name: Name) -> list[str]:
        """The instances of a name, in the order in which their probabilities are written."""

        def written(text: str) -> tuple[Any, int]:
            choice, pick = self._names.outcomes(text)[0]
            return self._names.grounding.origins[choice].place, pick

        return sorted(self._names.texts([name]), key=written)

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

        evidence = self._names.by_instance(evidence)
        probabilities = self._names.by_instance(probabilities)
        heads = list(self._names.by_instance(dict.fromkeys(heads)))
        compiled = self._prepare([*factors, *evidence], [*probabilities, *heads])
        asked = [self._names.root(query) for query in factors]
        places = {text: place for place, text in enumerate(self.queries)}
        if strangers := [root.text for root in asked if root.text not in places]:
            raise InputError(f"{strangers[0]} is not one of the compiled queries")
        weights, signs = self._columns(evidence, probabilities)
        p = posteriors(compiled, weights, signs)[[places[root.text] for root in asked]]
        try:
            scales = np.array([np.broadcast_to(f, p.shape[1]) for f in factors.values()], float)
        except (TypeError, ValueError):
            raise InputError("a query's factor is a number, or one for each case") from None
        slope = slopes(compiled, weights, signs, asked, p, scales.reshape(p.shape))
        slots = self._names.grounding.program.slots

        def against_no_head(head: Name) -> Floats:
            outcomes = self._names.outcomes(head)
            gains = [slope[slots[c] + pick] - slope[slots[c + 1] - 1] for c, pick in outcomes]
            return np.asarray(np.sum(gains, axis=0))

        return {head: against_no_head(head) for head in heads}


def _number(name: Name, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        hint = "batch() takes arrays"
        raise InputError(f"the probability of {name} is not a number", hint=hint) from None
