"""A query as PyEDA's own objects: its DNF and its BDD."""

from hybrid.engines.bdd.pyeda_manager import PyedaBdd, to_pyeda
from hybrid.errors import LimitError
from hybrid.ground.grounding import Grounding
from hybrid.tasks.explanation.focus import Focus, Focuser
from hybrid.tasks.explanation.formulas import PyedaExpression, conjunctions, declare, expression
from hybrid.tasks.explanation.minimal import MAX_MINIMAL_PROOFS, TooManyProofs

MAX_DNF_CHOICES = 10_000


def query_dnf(grounding: Grounding) -> PyedaExpression:
    """The minimal proofs of the grounding's only query."""
    (query,) = grounding.queries
    try:
        focus = Focuser(grounding, MAX_MINIMAL_PROOFS, True, MAX_DNF_CHOICES).focus(query)
    except TooManyProofs:
        raise LimitError(
            f"the DNF of {query.text} needs more than {MAX_MINIMAL_PROOFS:,} proofs "
            f"or {MAX_DNF_CHOICES:,} facts",
            hint="explain() lists the likeliest, and the BDD is often far smaller",
        ) from None
    _pyeda_order(focus)
    bodies, outcomes = conjunctions(focus.program, focus.proofs), focus.program.outcomes
    return expression(bodies, lambda atom: focus.name(outcomes[atom]))


def query_bdd(grounding: Grounding) -> PyedaBdd:
    """The diagram of the grounding's only query."""
    (query,) = grounding.queries
    focus = Focuser(grounding, 10).focus(query)
    return to_pyeda(focus.diagram_in_order(_pyeda_order(focus)), focus.name)[0]


def _pyeda_order(focus: Focus) -> dict[int, int]:
    """The place of each choice among PyEDA's variables. New ones are added in a good order."""
    named = focus.names.outcomes
    return {c: min(declare(named[focus.choices[c]].values())) for c in focus.good_order()}
