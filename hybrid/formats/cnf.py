"""An acyclic ground program as weighted DIMACS, in the model counting competition's dialect.

Each world is exactly one model, so the weighted count is the probability of the evidence. With a
query's literal as one more clause, it is the probability of both.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from hybrid.ground.listing import Listing

_MOST_PAIRWISE = 6


def dimacs(listing: Listing) -> Iterator[str]:
    numbers = {atom: number for number, atom in enumerate(listing.atoms, 1)}
    numbers |= {-atom: -number for atom, number in numbers.items()}
    formula = _Formula(len(listing.atoms))
    reasons: dict[int, list[list[int]]] = {numbers[atom]: [] for atom in listing.atoms}
    for heads, body, chances in listing.clauses:
        literals = [numbers[literal] for literal in body]
        if not chances:
            reasons[numbers[heads[0]]].append(literals)
        elif not body and all(
            len(listing.definitions[head]) == heads.count(head) == 1 for head in heads
        ):
            formula.choose([numbers[head] for head in heads], chances)
            for head in heads:
                del reasons[numbers[head]]
        else:
            outcomes = [formula.variable() for _ in heads]
            formula.choose(outcomes, chances)
            for head, outcome in zip(heads, outcomes, strict=True):
                reasons[numbers[head]].append([*literals, outcome])
    for variable, bodies in reasons.items():
        formula.define(variable, bodies)
    formula.clauses += ([numbers[seen]] for seen in listing.evidence)

    yield f"p cnf {formula.size} {len(formula.clauses)}\nc t wmc\n"
    names = listing.names
    yield from (
        f"c name {numbers[atom]} {names[atom]}\n" for atom in listing.atoms if atom in names
    )
    for kind, roots in (("query", listing.queries), ("evidence", listing.evidence)):
        yield from (f"c {kind} {numbers[root]} {listing.literal_text(root)}\n" for root in roots)
    yield from (
        f"c p weight {literal} {weight!r} 0\n" for literal, weight in formula.weights.items()
    )
    yield from (f"{' '.join(map(str, clause))} 0\n" for clause in formula.clauses)


class _Formula:
    def __init__(self, size: int) -> None:
        self.size = size
        self.clauses: list[Sequence[int]] = []
        self.weights: dict[int, float] = {}
        """A literal that is not here weighs 1."""

    def variable(self) -> int:
        self.size += 1
        return self.size

    def define(self, variable: int, bodies: Sequence[Sequence[int]]) -> None:
        """The variable holds just where one of the bodies does."""
        if len(bodies) == 1:
            self._conjoin(variable, bodies[0])
            return
        failures = []
        for body in bodies:
            holds = body[0] if len(body) == 1 else self._conjoin(self.variable(), body)
            failures.append(-holds)
        self._conjoin(-variable, failures)

    def _conjoin(self, whole: int, parts: Sequence[int]) -> int:
        self.clauses += [(-whole, part) for part in parts]
        self.clauses.append([whole, *(-part for part in dict.fromkeys(parts))])
        return whole

    def choose(self, outcomes: list[int], chances: Sequence[float]) -> None:
        if len(outcomes) == 1:
            self.weights |= {outcomes[0]: chances[0], -outcomes[0]: chances[1]}
            return
        options = [*outcomes, self.variable()] if chances[-1] else outcomes
        for option, chance in zip(options, chances, strict=False):
            self.weights |= {option: chance, -option: 1.0}
        self.clauses.append(options)
        if len(options) <= _MOST_PAIRWISE:
            self.clauses += combinations([-option for option in options], 2)
            return
        none_yet = -options[0]
        for option in options[1:]:
            self.clauses.append((none_yet, -option))
            none_yet = self._conjoin(self.variable(), (none_yet, -option))
