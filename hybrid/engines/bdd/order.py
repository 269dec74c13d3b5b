"""Orders of the choices, from the top of the diagram down, taken from the program's structure.

A choice goes where a schedule first meets it. So what is derived last is tested first, and building
an atom adds nodes only at the top.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from hybrid.engines.bdd.links import Links
from hybrid.engines.bdd.schedules import Schedule, by_depth, depth_first, find_nets, greedy, measure
from hybrid.engines.protocol import Problem
from hybrid.ground.graph import components
from hybrid.ground.split import independent_parts

QUICK_EFFORT = 20_000
FULL_EFFORT = 3_000_000
BUNDLE = 8
"""An atom over at most this many choices is small under any order."""
NARROW = 8
"""A width that is not worth improving on for an estimate."""


class Order(NamedTuple):
    choices: list[int]
    width: int
    """The most atoms and choices that are shared between the two sides of a cut."""
    log_size: float
    """Base 2, of the sum over all cuts of 2 to their width. Determinism makes diagrams smaller."""
    is_cyclic: bool


def estimate(problem: Problem) -> Order:
    """The best order that a short search finds. Its width says how hard the diagram will be."""
    orders = []
    for order in Planner(problem).orders(QUICK_EFFORT):
        orders.append(order)
        if order.width <= NARROW:
            break
    return min(orders, key=lambda order: order.log_size)


class Planner:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._roots = (*problem.observed, *problem.queries)
        self.components = list(components(problem.program.rules, self._roots))

    def quick(self) -> list[int]:
        """An order that costs about one pass over the program."""
        links = self._links(BUNDLE, QUICK_EFFORT)
        return self._choices(links, depth_first(links))

    def candidates(self) -> list[Order]:
        """Different orders from a full search, the most promising first."""
        distinct: dict[tuple[int, ...], Order] = {}
        for order in sorted(self.orders(FULL_EFFORT), key=lambda order: order.log_size):
            distinct.setdefault(tuple(order.choices), order)
        return list(distinct.values())

    def orders(self, effort: int) -> Iterator[Order]:
        """The order of each kind of schedule, the cheapest to find first."""
        links = self._links(BUNDLE, effort)
        nets, is_cyclic = find_nets(links), bool(links.cycles)

        def order(schedule: Schedule) -> Order:
            return Order(self._choices(links, schedule), *measure(schedule, nets), is_cyclic)

        yield order(depth_first(links))
        yield order(by_depth(links))
        yield order(greedy(links, nets, newest=True))
        if not is_cyclic:  # bundles that share atoms look wider than they are
            links = self._links(1, effort)
        links.coarsen()
        nets = find_nets(links)
        for newest in (True, False):
            yield order(greedy(links, nets, newest))

    def _links(self, bundle: int, effort: int) -> Links:
        return Links(self._problem.program, self.components, self._problem.observed, bundle, effort)

    def _choices(self, links: Links, schedule: Schedule) -> list[int]:
        met = (links.gates[gate][place].choices for gate, place in schedule)
        rest = (links.bundles.get(root, ()) for root in self._roots)
        choices = list(dict.fromkeys(chain.from_iterable(chain(met, rest))))
        if self._problem.observed:  # its conjunction would multiply the widths of mingled parts
            choices.sort(key=self._part_of.__getitem__)
        return choices

    @cached_property
    def _part_of(self) -> dict[int, int]:
        program = self._problem.program
        return {
            program.outcomes[atom].choice: part
            for part, atoms in enumerate(independent_parts(program, self._roots))
            for atom in atoms
            if atom in program.outcomes
        }
