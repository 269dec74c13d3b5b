"""Guesses which atoms were written as the values of one variable, from how they are used.

Two children of the same parents may have values that exclude each other too. To merge those would
split both children, and then no descendant's values could be shown to exclude each other.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence

from hybrid.ground.graph import body_atoms, strong_components
from hybrid.ground.program import Atom, Dnf
from hybrid.job import checkpoint

_LONGEST_BODY = 12


def kinship(
    rules: Sequence[Dnf], waves: Sequence[Collection[Atom]], coins: Mapping[Atom, int]
) -> dict[Atom, Atom]:
    """A representative for each atom. `coins` maps outcomes that one clause uses to their choices.

    Atoms of one wave are akin if they are heads of one clause, or if kindred atoms use them and
    they keep the same company in bodies.
    """
    company: dict[Atom, set[Atom]] = defaultdict(set)
    users: dict[Atom, set[Atom]] = defaultdict(set)
    kin: dict[Atom, Atom] = {}
    for wave in reversed(waves):
        checkpoint()
        links: dict[Atom, list[Atom]] = defaultdict(list)
        first: dict[Hashable, Atom] = {}
        for atom in wave:
            others = frozenset(company.pop(atom, ())) - {atom}
            traits: list[Hashable] = [(user, others) for user in users.pop(atom, ())]
            traits += [coins[used] for used in body_atoms(rules[atom]) if used in coins]
            for other in {first.setdefault(trait, atom) for trait in traits}:
                links[atom].append(other)
                links[other].append(atom)
        for group in strong_components(wave, lambda atom: iter(links[atom])):  # noqa: B023
            kin.update(dict.fromkeys(group, group[0]))
        for atom in wave:
            for body in rules[atom]:
                used = [abs(literal) for literal in body if abs(literal) not in coins]
                for each in used:
                    users[each].add(kin[atom])
                    company[each].update(used[:_LONGEST_BODY])
    return kin
