"""Merging the atoms that different calls made for the same ground goal."""

from collections import defaultdict
from collections.abc import Sequence

from hybrid.ground.program import Atom, Body, Dnf


def merge_variants(rules: list[Dnf], variants: Sequence[tuple[Atom, Atom]]) -> dict[Atom, Atom]:
    """Rewrite the rules in place, and return the atom that each merged one became.

    A variant is an atom and the first atom of its goal. They are assumed equal, and the assumption
    is dropped wherever their rules differ under it. What remains is a bisimulation, so merged
    atoms hold in the same worlds.
    """
    merged = dict(variants)
    if not merged:
        return merged
    renamed = merged | {-atom: -first for atom, first in variants}

    def definition(atom: Atom) -> set[frozenset[int]]:
        if () in rules[atom]:
            return {frozenset()}
        return {frozenset(map(renamed.get, body, body)) for body in rules[atom]}

    dependents = defaultdict(list)
    for atom, first in variants:
        for body in rules[atom] + rules[first]:
            for literal in body:
                if abs(literal) in merged:
                    dependents[abs(literal)].append(atom)
    doubtful = sorted(merged, reverse=True)
    while doubtful:
        atom = doubtful.pop()
        if atom in merged and definition(atom) != definition(merged[atom]):
            del merged[atom], renamed[atom], renamed[-atom]
            doubtful += dependents.pop(atom, ())

    def rewritten(body: Body) -> Body:
        return tuple([renamed.get(literal, literal) for literal in body])

    for atom, dnf in enumerate(rules):
        if atom in merged:
            rules[atom] = ()
        elif dnf:
            rules[atom] = tuple(dict.fromkeys(map(rewritten, dnf)))
    return merged
