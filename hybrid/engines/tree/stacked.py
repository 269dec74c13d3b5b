"""Every question to a planned tree, for any number of cases, on stacks of tables."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hybrid.engines.prior import best_picks, sample_prior
from hybrid.engines.protocol import (
    BatchResult,
    Evidence,
    EvidenceBatch,
    Floats,
    Marginals,
    Problem,
    World,
)
from hybrid.engines.tree.arithmetic import Arithmetic, Logs, Residues, Scaled, Shaken, Signed
from hybrid.engines.tree.leaves import Ports, column, weighted_leaves
from hybrid.engines.tree.levels import LevelMaps
from hybrid.engines.tree.limits import NeedsDiagram, Underflow, require_memory
from hybrid.engines.tree.network import Indices
from hybrid.engines.tree.passes import Chooser, Pass
from hybrid.engines.tree.plan import Plan
from hybrid.engines.tree.wiring import Route, Wiring
from hybrid.ground.program import Atom

_BATCH_BYTES = 1 << 26
_TOLERANCE = 1e-8
"""How far shaking may move a result. Rounding moves it hundreds of times less."""

type _Seen = NDArray[np.int8]
type _Leaves = Iterable[tuple[int, Floats, Floats]]
"""Stacks of leaves, each with its derivatives and its shares."""
type _Reader = Callable[[_Leaves, Floats, int], Floats]
"""Makes a result from these, the weights and the number of cases."""


class _Zeros(NamedTuple):
    """Where a result is exactly 0."""

    evidence: NDArray[np.bool_]
    values: NDArray[np.bool_]


class StackedTree:
    def __init__(self, problem: Problem, plan: Plan) -> None:
        self._problem = problem
        self._wiring = wiring = Wiring(plan)
        self._signed = plan.network.signed
        self._leaves = weighted_leaves(plan, problem.program)
        self._maps = LevelMaps()
        self._zeros: dict[Hashable, _Zeros] = {}
        self._queries = Ports(wiring, problem.queries)
        self._rows = {atom: row for row, atom in enumerate(dict.fromkeys(problem.observed))}
        self._observed = Ports(wiring, self._rows)
        self._to_queries = wiring.route(self._queries.stacks)

    @cached_property
    def _to_choices(self) -> Route:
        leaves = enumerate(self._leaves)
        return self._wiring.route([stack for stack, each in leaves if each.has_choices])

    @cached_property
    def _to_all(self) -> Route:
        return self._wiring.route(range(len(self._leaves)))

    def marginals(self, weights: Sequence[float], evidence: Evidence) -> Marginals:
        log_evidence, values = self._answer(
            column(weights), self._seen(evidence, 1), self._to_queries, self._read_marginals
        )
        return Marginals(float(log_evidence[0]), values[:, 0].clip(max=1).tolist())

    def batch_marginals(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        result = self._batch(weights, evidence, self._to_queries, self._read_marginals)
        return BatchResult(result.log_evidence, result.values.clip(max=1))

    def gradient(self, weights: Floats, evidence: EvidenceBatch) -> BatchResult:
        return self._batch(weights, evidence, self._to_choices, self._read_gradient)

    def _seen(self, evidence: Mapping[Atom, bool] | EvidenceBatch, cases: int) -> _Seen:
        seen = np.zeros((len(self._rows), cases), np.int8)
        for atom, value in evidence.items():
            seen[self._rows[atom]] = value if isinstance(value, np.ndarray) else 2 * value - 1
        return seen

    def _batch(
        self, weights: Floats, evidence: EvidenceBatch, route: Route, read: _Reader
    ) -> BatchResult:
        (cases,) = np.broadcast_shapes(weights.shape[1:], *{row.shape for row in evidence.values()})
        seen = self._seen(evidence, cases)
        if not cases:
            one = self._answer(
                column(self._problem.program.weights), self._seen({}, 1), route, read
            )
            return BatchResult(one.log_evidence[:0], one.values[:, :0])
        results = [
            self._answer(
                weights[:, some] if weights.shape[1] > 1 else weights, seen[:, some], route, read
            )
            for some in _slices(cases, route.memory)
        ]
        return BatchResult(*map(np.hstack, zip(*results, strict=True)))

    def _answer(self, weights: Floats, seen: _Seen, route: Route, read: _Reader) -> BatchResult:
        def run(numbers: Arithmetic) -> BatchResult:
            tables = self._tables(weights, seen, numbers)
            up = Pass(self._wiring, route, tables, numbers, self._maps)
            leaves = (
                (stack, *numbers.shares(down, tables[stack])) for stack, down in up.adjoints()
            )
            log_evidence = up.log_total + np.zeros(seen.shape[1])
            values = read(leaves, numbers.plain(weights), seen.shape[1])
            values[:, log_evidence == -np.inf] = 0
            return BatchResult(log_evidence, values)

        def zeros() -> _Zeros:
            """They depend only on which weights are 0, and learning asks for them in each step."""
            key = id(route), seen.shape, seen.tobytes(), weights.shape, (weights == 0).tobytes()
            if key not in self._zeros:
                log_evidence, values = run(Residues())
                bytes_each = values.size + weights.size + seen.size + 1000
                if len(self._zeros) * bytes_each > _BATCH_BYTES:
                    self._zeros = {}
                self._zeros[key] = _Zeros(log_evidence == -np.inf, Residues.reduced(values) == 0)
            return self._zeros[key]

        require_memory(route.memory)
        with np.errstate(all="ignore"):
            return _safely(run, zeros) if self._signed else _on_floats_or_logs(run)

    def _tables(self, weights: Floats, seen: _Seen, numbers: Arithmetic) -> list[Floats]:
        weights = numbers.of(weights)
        tables = [leaves.tables(weights, numbers) for leaves in self._leaves]
        self._observed.observe(tables, seen, numbers.zero)
        return tables

    def _read_marginals(self, leaves: _Leaves, weights: Floats, cases: int) -> Floats:
        return self._queries.read({stack: shares for stack, _, shares in leaves}, cases)

    def _read_gradient(self, leaves: _Leaves, weights: Floats, cases: int) -> Floats:
        gradient = np.ones((len(weights), cases))
        for stack, derivatives, _ in leaves:
            self._leaves[stack].fill_gradient(gradient, derivatives, weights)
        return gradient

    def sample(
        self, weights: Sequence[float], evidence: Evidence, count: int, rng: "np.random.Generator"
    ) -> NDArray[np.int32]:
        def draw(logs: Floats) -> Indices:
            return np.asarray(np.argmax(logs + rng.gumbel(size=logs.shape), axis=-1))

        given, slots = column(weights), self._problem.program.slots
        with np.errstate(all="ignore"):
            up = _on_floats_or_logs(lambda numbers: self._up(given, evidence, numbers))
            picks = sample_prior(slots, weights, count, rng)  # for choices that no row consults
            for some in _slices(count, self._wiring.bytes_per_draw):
                self._descend(up, picks[:, some], np.log(given), draw)
        return picks

    def best_world(self, weights: Sequence[float], evidence: Evidence) -> World:
        given, slots = column(weights), self._problem.program.slots
        picks = np.array(best_picks(slots, weights), np.int32)[:, None]
        best = given[np.array(slots[:-1], np.intp) + picks[:, 0]]
        if not best.all():
            return World(-np.inf, picks[:, 0].tolist())
        # Now a choice that a row does not consult is worth 1 at its best, as the tables assume.
        given = given / np.repeat(best, np.diff(slots), axis=0)
        with np.errstate(all="ignore"):
            up = self._up(given, evidence, Logs(np.maximum))
            if up.log_total[0] > -np.inf:
                self._descend(up, picks, np.log(given), lambda logs: logs.argmax(axis=-1))
        return World(float(up.log_total[0] + np.log(best).sum()), picks[:, 0].tolist())

    def _up(self, weights: Floats, evidence: Evidence, numbers: Arithmetic) -> Pass:
        if self._signed:
            raise NeedsDiagram("signed tables do not single out worlds")
        require_memory(self._to_all.memory)
        tables = self._tables(weights, self._seen(evidence, 1), numbers)
        return Pass(self._wiring, self._to_all, tables, numbers, self._maps)

    def _descend(
        self, up: Pass, picks: NDArray[np.int32], log_weights: Floats, choose: Chooser
    ) -> None:
        for stack, cells in up.descend(picks.shape[1], choose).items():
            if self._leaves[stack].has_choices:
                self._leaves[stack].fill_picks(picks, cells, log_weights, choose)


def _slices(count: int, bytes_each: int) -> Iterator[slice]:
    size = max(16 if bytes_each < _BATCH_BYTES else 1, _BATCH_BYTES // max(bytes_each, 1))
    return (slice(start, start + size) for start in range(0, count, size))


def _on_floats_or_logs[T](run: Callable[[Arithmetic], T]) -> T:
    try:
        return run(Scaled())
    except Underflow:
        pass  # the second run starts once the first one's tables are freed
    return run(Logs())


def _safely(run: Callable[[Arithmetic], BatchResult], zeros: Callable[[], _Zeros]) -> BatchResult:
    """A result from signed tables, if a second run shows that rounding cannot have reached it."""
    try:
        result, shaken = run(Signed()), run(Shaken())
    except Underflow:
        raise NeedsDiagram("signed tables would underflow") from None
    log_evidence, values = result
    firm_total = np.isclose(shaken.log_evidence, log_evidence, rtol=0, atol=_TOLERANCE)
    firm = np.isclose(shaken.values, values, rtol=_TOLERANCE, atol=0)
    if firm_total.all() and firm.all():
        return result
    # What cancels may be a true zero, and exact arithmetic can tell.
    impossible, zero = zeros()
    if not ((firm_total | impossible).all() and (firm | zero).all()):
        raise NeedsDiagram("signed sums cancel too far for the printed digits")
    impossible = impossible & ~firm_total
    log_evidence[impossible] = -np.inf
    values[impossible | ~firm] = 0
    return result
