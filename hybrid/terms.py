"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The rest follow.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any


class String(str):
    """A Prolog string, which is not the atom with the same text."""

    __slots__ = ()


@dataclass(frozen=True)
class Variable:
    """An unbound variable. Within one term, equal numbers are the same variable."""

    number: int = 0


@dataclass(frozen=True, init=False)
class Term:
    """A compound term, such as `Term("edge", "a", 1)` for `edge(a,1)`."""

    name: str
    args: tuple[Any, ...]

    def __init__(self, name: str, *args: Any) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "args", args)

    def __repr__(self) -> str:
        return f"Term({', '.join(map(repr, (self.name, *self.args)))})"

    def __hash__(self) -> int:
        return hash(repr(self))  # an argument may be a list


_LAYOUT = re.compile(r"""'([a-z]\w*)'(?!')|('(?:\\.|''|[^'\\])*'|"(?:\\.|[^"\\])*")|\s+""")


def lookup_key(text: str) -> str:
    """A term's text without the blanks and the quotes that make no difference."""
    return _LAYOUT.sub(lambda found: found[1] or found[2] or "", text)


def quoted(text: str) -> str:
    """The Prolog atom with this text."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


class ByAtom[Value](Mapping[str, Value]):
    """Values by an atom's text, in which spacing does not matter, or by its `Term` if given."""

    def __init__(self, values: dict[str, Value], terms: Mapping[str, Any] | None = None) -> None:
        self._values = values
        self._terms = terms or {}

    def __getitem__(self, atom: str | Term) -> Value:
        if atom in self._values:
            return self._values[str(atom)]
        try:
            return self._values[self._texts[atom if isinstance(atom, Term) else lookup_key(atom)]]
        except (KeyError, TypeError):
            raise KeyError(atom) from None

    @cached_property
    def _texts(self) -> dict[str | Term, str]:
        by_term = {term: text for text, term in self._terms.items() if isinstance(term, Term)}
        return {lookup_key(text): text for text in self._values} | by_term

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
