"""Explanations of random programs, against the enumeration of their worlds."""

import math
import random
from itertools import combinations

import pytest
from pytest import approx

from hybrid import ImpossibleEvidenceError, Program
from hybrid.ground.grounding import Grounding, Origin, Root
from hybrid.tasks.explanation import focus, task
from hybrid.tasks.explanation.names import Names
from tests import first_order
from tests.worlds import random_program, worlds


def closely(expected):
    """Tiny values must keep their digits too."""
    return approx(expected, rel=1e-9, abs=0)


class Case:
    """A random ground program with names, two queries and perhaps evidence."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.program = program = random_program(rng)
        derived = [atom for atom in range(2, len(program.rules)) if atom not in program.outcomes]
        odds = [1 + 3 * len(program.rules[atom]) for atom in derived]

        def roots(count):
            literals = {a * rng.choice([1, 1, -1]) for a in rng.choices(derived, odds, k=count)}
            return tuple(Root("\\+" * (x < 0) + f"p{abs(x)}", x, 0, None) for x in sorted(literals))

        origins = tuple(
            Origin(number, 0, tuple(f"c{number}_{pick}" for pick in range(len(choice))), ())
            for number, choice in enumerate(program.choices)
        )
        names = {atom: f"p{atom}" for atom in derived}
        self.grounding = Grounding(
            program, origins, roots(2), roots(rng.choice([0, 0, 1, 2])), names=names
        )
        self.outcomes = {
            name: (choice, pick)
            for choice, named in Names(self.grounding).outcomes.items()
            for pick, name in named.items()
        }
        self.models = {picks: true for picks, true in worlds(program) if self.mass([picks])}
        self.seen = set(self.models).intersection(*map(self.where, self.grounding.evidence))

    def mass(self, some, choices=None):
        weights = choices or self.program.choices
        return math.fsum(math.prod(w[p] for w, p in zip(weights, at, strict=True)) for at in some)

    def where(self, root):
        atom = abs(root.literal)
        return {
            picks for picks, true in self.models.items() if (atom in true) == (root.literal > 0)
        }

    def allowed_by(self, goals):
        def holds(goal, picks):
            if goal.startswith("\\+"):
                return not holds(goal[2:], picks)
            options = map(self.outcomes.get, goal.strip("()").split(" ; "))
            return any(picks[choice] == pick for choice, pick in options)

        return {picks for picks in self.models if all(holds(goal, picks) for goal in goals)}

    def explained(self, limit, **options):
        if not self.seen:
            with pytest.raises(ImpossibleEvidenceError):
                task.explain(self.grounding, limit)
            return []
        found = task.explain(self.grounding, limit, **options)
        return [(self.where(root), found[root.text]) for root in self.grounding.queries]

    def check_proofs(self, holds, each):
        evidence = self.mass(self.seen)
        assert each.probability == closely(self.mass(holds & self.seen) / evidence)
        regions = [self.allowed_by(proof.goals) for proof in each.proofs]
        assert all(a.isdisjoint(b) for a, b in combinations(regions, 2))
        for region, proof in zip(regions, each.proofs, strict=True):
            assert region <= holds
            assert proof.probability == closely(self.mass(region & self.seen) / evidence)
        listed = [proof.probability for proof in each.proofs]
        assert listed == closely(sorted(listed, reverse=True))
        assert math.fsum(listed) + each.remaining == closely(each.probability)

    def check_influences(self, holds, each):
        found = {row.fact: row for row in each.influences}
        for name, (choice, pick) in self.outcomes.items():
            weights = self.program.choices[choice]
            if not (each.probability and all(w == 0 or 1e-3 < w < 1 - 1e-3 for w in weights)):
                continue
            slope = self.slope(holds, choice, pick) if weights[pick] else 0
            assert (found[name].derivative if name in found else 0) == approx(slope, abs=1e-6)
            if name in found:
                both = holds & self.seen
                posterior = self.mass(at for at in both if at[choice] == pick) / self.mass(both)
                assert found[name].posterior == approx(posterior, abs=1e-9)

    def slope(self, holds, choice, pick, step=1e-6):
        def moved(by):
            choices = list(self.program.choices)
            own = choices[choice][pick]
            scale = (1 - own - by) / (1 - own)
            choices[choice] = [
                own + by if i == pick else w * scale for i, w in enumerate(choices[choice])
            ]
            return self.mass(holds & self.seen, choices) / self.mass(self.seen, choices)

        return (moved(step) - moved(-step)) / (2 * step)


@pytest.mark.parametrize("seed", range(100))
def test_all_proofs_are_exclusive_and_add_up(seed):
    case = Case(seed)
    for holds, each in case.explained(None, pictures=True):
        case.check_proofs(holds, each)
        case.check_influences(holds, each)
        assert each.remaining == 0


@pytest.mark.parametrize("seed", range(150, 190))
def test_a_few_proofs_are_the_first_of_all(seed, monkeypatch):
    monkeypatch.setattr(focus, "FEW_WORLDS", 0)  # the engine's order, as for a large model
    case = Case(seed)
    for (holds, few), (_, every) in zip(case.explained(2), case.explained(None), strict=True):
        case.check_proofs(holds, few)
        assert few.proofs == every.proofs[:2]
        assert few.remaining == closely(sum(p for _, p in every.proofs[2:]))


@pytest.mark.parametrize("seed", range(210, 260))
def test_without_a_diagram(seed, monkeypatch):
    monkeypatch.setattr(focus.Focus, "diagram_within", lambda *_: None)
    case = Case(seed)
    for holds, each in case.explained(3, pictures=True):
        assert each.diagram_nodes is None
        case.check_proofs(holds, each)
        case.check_influences(holds, each)


@pytest.mark.parametrize("seed", range(300, 380))
def test_minimal_proofs_cover_the_query_and_none_includes_another(seed):
    case = Case(seed)
    for holds, each in case.explained(100):
        regions = [case.allowed_by(proof.goals) for proof in each.minimal_proofs]
        assert each.has_all_minimal_proofs
        assert set().union(*regions) == holds
        assert not any(a <= b or b <= a for a, b in combinations(regions, 2))
        assert [p for _, p in each.minimal_proofs] == approx(list(map(case.mass, regions)))


@pytest.mark.parametrize("seed", range(450, 530))
def test_proofs_stay_sound_when_most_are_dropped(seed):
    case = Case(seed)
    focuser = focus.Focuser(case.grounding, width=1 + seed % 3, choices=2 + seed % 5)
    for root in case.grounding.queries:
        found = focuser.focus(root)
        covered = set().union(*(case.allowed_by(found.goals(tests)) for tests, _ in found.proofs))
        assert covered == case.where(root) if found.has_all_proofs else covered <= case.where(root)


@pytest.mark.parametrize("seed", range(15))
def test_first_order_programs_and_their_rewritten_form(seed):
    clauses = first_order.random_program(seed)
    distribution = first_order.distribution(clauses)
    atoms = sorted(set().union(*distribution))
    expected = {atom: sum(p for true, p in distribution.items() if atom in true) for atom in atoms}
    found = Program(first_order.source(clauses)).explain(list(expected), proofs=None)
    assert {text: sum(p for _, p in each.proofs) for text, each in found.items()} == approx(
        expected, abs=1e-12
    )
    assert dict(Program("\n".join(found.program)).marginals()) == approx(expected, abs=1e-12)
