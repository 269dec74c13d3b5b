"""What learning returns."""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from hybrid import files
from hybrid.tasks.learning.learnt import Fit
from hybrid.terms import lookup_key

if TYPE_CHECKING:
    import pandas


class Weight(NamedTuple):
    label: str
    """As it is written, such as `t(_)`, with the values of its variables."""
    head: str
    value: float
    touched: bool
    """False if the examples say nothing about it. Its value is then not learnt."""


class Learnt:
    """The learnt weights. `learnt["rain"]` is the value of the only one that has this head."""

    def __init__(self, fit: Fit, rewrite: Callable[[str | None], str]) -> None:
        """`rewrite` gives the learnt text for a directory."""
        self._rewrite = rewrite
        self.weights = [
            Weight(fit.weights[n].label, fit.weights[n].head, fit.values[n], fit.touched[n])
            for n in fit.shown()
        ]
        """In the order in which they are written."""
        self.history = fit.history
        """The log-likelihood at the start and after each step."""
        self.log_likelihood = fit.history[-1]
        self.steps = len(fit.history) - 1

    @property
    def values(self) -> list[float]:
        return [weight.value for weight in self.weights]

    @property
    def untouched(self) -> list[Weight]:
        return [weight for weight in self.weights if not weight.touched]

    def __getitem__(self, head: str) -> float:
        found = self._by_head.get(lookup_key(str(head)), [])
        if len(found) != 1:
            raise KeyError(f"{head} is the head of {len(found)} weights; `weights` lists them all")
        return found[0]

    __iter__ = None  # or Python would iterate by __getitem__

    @cached_property
    def _by_head(self) -> dict[str, list[float]]:
        values = defaultdict(list)
        for weight in self.weights:
            values[lookup_key(weight.head)].append(weight.value)
        return values

    def __repr__(self) -> str:
        weights = ", ".join(f"{weight.value:.8g}::{weight.head}" for weight in self.weights)
        return f"<Learnt {weights}; log-likelihood {self.log_likelihood:.8g}>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no program to rewrite, so it takes the text, with full paths in it."""
        return vars(self) | {"_rewrite": partial(_ready, self._rewrite(None))}

    def to_frame(self) -> "pandas.DataFrame":
        """The columns label, head, value and touched."""
        import pandas

        return pandas.DataFrame(self.weights)

    def text(self, directory: files.PathLike = ".") -> str:
        """The model with these weights in it. Other files are named as seen from the directory."""
        return self._rewrite(os.fspath(directory))

    def write(self, path: files.PathLike) -> None:
        files.write_text(path, [self.text(os.path.dirname(path) or ".")])


def _ready(text: str, _directory: str | None) -> str:
    return text
