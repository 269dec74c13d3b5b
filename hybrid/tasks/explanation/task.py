"""From a grounding with names to the explanation of each query."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hybrid import job
from hybrid.engines.bdd.diagram import Diagram
from hybrid.engines.bdd.pyeda_manager import PyedaBdd, to_pyeda
from hybrid.engines.compiler import compile_problem
from hybrid.engines.protocol import Compiled, EngineName, Evidence, Problem
from hybrid.errors import InputError, LimitError
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import GroundProgram
from hybrid.tasks.compiling import compile_grounding, observations
from hybrid.tasks.explanation import drawing
from hybrid.tasks.explanation.focus import Focus, Focuser
from hybrid.tasks.explanation.formulas import (
    PyedaExpression,
    conjunctions,
    expression,
    minimal_proofs,
)
from hybrid.tasks.explanation.influence import influences
from hybrid.tasks.explanation.minimal import TooManyProofs, Unfolding
from hybrid.tasks.explanation.paths import Path, Paths
from hybrid.tasks.explanation.records import MAX_DRAWN, Explained, Proof
from hybrid.tasks.explanation.results import Explanations
from hybrid.tasks.explanation.rewritten import rewritten_program
from hybrid.tasks.marginals import evaluate

MAX_PROOFS = 100_000
MAX_MINIMAL_PROOFS = 5_000
SHOWN_CLAUSES = 100
"""Of each kind, unless all proofs are asked for."""
DIAGRAM_BYTES = 200 << 20
"""What a query's diagram may take, unless a diagram engine was asked for."""


def explain(
    grounding: Grounding, limit: int | None, engine: EngineName = "auto", pictures: bool = False
) -> Explanations:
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
    return Explanations(found, program, [root.text for root in grounding.evidence], limit)


def query_dnf(grounding: Grounding) -> PyedaExpression:
    """The minimal proofs of the grounding's only query."""
    focus = Focuser(grounding).focus(grounding.queries[0])
    program = focus.program
    try:
        proofs = minimal_proofs(Unfolding(program, MAX_MINIMAL_PROOFS, True), program, focus.query)
    except TooManyProofs:
        raise LimitError(
            f"the DNF of {grounding.queries[0].text} needs over {MAX_MINIMAL_PROOFS:,} proofs",
            hint="explain() lists the likeliest, and the BDD is often far smaller",
        ) from None
    return expression(conjunctions(program, proofs), lambda a: focus.name(program.outcomes[a]))


def query_bdd(grounding: Grounding) -> PyedaBdd:
    """The diagram of the grounding's only query."""
    focus = Focuser(grounding).focus(grounding.queries[0])
    proofs = Unfolding(focus.program, 10).proofs(focus.query)
    return to_pyeda(focus.diagram(proofs, "auto"), focus.name)[0]


class _Explainer:
    def __init__(self, grounding: Grounding, limit: int | None, engine: EngineName) -> None:
        self._grounding, self._limit, self._engine = grounding, limit, engine
        self._too_large = math.inf  # the size of the least program whose diagram did not fit
        self._given: dict[str, float] = {}
        if grounding.evidence:
            roots = grounding.queries, grounding.evidence
            queries, seen = ([root.literal for root in some] for some in roots)
            self._whole = compile_grounding(grounding, queries, seen, engine)
            weights = grounding.program.weights
            self._given |= evaluate(grounding, self._whole, weights, grounding.evidence)
        self.focuser = Focuser(grounding)

    def explain(self, root: Root, draw: bool) -> Explained:
        focus, limit = self.focuser.focus(root), self._limit
        shown = MAX_MINIMAL_PROOFS if limit is None else min(limit, MAX_MINIMAL_PROOFS)
        unfolding = Unfolding(focus.program, min(MAX_MINIMAL_PROOFS, max(30, 2 * shown)))
        minimal = minimal_proofs(unfolding, focus.program, focus.query)
        diagram = self._diagram(focus, minimal)
        paths = Paths(diagram or _diagram_of_proofs(focus, minimal[:shown]))
        listed, log_rest = paths.likeliest(MAX_PROOFS if limit is None else limit)
        if limit is None and (log_rest > -math.inf or not diagram):
            raise LimitError(
                f"{root.text} has too many proofs to list them all (the limit is {MAX_PROOFS:,})",
                hint="ask for a number of the likeliest",
            )
        if diagram:
            log_joint, lifts = paths.log_probability, paths.lifts()
            rest = math.exp(log_rest - log_joint) if log_joint > -math.inf else 0.0
        else:
            log_joint, lifts, listed = self._without_diagram(focus, listed)
            rest = max(0.0, 1 - math.fsum(math.exp(p.log_probability - log_joint) for p in listed))
        total = self._given.get(root.text, min(1.0, math.exp(log_joint)))
        explained = Explained(
            root.text,
            total,
            proofs=tuple(
                Proof(focus.goals(conditions), total * math.exp(log_weight - log_joint))
                for conditions, log_weight in listed
            ),
            remaining=total * rest,
            minimal_proofs=tuple(_in_order(focus, proof) for proof in minimal[:shown]),
            has_all_minimal_proofs=unfolding.is_complete and len(minimal) <= shown,
            influences=tuple(influences(focus, total, lifts, self._lifts) if total else ()),
            diagram_nodes=len(diagram) - 2 if diagram else None,
        )
        if draw:
            explained.pictures["graph"] = drawing.graph(self._grounding, focus.names, root)
            explained.pictures["bdd"] = drawing.diagram(focus, paths)
        return explained

    def _diagram(self, focus: Focus, proofs: Sequence[Path]) -> Diagram | None:
        if self._engine in ("bdd", "pyeda"):
            return focus.diagram(proofs, self._engine)
        size = len(focus.program.rules)
        if size < self._too_large:
            try:
                with job.lower_memory_limit(DIAGRAM_BYTES):
                    return focus.diagram(proofs, "auto")
            except LimitError:
                self._too_large = size
        return None

    def _without_diagram(
        self, focus: Focus, listed: list[Path]
    ) -> tuple[float, list[float], list[Path]]:
        """From any engine: log P(query, evidence), the lifts, and the paths with the evidence."""
        program, seen = focus.program, dict.fromkeys((focus.query, *focus.evidence), True)
        compiled = compile_problem(Problem(program, (), tuple(seen)), self._engine)
        log_joint, lifts = _gradient(compiled, program, seen)

        def with_evidence(path: Path) -> Path:
            given = compiled.marginals(_conditioned(program, path), seen).log_evidence
            return Path(path.conditions, path.log_probability + given)

        weighed = map(with_evidence, listed) if focus.evidence else listed
        possible = [path for path in weighed if path.log_probability > -math.inf]
        return log_joint, lifts, sorted(possible, key=lambda path: -path.log_probability)

    def _lifts(self, choice: int) -> Sequence[float]:
        starts = self._grounding.program.slots
        return self._evidence_lifts[starts[choice] : starts[choice + 1]]

    @cached_property
    def _evidence_lifts(self) -> list[float]:
        grounding = self._grounding
        if not grounding.evidence:
            return [1.0] * len(grounding.program.weights)
        seen = observations(grounding, grounding.evidence)
        return _gradient(self._whole, grounding.program, seen)[1]


def _gradient(
    compiled: Compiled, program: GroundProgram, seen: Evidence
) -> tuple[float, list[float]]:
    import numpy as np

    batch = {atom: np.array([1 if value else -1], dtype=np.int8) for atom, value in seen.items()}
    log_evidence, values = compiled.gradient(np.array(program.weights)[:, None], batch)
    return float(log_evidence[0]), values[:, 0].tolist()


def _conditioned(program: GroundProgram, path: Path) -> list[float]:
    """The weights in the worlds that follow the path."""
    weights = list(program.weights)
    for choice, picks in path.conditions.items():
        own = program.choices[choice]
        mass = sum(own[pick] for pick in picks)
        for pick, weight in enumerate(own):
            weights[program.slots[choice] + pick] = weight / mass if pick in picks else 0.0
    return weights


def _diagram_of_proofs(focus: Focus, proofs: Sequence[Path]) -> Diagram:
    rules = focus.program.rules
    dnf = tuple(map(tuple, conjunctions(focus.program, proofs)))
    program = replace(focus.program, rules=(*rules, dnf))
    return replace(focus, program=program, query=len(rules), evidence=()).diagram(proofs, "auto")


def _in_order(focus: Focus, proof: Path) -> Proof:
    conditions = {c: proof.conditions[c] for c in sorted(proof.conditions, key=focus.rank)}
    return Proof(focus.goals(conditions), math.exp(proof.log_probability))
