"""Random first-order programs, and their meaning by enumeration of worlds.

This shares nothing with the product: clauses are instantiated over all constants, and each
world's model is found stratum by stratum.
"""

import itertools
import math
import os
import random
from collections import defaultdict
from dataclasses import dataclass

CONSTANTS = "ab"
ARITY = {"e": 2, "f": 1, "p": 1, "q": 2, "r": 1, "s": 0, "t": 1}
STRATUM = {"e": 0, "f": 0, "p": 1, "q": 1, "r": 2, "s": 2, "t": 2}
MAX_WORLDS = 1500
EVERYTHING = [f"{name}({','.join('_' * n)})" if n else name for name, n in ARITY.items()]


def seeds(usual):
    """HYBRID_TEST_SEEDS asks for a longer run."""
    return range(int(os.environ.get("HYBRID_TEST_SEEDS", usual)))


@dataclass(frozen=True)
class Clause:
    heads: tuple  # of (probability or None, atom); an atom is (name, arguments...)
    body: tuple = ()  # of (is_positive, atom)

    def __str__(self):
        heads = "; ".join(f"{p}::{text(a)}" if p is not None else text(a) for p, a in self.heads)
        body = ", ".join(("" if positive else "\\+") + text(a) for positive, a in self.body)
        return f"{heads} :- {body}." if body else f"{heads}."

    def instances(self):
        atoms = [atom for _, atom in self.heads + self.body]
        variables = sorted({term for atom in atoms for term in atom[1:] if term.isupper()})
        for values in itertools.product(CONSTANTS, repeat=len(variables)):
            binding = dict(zip(variables, values, strict=True))
            yield Clause(_bound(self.heads, binding), _bound(self.body, binding))


def _bound(pairs, binding):
    return tuple((mark, tuple(binding.get(term, term) for term in atom)) for mark, atom in pairs)


def text(atom):
    return f"{atom[0]}({','.join(atom[1:])})" if atom[1:] else atom[0]


def _atom(rng, names, terms):
    name = rng.choice(names)
    return (name, *(rng.choice(terms) for _ in range(ARITY[name])))


def _rule(rng, stratum):
    own = [name for name in ARITY if STRATUM[name] == stratum]
    below = [name for name in ARITY if STRATUM[name] < stratum]
    body = [(True, _atom(rng, own + below, "XXYYZa")) for _ in range(rng.randint(1, 2))]
    bound = [term for _, atom in body for term in atom[1:]] + ["b"]
    if rng.random() < 0.4:
        body.append((False, _atom(rng, below, bound)))
    labels = rng.choice([[None], [None], [None], [0.7], [0.2, 0.5]])
    return Clause(tuple((label, _atom(rng, own, bound)) for label in labels), tuple(body))


def _choices(ground):
    return [clause for clause in ground if clause.heads[0][0] is not None]


def random_program(seed):
    rng = random.Random(seed)
    while True:
        labels = [None, 0.1, 0.35, 0.6, 0.6, 1.0]
        clauses = [
            Clause(((rng.choice(labels), _atom(rng, "eef", CONSTANTS)),))
            for _ in range(rng.randint(3, 6))
        ]
        clauses += [_rule(rng, stratum) for stratum in (1, 2) for _ in range(rng.randint(2, 4))]
        ground = [instance for clause in clauses for instance in clause.instances()]
        if math.prod(len(choice.heads) + 1 for choice in _choices(ground)) <= MAX_WORLDS:
            return clauses


def source(clauses):
    declarations = ", ".join(f"{name}/{arity}" for name, arity in ARITY.items())
    return "\n".join([f":- dynamic {declarations}.", *map(str, clauses)])


def each_world(clauses):
    """The set of true atoms and the probability, for each outcome of all the choices."""
    ground = [instance for clause in clauses for instance in clause.instances()]
    certain = [(c.heads[0][1], c.body) for c in ground if c.heads[0][0] is None]
    options = [
        [*((p, [(atom, c.body)]) for p, atom in c.heads), (1 - sum(p for p, _ in c.heads), [])]
        for c in _choices(ground)
    ]
    for world in itertools.product(*options):
        rules = certain + [rule for _, picked in world for rule in picked]
        yield _model(rules), math.prod(p for p, _ in world)


def distribution(clauses):
    """The probability of each set of true atoms."""
    found = defaultdict(float)
    for true, p in each_world(clauses):
        found[true] += p
    return found


def some_evidence(worlds, rng):
    """True of one possible world, so that it is never impossible."""
    possible = [world for world, p in worlds.items() if p > 0]
    atoms = sorted(set().union(*possible))
    world = rng.choice(possible)
    return {atom: atom in world for atom in rng.sample(atoms, min(len(atoms), rng.randint(0, 2)))}


def agrees(world, values):
    return all((atom in world) == value for atom, value in values.items())


def conditioned(worlds, evidence):
    kept = {world: p for world, p in worlds.items() if agrees(world, evidence)}
    total = sum(kept.values())
    return {world: p / total for world, p in kept.items() if p > 0}


def _model(rules):
    true = set()
    for stratum in range(3):
        own = [(head, body) for head, body in rules if STRATUM[head[0]] == stratum]
        while new := {
            head
            for head, body in own
            if head not in true and all((atom in true) == positive for positive, atom in body)
        }:
            true |= new
    return frozenset(map(text, true))
