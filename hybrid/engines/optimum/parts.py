"""A problem's independent parts, as programs of their own."""

from collections.abc import Iterable, Sequence

from hybrid.engines.protocol import EngineName, Evidence
from hybrid.ground.graph import has_cycle
from hybrid.ground.program import Atom, GroundProgram, Literal
from hybrid.ground.simplify import simplify
from hybrid.ground.split import extract, independent_parts


class Parts:
    """The evidence must be possible. Raises `NegativeCycle` as `simplify` does."""

    def __init__(
        self, program: GroundProgram, roots: Iterable[Literal], evidence: Evidence
    ) -> None:
        self.program, self._roots = simplify(program, dict.fromkeys([*evidence, *map(abs, roots)]))
        self.evidence = {self._roots[atom]: value for atom, value in evidence.items()}
        self.atoms = independent_parts(self.program, self._roots.values())
        """By part, in the simplified program."""

    def literal(self, root: Literal) -> Literal:
        """What stands for a root in the simplified program."""
        return self._roots[root] if root > 0 else -self._roots[-root]

    def suits_tables(self, atoms: Sequence[Atom], engine: EngineName) -> bool:
        """The tables of a cycle have signs, so no cell of them is the best."""
        return engine in ("auto", "tree") and not has_cycle(self.program.rules, atoms)


class Part:
    """One or several parts, numbered afresh."""

    def __init__(self, parts: Parts, atoms: Sequence[Atom]) -> None:
        self.program, self.literals, self.choices = extract(parts.program, atoms)
        self.evidence = {self.literals[a]: parts.evidence[a] for a in atoms if a in parts.evidence}

    @property
    def seen(self) -> tuple[Literal, ...]:
        return tuple(atom if value else -atom for atom, value in self.evidence.items())
