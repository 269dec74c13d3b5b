"""Ways to list a program's links with each gate after all that use it, and how wide they are."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, chain

from hybrid.engines.bdd.links import Gate, Link, Links
from hybrid.job import checkpoint

type Step = tuple[Gate, int]
"""A gate, and the place of one of its links."""
type Schedule = list[Step]


class _Readiness:
    """Tells which gates have had all their users scheduled."""

    def __init__(self, links: Links) -> None:
        self._depth = links.depths.__getitem__
        self._users = _users(links)
        self.roots = sorted(
            (gate for gate in range(len(links.gates)) if not self._users[gate]), key=self._depth
        )

    def after(self, link: Link) -> list[Gate]:
        """The gates that scheduling this link frees, the deepest first."""
        freed = []
        for gate in link.uses:
            self._users[gate] -= 1
            if not self._users[gate]:
                freed.append(gate)
        return sorted(freed, key=self._depth, reverse=True) if len(freed) > 1 else freed


def _users(links: Links) -> Counter[Gate]:
    return Counter(chain.from_iterable(link.uses for gate in links.gates for link in gate))


def depth_first(links: Links) -> Schedule:
    """Finish what a link alone needs before the next link: right for trees and chains."""
    readiness = _Readiness(links)
    schedule = []
    stack = [(gate, 0) for gate in readiness.roots]
    while stack:
        gate, place = step = stack.pop()
        schedule.append(step)
        if place + 1 < len(links.gates[gate]):
            stack.append((gate, place + 1))
        for freed in readiness.after(links.gates[gate][place]):
            stack.append((freed, 0))
    return schedule


def by_depth(links: Links) -> Schedule:
    """Layer by layer: right for programs that step through time."""
    gates = sorted(range(len(links.gates)), key=links.depths.__getitem__, reverse=True)
    return [(gate, place) for gate in gates for place in range(len(links.gates[gate]))]


type Net = tuple[str, int]
"""Something that several links share, and that a diagram must remember between them."""


def find_nets(links: Links) -> dict[Step, list[int]]:
    """The nets of each link, numbered.

    Operands that serve only one gate are accumulated, so while they wait they count as that gate.
    """
    users = _users(links)
    parents = {
        link.uses[0]: gate
        for gate, own in enumerate(links.gates)
        for link in own
        if len(link.uses) == 1 and users[link.uses[0]] == 1 and not link.choices and not link.ties
    }
    numbers: dict[Net, int] = {}
    nets = {}
    for gate, own in enumerate(links.gates):
        checkpoint()
        heads = [("gate", gate), *([("gate", parents[gate])] if gate in parents else [])]
        for place, link in enumerate(own):
            shared = [
                *heads,
                *(("gate", used) for used in link.uses if used not in parents),
                *(("choice", choice) for choice in dict.fromkeys(link.choices)),
                *(("atom", atom) for atom in link.ties),
            ]
            nets[gate, place] = [numbers.setdefault(net, len(numbers)) for net in shared]
    return nets


def measure(schedule: Schedule, nets: dict[Step, list[int]]) -> tuple[int, float]:
    """A schedule's width and the logarithm of its size."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for time, step in enumerate(schedule):
        for net in nets[step]:
            first.setdefault(net, time)
            last[net] = time
    changes = [0] * (len(schedule) + 1)
    for net, time in first.items():
        changes[time] += 1
        changes[last[net]] -= 1
    widths = list(accumulate(changes))
    widest = max(widths)
    return widest, widest + math.log2(sum(2.0 ** (width - widest) for width in widths))


def greedy(links: Links, nets: dict[Step, list[int]], newest: bool) -> Schedule:
    """Take the link that widens the cut least; of equals, the newest or the oldest offer."""
    readiness = _Readiness(links)
    recency = -1 if newest else 1
    members: dict[int, set[Step]] = {}
    for step, shared in nets.items():
        for net in shared:
            members.setdefault(net, set()).add(step)
    opened: set[int] = set()
    ready: set[Step] = set()
    queue: list[tuple[int, int, int, Step]] = []
    schedule: Schedule = []

    def offer(steps: Iterable[Step]) -> None:
        for step in steps:
            growth = sum((net not in opened) - (len(members[net]) == 1) for net in nets[step])
            touches = not opened.isdisjoint(nets[step])
            rank = recency * len(schedule) if touches else len(nets) - links.depths[step[0]]
            heapq.heappush(queue, (not touches, growth if touches else 0, rank, step))

    def release(gates: Iterable[Gate]) -> None:
        for gate in gates:
            count = 1 if gate in links.cycles else len(links.gates[gate])
            steps = [(gate, place) for place in range(count)]
            ready.update(steps)
            offer(steps)

    release(readiness.roots)
    while queue:
        gate, place = step = heapq.heappop(queue)[-1]
        if step not in ready:
            continue
        checkpoint()
        ready.remove(step)
        schedule.append(step)
        changed = []
        for net in nets[step]:
            members[net].remove(step)
            if net not in opened or len(members[net]) == 1:
                changed.append(net)
            opened.add(net)
        if gate in links.cycles and place + 1 < len(links.gates[gate]):
            ready.add((gate, place + 1))  # a cycle's links keep the order of its sweep
            offer([(gate, place + 1)])
        for net in changed:
            offer(members[net] & ready)
        release(readiness.after(links.gates[gate][place]))
    return schedule
