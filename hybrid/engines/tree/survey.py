"""What must be known of a whole program before any of it is encoded."""

from collections import defaultdict
from collections.abc import Sequence

from hybrid.ground.graph import derived_components
from hybrid.ground.program import Atom, GroundProgram


class Survey:
    """Of the atoms that some roots depend on."""

    def __init__(self, program: GroundProgram, roots: Sequence[Atom]) -> None:
        self.rules = program.rules
        self.waves: list[list[Atom]] = []
        """The derived atoms by depth. The values of a Bayesian network's node come in one wave."""
        self.cycles: dict[int, list[list[Atom]]] = defaultdict(list)
        """By depth."""
        mentions = self._walk(roots)
        self.uses = uses = [0] * len(program.choices)
        """By choice, how often any of its outcomes is mentioned."""
        self.coins = coins = set(range(len(uses)))
        """The choices of a single clause, whose outcomes are each used once."""
        self.choice_of = choice_of = [-1] * len(program.rules)
        """By atom, or -1 if it is not an outcome."""
        for atom, outcome in program.outcomes.items():
            choice_of[atom] = choice = outcome.choice
            uses[choice] += mentions[atom]
            if mentions[atom] > 1:
                coins.discard(choice)

    def _walk(self, roots: Sequence[Atom]) -> list[int]:
        """Find the waves and the cycles, and count the mentions of each atom."""
        rules = self.rules
        depths, mentions = [0] * len(rules), [0] * len(rules)
        for atom in roots:
            mentions[atom] += 2  # so that it counts as shared, even if no rule uses it
        for component in derived_components(rules, roots):
            depth = 0
            for atom in component:
                for body in rules[atom]:
                    for literal in body:
                        used = literal if literal > 0 else -literal
                        mentions[used] += 1
                        if depths[used] > depth:
                            depth = depths[used]
            if depth == len(self.waves):
                self.waves.append([])
            self.waves[depth] += component
            if len(component) > 1:
                self.cycles[depth].append(component)
            for atom in component:
                depths[atom] = depth + 1
        return mentions

    def coins_of(self, atom: Atom) -> list[int]:
        """Those that the atom's rules toss."""
        choice_of, coins = self.choice_of, self.coins
        return [c for body in self.rules[atom] for x in body if (c := choice_of[abs(x)]) in coins]
