"""Samples as text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid.cli.command import Run
from hybrid.cli.text import SEPARATOR, json_line
from hybrid.ground.grounding import Root
from hybrid.ground.program import FALSE
from hybrid.tasks.logarithms import exp_text
from hybrid.tasks.matrices import distinct_rows
from hybrid.tasks.sampling.batches import Batch
from hybrid.terms import Term, Variable

_PUNCTUATION = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[][(){},]""")


@dataclass(frozen=True)
class Listing:
    as_evidence: bool
    oneline: bool
    strip_tag: bool

    def text(self, batches: Iterable[Batch], before: str = "") -> Iterator[str]:
        separator = "" if self.oneline else SEPARATOR
        atoms: Sequence[Root] | None = None
        for batch in batches:
            if batch.atoms is not atoms:
                atoms, phrases = batch.atoms, self._phrases(batch)
            yield before + separator.join(self._samples(batch, phrases))
            before = separator

    def json_lines(self, run: Run, batches: Iterable[Batch]) -> Iterator[str]:
        for batch in batches:
            for row, sample in enumerate(batch.samples()):
                content: dict[str, Any] = {"atoms": sample}
                if batch.log_probabilities is not None:
                    log = float(batch.log_probabilities[row])
                    content["probability"] = math.exp(log)
                    content["log_probability"] = log if log > -math.inf else None
                yield json_line(run, content)

    def _samples(self, batch: Batch, phrases: NDArray[np.object_]) -> list[str]:
        gap = " " if self.oneline else "\n"
        columns = np.arange(len(batch.atoms))
        kinds, states = None, batch.states
        if len(columns) and not batch.values and batch.log_probabilities is None:
            firsts, kinds = _distinct(states)
            states = states[firsts]  # equal samples are written once
        rows = phrases[columns, states].tolist()
        for row, values in batch.values.items():
            for column, value in values.items():
                shown = "" if self.as_evidence else f"{self._name(batch.atoms[column])} = {value}."
                rows[row][column] = shown
        if batch.log_probabilities is not None:
            for cells, log in zip(rows, batch.log_probabilities.tolist(), strict=True):
                cells.append(f"% Probability: {exp_text(log, 8)}")
        texts = [gap.join(filter(None, cells)) + "\n" for cells in rows]
        return texts if kinds is None else np.array(texts, object)[kinds].tolist()

    def _phrases(self, batch: Batch) -> NDArray[np.object_]:
        """What is written for each atom in each state."""
        phrases = np.full((len(batch.atoms), 3), "", object)
        for column, atom in enumerate(batch.atoms):
            name = self._name(atom)
            if atom.literal == FALSE and _has_variable(atom.term):
                continue  # a query without any answer
            if self.as_evidence:
                true, false = _literals(atom, name)
                phrases[column, :2] = f"evidence({false}).", f"evidence({true})."
            else:
                phrases[column, :2] = f"\\+{name}." * (atom.text in batch.facts), f"{name}."
        return phrases

    def _name(self, atom: Root) -> str:
        return _first_argument(atom.text) if self.strip_tag else atom.text


def _distinct(states: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    if 3 ** (width := states.shape[1]) >= 2**63:
        return distinct_rows(states)
    codes = states @ 3 ** np.arange(width)  # numbers are sorted faster than bytes
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    return firsts, kinds


def _literals(atom: Root, name: str) -> tuple[str, str]:
    """How to say, as an argument, that the atom holds and that it does not."""
    if isinstance(atom.term, Term) and not name.startswith((f"{atom.term.name}(", "'")):
        if atom.term.name == "\\+" and not name[2:].startswith(" "):
            return name, name[2:]
        if name == atom.text:  # it is written with an operator
            return f"({name})", f"\\+ ({name})"
    return name, f"\\+{name}"


def _first_argument(text: str) -> str:
    """The text itself, if it has no arguments."""
    depth = start = 0
    for token in _PUNCTUATION.finditer(text):
        if depth == 1 and token[0] in ",)":
            return text[start : token.start()]
        start = token.end() if depth == 0 else start
        depth += (token[0] in "([{") - (token[0] in ")]}")
    return text


def _has_variable(term: Any) -> bool:
    pending = [term]
    for each in pending:
        pending += each.args if isinstance(each, Term) else each if isinstance(each, list) else ()
    return any(isinstance(each, Variable) for each in pending)
