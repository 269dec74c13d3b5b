"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, and a list a `list`. The rest are here.
"""

import re
from dataclasses import dataclass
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
