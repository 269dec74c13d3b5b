"""From a grounding with names to the explanation of each query."""

import math

from hybrid import job
from hybrid.engines.bdd.diagram import Diagram
from hybrid.engines.bdd.pyeda_manager import PyedaBdd, to_pyeda
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError, LimitError
from hybrid.ground.grounding import Grounding, Root
from hybrid.tasks.explanation import drawing
from hybrid.tasks.explanation.focus import NODES_PER_LITERAL, Focus, Focuser
from hybrid.tasks.explanation.formulas import PyedaExpression, conjunctions, declare, expression
from hybrid.tasks.explanation.influence import Lifts, influences
from hybrid.tasks.explanation.minimal import TooManyProofs
from hybrid.tasks.explanation.paths import Paths
from hybrid.tasks.explanation.records import MAX_DRAWN, Explained, Findings, Proof
from hybrid.tasks.explanation.rewritten import rewritten_program
from hybrid.tasks.explanation.weighing import Weigher

MAX_PROOFS = 100_000
MAX_MINIMAL_PROOFS = 2_000
MAX_DNF_CHOICES = 10_000
KEPT_INFLUENCES = 1_000
SHOWN_CLAUSES = 100
"""Of each kind. Neither this limit nor the one before applies if all proofs are asked for."""
DIAGRAM_NODES = 600_000
"""Shared by the queries, with more for a large program, unless a diagram engine was asked for."""
LEAST_DIAGRAM_NODES = 30_000


def explain(
    grounding: Grounding, limit: int | None, engine: EngineName = "auto", pictures: bool = False
) -> Findings:
    """`limit` is the most proofs to list for a query. `inspection` adds what only Prolog knows."""
    if limit is not None and not (isinstance(limit, int) and 0 <= limit <= MAX_PROOFS):
        raise InputError(f"the number of proofs must be from 0 to {MAX_PROOFS:,}, not {limit!r}")
    explainer = _Explainer(grounding, limit, engine)
    found = []
    with job.stage("explanation"):
        for number, root in enumerate(grounding.queries):
            job.progress("explanation", number / len(grounding.queries))
            found.append(explainer.explain(root, pictures and number < MAX_DRAWN))
    clauses = None if limit is None else SHOWN_CLAUSES
    program = rewritten_program(grounding, explainer.focuser.names, clauses)
    return Findings(found, program, [root.text for root in grounding.evidence], limit)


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


class _Explainer:
    def __init__(self, grounding: Grounding, limit: int | None, engine: EngineName) -> None:
        self._grounding, self._limit, self._engine = grounding, limit, engine
        self._weigher = Weigher(grounding, engine)
        self._shown = MAX_MINIMAL_PROOFS if limit is None else min(limit, MAX_MINIMAL_PROOFS)
        # Keeping spare proofs makes it likelier that the best are among them, and that all are.
        spare = min(50, 5_000 // len(grounding.program.rules))
        self.focuser = Focuser(grounding, max(1, self._shown + spare))
        sharers = 1 if limit is None else len(grounding.queries) or 1
        nodes = DIAGRAM_NODES + 2 * NODES_PER_LITERAL * grounding.program.size
        self._nodes = max(LEAST_DIAGRAM_NODES, nodes // sharers)
        self._too_large = math.inf  # the size of the least program whose diagram did not fit

    def explain(self, root: Root, draw: bool) -> Explained:
        focus, limit = self.focuser.focus(root), self._limit
        minimal = focus.proofs[: self._shown]
        diagram = self._diagram(focus)
        paths = Paths(diagram or focus.diagram_of_proofs(len(minimal)))
        listed, log_rest = paths.likeliest(MAX_PROOFS if limit is None else limit)
        if limit is None and (log_rest > -math.inf or not diagram):
            raise LimitError(
                f"{root.text} has too many proofs to list them all (the limit is {MAX_PROOFS:,})",
                hint="ask for a number of the likeliest",
            )
        lifts: Lifts
        if diagram:
            log_whole, lifts = paths.log_probability, paths.lifts().__getitem__
            rest = math.exp(log_rest - log_whole) if log_whole > -math.inf else 0.0
        else:
            log_whole, lifts = self._weigher.joint(focus, root)
            weighed = self._weigher.given_evidence(focus, listed if log_whole > -math.inf else [])
            listed = sorted((p for p in weighed if p[1] > -math.inf), key=lambda path: -path[1])
            rest = 1 - math.fsum(math.exp(log - log_whole) for _, log in listed)
            rest = rest if rest > 1e-12 else 0.0
        total = self._weigher.posteriors.get(root.text, min(1.0, math.exp(log_whole)))
        kept = limit if limit is None else max(limit, KEPT_INFLUENCES)
        before = self._weigher.evidence_lifts(focus)
        explained = Explained(
            root.text,
            total,
            proofs=tuple(
                Proof(focus.goals(conditions), total * math.exp(log - log_whole))
                for conditions, log in listed
            ),
            remaining=total * rest,
            minimal_proofs=tuple(
                Proof(focus.goals(dict(sorted(tests.items()))), math.exp(log))
                for tests, log in minimal
            ),
            has_all_minimal_proofs=focus.has_all_proofs and len(minimal) == len(focus.proofs),
            influences=tuple(influences(focus, total, lifts, before, kept) if total else ()),
            diagram_nodes=len(diagram) - 2 if diagram else None,
        )
        if draw:
            explained.pictures["graph"] = drawing.graph(self._grounding, focus.names, root)
            explained.pictures["bdd"] = drawing.diagram(focus, paths)
        return explained

    def _diagram(self, focus: Focus) -> Diagram | None:
        if self._engine in ("bdd", "pyeda"):
            return focus.diagram(self._engine)
        size = len(focus.program.rules)
        diagram = focus.diagram_within(self._nodes if size < self._too_large else 0)
        if not diagram:
            self._too_large = min(self._too_large, size)
        return diagram
