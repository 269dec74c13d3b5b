"""The explanation as text: ProbLog's three sections, and then our own."""

from collections.abc import Iterable, Iterator, Sequence

from hybrid.formats.results import table
from hybrid.tasks.explanation.names import operand
from hybrid.tasks.explanation.records import Explained, Failure, Findings, Proof

SHOWN_INFLUENCES = 10
"""Or as many as there are proofs asked for, if that is more."""


def report(found: Findings) -> str:
    queries = [each for each in found.values() if not each.is_skipped]
    skipped = len(found) - len(queries)
    note = [f"% {skipped:,} more queries are too much work to explain at once"] * bool(skipped)
    shown = None if found.limit is None else max(SHOWN_INFLUENCES, found.limit)
    totals = table({each.query: each.probability for each in found.values()})
    sections = {
        "Transformed program": list(found.program),
        "Proofs": _paragraphs([*map(_proofs, queries), note]),
        "Probabilities": [totals.removesuffix("\n")],
    }
    extras = {
        "Minimal proofs": _paragraphs(map(_minimal_proofs, queries)),
        "Influences": _paragraphs(_influences(each, shown) for each in queries),
        "Failures": _paragraphs(map(_failures, queries)),
    }
    sections |= {title: lines for title, lines in extras.items() if lines}
    blocks = ([title, "-" * len(title), *lines] for title, lines in sections.items())
    return "\n".join(_paragraphs(blocks)) + "\n"


def _paragraphs(blocks: Iterable[Iterable[str]]) -> list[str]:
    filled = filter(None, map(list, blocks))
    return [line for block in filled for line in ["", *block]][1:]


def _clause(each: Explained, proof: Proof) -> str:
    return f"{operand(each.query)} :- {', '.join(proof.goals) or 'true'}."


def _proofs(each: Explained) -> Iterator[str]:
    if each.diagram_nodes is None:
        yield f"% the BDD of {each.query} is too large: these come from its minimal proofs below"
    yield from (f"{_clause(each, proof)}  % P={proof.probability:.8g}" for proof in each.proofs)
    if each.remaining:
        which = "other proofs" if each.proofs else "proofs"
        yield f"% the {which} of {each.query} add up to {each.remaining:.8g}"
    elif not each.proofs:
        yield f"{operand(each.query)} :- fail."


def _minimal_proofs(each: Explained) -> Iterator[str]:
    yield from (f"{_clause(each, p)}  % {p.probability:.8g}" for p in each.minimal_proofs)
    if not each.has_all_minimal_proofs:
        yield f"% {each.query} may have minimal proofs that are not listed"


def _influences(each: Explained, limit: int | None) -> Iterator[str]:
    if not each.influences:
        return
    listed = each.influences[:limit]
    heading = f"on {each.query}"
    width = max(len(heading), *(len(row.fact) + 2 for row in listed))
    yield f"{heading:<{width}}  {'prior':<12}{'posterior':<12} derivative"
    for fact, prior, posterior, derivative in listed:
        yield f"  {fact:<{width}}{prior:<12.6g}{posterior:<12.6g}{derivative: .6g}"
    if len(listed) < len(each.influences):
        yield "  and weaker ones"


def _failures(each: Explained) -> Iterator[str]:
    if each.failures:
        yield f"{each.query} has probability 0"
        yield from _indented(each.failures, "  ")


def _indented(failures: Sequence[Failure], margin: str) -> Iterator[str]:
    for line, goal, reason, causes in failures:
        yield f"{margin}{f'line {line}: ' if line else ''}{goal} {reason}"
        yield from _indented(causes, margin + "  ")
