"""From a grounding with names to the explanation of each query."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hybrid import job
from hybrid.engines.bdd.diagram import Diagram
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError, LimitError
from hybrid.ground.grounding import Grounding, Root
from hybrid.tasks.explanation import drawing
from hybrid.tasks.explanation.focus import NODES_PER_LITERAL, Focus, Focuser
from hybrid.tasks.explanation.influence import Lifts, influences
from hybrid.tasks.explanation.minimal import MAX_MINIMAL_PROOFS
from hybrid.tasks.explanation.paths import Path, Paths
from hybrid.tasks.explanation.records import MAX_DRAWN, Explained, Findings, Proof
from hybrid.tasks.explanation.rewritten import rewritten_program
from hybrid.tasks.explanation.weighing import BATCH_CELLS, Weigher

MAX_PROOFS = 100_000
KEPT_INFLUENCES = 1_000
SHOWN_CLAUSES = 100
"""Of each kind. Neither this limit nor the one before applies if all proofs are asked for."""
DIAGRAM_NODES = 600_000
"""Shared by the queries, with more for a large program, unless a diagram engine was asked for."""
LEAST_DIAGRAM_NODES = 30_000
MAX_BATCH = 32
WORK = 1_500_000
PASSES = 5
"""A query costs the literals that bear on it. All share `WORK`, and so many times the program."""


def explain(
    grounding: Grounding,
    limit: int | None,
    engine: EngineName = "auto",
    pictures: bool = False,
    may_skip: bool = False,
) -> Findings:
    """`limit` is the most proofs to list for a query. `inspection` adds what only Prolog knows.

    With `may_skip`, the queries that are left after much work get only their probability.
    """
    if limit is not None and not (isinstance(limit, int) and 0 <= limit <= MAX_PROOFS):
        raise InputError(f"the number of proofs must be from 0 to {MAX_PROOFS:,}, not {limit!r}")
    explainer = _Explainer(grounding, limit, engine)
    with job.stage("explanation"):
        work = WORK + PASSES * grounding.program.size if may_skip else math.inf
        found = list(explainer.explain(MAX_DRAWN * pictures, work))
    if left := grounding.queries[len(found) :]:
        found += (_skipped(*each) for each in explainer.weigher.probabilities(left).items())
    clauses = None if limit is None else SHOWN_CLAUSES
    program = rewritten_program(grounding, explainer.focuser.names, clauses)
    return Findings(found, program, [root.text for root in grounding.evidence], limit)


def _skipped(query: str, probability: float) -> Explained:
    return Explained(query, probability, (), probability, (), False, (), None, is_skipped=True)


class _Draft(NamedTuple):
    """What a query's rules say by themselves."""

    root: Root
    focus: Focus
    paths: Paths
    has_diagram: bool
    """If not, the paths are those of its listed minimal proofs."""
    listed: list[Path]
    log_rest: float


class _Numbers(NamedTuple):
    paths: list[Path]
    log_whole: float
    """The weight of all the query's paths, on the same scale."""
    rest: float
    """The share of that which is not listed."""
    lifts: Lifts


def _from_diagram(draft: _Draft) -> _Numbers:
    log_whole = draft.paths.log_probability
    rest = math.exp(draft.log_rest - log_whole) if log_whole > -math.inf else 0.0
    return _Numbers(draft.listed, log_whole, rest, draft.paths.lifts().__getitem__)


class _Explainer:
    def __init__(self, grounding: Grounding, limit: int | None, engine: EngineName) -> None:
        self._grounding, self._limit, self._engine = grounding, limit, engine
        self.weigher = Weigher(grounding, engine)
        self._shown = MAX_MINIMAL_PROOFS if limit is None else min(limit, MAX_MINIMAL_PROOFS)
        # Keeping spare proofs makes it likelier that the best are among them, and that all are.
        spare = min(50, 5_000 // len(grounding.program.rules))
        self.focuser = Focuser(grounding, max(1, self._shown + spare))
        sharers = 1 if limit is None else len(grounding.queries) or 1
        nodes = DIAGRAM_NODES + 2 * NODES_PER_LITERAL * grounding.program.size
        self._nodes = max(LEAST_DIAGRAM_NODES, nodes // sharers)
        self._too_large = math.inf  # the size of the least program whose diagram did not fit

    def explain(self, drawn: int, work: float) -> Iterator[Explained]:
        """Queries without a diagram go to the engine in batches, which is cheaper."""
        queries = self._grounding.queries
        size = max(1, min(MAX_BATCH, BATCH_CELLS // (1 + len(self._grounding.program.weights))))
        for start in range(0, len(queries), size):
            job.progress("explanation", start / len(queries))
            drafts = []
            for root in queries[start : start + size]:
                if work > 0:
                    drafts.append(self._draft(root))
                    work -= self._cost(drafts[-1])
            weighed = self._weighed([draft for draft in drafts if not draft.has_diagram])
            for number, draft in enumerate(drafts, start):
                numbers = _from_diagram(draft) if draft.has_diagram else next(weighed)
                yield self._explained(draft, numbers, number < drawn)

    def _draft(self, root: Root) -> _Draft:
        focus, limit = self.focuser.focus(root), self._limit
        diagram = self._diagram(focus)
        paths = Paths(diagram or focus.diagram_of_proofs(min(len(focus.proofs), self._shown)))
        listed, log_rest = paths.likeliest(MAX_PROOFS if limit is None else limit)
        if limit is None and (log_rest > -math.inf or not diagram):
            raise LimitError(
                f"{root.text} has too many proofs to list them all (the limit is {MAX_PROOFS:,})",
                hint="ask for a number of the likeliest",
            )
        return _Draft(root, focus, paths, bool(diagram), listed, log_rest)

    def _cost(self, draft: _Draft) -> int:
        """Weighing proofs against the evidence without a diagram goes through the whole model."""
        is_weighed = draft.focus.evidence and not draft.has_diagram
        return (self._grounding.program if is_weighed else draft.focus.program).size

    def _weighed(self, drafts: Sequence[_Draft]) -> Iterator[_Numbers]:
        joints = self.weigher.joints([(draft.root, draft.focus) for draft in drafts])
        paths = [(draft.focus, path) for draft in drafts for path in draft.listed]
        weighed = iter(self.weigher.given_evidence(paths))
        for draft, (log_whole, lifts) in zip(drafts, joints, strict=True):
            own = islice(weighed, len(draft.listed))
            possible = [path for path in own if min(path.log_probability, log_whole) > -math.inf]
            possible.sort(key=lambda path: -path.log_probability)
            rest = 1 - math.fsum(math.exp(log - log_whole) for _, log in possible)
            yield _Numbers(possible, log_whole, rest if rest > 1e-12 else 0.0, lifts)

    def _explained(self, draft: _Draft, numbers: _Numbers, draw: bool) -> Explained:
        root, focus, paths, *_ = draft
        listed, log_whole, rest, lifts = numbers
        minimal = focus.proofs[: self._shown]
        total = self.weigher.posteriors.get(root.text, min(1.0, math.exp(log_whole)))
        kept = None if self._limit is None else max(self._limit, KEPT_INFLUENCES)
        before = self.weigher.evidence_lifts(focus)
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
            diagram_nodes=len(paths.diagram) - 2 if draft.has_diagram else None,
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
