"""From the data that prolog/hybrid/engine/grounder.pl hands over to a `Grounding`."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hybrid.bridge.values import decode
from hybrid.bridge.variants import merge_variants
from hybrid.errors import Position
from hybrid.ground.grounding import Grounding, Origin, Place, Root, Utility
from hybrid.ground.program import TRUE, Atom, Body, Choice, Dnf, GroundProgram, Outcome

ROUNDING = 1e-15
"""Less than this, left over by several heads, comes from writing their shares as floats."""


def decode_grounding(
    data: Any, locate: Callable[[int], Position | None] = lambda _: None
) -> Grounding:
    (count, found_rules, found_choices, variants, names, negations), *roots = data
    queries, evidence, utilities = roots
    rules = _rules_by_atom(count, found_rules)
    merged = merge_variants(rules, variants)
    named = dict(sorted(names))
    named.update((atom, named[first]) for atom, first in variants if first in named)

    def root(text: str, literal: int, place: Any, term: Any) -> Root:
        atom = merged.get(abs(literal), abs(literal))
        return Root(text, atom if literal > 0 else -atom, _place(place), decode(term))

    found_choices.sort()
    return Grounding(
        GroundProgram(tuple(rules), _outcomes(found_choices), _choices(found_choices)),
        origins=tuple(
            _origin((clause, place, tuple(heads), _labels(weights)))
            for _, weights, place, clause, heads in found_choices
        ),
        queries=tuple({query[0]: root(*query) for query in queries}.values()),
        evidence=tuple(root(*seen) for seen in evidence),
        utilities=tuple(Utility(root(*valued), value) for valued, value in utilities),
        names={atom: text for atom, text in named.items() if atom not in merged},
        negations={atom: _place(place) for atom, place in negations},
        locate=locate,
    )


# A named tuple's own constructor takes three times as long.
_origin = partial(tuple.__new__, Origin)
_outcome = partial(tuple.__new__, Outcome)


def _outcomes(found_choices: list[list[Any]]) -> dict[Atom, Outcome]:
    return {
        choice[0] + pick: _outcome((number, pick))
        for number, choice in enumerate(found_choices)
        for pick in range(len(choice[1]))
    }


def _choices(found_choices: list[list[Any]]) -> tuple[Choice, ...]:
    """The instances of a clause mostly have the same weights, and then share them."""
    latest: dict[Any, tuple[list[Any], Choice]] = {}
    choices = []
    for _, weights, _, clause, _ in found_choices:
        known = latest.get(clause)
        if known is None or known[0] != weights:
            known = latest[clause] = weights, decode_choice(weights)
        choices.append(known[1])
    return tuple(choices)


def _place(place: Any) -> Place:
    return place if isinstance(place, int) else Position(*place)


def _rules_by_atom(count: int, found: list[list[int]]) -> list[Dnf]:
    """Each rule comes as its head and then its body in reverse, in no particular order."""
    bodies: dict[int, list[Body]] = {TRUE: [()]}
    for rule in found:
        bodies.setdefault(rule[0], []).append(tuple(rule[:0:-1]))
    rules: list[Dnf] = [()] * count
    for atom, dnf in bodies.items():
        dnf.sort()
        rules[atom] = tuple(dnf)
    return rules


def _labels(weights: Sequence[Any]) -> tuple[Any, ...]:
    if list not in map(type, weights):
        return ()
    return tuple(decode(weight[0]) if type(weight) is list else None for weight in weights)


def decode_choice(weights: Sequence[Any]) -> Choice:
    if len(weights) == 1 and type(weights[0]) is float:
        return (weights[0], 1.0 - weights[0])
    fixed = [weight for weight in weights if type(weight) is float]
    rest = math.fsum([1.0, *(-weight for weight in fixed)])
    if unknown := len(weights) - len(fixed):
        picks_one = len(weights) > 1 and ["?"] in weights
        share = max(0.0, rest) / (unknown if picks_one else unknown + 1)
        shares = [weight if type(weight) is float else share for weight in weights]
        return (*shares, 0.0 if picks_one else share)
    if rest < -ROUNDING:
        return (*(weight / (1.0 - rest) for weight in fixed), 0.0)
    return (*fixed, rest if rest > ROUNDING else 0.0)
