"""Terms in the shape that functions written for ProbLog expect.

A functor keeps its quotes, a string is a Constant in double quotes, a list is made of `.` cells,
and a variable inside a term is a negative integer.
"""

import re
from collections.abc import Iterable
from typing import Any

from hybrid import terms
from hybrid.bridge.prolog import request
from hybrid.bridge.values import decode, encode

__all__ = [
    "Constant", "Term", "Var", "is_ground", "is_list", "is_variable", "list2term", "make_safe",
    "term2list", "term2str", "unquote",
]  # fmt: skip


class Term:
    def __init__(self, functor: Any, *args: Any) -> None:
        self.functor = functor
        self.args = args

    @property
    def arity(self) -> int:
        return len(self.args)

    @property
    def signature(self) -> str:
        return f"{unquote(str(self.functor))}/{self.arity}"

    @property
    def value(self) -> Any:
        return self.functor if self.is_constant() else request("evaluate", encode(to_value(self)))

    @staticmethod
    def from_string(text: str) -> Any:
        return from_value(decode(request("parse", text)))

    def with_args(self, *args: Any) -> "Term":
        return Term(self.functor, *args)

    __call__ = with_args

    def is_var(self) -> bool:
        return isinstance(self, Var)

    def is_constant(self) -> bool:
        return isinstance(self, Constant)

    def is_ground(self) -> bool:
        members, tail = _cells(self)
        parts = [*members, tail] if members else self.args
        return not self.is_var() and is_ground(*parts)

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, Term) or self.is_constant()) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self) if self.args else self.functor)

    def __repr__(self) -> str:
        members, tail = _cells(self)
        if members:
            rest = "" if _is_nil(tail) else f" | {term2str(tail)}"
            return f"[{', '.join(map(term2str, members))}{rest}]"
        arguments = f"({','.join(map(term2str, self.args))})" if self.args else ""
        return f"{self.functor}{arguments}"


class Constant(Term):
    """A number or a string."""


class Var(Term):
    """A variable with a name."""


def is_variable(term: Any) -> bool:
    return term is None or type(term) is int or isinstance(term, Var)


def is_ground(*parts: Any) -> bool:
    return all(not is_variable(part) and part.is_ground() for part in parts)


def is_list(term: Any) -> bool:
    return _is_nil(_cells(term)[1])


def term2str(term: Any) -> str:
    return "_" if term is None else f"X{-term}" if type(term) is int else str(term)


def unquote(text: str) -> str:
    return text.strip("'")


def make_safe(text: str) -> str:
    """The text in quotes, if it needs them and has none."""
    return text if re.fullmatch(r"'.*'", text, re.DOTALL) else atom_text(text)


def atom_text(name: str) -> str:
    return name if re.fullmatch(r"[a-z]\w*|\[\]", name) else f"'{name}'"


def list2term(members: Iterable[Any]) -> Term:
    """Text becomes a string."""
    return _linked([_wrapped(member) for member in members])


def term2list(term: Term, deep: bool = True) -> list[Any]:
    """If `deep`, numbers, strings and inner lists become Python's."""
    members, tail = _cells(term)
    if not _is_nil(tail):
        raise ValueError(f"{term} is not a list")
    return list(map(unwrapped, members)) if deep else members


def unwrapped(term: Any) -> Any:
    if isinstance(term, Constant):
        value = term.functor
        return value.removeprefix('"').removesuffix('"') if isinstance(value, str) else value
    return term2list(term) if is_list(term) else term


def _wrapped(value: Any) -> Term:
    match value:
        case Term():
            return value
        case str():
            return Constant(f'"{value}"')
        case list():
            return list2term(value)
        case tuple([first, *rest]):
            return Term(",", _wrapped(first), _wrapped(tuple(rest))) if rest else _wrapped(first)
    return Constant(value)


def _linked(members: list[Any]) -> Term:
    linked = Term("[]")
    for member in reversed(members):
        linked = Term(".", member, linked)
    return linked


def _cells(term: Any) -> tuple[list[Any], Any]:
    members = []
    while isinstance(term, Term) and term.functor == "." and term.arity == 2:
        members.append(term.args[0])
        term = term.args[1]
    return members, term


def _is_nil(term: Any) -> bool:
    return isinstance(term, Term) and term.functor == "[]" and not term.args


def from_value(value: Any) -> Any:
    """From one of the values of hybrid.terms."""
    match value:
        case terms.Variable(number):
            return -number
        case terms.String():
            return Constant(f'"{value}"')
        case str():
            return Term(atom_text(value))
        case list():
            return _linked([from_value(member) for member in value])
        case terms.Term(name, args):
            functor = {"[|]": ".", ",": ","}.get(name) or atom_text(name)
            return Term(functor, *map(from_value, args))
    return Constant(value)


def to_value(found: Any) -> Any:
    """To one of the values of hybrid.terms."""
    term = _wrapped(found)
    members, tail = _cells(term)
    if _is_nil(tail):
        return [_argument_value(member) for member in members]
    functor = term.functor
    if isinstance(term, Var):
        return terms.Variable(-1 - abs(hash(functor)))
    if not isinstance(functor, str):
        return functor
    if len(functor) > 1 and functor[0] == functor[-1] and functor[0] in "'\"":
        functor = terms.String(functor[1:-1]) if functor[0] == '"' else functor[1:-1]
    if not term.args:
        return functor
    return terms.Term("[|]" if members else str(functor), *map(_argument_value, term.args))


def _argument_value(term: Any) -> Any:
    return terms.Variable(-term) if type(term) is int and term < 0 else to_value(term)
