"""Cuts out what concerns one query: its own rules, and the evidence that bears on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from hybrid.engines.bdd.builder import Builder
from hybrid.engines.bdd.diagram import Diagram, Layout
from hybrid.engines.bdd.order import estimate
from hybrid.engines.bdd.workshop import UNLIMITED, Allowance, Workshop
from hybrid.engines.protocol import EngineName, Problem
from hybrid.errors import LimitError
from hybrid.ground.graph import reachable
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE, Atom, GroundProgram, Literal, Outcome
from hybrid.ground.simplify import simplify
from hybrid.ground.split import extract, independent_parts
from hybrid.tasks.bounds.rankings import Ranker
from hybrid.tasks.compiling import naming_cycles, with_atoms_for
from hybrid.tasks.explanation.formulas import conjunctions, simplified
from hybrid.tasks.explanation.minimal import Unfolding
from hybrid.tasks.explanation.names import Names
from hybrid.tasks.explanation.paths import Conditions, Path

FEW_WORLDS = 1 << 16
"""With no more worlds than this, a diagram is small under any order."""
PROOF_CHOICES = 2_000
QUICK_NODES = 12_000
"""Setting up for more takes longer than building most diagrams of proofs."""
NODES_PER_LITERAL = 5
"""Building takes about as long for a literal as for this many nodes."""


@dataclass(frozen=True)
class Focus:
    """A simplified program, numbered afresh: the choices nearest to the query come first."""

    program: GroundProgram
    query: Literal
    evidence: tuple[Atom, ...]
    """All of these are seen to be true."""
    choices: list[int]
    """The grounding's number for each choice."""
    names: Names
    proofs: list[Path]
    """The query's minimal proofs, likeliest first."""
    has_all_proofs: bool

    def name(self, outcome: Outcome) -> str:
        return self.names.outcome(Outcome(self.choices[outcome.choice], outcome.pick))

    def goals(self, conditions: Conditions) -> tuple[str, ...]:
        texts = (self.names.condition(self.choices[c], picks) for c, picks in conditions.items())
        return tuple(text for some in texts for text in some)

    def diagram(self, engine: EngineName = "auto", allowance: Allowance = UNLIMITED) -> Diagram:
        """Of the query and the evidence together.

        A small one tests the choices of the likeliest proofs first, so that its paths read like
        those proofs. A large one needs the order that keeps it narrow.
        """
        return self._build(self._proof_order() if self._is_small() else {}, engine, allowance)

    def diagram_within(self, nodes: int) -> Diagram | None:
        """The same, unless it takes more work than making so many nodes."""
        if self._is_small():
            return self.diagram()
        if NODES_PER_LITERAL * self.program.size <= nodes:
            with suppress(LimitError):
                return self.diagram(allowance=Allowance(nodes, wary=True))
        return None

    def diagram_of_proofs(self, count: int) -> Diagram:
        """Of up to so many minimal proofs, as many as fit, without the evidence."""
        while True:
            proofs, query = self.proofs[:count], len(self.program.rules)
            dnf = tuple(map(tuple, conjunctions(self.program, proofs)))
            program = replace(self.program, rules=((), ((),), *[()] * (query - 2), dnf))
            alone = replace(self, program=program, query=query, evidence=(), proofs=proofs)
            order = alone._proof_order()
            if NODES_PER_LITERAL * program.size < QUICK_NODES:
                with suppress(LimitError):
                    return alone._build(order, "auto", Allowance(QUICK_NODES))
            with suppress(LimitError) if count > 1 else nullcontext():
                return alone._build(order, "auto", Allowance(50_000 + 20 * program.size))
            count //= 2

    def diagram_in_order(self, places: Mapping[int, int]) -> Diagram:
        return self._build(places, "auto", UNLIMITED)

    def good_order(self) -> list[int]:
        """Of all the choices, for a diagram that is built elsewhere."""
        first = self._proof_order() if self._is_small() else estimate(self._problem()).choices
        return list(dict.fromkeys([*first, *range(len(self.choices))]))

    def _problem(self) -> Problem:
        return Problem(self.program, (abs(self.query),), self.evidence)

    def _build(self, first: Mapping[int, int], engine: EngineName, allowance: Allowance) -> Diagram:
        def arrange(order: list[int], _: object) -> Layout:
            return Layout(self.program, sorted(order, key=lambda c: first.get(c, len(first))))

        def conjoin(builder: Builder[Any]) -> Diagram:
            roots = [builder.function(root) for root in (self.query, *self.evidence)]
            return builder.diagram([builder.all_of(roots)])

        return Workshop(self._problem(), engine, arrange, allowance).run(conjoin)

    def _is_small(self) -> bool:
        worlds = 1
        for named in Counter(choice for choice, _ in self.program.outcomes.values()).values():
            if (worlds := worlds * (named + 1)) > FEW_WORLDS:
                return False
        return True

    def _proof_order(self) -> dict[int, int]:
        proofs = self.proofs
        uses = Counter(choice for proof in proofs for choice in proof.conditions)
        each = (sorted(p.conditions, key=lambda c: (-uses[c], c)) for p in proofs)
        order = dict.fromkeys(choice for choices in each for choice in choices)
        return {choice: place for place, choice in enumerate(order)}


class Focuser:
    def __init__(
        self, grounding: Grounding, width: int, strict: bool = False, choices: int = PROOF_CHOICES
    ) -> None:
        """Minimal proofs use at most so many `choices`. See `Unfolding` for the rest."""
        self._most_choices = choices
        self.names = Names(grounding)
        literals = [root.literal for root in (*grounding.queries, *grounding.evidence)]
        program, atoms = with_atoms_for(grounding.program, literals)
        with naming_cycles(grounding):
            self._program, simpler = simplify(program, atoms)
        self._new_unfolding = partial(Unfolding, self._program, width, strict)
        self._unfolding = self._new_unfolding()
        self._roots = {old: simpler[atom] for old, atom in zip(literals, atoms, strict=True)}
        seen = {self._roots[root.literal] for root in grounding.evidence}
        self._evidence_on: dict[int, tuple[Atom, ...]] = {}
        for part in independent_parts(self._program, sorted(seen)):
            observed = tuple(sorted(seen.intersection(part)))
            self._evidence_on |= dict.fromkeys(self._choices(part), observed)

    def focus(self, root: Root) -> Focus:
        query, rules = self._roots[root.literal], self._program.rules
        atoms = reachable(rules, [query])
        own = self._choices(atoms)
        unfolding = self._unfolding_for(query, len(set(own)))
        found = unfolding.proofs(query)
        parts = map(self._evidence_on.get, own)
        seen = [
            atom for part in {part[0]: part for part in parts if part}.values() for atom in part
        ]
        if seen:
            atoms = reachable(rules, [query, *seen])
        program, new, choices = extract(self._program, [atom for atom in atoms if atom != TRUE])
        places = {choice: place for place, choice in enumerate(choices)}
        proofs = [Path({places[c]: picks for c, picks in tests.items()}, p) for tests, p in found]
        if has_all := query not in unfolding.partial:
            proofs = simplified(program, proofs)
        evidence = tuple(new[atom] for atom in seen)
        return Focus(program, new[query], evidence, choices, self.names, proofs, has_all)

    def _unfolding_for(self, query: Literal, choices: int) -> Unfolding:
        """A proof takes a few bits for each choice met, so queries share only while that pays."""
        if choices > self._most_choices:
            best = self._ranker.by_best_proof([query])
            return self._new_unfolding(allowed=set(best[: self._most_choices]))
        if len(self._unfolding.fields) > 2 * choices + 200:
            self._unfolding = self._new_unfolding()
        return self._unfolding

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._program)

    def _choices(self, atoms: Sequence[Atom]) -> list[int]:
        outcomes = self._program.outcomes
        return [outcomes[atom].choice for atom in atoms if atom in outcomes]
