"""The errors that Hybrid raises. All are plain values, so they can be pickled."""

from collections.abc import Sequence
from typing import NamedTuple


class Position(NamedTuple):
    """A stretch of one line of a source. Lines and columns count from 1."""

    file: str
    line: int
    column: int = 1
    text: str = ""
    """The whole source line."""
    width: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The place, then the line with a caret under it."""
        if not self.text:
            return f" --> {self}"
        start = max(0, self.column - 81)  # generated files have very long lines
        shown = self.text[start : start + 160]
        before = shown[: self.column - 1 - start]
        carets = "^" * max(1, min(self.width, len(shown) - len(before)))
        margin = " " * len(str(self.line))
        return (
            f"{margin}--> {self}\n"
            f"{self.line} | {shown.expandtabs(4)}\n"
            f"{margin} | {' ' * len(before.expandtabs(4))}{carets}"
        )


class HybridError(Exception):
    """What went wrong, the places that it concerns, and a hint on what to do."""

    def __init__(self, message: str, positions: Sequence[Position] = (), hint: str = "") -> None:
        super().__init__(message, tuple(positions), hint)
        self.message = message
        self.positions = tuple(positions)
        self.hint = hint

    @property
    def position(self) -> Position | None:
        return self.positions[0] if self.positions else None

    def __str__(self) -> str:
        hint = [f"hint: {self.hint}"] if self.hint else []
        return "\n".join([self.message, *(place.excerpt() for place in self.positions), *hint])


class InputError(HybridError):
    """A file or an argument cannot be used."""


class FileError(InputError):
    """A file cannot be opened."""


class ParseError(HybridError):
    """A source has syntax errors. This is the first; `others` holds the rest."""

    others: tuple["ParseError", ...] = ()

    def __str__(self) -> str:
        return "\n\nerror: ".join([super().__str__(), *map(str, self.others)])


class ModelError(HybridError):
    """The model reads well, but does not define the probability that was asked for."""


class UndefinedPredicateError(ModelError):
    """A goal calls a predicate that has no definition."""


class NegativeCycleError(ModelError):
    """A ground atom depends on its own negation."""


class ImpossibleEvidenceError(ModelError):
    """The evidence holds in no world."""


class UntrustedError(HybridError):
    """The model tried something that only a trusted one may do."""


class LimitError(HybridError):
    """The work needs more rules, depth or memory than it is allowed."""


class TimeLimitError(LimitError):
    """The work was not done in the time that it was given."""


class InstallationError(HybridError):
    """Something that Hybrid needs is not installed."""


class HybridWarning(UserWarning):
    """The model runs, but probably does not say what was meant."""
