"""The possible worlds of a small model, told apart only by the user's own atoms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from hybrid.errors import LimitError
from hybrid.ground.bayes import Network, Node
from hybrid.ground.graph import reachable
from hybrid.ground.grounding import Grounding
from hybrid.job import checkpoint, stage
from hybrid.tasks.compiling import conflict_error
from hybrid.tasks.export import as_network
from hybrid.tasks.marginals import marginals
from hybrid.tasks.matrices import distinct_rows

if TYPE_CHECKING:
    import pandas

MAX_WORLDS = 65_536
MAX_ATOMS = 500
_HINT = "ask fewer queries; `hybrid mpe` finds the likeliest world, and `hybrid sample` draws some"


class PossibleWorld(NamedTuple):
    true: tuple[str, ...]
    """The atoms that hold. All others do not."""
    probability: float


@dataclass(frozen=True)
class Worlds(Sequence[PossibleWorld]):
    """The worlds in which the evidence holds, likeliest first. Their probabilities add up to 1."""

    atoms: tuple[str, ...]
    worlds: tuple[PossibleWorld, ...]

    @overload
    def __getitem__(self, index: int) -> PossibleWorld: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[PossibleWorld]: ...
    def __getitem__(self, index: int | slice) -> PossibleWorld | Sequence[PossibleWorld]:
        return self.worlds[index]

    def __len__(self) -> int:
        return len(self.worlds)

    def _truths(self) -> Iterator[list[bool]]:
        return (list(map(set(world.true).__contains__, self.atoms)) for world in self.worlds)

    def _cells(self) -> Iterator[list[str]]:
        yield [*self.atoms, "probability"]
        for truths, world in zip(self._truths(), self.worlds, strict=True):
            yield [*("true" if true else "false" for true in truths), f"{world.probability:.8g}"]

    def __str__(self) -> str:
        widths = [*(max(len(atom), len("false")) for atom in self.atoms), 0]
        return "\n".join("  ".join(map(str.ljust, cells, widths)) for cells in self._cells())

    def to_frame(self) -> "pandas.DataFrame":
        """A column of booleans for each atom, and then the column probability."""
        import pandas

        rows = ([*row, world.probability] for row, world in zip(self._truths(), self, strict=True))
        return pandas.DataFrame(rows, columns=[*self.atoms, "probability"])

    def _repr_html_(self) -> str:
        from html import escape
        from itertools import islice

        header, *rows = islice(self._cells(), 101)
        lines = ["".join(f"<th><code>{escape(cell)}</code></th>" for cell in header)]
        lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
        more = f"<p>and {len(self) - len(rows):,} more</p>" if len(self) > len(rows) else ""
        return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>{more}"


def possible_worlds(grounding: Grounding) -> Worlds:
    """The grounding must have names."""
    roots = [*grounding.queries, *grounding.evidence]
    reached = reachable(grounding.program.rules, (root.literal for root in roots))
    atoms = {grounding.names[atom] for atom in reached if atom in grounding.names}
    atoms.update(root.text for root in grounding.queries)
    if len(atoms) > MAX_ATOMS:
        message = f"the model has {len(atoms):,} atoms, and the limit for a table is {MAX_ATOMS}"
        raise LimitError(message, hint=_HINT)
    network = as_network(grounding, keep_names=True)
    with stage("worlds") as sizes:
        table = _enumerate(network)
        sizes.append(f"{len(table.logs):,} worlds")
    if not len(table.logs):
        marginals(grounding)  # it says which observations conflict
        raise conflict_error(grounding, grounding.evidence)
    names = tuple(network.atoms)
    truths = np.zeros((len(table.logs), len(names)), bool)
    for place, (node, state) in enumerate(network.atoms.values()):
        truths[:, place] = table.columns[node] == state
    shares = np.exp(table.logs - table.logs.max())
    shares /= shares.sum()
    labels = np.array(names, object)
    order = np.argsort(-table.logs.round(10), kind="stable")
    return Worlds(
        names, tuple(PossibleWorld(tuple(labels[truths[at]]), float(shares[at])) for at in order)
    )


class _Table:
    """Joint states of some nodes, a column for each node, and their log probabilities."""

    def __init__(self) -> None:
        self.columns: dict[int, NDArray[Any]] = {}
        self.logs = np.zeros(1)

    def extend(
        self, number: int, node: Node, nodes: Sequence[Node], allowed: NDArray[np.bool_]
    ) -> None:
        rows = np.zeros(len(self.logs), np.intp)
        for parent in node.parents:
            rows = rows * len(nodes[parent].states) + self.columns[parent]
        chances = np.array(node.table) * allowed
        counts = np.count_nonzero(chances, axis=1)[rows]
        _check_size(int(counts.sum()), 16 * MAX_WORLDS)
        worlds, states = np.nonzero((chances > 0)[rows])
        if (counts != 1).any():
            self._keep(worlds)
        self.logs += np.log(chances[rows[worlds], states])
        self.columns[number] = states.astype(np.min_scalar_type(len(node.states)))

    def blur(self, number: int, shown: Sequence[int]) -> None:
        """Merge all of the node's states but those that are shown."""
        column = self.columns.pop(number)
        if shown:
            other = min(set(range(len(shown) + 1)).difference(shown))
            self.columns[number] = np.where(np.isin(column, shown), column, other)

    def merge(self) -> None:
        """Join the rows that only blurred states told apart."""
        keys = np.stack([np.zeros(len(self.logs), np.uint8), *self.columns.values()], axis=1)
        firsts, groups = distinct_rows(keys)
        totals = np.full(len(firsts), -np.inf)
        np.logaddexp.at(totals, groups, self.logs)
        self._keep(firsts)
        self.logs = totals

    def _keep(self, rows: NDArray[np.intp]) -> None:
        self.columns = {number: column[rows] for number, column in self.columns.items()}
        self.logs = self.logs[rows]


def _enumerate(network: Network) -> _Table:
    nodes = network.nodes
    shown: list[list[int]] = [[] for _ in nodes]
    for number, state in network.atoms.values():
        shown[number].append(state)
    last_use = {used: at for at, node in enumerate(nodes) for used in (at, *node.parents)}
    allowed = [np.ones(len(node.states), bool) for node in nodes]
    for atom, seen in network.evidence.items():
        number, state = network.atoms[atom]
        allowed[number] &= (np.arange(len(allowed[number])) == state) == seen
    table, merged_size = _Table(), 1
    for number, node in enumerate(nodes):
        checkpoint()
        table.extend(number, node, nodes, allowed[number])
        for used in (number, *node.parents):
            if last_use[used] == number:
                table.blur(used, shown[used])
        if not len(table.logs):
            return table
        if len(table.logs) > min(2 * merged_size, MAX_WORLDS) or number == len(nodes) - 1:
            table.merge()
            merged_size = len(table.logs)
            _check_size(merged_size, MAX_WORLDS)
    return table


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"the table of worlds passes the limit of {MAX_WORLDS:,} rows", hint=_HINT)
