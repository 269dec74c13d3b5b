"""Random groundings, with their answers by enumeration."""

import random

from hybrid.ground.grounding import Grounding, Root
from tests.worlds import Oracle, random_evidence, random_problem


def random_question(seed):
    """The answers are by text, or None if the evidence is impossible. Some queries are negated."""
    rng, problem = random.Random(seed), random_problem(seed)
    evidence = random_evidence(rng, problem)
    _, values = Oracle(problem).marginals(problem.program.weights, evidence)
    signs = {atom: rng.choice([1, 1, -1]) for atom in problem.queries}

    def root(literal):
        return Root(str(literal), literal, 0, str(literal))

    queries = tuple(root(sign * atom) for atom, sign in signs.items())
    seen = tuple(root(atom if value else -atom) for atom, value in evidence.items())
    grounding = Grounding(problem.program, (), queries, seen)
    if values is None:
        return grounding, None
    pairs = zip(problem.queries, (min(1.0, value) for value in values), strict=True)
    return grounding, {
        str(signs[atom] * atom): p if signs[atom] > 0 else 1 - p for atom, p in pairs
    }
