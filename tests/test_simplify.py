import random

import pytest

from hybrid.ground import factor
from hybrid.ground.graph import NegativeCycle, reachable
from hybrid.ground.program import FALSE, TRUE
from hybrid.ground.simplify import simplify
from hybrid.ground.split import extract, independent_parts
from tests.worlds import Builder, model, random_program, worlds


def roots_of(builder, *atoms):
    return list(simplify(builder.program(), atoms).roots.values())


def test_each_part_means_what_the_program_did_in_every_possible_world():
    for seed in range(300):
        program = random_program(random.Random(seed), max_worlds=40)
        simple, roots = simplify(program, range(1, len(program.rules)))
        parts = [extract(simple, atoms) for atoms in independent_parts(simple, roots.values())]
        choices = [choice for part in parts for choice in part.choices]
        assert len(set(choices)) == len(choices)
        for picks, true in worlds(program):
            if all(choice[pick] for choice, pick in zip(program.choices, picks, strict=True)):
                holds = set()
                for part in parts:
                    local = model(part.program, [picks[choice] for choice in part.choices])
                    holds |= {old for old, new in part.literals.items() if new in local}
                assert {atom for atom, new in roots.items() if new in holds | {TRUE}} == true


def test_constants_are_found():
    b = Builder()
    x, y, never = b.choice(0.5, 0.5, 0.0)
    loop = b.atom()
    b.rule(loop, x, b.atom([loop]))
    false = [never, loop, b.atom([x, y]), b.atom([x, -b.atom([x])])]
    assert roots_of(b, *false) == [FALSE] * 4
    assert roots_of(b, b.coin(1.0), b.atom([-loop]), b.atom([x], [-x])) == [TRUE] * 3


def test_a_probability_that_only_rounds_to_one_is_no_constant():
    b = Builder()
    nearly, _ = b.choice(1.0, 1e-18)
    assert roots_of(b, nearly) == [nearly]


def test_aliases_and_equal_definitions_are_merged():
    b = Builder()
    x, y = b.coin(0.5), b.coin(0.5)
    one, other = b.atom([x, y], [y, x, x]), b.atom([y, b.atom([-b.atom([-x])])])
    assert len(set(roots_of(b, one, other))) == 1


def test_atoms_of_a_cycle_that_imply_each_other_are_merged():
    b = Builder()
    ring = [b.atom([b.coin(0.5)]) for _ in range(5)]
    for place, atom in enumerate(ring):
        b.rule(atom, ring[place - 1])
    program, roots = simplify(b.program(), ring)
    [root] = set(roots.values())
    assert len(reachable(program.rules, [root])) == 6


def test_a_negative_cycle_is_reported_with_its_aliases():
    b = Builder()
    p = b.atom()
    alias = b.atom([p])
    b.rule(p, b.coin(0.5), -alias)
    with pytest.raises(NegativeCycle) as caught:
        simplify(b.program(), [p])
    assert caught.value.atoms == (p, alias)


def test_an_atom_in_a_negative_cycle_does_not_cancel_its_negation():
    b = Builder()
    p = b.atom()
    b.rule(p, -(q := b.atom([p])))
    b.rule(p, q)
    with pytest.raises(NegativeCycle):
        simplify(b.program(), [p])


def test_a_game_with_a_way_out_is_decided():
    b = Builder()
    a, c, end = b.atom(), b.atom(), b.atom()
    for position, successor in [(a, c), (c, a), (c, end)]:
        b.rule(position, -successor)
    assert roots_of(b, a, c) == [FALSE, TRUE]


def test_long_bodies_mean_the_same_with_their_common_parts_named(monkeypatch):
    monkeypatch.setattr(factor, "LONG_BODY", 2)
    monkeypatch.setattr(factor, "LEAST_GAIN", 0)
    helpers = 0
    for seed in range(150):
        program = random_program(random.Random(seed), max_worlds=16, max_atoms=20)
        factored = factor.factor_long_bodies(program)
        helpers += len(factored.rules) - len(program.rules)
        for (_, before), (_, after) in zip(worlds(program), worlds(factored), strict=True):
            assert before == {atom for atom in after if atom < len(program.rules)}
    assert helpers > 100


def test_rules_that_each_deny_all_before_them_become_linear():
    b = Builder()
    coins = [b.coin(0.5) for _ in range(100)]
    for place, coin in enumerate(coins):
        b.atom([coin, *(-earlier for earlier in reversed(coins[:place]))])
    assert factor.factor_long_bodies(b.program()).size < 800 < 5000 < b.program().size
