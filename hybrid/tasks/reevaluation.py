"""One compiled model, evaluated again and again with other evidence and other probabilities."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hybrid.engines.protocol import Compiled, EngineName, EvidenceBatch, Floats
from hybrid.errors import ImpossibleEvidenceError, InputError, ModelError
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import Outcome
from hybrid.tasks.compiling import compile_grounding, listed
from hybrid.tasks.marginals import Probabilities, evaluate
from hybrid.terms import Term, lookup_key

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
        observe: Sequence[Name],
        vary: Sequence[Name],
        engine: EngineName,
    ) -> None:
        """`ground` grounds the question, with further goals as its last queries."""
        self._ground, self._engine = ground, engine
        self._further: list[Name] = []
        grounding = ground(())
        self.queries = [root.text for root in grounding.queries]
        self._adopt(grounding)
        self._ground_too([*observe, *vary])
        self._observed = {root.text for name in observe for root in self._instances(name)}
        self._opened = {root.text for name in vary for root in self._instances(name)}
        self._model()

    def _adopt(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self._compiled: Compiled | None = None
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

    def _instances(self, name: Name) -> Sequence[Root]:
        found = self._find(name)
        return [found] if found else self._ground([name]).queries[len(self.queries) :]

    def _ground_too(self, names: Iterable[Name]) -> None:
        if new := [name for name in names if not self._find(name)]:
            self._adopt(self._ground([*self._further, *new]))
            self._further += new

    def _root(self, name: Name) -> Root:
        if found := self._find(name):
            return found
        raise InputError(f"{name} is not a ground atom", hint="name each instance of it")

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
        return outcomes

    def _prepare(self, observed: Iterable[Name], varied: Iterable[Name]) -> Compiled:
        observed, varied = list(observed), list(varied)
        self._ground_too([*observed, *(name for name in varied if name not in self._heads)])
        seen = {self._root(name).text for name in observed} - self._known_evidence
        choices = self._grounding.program.choices
        opened = {
            self._grounding.origins[choice].heads[pick]
            for name in varied
            for choice, pick in self._outcomes(name)
            if 0.0 in choices[choice]
        }
        if not (seen <= self._observed and opened <= self._opened):
            self._observed |= seen
            self._opened |= opened
            self._compiled = None
        return self._model()

    def _model(self) -> Compiled:
        if self._compiled is None:
            grounding = self._grounding
            # An engine may drop an outcome of probability 0, so those that vary get some.
            choices = list(grounding.program.choices)
            for head in self._opened:
                for choice, _ in self._heads.get(head, ()):
                    choices[choice] = (1 / len(choices[choice]),) * len(choices[choice])
            opened = replace(grounding, program=replace(grounding.program, choices=tuple(choices)))
            asked = tuple(self._roots[text] for text in self.queries)
            observed = [
                *grounding.evidence,
                *(self._roots[text] for text in sorted(self._observed)),
            ]
            self._asked = replace(grounding, queries=asked)
            self._compiled = compile_grounding(
                opened,
                [root.literal for root in asked],
                [root.literal for root in observed],
                self._engine,
            )
        return self._compiled

    def _kept_evidence(self, evidence: Iterable[Name]) -> list[Root]:
        """The model's own observations, but for the atoms that are named."""
        named = {self._root(name).text for name in evidence}
        return [seen for seen in self._grounding.evidence if _observed_atom(seen).text not in named]

    def marginals(
        self, evidence: Mapping[Name, bool | None], probabilities: Mapping[Name, float]
    ) -> Probabilities:
        compiled = self._prepare(evidence, probabilities)
        seen = self._kept_evidence(evidence)
        for name, value in evidence.items():
            root = self._root(name)
            if value not in (True, False, None):
                raise InputError(f"the evidence on {name} is {value!r}, not True, False or None")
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
    ) -> dict[str, Floats]:
        compiled = self._prepare(evidence, probabilities)
        weights, signs = self._batch(evidence, probabilities)
        return dict(zip(self.queries, _posteriors(compiled, weights, signs), strict=True))

    def heads(self, name: Name) -> list[str]:
        """The instances of a name, in the order in which their probabilities are written."""
        roots = self._instances(name)
        self._ground_too(root.text for root in roots)

        def written(root: Root) -> tuple[Any, int]:
            choice, pick = self._outcomes(root.text)[0]
            return self._grounding.origins[choice].place, pick

        return [root.text for root in sorted(roots, key=written)]

    def gradient(
        self,
        factors: Mapping[Name, ArrayLike],
        evidence: Mapping[Name, ArrayLike],
        probabilities: Mapping[Name, ArrayLike],
        heads: Sequence[Name],
    ) -> dict[Name, Floats]:
        """Of the sum of the queries' probabilities, each times its factor in the case."""
        import numpy as np

        compiled = self._prepare([*factors, *evidence], [*probabilities, *heads])
        asked = [self._root(query) for query in factors]
        if strangers := [root.text for root in asked if root.text not in self.queries]:
            raise InputError(f"{strangers[0]} is not one of the compiled queries")
        weights, signs = self._batch(evidence, probabilities)
        places = {text: place for place, text in enumerate(self.queries)}
        p = _posteriors(compiled, weights, signs)[[places[root.text] for root in asked]]
        try:
            scales = np.array([np.broadcast_to(f, p.shape[1]) for f in factors.values()], float)
        except (TypeError, ValueError):
            raise InputError("a query's factor is a number, or one for each case") from None
        slope = _slope(compiled, weights, signs, asked, p, scales.reshape(p.shape))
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


def _slope(
    compiled: Compiled,
    weights: Floats,
    signs: Sequence[tuple[Root, Any]],
    asked: Sequence[Root],
    p: Floats,
    factors: Floats,
) -> Floats:
    """By slot and case. One pass serves every query and case whose factor is not 0."""
    import numpy as np

    slope = np.zeros((len(weights), p.shape[1]))
    queries, cases = np.nonzero(factors)
    if not len(cases):
        return slope
    # d log P is undefined where P is 0, so there the query's negation stands in.
    chance = p[queries, cases]
    own = [(root, (queries == n) * np.where(chance > 0, 1, -1)) for n, root in enumerate(asked)]
    given = [(root, sign[cases]) for root, sign in signs]
    columns = weights[:, cases] if weights.shape[1] > 1 else weights
    joint = compiled.gradient(columns, _by_atom([*given, *own])[0]).values
    if signs:
        joint = joint - compiled.gradient(weights, _by_atom(signs)[0]).values[:, cases]
    scales = factors[queries, cases] * np.where(chance > 0, chance, -1.0)
    np.add.at(slope.T, cases, (joint * scales).T)
    return slope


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


def _by_atom(signs: Sequence[tuple[Root, Any]]) -> tuple[EvidenceBatch, Any]:
    """The batch's evidence, and the cases in which two roots contradict each other."""
    import numpy as np

    evidence: dict[int, Any] = {}
    contradictory = np.False_
    for root, sign in signs:
        new, old = sign * np.sign(root.literal), evidence.get(abs(root.literal), 0)
        contradictory = contradictory | (new * old < 0)
        evidence[abs(root.literal)] = np.where(new, new, old).astype(np.int8)
    return evidence, contradictory


def _posteriors(compiled: Compiled, weights: Floats, signs: Sequence[tuple[Root, Any]]) -> Floats:
    evidence, contradictory = _by_atom(signs)
    log_evidence, values = compiled.batch_marginals(weights, evidence)
    impossible = contradictory | (log_evidence == -math.inf)
    if impossible.any():
        raise ImpossibleEvidenceError(f"the evidence is impossible in case {impossible.argmax()}")
    return values
