"""Python functions as predicates."""

from collections.abc import Callable, Iterator
from typing import Any, overload

from hybrid.api.base import ProgramBase
from hybrid.bridge.prolog import request
from hybrid.errors import InputError


class Predicates(ProgramBase):
    @overload
    def predicate[F: Callable[..., Any]](
        self, function: F, /, *, name: str | None = None, outputs: int = 1
    ) -> F: ...

    @overload
    def predicate[F: Callable[..., Any]](
        self, /, *, name: str | None = None, outputs: int = 1
    ) -> Callable[[F], F]: ...

    def predicate(
        self, function: Any = None, /, *, name: str | None = None, outputs: int = 1
    ) -> Any:
        """A decorator that lets the program call a function, trusted or not.

        `def f(x, y)` gives f(X, Y, Result), and the test f(X, Y), which holds if the result is
        true. With more `outputs`, the result is a tuple. None is no answer, and a generator may
        yield many. Arguments arrive as the values of `hybrid.terms`.
        """
        if function is None:
            return lambda given: self.predicate(given, name=name, outputs=outputs)
        from hybrid.bridge.functions import Function

        title = name or getattr(function, "__name__", "")
        if not callable(function) or title in ("", "<lambda>"):
            raise InputError(
                f"a function with a name is expected, not {function!r}", hint="give it name=..."
            )
        inputs = _count_parameters(function)
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        entries = [
            Function(title, inputs + count, _solver(function, title, inputs, count), file).entry()
            for count in {0, outputs}
        ]

        def register() -> None:
            if request("defines", self._model.name, title, inputs + outputs) == "yes":
                raise InputError(f"the program has clauses for {title}/{inputs + outputs} already")
            request("add_functions", self._model.name, entries)

        self._change(register)
        return function


def _count_parameters(function: Callable[..., Any]) -> int:
    """Those that have no default."""
    from inspect import Parameter, signature

    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        parameters = None
    if parameters is None or any(p.kind is Parameter.VAR_POSITIONAL for p in parameters):
        raise InputError(
            f"cannot tell how many arguments {function!r} takes",
            hint="wrap it in a function that names them",
        )
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    return sum(p.kind in positional and p.default is p.empty for p in parameters)


def _solver(
    function: Callable[..., Any], name: str, inputs: int, outputs: int
) -> Callable[[list[Any]], Iterator[list[Any]]]:
    from hybrid.bridge.functions import require_bound

    def solve(arguments: list[Any]) -> Iterator[list[Any]]:
        given = arguments[:inputs]
        require_bound(name, given)
        returned = function(*given)
        results = returned if isinstance(returned, Iterator) else [returned]
        if not outputs:
            yield from [given] * any(results)
            return
        for result in results:
            if result is None:
                continue
            if outputs > 1 and len(result) != outputs:
                raise ValueError(f"{result!r} is not {outputs} values")
            yield [*given, *([result] if outputs == 1 else result)]

    return solve
