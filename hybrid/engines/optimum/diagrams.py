"""A search over a decision diagram, for the highest weighted sum of its roots' probabilities.

A candidate's state is the mass that has come down to each node of a cut. What a node is worth is
bounded from below upwards: exactly for each way to make the next few decisions, and beyond those
as if every node could decide for itself.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid import job
from hybrid.engines.bdd.diagram import FALSE_NODE, TRUE_NODE
from hybrid.engines.optimum.search import Batch, Indices
from hybrid.engines.optimum.stages import Stage
from hybrid.engines.protocol import Floats

_FEW_COLUMNS = 64
_MOST_COLUMNS = 4096
_MOST_CELLS = 1 << 24
"""In the values of one stage's nodes, and in those of all the cuts."""


class _Outlook(NamedTuple):
    """What lies below a cut, with a column for each way to make the next few decisions."""

    nodes: Floats
    """By node, side and column: its highest value, and minus its lowest. If the columns cover all
    the decisions that are left, there is one side."""
    later_roots: Floats
    """By column, the most that the roots which start below the cut can add."""

    @property
    def is_exact(self) -> bool:
        return bool(self.nodes.shape[1] == 1)

    def without_farthest(self, picks: int) -> "_Outlook":
        nodes = np.hstack([self.nodes, -self.nodes]) if self.is_exact else self.nodes
        return _Outlook(
            reduce(np.maximum, (nodes[..., pick::picks] for pick in range(picks))),
            self.later_roots.reshape(-1, picks).max(axis=1),
        )

    def bounds(self, mass: Floats) -> Floats:
        if self.is_exact or mass.min() >= 0:
            totals = self.nodes[:, 0].T @ mass
        else:
            totals = self.nodes[:, 0].T @ mass.clip(min=0) - self.nodes[:, 1].T @ mass.clip(max=0)
        totals += self.later_roots[:, None]
        return np.asarray(totals.max(axis=0))


class DiagramSpace:
    def __init__(
        self,
        stages: Sequence[Stage],
        worths: Sequence[float],
        constraint: int | None = None,
        look_ahead: bool = True,
    ) -> None:
        """`worths` goes by root. The root `constraint` tests only decisions, and must hold."""
        self._stages = stages
        self._worths = worths
        self._constraint = constraint
        self.variables = [stage.choice for stage in stages[:-1]]
        self._outlooks = self._look_ahead(self._columns() if look_ahead else 1)
        self._ranges: dict[int, tuple[Floats, Floats]] = {}

    def picks(self, options: dict[int, int]) -> dict[int, int]:
        """From a solution's options to the outcomes that they stand for."""
        return {stage.choice: stage.picks[options[stage.choice]] for stage in self._stages[:-1]}

    def _columns(self) -> float:
        """Looking ahead for more than half of the way would cost more than it saves."""
        stages = self._stages
        halfway = math.exp(min(20, sum(math.log(len(stage.picks)) for stage in stages) / 2))
        typical = sum(stage.size for stage in stages) / len(stages)
        affordable = _MOST_CELLS / sum(len(stage.inputs) for stage in stages)
        return min(1.5 * halfway, max(_FEW_COLUMNS, typical), 2 * affordable, _MOST_COLUMNS)

    def _look_ahead(self, most_columns: float) -> list[_Outlook]:
        """For the inputs of each stage, and for the terminals."""
        outlooks = [_Outlook(np.array([0.0, 1.0]).reshape(2, 1, 1), np.zeros(1))]
        window: list[int] = []  # how many picks each decision in the columns has, farthest first
        for done, stage in enumerate(reversed(self._stages)):
            job.checkpoint()
            job.progress("bounding", done / len(self._stages))
            below, picks = outlooks[-1], len(stage.picks)
            room = min(most_columns, _MOST_CELLS / stage.size)
            while window and picks * len(below.later_roots) > room:
                below = below.without_farthest(window.pop(0))
            by_pick = stage.decision.gather(below.nodes).transpose(1, 2, 0, 3)
            below = _Outlook(
                by_pick.reshape(*by_pick.shape[:2], -1), np.tile(below.later_roots, picks)
            )
            if picks > max(1, room):
                below = below.without_farthest(picks)
            elif picks > 1:
                window.append(picks)
            outlooks.append(self._through_levels(stage, below))
        return outlooks[::-1]

    def _through_levels(self, stage: Stage, below: _Outlook) -> _Outlook:
        values = np.empty((stage.size, *below.nodes.shape[1:]))
        values[stage.decision.nodes] = below.nodes
        for level in reversed(stage.levels):
            job.checkpoint()
            low, high = level.gather(values)
            np.add(low, high, out=values[level.nodes])
        later_roots = below.later_roots
        for root, node in stage.entering.items():
            worth = self._worths[root]
            if worth < 0 and not below.is_exact:
                later_roots = later_roots - worth * values[node, 1]
            else:
                later_roots = later_roots + worth * values[node, 0]
        return _Outlook(values[stage.inputs], later_roots)

    def start(self) -> Batch:
        mass = np.zeros((2, 1))
        return Batch(self._outlooks[0].bounds(mass), np.full((1, 1), TRUE_NODE), mass)

    def cells(self, step: int) -> int:
        stage, (nodes, _, columns) = self._stages[step], self._outlooks[step + 1].nodes.shape
        return (stage.size + len(stage.picks) * int(nodes + columns)) // 2

    def extend(self, step: int, batch: Batch) -> Batch:
        """The key is the node that the constraint has reached."""
        stage, outlook, count = self._stages[step], self._outlooks[step + 1], len(batch.bounds)
        mass = np.zeros((stage.size, count))
        mass[stage.inputs] = batch.state
        keys = stage.inputs[batch.keys]
        for root, node in stage.entering.items():
            mass[node] += self._worths[root]
            if root == self._constraint:
                keys[:] = node
        for spreader in stage.level_spreaders:
            job.checkpoint()
            spreader.spread(mass, mass)
        state = np.zeros((len(outlook.nodes), len(stage.picks), count))
        for option, spreader in enumerate(stage.pick_spreaders):
            spreader.spread(mass, state[:, option])
        after = state.reshape(len(state), -1)
        keys = stage.decision.children[:, keys[0]].reshape(1, -1)
        return Batch(np.where(keys[0] == FALSE_NODE, -np.inf, outlook.bounds(after)), keys, after)

    def beats(self, step: int, batch: Batch, rivals: Indices, others: Indices) -> NDArray[np.bool_]:
        outlook = self._outlooks[step + 1]
        if outlook.is_exact and self._constraint is None:
            return np.ones(rivals.shape, bool)
        if step not in self._ranges:
            highest = outlook.nodes[:, 0].max(axis=1)
            lowest = (
                outlook.nodes[:, 0].min(axis=1)
                if outlook.is_exact
                else -outlook.nodes[:, 1].max(axis=1)
            )
            self._ranges[step] = (highest + lowest) / 2, (highest - lowest) / 2
        middles, radii = self._ranges[step]
        lead = batch.state[:, rivals] - batch.state[:, others]
        expected = np.tensordot(middles, lead, 1)
        return np.asarray(expected >= np.tensordot(radii, np.abs(lead, out=lead), 1))
