"""The ground program in the words of the proofs: every coin a fact, and every rule certain."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from hybrid.ground.grounding import Grounding, Place, Root
from hybrid.ground.program import TRUE
from hybrid.tasks.explanation.names import Names, operand


def rewritten_program(grounding: Grounding, names: Names, limit: int | None) -> tuple[str, ...]:
    """Its lines, with at most `limit` of each kind. In full, it gives the model's answers."""
    program = grounding.program
    derived = [a for a in names.atoms if a not in names.facts and a not in program.outcomes]
    heads = {root.text: root for root in grounding.queries if _needs_clause(root)}
    asked = (f"query({_goal(root, names)})." for root in grounding.queries)
    seen = [root.literal for root in grounding.evidence if root.literal != TRUE]
    rules = (
        f"{names.atoms[atom]} :- {', '.join(map(names.literal, body)) or 'true'}."
        for atom in derived
        for body in program.rules[atom] or [(-TRUE,)]
    )
    constants = (f"{text} :- {names.literal(root.literal)}." for text, root in heads.items())
    kinds = [
        ("facts", _facts(grounding, names), len(names.outcomes)),
        ("rules", rules, sum(len(program.rules[atom]) or 1 for atom in derived)),
        ("rules", constants, len(heads)),
        ("observations", (f"evidence({names.literal(each)})." for each in seen), len(seen)),
        ("queries", asked, len(grounding.queries)),
    ]
    lines: list[str] = []
    for kind, clauses, count in kinds:
        lines += islice(clauses, limit)
        if limit is not None and count > limit:
            lines.append(f"% and {count - limit:,} more {kind}")
    return tuple(lines)


def _needs_clause(root: Root) -> bool:
    """Grounding leaves no rule for a query that is certainly true or false."""
    is_plain = operand(root.text) == root.text and root.text not in ("true", "false", "fail")
    return is_plain and abs(root.literal) == TRUE


def _goal(root: Root, names: Names) -> str:
    return root.text if _needs_clause(root) else names.literal(root.literal)


def _facts(grounding: Grounding, names: Names) -> Iterator[str]:
    @cache
    def remark(place: Place) -> str:
        found = grounding.positions(place)
        return f"  % a coin of the clause at line {found[0].line}" if found else ""

    for choice, named in names.outcomes.items():
        weights, origin = grounding.program.choices[choice], grounding.origins[choice]
        heads = "; ".join(f"{weights[pick]!r}::{named[pick]}" for pick in sorted(named))
        is_coin = any(name != operand(origin.heads[pick]) for pick, name in named.items())
        yield f"{heads}.{remark(origin.place) if is_coin else ''}"
