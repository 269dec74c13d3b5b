"""The ground program, its network and its worlds, against enumeration."""

import json
import math
import random
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hybrid import (
    ImpossibleEvidenceError,
    InputError,
    LimitError,
    NegativeCycleError,
    Program,
    Term,
)
from hybrid.formats.bayes import identifiers
from hybrid.formats.export import bayesian_network, ground_text
from hybrid.ground.graph import components, is_cyclic
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE
from hybrid.tasks.worlds import possible_worlds
from tests import first_order, worlds

EXAMPLES = Path(__file__).parent.parent / "examples"
SEEDS = range(120)
SUFFIXES = {"hugin": "net", "xdsl": "xdsl", "uai08": "uai"}


def random_case(seed):
    """A grounding, the probability of its evidence, and each named world's given that."""
    rng = random.Random(seed)
    program = worlds.random_program(rng)
    derived = [atom for atom in range(TRUE + 1, len(program.rules)) if atom not in program.outcomes]
    names = {atom: f"p({atom % 3},{atom})" for atom in derived if rng.random() < 0.8}
    names[derived[-1]] = "last"
    weighed = [
        (true, math.prod(map(tuple.__getitem__, program.choices, picks)))
        for picks, true in worlds.worlds(program)
    ]
    actual = max(weighed, key=lambda world: world[1] * rng.random())[0]
    seen = {atom: atom in actual for atom in rng.choices([*names], k=rng.randint(0, 2))}
    joint = defaultdict(float)
    for true, weight in weighed:
        if weight and worlds.agrees(true, seen):
            joint[frozenset(names[atom] for atom in true if atom in names)] += weight

    def root(atom, value=True):
        term = names[atom] if value else Term("\\+", names[atom])
        return Root("\\+" * (not value) + names[atom], atom if value else -atom, 0, term)

    grounding = Grounding(
        program, (), tuple(map(root, names)), tuple(root(*pair) for pair in seen.items()), (), names
    )
    total = sum(joint.values())
    return grounding, total, {world: weight / total for world, weight in joint.items()}


def marginals_of(grounding, joint):
    return {
        q.text: sum(p for world, p in joint.items() if q.text in world) for q in grounding.queries
    }


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=1e-14)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_source_has_the_same_answers(seed):
    grounding, _, joint = random_case(seed)
    found = Program(ground_text(grounding, "pl", break_cycles=seed % 2)).marginals()
    assert dict(found) == close(marginals_of(grounding, joint))


def asking_everything(seed):
    clauses = first_order.random_program(seed)
    queries = "query(p(_)). query(q(_,_)). query(r(_)). query(s). query(t(a)). query(\\+t(b))."
    return clauses, f"{first_order.source(clauses)}\n{queries}"


@pytest.mark.parametrize("seed", range(20))
def test_first_order_programs_round_trip(seed):
    program = Program(asking_everything(seed)[1], semantics="clause" if seed % 2 else "instance")
    assert dict(Program(program.ground()).marginals()) == close(dict(program.marginals()))


def test_the_source_reads_like_the_model():
    model = "0.3::a; 0.5::b :- \\+c.\n0.1::c.\nd.\nu :- fail.\nquery(a). query(b). query(d)."
    assert Program(model).ground(evidence={"u": False}).splitlines() == [
        *["0.1::c.", "0.3::a; 0.5::b :- \\+c.", "d.", "u :- fail."],
        *["query(a).", "query(b).", "query(d).", "evidence(\\+u)."],
    ]


@pytest.mark.parametrize(
    "model",
    [
        "0.3::aux_1. 0.4::p(_). q :- \\+ (p(1), aux_1). query(q).",
        "0.3::a. 0.4::b. query((a, \\+b)). query((a ; b)). query(1 < 2). query(between(1,2,3)).",
        "0.3::a. 0.5::b. 0.2::\\+a :- b. query(a).",
        "0.3::a-b. 0.2::(+). 'x y'(\"s\", 'q\\'\\n') :- a-b, \\+ (+). query('x y'(_,_)).",
        "0.3::c. a :- \\+b, c. b :- \\+a, z. 0.0::z. query(a).",
        "0.5::f(1). 0.5::f(2). n(N) :- findall(X, f(X), L), length(L, N). query(n(_)).",
        "0.5::p((a, b; c), [x, (y; ';,')]). query(p(_, _)).",
        "0.5::m:a. m:b. query(m:a). query(m:b).",
        "0.4::r. c ~ logistic(1 - 2*r). d ~ tree(if(c, 0.1, 0.7)). query(d). evidence(c).",
    ],
)
def test_odd_programs_round_trip(model):
    program = Program(model)
    again = Program(program.ground()).marginals()
    assert [*again.values()] == close([*program.marginals().values()])


def test_facts_that_are_only_collected_keep_their_names():
    text = "0.5::c(1). 0.4::c(2). q :- findall(X, c(X), L), length(L, 1). query(q)."
    assert {"0.5::c(1).", "0.4::c(2)."} <= set(str(Program(text).ground()).splitlines())


def test_alternatives_in_arguments_are_bracketed_for_problog():
    assert Program("0.5::p((a; b), 'c;').").ground("p(_,_)").startswith("0.5::p((a; b),'c;').")


@pytest.mark.parametrize("name", ["smokers", "network"])
def test_broken_cycles_are_gone(name):
    broken = Program(Program.from_file(EXAMPLES / f"{name}.pl").ground(break_cycles=True))
    rules = broken._run(lambda: broken._ground(None, None)).program.rules
    assert not any(is_cyclic(rules, part) for part in components(rules, range(1, len(rules))))


def weighted_count(clauses, weights, unassigned):
    if not clauses:
        return math.prod(weights.get(v, 1) + weights.get(-v, 1) for v in unassigned)
    shortest = min(clauses, key=len)
    if len(shortest) > 1:
        choice = min(unassigned, key=lambda variable: variable not in weights)
        shortest = [choice, -choice]
    return sum(
        weights.get(literal, 1)
        * weighted_count(
            [clause - {-literal} for clause in clauses if literal not in clause],
            weights,
            unassigned - {abs(literal)},
        )
        for literal in shortest
    )


def counts(text):
    """The weighted count of a cnf, and for each query the count with its literal."""
    header, *lines = map(str.split, text.splitlines())
    clauses = [frozenset(map(int, line[:-1])) for line in lines if line[0] != "c"]
    assert header[:2] == ["p", "cnf"] and int(header[3]) == len(clauses)
    weights = {int(line[3]): float(line[4]) for line in lines if line[:2] == ["c", "p"]}
    variables = set(range(1, int(header[2]) + 1))
    return weighted_count(clauses, weights, variables), {
        line[3]: weighted_count([*clauses, frozenset([int(line[2])])], weights, variables)
        for line in lines
        if line[:2] == ["c", "query"]
    }


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_the_weighted_count_is_the_probability(seed):
    grounding, evidence, joint = random_case(seed)
    total, by_query = counts(ground_text(grounding, "cnf", break_cycles=False))
    assert total == close(evidence)
    assert {q: count / total for q, count in by_query.items()} == close(
        marginals_of(grounding, joint)
    )


def test_a_wide_choice_has_a_linear_cnf():
    def cnf(size):
        heads = "; ".join(f"1/{size + 1}::d({i})" for i in range(size))
        return Program(f"{heads}. some :- d(_). query(some).").ground(format="cnf")

    assert counts(cnf(9)) == (close(1), close({"some": 0.9}))
    assert cnf(300).count("\n") < 10 * 300


def test_pictures_show_the_atoms_as_they_are():
    program = Program("0.3::p('<\"&lt;'). 0.1::a; 0.2::b. q :- \\+p(_), a. q :- b. query(q).")
    texts = {
        t.text for t in ElementTree.fromstring(program.ground(format="svg")).iterfind(".//{*}text")
    }
    assert {"p('<\"&lt;')", "q", "0.3"} <= texts


def posteriors(net, names, evidence, queries):
    """By pyAgrum. `names` maps an atom to its variable there."""
    inference = pytest.importorskip("pyagrum").LazyPropagation(net)
    inference.setEvidence({names[atom]: int(value) for atom, value in evidence.items()})
    return {atom: inference.posterior(names[atom])[1] for atom in queries}


def loaded(network, format, tmp_path):
    path = tmp_path / f"exported.{SUFFIXES[format]}"
    path.write_text(network.text(format), "utf-8")
    atoms = [node.name for node in network.nodes]
    names = {"hugin": identifiers(network), "xdsl": atoms, "uai08": range(len(atoms))}[format]
    return pytest.importorskip("pyagrum").loadBN(str(path)), dict(zip(atoms, names, strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_networks_give_our_marginals_in_pyagrum(seed, tmp_path):
    grounding, _, joint = random_case(seed)
    expected, network = marginals_of(grounding, joint), bayesian_network(grounding)
    net, names = loaded(network, ["hugin", "xdsl", "uai08"][seed % 3], tmp_path)
    assert posteriors(net, names, network.evidence, expected) == close(expected, rel=1e-5)
    own = {atom: atom for atom in names}
    assert posteriors(network.to_pyagrum(), own, network.evidence, expected) == close(expected)


@pytest.mark.parametrize("format", ["hugin", "xdsl"])
def test_odd_names_survive_in_networks(format, tmp_path):
    program = Program(
        "0.3::node. 0.2::'é<\"\\\\'. 0.1::p(a); 0.2::p('a '); 0.3::p(a_); 0.1::p(none).\n"
        "0.6::p_a_ :- node, p(a). p :- \\+p(_). c0 :- p.\n"
        "query(node). query('é<\"\\\\'). query(p(_)). query(p_a_). query(c0)."
    )
    expected = dict(program.marginals())
    net, names = loaded(program.bayesian_network(), format, tmp_path)
    assert posteriors(net, names, {}, expected) == close(expected, rel=1e-5)


def test_tables_stay_small_on_wide_clauses():
    wide = "0.01::f(I) :- between(1,200,I). 0.5::some :- f(_). 0.99::g(I) :- between(1,200,I)."
    program = Program(f"{wide} each :- {', '.join(f'g({i})' for i in range(1, 201))}.")
    network = program.bayesian_network(["some", "each"])
    assert max(len(node.table) for node in network.nodes) <= 32
    expected = {"some": 1 - 0.995**200, "each": 0.99**200}
    own = {atom: atom for atom in expected}
    assert posteriors(network.to_pyagrum(), own, {}, expected) == close(expected)


def test_values_that_exclude_each_other_are_one_node():
    network = Program(
        "0.5::sky(sun); 0.5::sky(rain). coat(dry) :- sky(sun).\n"
        "0.2::coat(dry); 0.8::coat(wet) :- sky(rain). cold :- coat(_)."
    ).bayesian_network("cold")
    assert [(node.name, len(node.states), node.parents) for node in network.nodes] == [
        ("sky", 2, ()),
        ("coat", 2, (0,)),
        ("cold", 2, (1,)),
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_worlds_are_those_of_enumeration(seed):
    grounding, _, joint = random_case(seed)
    found = possible_worlds(grounding)
    assert {frozenset(world.true): world.probability for world in found} == close(joint)
    assert len(found) == len(joint)


def test_a_model_without_queries_shows_all_its_atoms():
    found = Program("day(1). 0.3::cloudy(D) :- day(D). 0.8::rain :- cloudy(_).").worlds()
    assert found.atoms == ("cloudy(1)", "rain")
    assert [world.probability for world in found] == close([0.7, 0.24, 0.06])
    assert found.to_frame()["rain"].tolist() == [False, True, False]


def test_many_coins_may_make_few_worlds():
    found = Program("0.01::a :- between(1,300,_). query(a).").worlds()
    assert [*found] == [(("a",), close(1 - 0.99**300)), ((), close(0.99**300))]


@pytest.mark.parametrize(("size", "limit"), [(17, "65,536"), (2000, "500")])
def test_too_many_worlds_are_refused(size, limit):
    with pytest.raises(LimitError, match=limit):
        Program(f"0.5::f(I) :- between(1,{size},I). query(f(_)).").worlds()


def test_refusals():
    with pytest.raises(ImpossibleEvidenceError, match="a, b cannot"):
        Program("0.5::a; 0.5::b. query(a). evidence(a). evidence(b).").worlds()
    cyclic = Program("0.5::c. a :- c, \\+b. b :- \\+a. query(a).")
    for task in (cyclic.ground, cyclic.bayesian_network, cyclic.worlds):
        with pytest.raises(NegativeCycleError, match=r"a -> b|b -> a"):
            task()
    with pytest.raises(InputError, match="pl, dot"):
        cyclic.ground(format="png")


def test_the_command_line(hybrid_command):
    weather = EXAMPLES / "weather.pl"
    table = json.loads(hybrid_command("worlds", weather, "--format", "json").stdout)
    assert [world["probability"] for world in table["worlds"]] == close([0.7, 0.24, 0.06])
    assert "0.8::raining :- cloudy.\n" in hybrid_command("ground", weather, "--compact").stdout
    assert "n0 -> n1" in hybrid_command("bn", weather, "--format", "dot").stdout


@pytest.mark.parametrize("task", [Program.worlds, Program.bayesian_network])
def test_an_atom_that_is_seen_both_ways_is_refused(task):
    with pytest.raises(ImpossibleEvidenceError, match="cannot hold together"):
        task(Program("0.3::a. evidence(a). evidence(a, false). query(a)."))
