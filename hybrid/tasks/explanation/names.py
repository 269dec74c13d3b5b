"""A name of its own for each atom and outcome, made from the user's atoms.

A probabilistic fact goes by its atom. The coin of a probabilistic rule, and any part of a
definition that is not a goal, goes by the atom that it serves and a number: `raining#1`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from hybrid.ground.graph import body_atoms
from hybrid.ground.grounding import Grounding
from hybrid.ground.program import TRUE, Atom, Literal, Outcome
from hybrid.job import checkpoint

_PLAIN = re.compile(r"""((?!\d)\w+|'(?:\\.|[^'\\])*')(\((?:(?!\)[,;] ).)*\))?""", re.DOTALL)
_NEGATED_HEAD = re.compile(r"^'\\\\\+(\w+)'")


def operand(text: str) -> str:
    """A term's text, in brackets unless it is safe next to any operator."""
    return text if _PLAIN.fullmatch(text) else f"({text})"


class Names:
    def __init__(self, grounding: Grounding) -> None:
        self._grounding = grounding
        self._taken = set(grounding.names.values())
        self._counts: Counter[str] = Counter()
        self.atoms: dict[Atom, str] = {}
        """All that the queries and the evidence reach, in the order in which Prolog meets them."""
        self.facts: dict[Atom, Atom] = {}
        """The outcome's atom for each atom that is nothing but that outcome. They share a name."""
        self.outcomes: dict[int, dict[int, str]] = defaultdict(dict)
        """By choice and pick."""
        self._name_outcomes(self._name_derived())

    def literal(self, literal: Literal) -> str:
        if abs(literal) == TRUE:
            return "true" if literal > 0 else "fail"
        return self.atoms[literal] if literal > 0 else f"\\+{self.atoms[-literal]}"

    def outcome(self, outcome: Outcome) -> str:
        return self.outcomes[outcome.choice][outcome.pick]

    def condition(self, choice: int, picks: Collection[int]) -> list[str]:
        """The goals that say that a choice has one of these outcomes."""
        named, weights = self.outcomes[choice], self._grounding.program.choices[choice]
        others = [pick for pick, weight in enumerate(weights) if weight and pick not in picks]
        can_exclude = all(pick in named for pick in others)
        if can_exclude and (len(others) < len(picks) or any(p not in named for p in picks)):
            return [f"\\+{named[pick]}" for pick in others]
        texts = [named[pick] for pick in sorted(picks)]
        return texts if len(texts) == 1 else [f"({' ; '.join(texts)})"]

    def _name_derived(self) -> dict[Atom, list[Atom]]:
        """Returns the atoms that use each outcome's atom."""
        grounding = self._grounding
        program, given = grounding.program, set[str]()
        users: dict[Atom, list[Atom]] = defaultdict(list)
        path: list[tuple[Atom, str, Iterator[Atom]]] = [
            (0, "evidence", (abs(root.literal) for root in grounding.evidence)),
            (0, "query", (abs(root.literal) for root in grounding.queries)),
        ]
        while path:
            user, owner, rest = path[-1]
            atom = next(rest, None)
            if atom is None:
                path.pop()
            elif atom in program.outcomes:
                users[atom].append(user)
            elif atom != TRUE and atom not in self.atoms:
                checkpoint()
                text = self._readable(grounding.names.get(atom, ""))
                fresh = text not in given
                name = operand(text) if text and fresh else self._numbered(text or owner)
                self.atoms[atom] = name
                given.add(text or name)
                path.append((atom, text or owner, body_atoms(program.rules[atom])))
        return users

    def _name_outcomes(self, users: dict[Atom, list[Atom]]) -> None:
        program, goals = self._grounding.program, self._grounding.names
        for atom, heads in users.items():
            choice, pick = program.outcomes[atom]
            head = self._grounding.origins[choice].heads[pick]
            if len(heads) == 1 and program.rules[heads[0]] == ((atom,),):
                self.facts[heads[0]] = atom
                name = self.atoms[heads[0]]
            else:
                is_shared = len({goals[user] for user in heads if user in goals}) > 1
                plain = _PLAIN.fullmatch(head)
                name = self._numbered(plain[1] if plain and is_shared else head)
            self.atoms[atom] = self.outcomes[choice][pick] = name

    def _readable(self, text: str) -> str:
        """The clauses for `\\+wet(X)` define a helper, which goes by `not_wet(X)`."""
        plain = _NEGATED_HEAD.sub(r"not_\1", text)
        return text if plain in self._taken else plain

    def _numbered(self, owner: str) -> str:
        while True:
            self._counts[owner] += 1
            name = f"{operand(owner)}#{self._counts[owner]}"
            if name not in self._taken:
                return name
