"""Cuts a decision diagram into stages: some levels of chance, and then one choice to decide."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybrid.engines.bdd.diagram import FALSE_NODE, TRUE_NODE, Diagram
from hybrid.engines.optimum.search import Indices
from hybrid.engines.protocol import Floats
from hybrid.job import checkpoint

type Options = Mapping[int, Mapping[int, float]]
"""For each choice that is decided: the picks that it may take, and a weight for each."""

_ROUNDS = 6


@dataclass
class Branches:
    """Some neighbouring nodes, with a row of children and of weights for each way on."""

    nodes: slice
    children: Indices
    weights: Floats

    def gather(self, values: Floats) -> Floats:
        """By way and node: the child's weighted values, which have two axes."""
        found = values[self.children]
        found *= self.weights[..., None, None]
        return found


class Spreader:
    """Moves mass along edges. Most nodes have few parents, and are served in rounds."""

    def __init__(self, sources: Indices, targets: Indices, weights: Floats) -> None:
        useful = np.flatnonzero((targets != FALSE_NODE) & (weights != 0))
        order = useful[np.argsort(targets[useful], kind="stable")]
        sources, targets, weights = sources[order], targets[order], weights[order, None]
        ranks = np.arange(len(targets)) - np.searchsorted(targets, targets)
        rounds = min(_ROUNDS, int(ranks.max(initial=-1)) + 1) if len(targets) > 64 else 0
        self._rounds = [
            (sources[own], targets[own], weights[own])
            for own in (ranks == rank for rank in range(rounds))
        ]
        rest = ranks >= rounds
        self._starts = np.flatnonzero(ranks[rest] == rounds)
        self._rest = sources[rest], targets[rest][self._starts], weights[rest]

    def spread(self, mass: Floats, into: Floats) -> None:
        for sources, targets, weights in self._rounds:
            moved = mass[sources]
            moved *= weights
            into[targets] += moved
        sources, targets, weights = self._rest
        if len(sources):
            into[targets] += np.add.reduceat(mass[sources] * weights, self._starts)


@dataclass
class Stage:
    """Numbers its own nodes from the bottom up, the terminals first."""

    choice: int
    picks: list[int]
    size: int
    inputs: Indices
    """The nodes to which the stage before leads."""
    entering: dict[int, int]
    """By root of the diagram, its node, if it starts here."""
    levels: list[Branches]
    """From the top down."""
    decision: Branches
    """For each pick, from the nodes that are left to the next stage's inputs."""

    @cached_property
    def level_spreaders(self) -> list[Spreader]:
        return [
            Spreader(np.tile(np.r_[level.nodes], 2), level.children.ravel(), level.weights.ravel())
            for level in self.levels
        ]

    @cached_property
    def pick_spreaders(self) -> list[Spreader]:
        nodes, ways = np.r_[self.decision.nodes], (self.decision.children, self.decision.weights)
        return [Spreader(nodes, *way) for way in zip(*ways, strict=True)]


class _Cut(NamedTuple):
    choice: int
    chances: range
    """The variables of chance above the choice's own."""
    variables: range


def stages_of(diagram: Diagram, options: Options) -> list[Stage]:
    """The last stage decides nothing, and leads to the terminals."""
    variables, lows, highs, roots = (np.asarray(each, np.intp) for each in diagram.nodes)
    children = np.stack([lows, highs])
    # Variable v has the nodes from ends[v + 1] up to ends[v].
    ends = np.searchsorted(-variables, -np.arange(len(diagram.layout.variables) + 1), "right")
    unstarted = np.argsort(roots).tolist()
    inputs = np.array([FALSE_NODE, TRUE_NODE])
    stages = []
    for choice, chances, own in _cuts(diagram, options):
        checkpoint()
        entering = []
        takes_all = len(roots) == 1 or choice not in options
        while unstarted and (takes_all or variables[roots[unstarted[-1]]] < own.stop):
            entering.append(unstarted.pop())
        tested = slice(ends[chances.stop], ends[chances.start])
        used = [inputs, roots[entering], np.r_[tested], children[:, tested].ravel()]
        nodes = np.unique(np.concatenate(used))
        levels = []
        for variable in chances:
            first, last = ends[variable + 1], ends[variable]
            if last > first:
                start = int(nodes.searchsorted(first))
                below = nodes.searchsorted(children[:, first:last])
                weights = np.repeat(_odds(diagram, variable), last - first, axis=1)
                levels.append(Branches(slice(start, start + last - first), below, weights))
        left = nodes[: nodes.searchsorted(ends[chances.stop])]
        picks = options.get(choice, {0: 1.0})
        reached = _after_picks(diagram, own, list(picks), left, variables, children)
        outputs, places = np.unique(reached, return_inverse=True)
        weights = np.repeat(np.array(list(picks.values()))[:, None], len(left), axis=1)
        stages.append(
            Stage(
                choice,
                list(picks),
                len(nodes),
                nodes.searchsorted(inputs),
                dict(zip(entering, nodes.searchsorted(roots[entering]).tolist(), strict=True)),
                levels,
                Branches(slice(0, len(left)), places.reshape(reached.shape), weights),
            )
        )
        inputs = outputs
    return stages


def _cuts(diagram: Diagram, options: Options) -> Iterator[_Cut]:
    variables, firsts = diagram.layout.variables, diagram.layout.roots
    done = 0
    for choice in sorted(options, key=lambda choice: firsts.get(choice, -1)):
        start = stop = firsts.get(choice, 0)
        while stop < len(variables) and variables[stop].choice == choice:
            stop += 1
        yield _Cut(choice, range(done, start), range(start, stop))
        done = stop
    yield _Cut(-1, range(done, len(variables)), range(len(variables), len(variables)))


def _odds(diagram: Diagram, variable: int) -> Floats:
    """A column: the probabilities that a variable is false and true, once it is tested."""
    layout = diagram.layout
    weights = layout.program.weights
    sums = [
        [sum(weights[slot] for slot in layout.slots[start:stop])]
        for start, stop in layout.branches[2 * variable : 2 * variable + 2]
    ]
    return np.array(sums) / ((sums[0][0] + sums[1][0]) or 1.0)


def _after_picks(
    diagram: Diagram,
    own: range,
    picks: Sequence[int],
    nodes: Indices,
    variables: Indices,
    children: Indices,
) -> Indices:
    """By pick and node: where the tests of one choice's variables lead."""
    reached = np.tile(nodes, (len(picks), 1))
    rows = {pick: row for row, pick in enumerate(picks)}
    for variable in own:
        for value in False, True:
            some = [rows[pick] for pick in diagram.layout.picks(variable, value) if pick in rows]
            before = reached[some]
            tested = variables[before] == variable
            reached[some] = np.where(tested, children[int(value), before], before)
    return reached


def rescale(stages: Sequence[Stage]) -> float:
    """Shift the weights so that every node's value is at most 1, and not far below.

    Products of many probabilities then stay within the range of floats. The diagram must have one
    root; the result is the log of the factor that was taken out of its value.
    """
    log_scale = -np.inf
    below = np.array([-np.inf, 0.0])
    with np.errstate(divide="ignore", invalid="ignore"):
        for stage in reversed(stages):
            checkpoint()
            logs = np.empty(stage.size)
            for branches in stage.decision, *reversed(stage.levels):
                decided = branches is stage.decision
                terms = np.log(branches.weights) + (below if decided else logs)[branches.children]
                totals = (np.maximum if decided else np.logaddexp).reduce(terms)
                logs[branches.nodes] = totals
                branches.weights = np.nan_to_num(np.exp(terms - totals))
            below = logs[stage.inputs]
            if stage.entering:
                log_scale = logs[stage.entering[0]]
    return float(log_scale)
