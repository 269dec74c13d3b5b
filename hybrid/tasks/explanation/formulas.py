"""Proofs as PyEDA's formulas: to simplify them, and for users who want the objects."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hybrid.ground.program import Atom, GroundProgram, Literal, Outcome
from hybrid.tasks.explanation.minimal import Unfolding
from hybrid.tasks.explanation.paths import Path

type PyedaExpression = Any

# Espresso complements the formula, which can take exponential time and cannot be interrupted.
MAX_ESPRESSO_ATOMS = 24
MAX_ESPRESSO_PROOFS = 200

_PYEDA = threading.Lock()
"""Its variables and Espresso's state are process-wide."""


def simplified(program: GroundProgram, proofs: list[Path]) -> list[Path]:
    """All of a query's proofs, shortened by Espresso where that can do more than absorption."""
    if len(proofs) > MAX_ESPRESSO_PROOFS:
        return proofs
    bodies = conjunctions(program, proofs)
    literals = {literal for body in bodies for literal in body}
    atoms = sorted({abs(literal) for literal in literals})
    if len(atoms) == len(literals) or len(atoms) > MAX_ESPRESSO_ATOMS:
        return proofs  # with no atom in both signs, no shorter formula exists
    from pyeda.boolalg.expr import exprvar
    from pyeda.boolalg.minimization import espresso_exprs

    with _PYEDA:
        variables = {atom: exprvar("_hybrid", number) for number, atom in enumerate(atoms)}
        formula = _sum_of_products(bodies, variables.__getitem__)
        if not formula.is_one():
            (formula,) = espresso_exprs(formula)
        meaning = {v: a for a, v in variables.items()} | {~v: -a for a, v in variables.items()}
        cover = [[]] if formula.is_one() else [[meaning[x] for x in c] for c in formula.cover]
    return Unfolding(program, MAX_ESPRESSO_PROOFS).minimised(cover)


def conjunctions(program: GroundProgram, proofs: Iterable[Path]) -> list[list[Literal]]:
    """Proofs that were made of outcomes' literals, as such literals again."""
    atoms = {outcome: atom for atom, outcome in program.outcomes.items()}

    def literals(choice: int, picks: list[int]) -> list[Literal]:
        if len(picks) == 1 and (choice, picks[0]) in atoms:
            return [atoms[Outcome(choice, picks[0])]]
        possible = (pick for pick, weight in enumerate(program.choices[choice]) if weight)
        return [-atoms[Outcome(choice, pick)] for pick in possible if pick not in picks]

    return [
        [literal for condition in proof.conditions.items() for literal in literals(*condition)]
        for proof in proofs
    ]


def declare(names: Iterable[str]) -> list[int]:
    """Each variable's place in PyEDA's order, which is that of first use in this process."""
    from pyeda.boolalg.boolfunc import var

    with _PYEDA:
        return [var(name).uniqid for name in names]


def expression(bodies: Sequence[Sequence[Literal]], name: Callable[[Atom], str]) -> PyedaExpression:
    from pyeda.boolalg.expr import exprvar

    with _PYEDA:
        return _sum_of_products(bodies, lambda atom: exprvar(name(atom)))


def _sum_of_products(
    bodies: Sequence[Sequence[Literal]], variable: Callable[[Atom], PyedaExpression]
) -> PyedaExpression:
    from pyeda.boolalg.expr import And, Or

    return Or(*(And(*(variable(x) if x > 0 else ~variable(-x) for x in body)) for body in bodies))
