"""The oracle: answers by enumerating worlds, and random ground programs to ask it about."""

import math
import random
from itertools import product

from hybrid.engines.protocol import Problem
from hybrid.ground.program import TRUE, GroundProgram, Outcome


class Builder:
    """Writes a ground program by hand."""

    def __init__(self):
        self.rules = [[], [()]]
        self.outcomes = {}
        self.choices = []

    def atom(self, *bodies):
        self.rules.append([tuple(body) for body in bodies])
        return len(self.rules) - 1

    def rule(self, head, *body):
        self.rules[head].append(body)

    def choice(self, *probabilities):
        """An atom for each outcome."""
        atoms = [self.atom() for _ in probabilities]
        for pick, atom in enumerate(atoms):
            self.outcomes[atom] = Outcome(len(self.choices), pick)
        self.choices.append(probabilities)
        return atoms

    def coin(self, probability):
        atom = self.atom()
        self.outcomes[atom] = Outcome(len(self.choices), 0)
        self.choices.append((probability, 1 - probability))
        return atom

    def program(self):
        return GroundProgram(tuple(map(tuple, self.rules)), self.outcomes, tuple(self.choices))


def model(program, picks):
    """The atoms that hold in a world, by the alternating fixpoint."""
    facts = {atom for atom, (choice, pick) in program.outcomes.items() if picks[choice] == pick}

    def least_model(assumed):
        true, size = set(facts), -1
        while size != len(true):
            size = len(true)
            for atom, dnf in enumerate(program.rules):
                if atom not in true and any(
                    all(x in true if x > 0 else -x not in assumed for x in body) for body in dnf
                ):
                    true.add(atom)
        return true

    certain = set()
    while (possible := least_model(certain)) != certain:
        certain, before = least_model(possible), certain
        assert certain != before, "the program has no two-valued model"
    return certain


def worlds(program):
    """Every world's picks and model, those of probability 0 included."""
    every = product(*(range(len(choice)) for choice in program.choices))
    return [(picks, model(program, picks)) for picks in every]


def agrees(true, evidence):
    return all((atom in true) == value for atom, value in evidence.items())


class Oracle:
    """What an engine should answer, for one case at a time."""

    def __init__(self, problem):
        self.problem = problem
        self.slots = problem.program.slots
        self.worlds = worlds(problem.program)

    def weight(self, weights, picks, without=None):
        factors = (weights[self.slots[c] + pick] for c, pick in enumerate(picks) if c != without)
        return math.prod(factors)

    def posterior(self, weights, evidence):
        """The weight of each world in which the evidence holds, by its picks."""
        return {
            picks: self.weight(weights, picks)
            for picks, true in self.worlds
            if agrees(true, evidence)
        }

    def marginals(self, weights, evidence):
        """P(evidence), and the queries' probabilities, which are None if that is 0."""
        posterior = self.posterior(weights, evidence)
        total = math.fsum(posterior.values())
        if not total:
            return 0.0, None
        return total, [
            math.fsum(posterior.get(picks, 0) for picks, true in self.worlds if query in true)
            / total
            for query in self.problem.queries
        ]

    def gradient(self, weights, evidence):
        """P(evidence | outcome) / P(evidence) by slot, for possible evidence."""
        posterior = self.posterior(weights, evidence)
        total = math.fsum(posterior.values())
        values = [0.0] * self.slots[-1]
        for picks in posterior:
            for choice, pick in enumerate(picks):
                values[self.slots[choice] + pick] += self.weight(weights, picks, choice) / total
        return values

    def best_weight(self, weights, evidence):
        return max(self.posterior(weights, evidence).values(), default=0.0)


def random_choice(rng, size):
    """Probabilities that are now and then 0 or tiny."""
    shares = [
        rng.choices([rng.uniform(0.05, 1), 0.0, 10.0 ** -rng.randint(9, 20)], [12, 1, 1])[0]
        for _ in range(size)
    ]
    if not any(shares):
        shares[rng.randrange(size)] = 1.0
    return tuple(share / sum(shares) for share in shares)


def random_program(rng, max_worlds=200, max_atoms=9):
    """A stratified program with cycles, linear or not, negation, aliases and repeated rules."""
    builder = Builder()
    leaves, count = [], 1
    for _ in range(rng.randint(1, 9)):
        size = rng.choice([2, 2, 2, 2, 3, 4, 5])
        if (count := count * size) > max_worlds:
            break
        leaves += builder.choice(*random_choice(rng, size))[: size - (rng.random() < 0.8)]
    for atom in list(builder.outcomes):
        if atom not in leaves:
            del builder.outcomes[atom]
    leaves = [builder.atom([atom]) if rng.random() < 0.3 else atom for atom in leaves]

    strata = rng.randint(1, 4)
    stratum = {builder.atom(): rng.randrange(strata) for _ in range(rng.randint(1, max_atoms))}
    most_recursive = rng.choice([0, 1, 1, 2])
    for head, level in stratum.items():
        peers = [atom for atom in stratum if stratum[atom] == level]
        lower = [atom for atom in stratum if stratum[atom] < level]
        for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5])):
            body = rng.choices(peers, k=rng.randint(0, most_recursive))
            for _ in range(rng.choices([0, 1, 2, 3], [3 if body else 0.2, 8, 4, 1])[0]):
                pool = lower if lower and rng.random() < 0.4 else leaves
                atom = TRUE if rng.random() < 0.02 else rng.choice(pool)
                body.append(-atom if rng.random() < 0.25 else atom)
            rng.shuffle(body)
            builder.rule(head, *body)
    return builder.program()


def random_problem(seed, **limits):
    """Queries and observed atoms may be TRUE, outcomes, repeated, or in both lists."""
    rng = random.Random(seed)
    program = random_program(rng, **limits)
    atoms = range(1, len(program.rules))
    odds = [4 if len(program.rules[atom]) > 1 else 1 for atom in atoms]
    queries = rng.choices(atoms, odds, k=rng.randint(0, 6))
    return Problem(program, tuple(queries), tuple(rng.choices(atoms, odds, k=rng.randint(0, 4))))


def random_evidence(rng, problem):
    """Values for some observed atoms: mostly those of a world, so mostly possible."""
    program = problem.program
    true = model(program, [rng.randrange(len(choice)) for choice in program.choices])
    seen = [atom for atom in problem.observed if rng.random() < 0.75]
    return {atom: (atom in true) != (rng.random() < 0.05) for atom in seen}


def random_weights(rng, program):
    """Other weights for the program, which keep its zeros."""
    weights = []
    for choice in program.choices:
        shares = [0.0]
        while not any(shares):
            drawn = random_choice(rng, len(choice))
            shares = [new if old else 0.0 for old, new in zip(choice, drawn, strict=True)]
        weights += [share / sum(shares) for share in shares]
    return weights
