"""Guesses which atoms were written as the values of one variable, from how they are used.

Two children of the same parents may have values that exclude each other too. To merge those would
split both children, and then no descendant's values could be shown to exclude each other.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, repeat

from hybrid.engines.tree.survey import Survey
from hybrid.ground.graph import linked
from hybrid.ground.program import Atom
from hybrid.job import checkpoint

_LONGEST_BODY = 12


def kinship(survey: Survey) -> dict[Atom, Atom]:
    """A representative for each derived atom.

    Atoms of one wave are akin if they are heads of one clause, or if kindred atoms use them and
    they keep the same company in bodies.
    """
    rules, choice_of, coins = survey.rules, survey.choice_of, survey.coins
    company: dict[Atom, set[Atom]] = defaultdict(set)
    users: dict[Atom, set[Atom]] = defaultdict(set)
    kin: dict[Atom, Atom] = {}

    def traits(atom: Atom) -> Iterable[Hashable]:
        others = frozenset(company.pop(atom, ())) - {atom}
        return chain(zip(users.pop(atom, ()), repeat(others)), survey.coins_of(atom))

    for wave in reversed(survey.waves):
        checkpoint()
        for group in linked(wave, traits):
            kin.update(dict.fromkeys(group, group[0]))
            for body in chain.from_iterable(map(rules.__getitem__, group)):
                used = [atom for atom in map(abs, body) if choice_of[atom] not in coins]
                front = used[:_LONGEST_BODY]
                for place, atom in enumerate(used):
                    if rules[atom]:
                        users[atom].add(group[0])
                        if place < _LONGEST_BODY:
                            company[atom].update(front)
    return kin
