"""The learnt model's text: the model as it was written, with numbers for its t(...) terms."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, product
from typing import Any

from hybrid.bridge.prolog import load_module, request
from hybrid.errors import InputError
from hybrid.job import checkpoint
from hybrid.tasks.learning.learnt import Fit
from hybrid.terms import quoted

type Span = tuple[int, int]
type Edit = tuple[int, int, str]
"""Where a stretch of text starts and stops, and what takes its place."""
type Values = tuple[tuple[str, str], ...]
"""Variables' names, each with the text of its value."""

FEW_VALUES = 12
"""Of more values than this, a clause for all others looks them up in a table."""


def learnt_text(model: str, fit: Fit, directory: str | None) -> str:
    """One text for all the model's files and facts, to be kept in that directory, or anywhere."""
    load_module("learning/rewriting")
    libraries, sources, unwritten = request("model_sources", model)
    by_clause: dict[int, list[int]] = defaultdict(list)
    for number, weight in enumerate(fit.weights):
        by_clause[weight.place].append(number)
    if 0 in by_clause:
        raise InputError("a clause with a weight to learn has no text to write it into")
    names = (f"learnt_values_{number}" for number in count(1))
    unused = (name for name in names if all(name not in text for _, _, text, _ in sources))
    edits: dict[int, list[Edit]] = defaultdict(list)
    outlines = request("clause_outlines", list(by_clause))
    for numbers, (base, (_, start, stop, text), *outline) in zip(
        by_clause.values(), outlines, strict=True
    ):
        checkpoint()
        edits[base].append((start, stop, _Clause(text, *outline).learnt(fit, numbers, unused)))
    texts = [f":- use_module({library})." for library in libraries]
    texts += _inlined(sources, edits, directory)
    texts += [f"{fact}.\n" for fact in (*unwritten, *fit.leaks)]
    return "".join(text if text.endswith("\n") else f"{text}\n" for text in texts)


def _edited(text: str, edits: Iterable[Edit]) -> str:
    """An edit within an earlier one is left out."""
    pieces, done = [], 0
    for start, stop, new in sorted(edits):
        if start >= done:
            pieces += [text[done:start], new]
            done = stop
    return "".join([*pieces, text[done:]])


class _Clause:
    def __init__(
        self,
        text: str,
        span: Span,
        labels: list[Span],
        variables: list[tuple[str, Span]],
        body: list[tuple[str, Span]],
        parts: list[tuple[str, Span, Span]],
    ) -> None:
        """A part is a cause or a summand whose weight goes by a variable of its parent: the
        form's name, its span, and that of its last factor."""
        self._text, self._span, self._labels = text, span, labels
        self._variables, self._body = variables, body
        self._parts = {
            site: part
            for site, (start, _) in enumerate(labels)
            for part in parts
            if part[1][0] <= start < part[1][1]
        }

    def learnt(self, fit: Fit, numbers: list[int], unused_names: Iterator[str]) -> str:
        """A copy for each value that has weights of its own, and one for all other values."""
        values = {(fit.weights[n].site, fit.weights[n].values): fit.values[n] for n in numbers}
        keyed = [(site, bound) for site, bound in values if bound and site not in self._parts]
        keys = {site: tuple(dict(bound)) for site, bound in keyed}
        if len({site for site, _ in values}) != len(self._labels):
            clause = self._text[slice(*self._span)]
            raise InputError(f"cannot tell the weights from the atoms called t in {clause}")
        seen: dict[tuple[str, ...], dict[Values, None]] = defaultdict(dict)
        for _, bound in keyed:
            seen[tuple(dict(bound))][bound] = None
        tables = {names: next(unused_names) for names in seen if len(seen[names]) > FEW_VALUES}
        copies = []
        for combination in product(*([*each, None] for each in seen.values())):
            given = dict(pair for bound in combination for pair in bound or ())
            if any(given[name] != value for bound in combination for name, value in bound or ()):
                continue
            chosen = dict(zip(seen, combination, strict=True))
            edits = [(*span, given[name]) for name, span in self._variables if name in given]
            for site in range(len(self._labels)):
                own = chosen.get(keys.get(site, ()), ())
                if site in self._parts:
                    weights = {bound: value for (at, bound), value in values.items() if at == site}
                    edits.append(self._spread(site, weights, given, edits))
                else:
                    edits.append(
                        self._weight(site, values.get((site, own), values.get((site, None))))
                    )
            guards = [
                _guard([given.get(name, name) for name in names], seen[names], tables.get(names))
                for names, bound in chosen.items()
                if bound is None
            ]
            copies.append(self._copy(edits, ", ".join(guards)))
        if seen:
            copies[-1] = f"% Values that no example reached: not learnt.\n{copies[-1]}"
        for names, table in tables.items():
            copies += [f"{table}({','.join(dict(bound).values())})" for bound in seen[names]]
        return _edited(self._text, [(*self._span, ".\n".join(copies))])

    def _weight(self, site: int, weight: Any) -> Edit:
        start, stop = self._labels[site]
        fuses = weight < 0 and not self._text[start - 1].isspace()
        return start, stop, f"({weight:.15g})" if fuses else _number(weight)

    def _spread(
        self, site: int, weights: dict[Any, float], given: dict[str, str], others: list[Edit]
    ) -> Edit:
        """A copy of the part for each value, and one for all other values."""
        form, (start, stop), (first, last) = self._parts[site]
        seen = [bound for bound in weights if bound]
        inner = [edit for edit in others if start <= edit[0] < stop]
        copies = []
        for bound in [*seen, None]:
            edits = [*inner, self._weight(site, weights[bound])]
            if seen:
                terms = [given.get(name, name) for name, _ in seen[0]]
                test = _test(terms, "==", bound) if bound else _guard(terms, seen, None)
                if form == "logistic":
                    edits.append((last, last, f"*({test})"))
                else:
                    edits += [(first, first, "("), (last, last, f", {test})")]
            copies.append(_edited(self._text[:stop], edits)[start:])
        whole = f"({' + '.join(copies)})" if form == "logistic" else ", ".join(copies)
        return start, stop, whole

    def _copy(self, edits: list[Edit], guard: str) -> str:
        start, stop = self._span
        if guard and self._body:
            ((neck, (first, last)),) = self._body
            guard = f"{{{guard}}}" if neck == "-->" else guard
            plain = not set(self._text[first:last]) & set(";|>")
            edits += [(first, first, "" if plain else "("), (last, last, "" if plain else ")")]
            edits.append((last, last, f", {guard}"))
        elif guard:
            edits.append((stop, stop, f" :- {guard}"))
        return _edited(self._text[:stop], edits)[start:]


def _number(weight: float) -> str:
    return repr(float(f"{weight:.15g}"))


def _guard(terms: list[str], seen: Iterable[Values], table: str | None) -> str:
    """A goal that holds if the terms have none of the values."""
    if table:
        return f"\\+ {table}({','.join(terms)})"
    return ", ".join(_test(terms, "\\=", bound) for bound in seen)


def _test(terms: list[str], operator: str, bound: Values) -> str:
    left, right = (",".join(side) for side in (terms, dict(bound).values()))
    return f"[{left}] {operator} [{right}]" if len(terms) > 1 else f"{left} {operator} {right}"


def _inlined(sources: list[Any], edits: dict[int, list[Edit]], directory: str | None) -> list[str]:
    """The edited text of each source that no other loads.

    A loaded file that has changed takes the place of its directive. Any other is still loaded
    from where it lies.
    """
    bases = {os.path.realpath(name): base for base, name, _, _ in sources}
    texts: dict[int, str] = {}
    loaded = set()
    for base, _, text, mentions in reversed(sources):  # a file comes after the one that loads it
        directives: dict[Any, list[Edit]] = defaultdict(list)
        for stretch, (first, last), path, alone in mentions:
            other = bases.get(os.path.realpath(path), bases.get(os.path.realpath(f"{path}.pl"), 0))
            loaded.add(other if other > base else 0)
            if edits.get(other):
                end, inner = len(stretch[3]), texts.pop(other, "")
                directives[stretch] += [(alone[0][0], end, "") if alone else (first, last, "[]")]
                directives[stretch].append((end, end, inner if alone else f"\n{inner}"))
            elif not os.path.isabs(written := stretch[3][first:last].strip("'\"")):
                moved = (
                    os.path.abspath(path) if directory is None else os.path.relpath(path, directory)
                )
                directives[stretch] += [(first, last, quoted(moved))] * (moved != written)
        for (_, start, stop, written), changes in directives.items():
            edits[base] += [(start, stop, _edited(written, changes))] * bool(changes)
        texts[base] = _edited(text, edits[base])
    return [texts[base] for base in sorted(texts) if base not in loaded]
