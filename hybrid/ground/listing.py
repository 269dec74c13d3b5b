"""The part of a ground program that a question needs, as clauses over the user's own atoms."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from hybrid.ground.acyclic import without_cycles
from hybrid.ground.graph import components, is_cyclic, negative_cycle
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import FALSE, TRUE, Atom, Body, Dnf, GroundProgram, Literal
from hybrid.ground.simplify import simplify
from hybrid.terms import Term


class Clause(NamedTuple):
    heads: tuple[Atom, ...]
    body: Body
    chances: tuple[float, ...] = ()
    """Of each head and then of none. Empty for a plain rule, which has one head."""


@dataclass(frozen=True)
class Listing:
    atoms: Sequence[Atom]
    """Each after those that it uses, except on a cycle. One that heads no clause is false."""
    clauses: Sequence[Clause]
    """Each probabilistic clause is a choice of its own."""
    names: Mapping[Atom, str]
    """No two are alike. Helpers have none."""
    queries: Sequence[Literal]
    evidence: Sequence[Literal]
    goals: Mapping[Atom, Term]
    """The named atoms that are there only because of a query or an observation."""

    @cached_property
    def definitions(self) -> Mapping[Atom, Sequence[int]]:
        """For each atom, the numbers of the clauses that it heads."""
        found: dict[Atom, list[int]] = {atom: [] for atom in self.atoms}
        for number, clause in enumerate(self.clauses):
            for head in dict.fromkeys(clause.heads):
                found[head].append(number)
        return found

    def literal_text(self, literal: Literal) -> str:
        return ("\\+" if literal < 0 else "") + self.names[abs(literal)]


def listing(
    grounding: Grounding, *, break_cycles: bool = False, keep_names: bool = False
) -> Listing:
    """Breaking cycles may leave named atoms unused; `keep_names` keeps them.

    Raises `NegativeCycle` if the program has one that matters.
    """
    namer = _Namer(grounding)
    queries = list(dict.fromkeys(map(namer.literal, grounding.queries)))
    evidence = list(dict.fromkeys(map(namer.literal, grounding.evidence)))
    roots = [*queries, *evidence]
    program = replace(grounding.program, rules=tuple(namer.rules))
    rules: Sequence[Dnf] = program.rules
    parts = list(components(rules, roots))
    atoms = list(chain.from_iterable(parts))
    cycles = [part for part in parts if rules[part[0]] and is_cyclic(rules, part)]
    if any(negative_cycle(rules.__getitem__, cycle) for cycle in cycles):
        rules = _simplified(program, atoms)
        atoms = _in_order(rules, roots)
    if TRUE in atoms:
        rules = [*map(_without_constants, rules)]
        atoms = _in_order(rules, roots)
    names = namer.names(atoms, _lone_heads(grounding, rules, atoms))
    if break_cycles and cycles:
        wanted = [atom for atom in atoms if atom in names] if keep_names else roots
        rules = without_cycles(rules, wanted)
        atoms = _in_order(rules, wanted)
    clauses, inlined = _clauses(replace(program, rules=tuple(rules)), atoms)
    kept = [atom for atom in atoms if atom not in inlined]
    return Listing(kept, clauses, names, queries, evidence, namer.goals)


def _in_order(rules: Sequence[Dnf], roots: Iterable[Literal]) -> list[Atom]:
    return list(chain.from_iterable(components(rules, roots)))


class _Namer:
    """Gives each query and observation an atom of its name. They come first where names clash."""

    def __init__(self, grounding: Grounding) -> None:
        self.rules = list(grounding.program.rules)
        self.goals: dict[Atom, Term] = {}
        self._given = grounding.names
        self._names: dict[Atom, str] = {}
        self._claims: dict[str, tuple[Literal, Atom]] = {}

    def literal(self, root: Root) -> Literal:
        text, meaning, _, term = root.unnegated()
        sign = 1 if meaning == root.literal else -1
        # A goal can mean something else to a call with variables, if its clauses test for them.
        while text in self._claims and self._claims[text][0] != meaning:
            text = f"call({text})"
            term = Term("call", term)
        if text not in self._claims:
            atom = meaning
            if self._given.get(atom) != text:
                atom = len(self.rules)
                self.rules.append(((meaning,),))
                self.goals[atom] = term if isinstance(term, Term) else Term(str(term))
            self._claims[text], self._names[atom] = (meaning, atom), text
        return sign * self._claims[text][1]

    def names(self, atoms: Iterable[Atom], spare: Mapping[Atom, str]) -> dict[Atom, str]:
        names, taken = dict(self._names), set(self._claims)
        for atom, text in chain(((atom, self._given.get(atom)) for atom in atoms), spare.items()):
            if atom in names or not text:
                continue
            if text not in taken and not text.startswith("'\\\\+"):  # a negated head
                names[atom] = text
                taken.add(text)
        return names


def _lone_heads(
    grounding: Grounding, rules: Sequence[Dnf], atoms: Sequence[Atom]
) -> dict[Atom, str]:
    """A collection uses facts' coins, not their atoms. A rule's coin always comes with its body."""
    outcomes = grounding.program.outcomes if grounding.origins else {}
    company: dict[Atom, set[Literal]] = {}
    for atom in atoms:
        for body in rules[atom] if atom not in grounding.names else ():
            literals = set(body)
            for coin in filter(outcomes.__contains__, map(abs, body)):
                company[coin] = company.get(coin, literals) & literals
    heads = {}
    for coin, always in company.items():
        choice, pick = outcomes[coin]
        if always <= {coin, -coin} and (texts := grounding.origins[choice].heads):
            heads[coin] = texts[pick]
    return heads


def _simplified(program: GroundProgram, atoms: Sequence[Atom]) -> Sequence[Dnf]:
    """Rules that read less like the model, but are free of negative cycles that never matter."""
    derived = [atom for atom in atoms if atom not in program.outcomes]
    simple, stands_for = simplify(program, derived)
    settled = list(simple.rules)
    for atom, literal in stands_for.items():
        if literal != atom:
            settled[atom] = ((literal,),)
    return settled


def _without_constants(dnf: Dnf) -> Dnf:
    if not any(TRUE in body or FALSE in body for body in dnf):
        return dnf
    return tuple(tuple(x for x in body if x != TRUE) for body in dnf if FALSE not in body)


def _clauses(program: GroundProgram, atoms: Sequence[Atom]) -> tuple[list[Clause], set[Atom]]:
    """The clauses, and the outcomes that need no atom because only their own clause uses them."""
    outcomes = program.outcomes
    used: dict[int, list[Atom]] = defaultdict(list)
    closes: dict[Atom, tuple[Atom, Body]] = {}  # the rule that an outcome is the last literal of
    elsewhere: set[Literal] = set()
    for atom in atoms:
        if atom in outcomes:
            used[outcomes[atom].choice].append(atom)
        for body in program.rules[atom]:
            rest = body
            if body and body[-1] in outcomes and body[-1] not in closes:
                rest = body[:-1]
                closes[body[-1]] = atom, rest
            elsewhere.update(rest)
    shared = {outcomes[atom].choice for atom in outcomes.keys() & map(abs, elsewhere)}

    chosen: dict[int, Clause] = {}
    inlined: set[Atom] = set()
    for choice, own in used.items():
        own.sort(key=outcomes.__getitem__)
        chances = _chances(program.choices[choice], [outcomes[atom].pick for atom in own])
        if choice not in shared and len({closes[atom][1] for atom in own}) == 1:
            heads = tuple(closes[atom][0] for atom in own)
            chosen[choice] = Clause(heads, closes[own[0]][1], chances)
            inlined.update(own)
        else:
            chosen[choice] = Clause(tuple(own), (), chances)

    clauses = []
    for atom in atoms:
        if atom in outcomes and atom not in inlined and outcomes[atom].choice in chosen:
            clauses.append(chosen.pop(outcomes[atom].choice))
        for body in program.rules[atom]:
            if not body or body[-1] not in inlined:
                clauses.append(Clause((atom,), body))
            elif outcomes[body[-1]].choice in chosen:
                clauses.append(chosen.pop(outcomes[body[-1]].choice))
    return clauses, inlined


def _chances(weights: Sequence[float], picks: Sequence[int]) -> tuple[float, ...]:
    """The outcomes that nothing uses count as "no head"."""
    if len(picks) == len(weights) - 1 == picks[-1] + 1:
        return tuple(weights)
    kept = set(picks)
    rest = math.fsum(weight for pick, weight in enumerate(weights) if pick not in kept)
    return (*(weights[pick] for pick in picks), rest)
