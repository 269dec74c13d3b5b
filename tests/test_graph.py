import random

from hybrid.ground.graph import components, is_cyclic, negative_cycle, reachable
from tests.worlds import Builder, random_program


def test_components_are_the_mutually_reachable_atoms_in_dependency_order():
    for seed in range(200):
        rules = random_program(random.Random(seed)).rules
        atoms = range(1, len(rules))
        below = {atom: set(reachable(rules, [atom])) for atom in atoms}
        done = set()
        for component in components(rules, atoms):
            first = component[0]
            assert set(component) == {atom for atom in below[first] if first in below[atom]}
            assert done.isdisjoint(component)
            done.update(component)
            assert below[first] <= done
        assert done == set(atoms)


def test_a_deep_chain_needs_no_recursion():
    builder = Builder()
    atom = builder.coin(0.5)
    for _ in range(20_000):
        atom = builder.atom([atom])
    assert len(list(components(builder.program().rules, [atom]))) == 20_001


def test_a_negative_cycle_is_given_in_order():
    builder = Builder()
    a, b, c = builder.atom(), builder.atom(), builder.atom()
    builder.rule(a, b)
    builder.rule(b, -c)
    builder.rule(c, a)
    rules = builder.program().rules
    [component] = components(rules, [a])
    assert is_cyclic(rules, component)
    assert negative_cycle(rules.__getitem__, component) == [b, c, a]
