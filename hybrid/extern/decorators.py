"""ProbLog's decorators. Each takes a mode and a type for every argument, as in "+int", "-list"."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from hybrid.bridge.functions import Function, require_bound
from hybrid.errors import ModelError
from hybrid.extern import logic
from hybrid.terms import String, Variable

__all__ = ["UnifyError", "problog_export", "problog_export_nondet", "problog_export_raw"]

_TYPES: dict[str, tuple[type, ...]] = {
    "int": (int,),
    "float": (int, float),
    "str": (str,),
    "list": (list,),
    "term": (object,),
}
_exported: ContextVar[list[Function]] = ContextVar("exported")


class UnifyError(Exception):
    """Raised by an exported function, it makes the call fail."""


@contextmanager
def collecting() -> Iterator[list[Function]]:
    """The functions that are decorated meanwhile."""
    found: list[Function] = []
    token = _exported.set(found)
    try:
        yield found
    finally:
        _exported.reset(token)


class problog_export:
    """The function takes the `+` arguments, and returns the `-` one or a tuple of them."""

    def __init__(self, *modes: str, functor: str | None = None) -> None:
        for mode in modes:
            if mode[:1] not in ("+", "-") or mode[1:] not in _TYPES:
                raise ValueError(f"{mode!r} is not + or - and then one of {', '.join(_TYPES)}")
        self._types = [mode[1:] for mode in modes]
        self._inputs = [at for at, mode in enumerate(modes) if mode[0] == "+"]
        self._outputs = [at for at, mode in enumerate(modes) if mode[0] == "-"]
        self._functor = functor

    def __call__[F: Callable[..., Any]](self, function: F) -> F:
        name = self._functor or function.__name__

        def solve(arguments: list[Any]) -> Iterator[list[Any]]:
            try:
                yield from self._solve(name, function, arguments)
            except UnifyError:
                return

        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        _exported.get([]).append(Function(name, len(self._types), solve, file))
        return function

    def _solve(
        self, name: str, function: Callable[..., Any], arguments: list[Any]
    ) -> Iterator[list[Any]]:
        require_bound(
            name, [value if at in self._inputs else 0 for at, value in enumerate(arguments)]
        )
        inputs = [self._argument(name, at, arguments[at]) for at in self._inputs]
        for result in self._results(function(*inputs)):
            values = [result] if len(self._outputs) == 1 else result if self._outputs else ()
            answer = list(arguments)
            for at, value in zip(self._outputs, values, strict=True):
                answer[at] = _result(self._types[at], value)
            yield answer

    def _results(self, returned: Any) -> Iterable[Any]:
        return [] if returned is False and not self._outputs else [returned]

    def _argument(self, name: str, at: int, value: Any) -> Any:
        kind = self._types[at]
        if not issubclass(type(value), _TYPES[kind]):
            found = logic.from_value(value)
            raise ModelError(f"argument {at + 1} of {name} must be of type {kind}, but is {found}")
        match kind:
            case "term":
                return logic.from_value(value)
            case "list":
                return [logic.unwrapped(logic.from_value(member)) for member in value]
            case "str":
                return str(value) if isinstance(value, String) else logic.atom_text(value)
        return float(value) if kind == "float" else value


class problog_export_nondet(problog_export):
    """The function returns or yields any number of results."""

    def _results(self, returned: Any) -> Iterable[Any]:
        return returned or ()


class problog_export_raw(problog_export):
    """The function takes all arguments, None for an unbound one, and returns a tuple of all of
    them for each answer."""

    def _solve(
        self, name: str, function: Callable[..., Any], arguments: list[Any]
    ) -> Iterator[list[Any]]:
        inputs = [
            None if isinstance(value, Variable) else self._argument(name, at, value)
            for at, value in enumerate(arguments)
        ]
        for result in function(*inputs) or ():
            yield [
                given if value is None else _result(kind, value)
                for kind, given, value in zip(self._types, arguments, result, strict=True)
            ]


def _result(kind: str, value: Any) -> Any:
    if kind == "list":
        return logic.to_value(list(value))
    if isinstance(value, str):
        return logic.to_value(logic.Term(value))
    return logic.to_value(value)
