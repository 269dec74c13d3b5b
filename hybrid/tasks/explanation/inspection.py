"""What prolog/hybrid/explain/inspection.pl finds in the clauses: failures, and SLD trees."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hybrid.ground.grounding import Grounding
from hybrid.ground.program import FALSE, Literal
from hybrid.tasks.explanation import drawing
from hybrid.tasks.explanation.records import Failure, Findings
from hybrid.tasks.marginals import marginals

type _Attempt = tuple[int, str, Sequence[Any]]
"""A clause's line or 0, the goal that it was tried for, and a step for each goal of its body."""

UNKNOWN: Literal = 0
"""In place of a literal that was too much work to ground."""


def wanted(found: Findings) -> tuple[list[str], list[str]]:
    """The queries whose clauses must be tried, and those whose tree must be drawn."""
    return (
        [
            t
            for t, each in found.items()
            if not (each.proofs or each.probability or each.is_skipped)
        ],
        [text for text, each in found.items() if each.pictures],
    )


def completed(found: Findings, data: Any, decode: Callable[[Any], Grounding]) -> Findings:
    """Add Prolog's data, which is in the order of `wanted`."""
    (failing, drawn), (attempts, trees, ground) = wanted(found), data
    accounts = dict(found)
    if failing:
        judge = _Judge(decode(ground))
        for text, tried in zip(failing, attempts, strict=True):
            accounts[text] = replace(accounts[text], failures=judge.failures(text, tried))
    for text, tree in zip(drawn, trees, strict=True):
        accounts[text].pictures["sld"] = drawing.sld_tree(*tree)
    return Findings(accounts.values(), found.program, found.evidence, found.limit)


class _Judge:
    """The grounding's queries are the literals of the steps, each with its number as its text."""

    def __init__(self, grounding: Grounding) -> None:
        self._prior: Mapping[str, float] = marginals(replace(grounding, evidence=()))
        self._posterior = marginals(grounding) if grounding.evidence else self._prior

    def failures(self, goal: str, attempts: Sequence[_Attempt]) -> tuple[Failure, ...]:
        none = (Failure(None, goal, "matches no clause"),)
        return tuple(next(self._stops(*attempt)) for attempt in attempts) or none

    def _stops(self, line: int, head: str, steps: Sequence[Any]) -> Iterator[Failure]:
        """The steps are those of prolog/hybrid/explain/failure.pl."""
        for number, (goal, example, so_far, alone, below) in enumerate(steps):
            causes: tuple[Failure, ...] = ()
            if so_far == UNKNOWN:
                reason = "was not followed, as that is too much work"
            elif self._posterior[str(so_far)]:
                continue
            elif self._prior[str(so_far)]:
                reason = "is ruled out by the evidence"
                if number and (alone == UNKNOWN or self._posterior[str(alone)]):
                    reason += ", together with the goals before it"
            elif so_far == FALSE:
                reason = (
                    "fails" if goal == example else f"fails in each instance, as {example} does"
                )
                if below == [] and goal == example:
                    reason = "matches no clause"
                elif below != "none":
                    causes = self.failures(example, below)
            elif number and (alone == UNKNOWN or self._prior[str(alone)]):
                reason = "cannot hold together with the goals before it"
            else:
                reason = "has probability 0"
            yield Failure(line or None, goal, reason, causes)
        reason = "is overruled by a cut or a negated head" if line or steps else "has more clauses"
        yield Failure(line or None, head, reason)
