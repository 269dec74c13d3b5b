"""The probability of each query, given the evidence."""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

from hybrid.engines.protocol import Compiled, EngineName
from hybrid.ground.grounding import Grounding, Root
from hybrid.job import stage
from hybrid.tasks.compiling import compile_grounding, impossible_evidence, observations
from hybrid.terms import ByAtom, Term

if TYPE_CHECKING:
    import pandas

subqueried: ContextVar[set[Any]] = ContextVar("subqueried")
"""While a model is grounded, the clauses whose probabilities subquery/2 turns into constants."""


class Answer(NamedTuple):
    atom: str
    args: tuple[Any, ...]
    """The atom's arguments, as Python values."""
    probability: float


class Probabilities(ByAtom[float]):
    """Probabilities by the atom's text, in which spacing does not matter, or by its `Term`."""

    def __init__(self, roots: Sequence[Root], values: Sequence[float], log_evidence: float) -> None:
        super().__init__(
            {root.text: min(float(p), 1.0) for root, p in zip(roots, values, strict=True)},
            {root.text: root.term for root in roots},
        )
        self.log_evidence = log_evidence
        """The natural logarithm of the evidence's probability."""

    @property
    def answers(self) -> list[Answer]:
        return [
            Answer(text, term.args if isinstance(term, Term) else (), self._values[text])
            for text, term in self._terms.items()
        ]

    def to_frame(self) -> "pandas.DataFrame":
        """The columns atom, arg1, arg2 and so on, and probability."""
        import pandas

        answers = self.answers
        frame = pandas.DataFrame([answer.args for answer in answers], index=range(len(answers)))
        frame.columns = pandas.Index([f"arg{number + 1}" for number in range(frame.shape[1])])
        frame.insert(0, "atom", list(self._values))
        return frame.assign(probability=list(self._values.values()))

    def _repr_html_(self) -> str:
        from html import escape

        rows = "".join(
            f'<tr><td style="text-align:left"><code>{escape(atom)}</code></td><td>{p:.8g}</td></tr>'
            for atom, p in self._values.items()
        )
        return f"<table><thead><tr><th>atom</th><th>probability</th></tr></thead>{rows}</table>"


def marginals(grounding: Grounding, engine: EngineName = "auto") -> Probabilities:
    compiled = compile_grounding(
        grounding,
        [query.literal for query in grounding.queries],
        [seen.literal for seen in grounding.evidence],
        engine,
    )
    with stage("evaluation") as sizes:
        sizes.append(f"{len(grounding.queries):,} queries")
        return evaluate(grounding, compiled, grounding.program.weights, grounding.evidence)


def evaluate(
    grounding: Grounding, compiled: Compiled, weights: Sequence[float], evidence: Sequence[Root]
) -> Probabilities:
    log_evidence, values = compiled.marginals(weights, observations(grounding, evidence))
    if log_evidence == -math.inf:
        raise impossible_evidence(grounding, compiled, weights, evidence)
    return Probabilities(grounding.queries, values, log_evidence)
