"""Python functions that a model calls, through prolog/hybrid/builtins/external.pl."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hybrid.bridge.values import decode, encode
from hybrid.errors import HybridError, ModelError, Position
from hybrid.job import checkpoint
from hybrid.terms import Variable


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    solve: Callable[[list[Any]], Iterable[list[Any]]]
    """From the arguments of a call to those of each answer."""
    file: str = ""
    """Where the user's code is."""

    def entry(self) -> tuple[str, int, "Function"]:
        """As Prolog takes it."""
        return self.name, self.arity, self


def answers(function: Function, arguments: list[Any]) -> list[Any]:
    found = []
    with blaming(f"the Python predicate {function.name}/{function.arity}", function.file):
        for answer in function.solve(decode(arguments)):
            checkpoint()
            found.append(encode(answer))
    return found


def require_bound(name: str, values: Iterable[Any]) -> None:
    for number, value in enumerate(values, 1):
        if isinstance(value, Variable):
            raise ModelError(f"argument {number} of the Python predicate {name} is unbound")


@contextmanager
def blaming(culprit: str, file: str) -> Iterator[None]:
    """Turn an exception in the user's code into an error that points at its line."""
    try:
        yield
    except HybridError:
        raise
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        places = [Position(file, f.lineno or 1, 1, f.line or "", len(f.line or "")) for f in frames]
        message = f"{culprit} raised {type(error).__name__}: {error}"
        raise ModelError(message, places[-1:]) from None
