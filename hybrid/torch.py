"""A compiled program as a layer of a PyTorch network."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from hybrid.api.arguments import Goals, as_goals
from hybrid.api.program import Program
from hybrid.engines.protocol import EngineName
from hybrid.errors import InputError, InstallationError

try:
    import torch
except ImportError as error:
    raise InstallationError(
        f"hybrid.torch needs PyTorch ({error})", hint="install it with `pip install torch`"
    ) from None


class Layer(torch.nn.Module):  # type: ignore[misc]
    """Maps the probabilities of some heads to those of the queries, exactly and differentiably.

    `inputs` names the heads. One with variables, such as `digit(left,_)`, stands for its instances
    in the order in which they are written. `heads` and `queries` name the columns that go in and
    come out; answers of one predicate are sorted, unless they are named one by one.

    The layer has no parameters, and computes on the CPU in double precision.
    """

    def __init__(
        self, program: Program, inputs: Goals, queries: Goals = None, *, engine: EngineName = "auto"
    ) -> None:
        super().__init__()
        self.compiled = program.compile(queries, vary=as_goals(inputs), engine=engine)
        self.heads = [head for name in as_goals(inputs) for head in self.compiled.heads(name)]
        named = len(as_goals(queries)) == len(self.compiled.queries)
        self.queries = self.compiled.queries if named else _by_number(self.compiled.queries)
        if not self.queries or not self.heads or len(set(self.heads)) < len(self.heads):
            raise InputError("a layer needs at least one query, and inputs that do not repeat")

    def forward(self, *probabilities: Any, evidence: Mapping[Any, Any] | None = None) -> Any:
        """A row of the queries' probabilities for each case, given the evidence.

        Each tensor has a row for each case. Side by side, they have a column for each head.
        """
        columns = [each[:, None] if each.dim() == 1 else each.flatten(1) for each in probabilities]
        if sum(each.shape[1] for each in columns) != len(self.heads):
            shapes = ", ".join(str(tuple(each.shape)) for each in probabilities)
            raise InputError(f"the layer takes {len(self.heads)} columns, but was given {shapes}")
        seen = {atom: _array(value) for atom, value in (evidence or {}).items()}
        return _Evaluation.apply(torch.cat(columns, dim=1), self, seen)

    def extra_repr(self) -> str:
        return f"{len(self.heads)} heads, {len(self.queries)} queries"


class _Evaluation(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, inputs: Any, layer: Layer, seen: dict[Any, Any]) -> Any:
        given = dict(zip(layer.heads, _array(inputs).T, strict=True))
        context.question = layer, seen, given
        found = layer.compiled.batch(seen, given)
        return inputs.new_tensor(np.stack([found[query] for query in layer.queries], axis=1))

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, factors: Any) -> tuple[Any, None, None]:
        layer, seen, given = context.question
        by_query = dict(zip(layer.queries, _array(factors).T, strict=True))
        slopes = layer.compiled.gradient(by_query, seen, given)
        return factors.new_tensor(np.stack(list(slopes.values()), axis=1)), None, None


def _by_number(queries: list[str]) -> list[str]:
    """Sort each predicate's answers, with sum(9) before sum(10)."""

    def parts(text: str) -> list[Any]:
        pieces = re.split(r"((?:(?<!\w)-)?\d+(?:\.\d+)?)", text)
        return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)]

    runs = groupby(queries, key=lambda text: text.partition("(")[0])
    return [text for _, run in runs for text in sorted(run, key=parts)]


def _array(value: Any) -> Any:
    return value.detach().cpu().double().numpy().copy() if torch.is_tensor(value) else value
