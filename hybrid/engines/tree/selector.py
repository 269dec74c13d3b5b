"""Finds the decision tree in a variable's rules.

If its branches test the same parents in different orders, every chain of the rules is as wide as
all those parents. But exactly one leaf agrees with any world, so the leaf can be a variable, which
is tied to each parent on its own.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hybrid.engines.tree.family import Rule
from hybrid.engines.tree.network import Variable
from hybrid.job import checkpoint

FEW_PARENTS = 12
"""If no more than these are tested in several branches, a chain is narrow enough."""
_MOST_CELLS = 1 << 24

type _Masks = dict[Variable, int]


class Leaf(NamedTuple):
    path: _Masks
    rules: list[Rule]
    """Each tests a coin at most."""


def decision_tree(
    rules: Sequence[Rule], private: Collection[Variable], sizes: Sequence[int]
) -> list[Leaf] | None:
    """Leaves of which every world reaches exactly one, if the rules form a tree that needs them."""
    coins = _coins(rules, private)
    parents = {variable for _, cube in rules for variable, _ in cube} - coins
    if min(len(parents), len(rules)) <= FEW_PARENTS:
        return None
    most_leaves = _MOST_CELLS // sum(sizes[parent] for parent in parents)
    leaves: list[Leaf] = []
    splits: Counter[Variable] = Counter()
    untested = [({v: mask for v, mask in rule[1] if v not in coins}, rule) for rule in rules]
    stack: list[tuple[_Masks, list[tuple[_Masks, Rule]]]] = [({}, untested)]
    while stack and len(leaves) < most_leaves:
        checkpoint()
        path, below = stack.pop()
        if not any(tests for tests, _ in below):
            own = [(value, tuple(t for t in cube if t[0] in coins)) for _, (value, cube) in below]
            leaves.append(Leaf(path, own))
            continue
        for parent in below[0][0]:
            allowed = path.get(parent, (1 << sizes[parent]) - 1)
            branches = _branches({tests.get(parent, allowed) for tests, _ in below}, allowed)
            if len(branches) > 1:
                break
        else:
            return None
        splits[parent] += 1
        for branch in branches:
            taken = [each for each in below if each[0].get(parent, 0) & branch]
            stack.append((path | {parent: branch}, taken))
        for tests, _ in below:
            if tests[parent] in branches:
                del tests[parent]
    retested = sum(count > 1 for count in splits.values())
    return leaves if not stack and retested > FEW_PARENTS else None


def _coins(rules: Sequence[Rule], private: Collection[Variable]) -> set[Variable]:
    """For each leaf, the private choice that only it tests. A wrong guess costs only time."""
    rests: dict[Variable, set[int]] = defaultdict(set)
    for _, cube in rules:
        whole = sum(map(hash, cube))
        for test in cube:
            if test[0] in private:
                rests[test[0]].add(whole - hash(test))
    own = ([v for v, _ in cube if v in rests and len(rests[v]) == 1] for _, cube in rules)
    return {variables[-1] for variables in own if variables}


def _branches(masks: Iterable[int], allowed: int) -> list[int]:
    """The allowed values, in as many groups as leave each mask within one."""
    groups: list[int] = []
    for mask in masks:
        joined = mask | sum(group for group in groups if group & mask)
        groups = [*(group for group in groups if not group & mask), joined]
    return list(filter(None, [*groups, allowed - sum(groups)]))
