"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The rest follow.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any


class String(str):
    """A Prolog string, which is not the atom with the same text."""

    __slots__ = ()


@dataclass(frozen=True)
class Variable:
    """An unbound variable. Within one term, equal numbers are the same variable.

    Without a number it is a new one, like `_`.
    """

    number: int = field(default_factory=count(1 << 48).__next__)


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


def _canonical(term: Term) -> Term:
    """As it would come back from Prolog, where `Term("a")` is the atom `"a"`."""

    def argument(value: Any) -> Any:
        if isinstance(value, Term):
            return _canonical(value) if value.args else value.name
        return list(map(argument, value)) if isinstance(value, list | tuple) else value

    return Term(term.name, *map(argument, term.args))


class ByAtom[Value](Mapping[str, Value]):
    """Values by an atom's text, in which spacing does not matter, or by its `Term` if given."""

    def __init__(self, values: dict[str, Value], terms: Mapping[str, Any] | None = None) -> None:
        self._values = values
        self._terms = terms or {}

    def __getitem__(self, atom: str | Term) -> Value:
        if atom in self._values:
            return self._values[str(atom)]
        try:
            key = _canonical(atom) if isinstance(atom, Term) else lookup_key(atom)
            return self._values[self._texts[key]]
        except (KeyError, TypeError):
            raise KeyError(atom) from None

    @cached_property
    def _texts(self) -> dict[str | Term, str]:
        by_term = {
            term if isinstance(term, Term) else Term(term): text
            for text, term in self._terms.items()
            if isinstance(term, Term | str)
        }
        return {lookup_key(text): text for text in self._values} | by_term

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
