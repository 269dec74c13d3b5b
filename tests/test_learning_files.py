"""The files that learning reads and writes, and its command line."""

import math
import pickle
import random
import re

import pandas
import pytest

from hybrid import HybridError, HybridWarning, ImpossibleEvidenceError, Program

pytestmark = pytest.mark.filterwarnings("ignore::hybrid.HybridWarning")

MODEL = "t(_)::rain. t(_)::wet('St. Ann',1) :- rain."
WET = "wet('St. Ann',1)"
SPELLINGS = {
    "plain.ev": f"evidence(rain,true).\nevidence({WET},true).\n---\nevidence(rain).\n"
    f"evidence(\\+{WET}).\n---\nevidence(rain,false).\n---\nevidence(\\+rain).",
    "typed.pl": f"% it's wet\n-----\nevidence( rain , true ). evidence({WET}). % seen\n\n"
    f" --- day 2\n/* no\n---\nday */ evidence(rain,\n true).\t\nevidence({WET},false).\n---\n---\n"
    f"evidence(not(rain)) .\n---\nevidence({WET},none).\nevidence(\\+ \\+rain,false).\n---\n",
    "rules.ev": f"saw(rain). saw({WET}).\nevidence(X) :- saw(X).\n---\nevidence(rain,true).\n"
    f"evidence({WET},false).\n---\nevidence(rain,false).\n---\nevidence(rain,false).\n",
    "plain.csv": f'rain,"{WET}"\n1,1\n1,0\n0,\n0,\n',
    "typed.csv": f"rain, {WET}\n1, 1\n1, 0\n0,\n0,\n",
    "excel.csv": f"rain;{WET}\r\nWAHR;TRUE\r\nyes;False\r\n0;?\r\n0,0;\r\n;\r\n",
    "frame.csv": f',rain,"{WET}"\n0,True,1.0\n1,True,0.0\n2,False,\n3,False,NA\n',
    "notes.csv": f'Day,Rain,"{WET}"\nMon,1,1e0\nTue,1.00,0\nWed,0,\nThu,0,\n',
    "unicode.txt": f"rain\t{WET}\n1\t1\n1\t0\n0\t\n0\t\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_result(name, encoding, model_file):
    learnt = Program(MODEL).learn(model_file(SPELLINGS[name], name, encoding))
    assert learnt.values == pytest.approx([0.5, 0.5])
    assert learnt.log_likelihood == pytest.approx(6 * math.log(0.5))


def test_frames_files_and_mappings_add_up(model_file):
    frame = pandas.DataFrame({"rain": [True, True, None], WET: [1, None, 0]})
    path = model_file(SPELLINGS["plain.csv"], "seen.csv")
    rows = [{"rain": True, WET: True}, {"rain": True}, {WET: False}]
    mixed, listed = (Program(MODEL).learn([path, *rest]) for rest in ([frame], rows))
    assert mixed.history == pytest.approx(listed.history)
    assert mixed.log_likelihood < Program(MODEL).learn(path).log_likelihood


def test_an_impossible_example_is_shown_with_the_atoms_in_conflict(model_file):
    program = Program("t(_)::a. t(_)::b :- a. t(_)::c.")
    text = "evidence(a).\n---\n% odd\nevidence(c).\nevidence(b).\nevidence(a,false).\n"
    with pytest.raises(
        ImpossibleEvidenceError, match=r"x.ev:4 is impossible: b, \\\+a c"
    ) as caught:
        program.learn(model_file(text, "x.ev"))
    assert [place.line for place in caught.value.positions] == [5, 6]
    with pytest.raises(ImpossibleEvidenceError, match=r"x.csv:4 is impossible: \\\+a, b cannot"):
        program.learn(model_file("a,b,c\n1,1,1\n\n0,1,1\n", "x.csv"))


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("x.ev", "evidence(a).\n---\nevidence(a)\nevidence(a).\n", 3, "full stop"),
        ("x.ev", "evidence(a).\n---\n\nevidence(a,flase).\n", 4, "flase"),
        ("x.ev", "evidence(a).\n---\nevidense(a).\n", 3, "evidense"),
        ("x.ev", "evidence(a).\n---\nevidence(a).\nevidence(b).\n", 4, "unknown predicate b/0"),
        ("x.ev", "evidence(a).\nevidence(a,false).\n", 1, "impossible"),
        ("x.csv", "a\n1\nmaybe\n", 3, "'maybe' in the column a"),
        ("x.csv", "a,b\n1,\n", 1, "unknown predicate b/0"),
        ("x.csv", "a,b c\n1,1\n", 1, "syntax error"),
    ],
)
def test_a_mistake_has_its_line_in_the_file(name, text, line, words, model_file):
    with pytest.raises(HybridError, match=words) as caught:
        Program("t(_)::a.").learn(model_file(text, name))
    assert caught.value.position.file.endswith(name)
    assert caught.value.position.line == line


def test_other_facts_in_an_example_are_pointed_out(model_file):
    path = model_file("evidence(a).\n---\nday(2).\nevidence(\\+a).\n", "x.ev")
    with pytest.warns(HybridWarning, match=r"(?s)no effect.*x.ev:3"):
        assert Program("t(_)::a.").learn(path).values == pytest.approx([0.5])


def test_the_learnt_model_keeps_all_but_its_labels():
    text = (
        "% Rain.\n{}::rain. /* t(_) */ t(1).\n0.5::dry; {}::wet :- rain, t(_). % é\nquery(wet).\n"
    )
    examples = [{"rain": True, "wet": True}, {"rain": False}]
    learnt = Program(text.format("t(_)", "t( 0.1 )")).learn(examples)
    assert learnt.text() == text.format(0.5, 0.5)


@pytest.mark.parametrize("count", [3, 20])
@pytest.mark.parametrize(
    "clause",
    [
        "t(0.4,C)::h(C).",
        "t(0.4,C)::h(C):-\\+fail, (c(C) ; C = 'A b').",
        "h(C) ~ logistic(t(0,C) - t(0.4054651081)*true) :- c(C).",
    ],
)
def test_weights_for_each_value_are_written_out(clause, count):
    program = Program(clause, libraries=["cpd"])
    program.add_facts("c", [-1, "other", *range(count)])
    examples = [{f"h({n})": draw <= n % 3 for n in range(-1, count)} for draw in range(4)]
    learnt = Program(program.learn(examples).text())
    found = learnt.marginals([f"h({n})" for n in range(-1, count)])
    assert [*found.values()] == pytest.approx([(n % 3 + 1) / 4 for n in range(-1, count)], abs=1e-3)
    if "logistic" not in clause:
        assert learnt.probability("h(other)") == pytest.approx(0.4)


@pytest.mark.parametrize(
    "form",
    [
        "logistic(t(_) + t(_,X)*g(X))",
        "logistic(t(_,C) - t(_,C,X)*2*g(X) + t(_)*g(1))",
        "noisy_or(t(_), [t(_,X)*g(X)])",
        "noisy_or(t(_,C), [0.1*g(2), t(_,X,C)*(g(X) ; X = 3, g(1))])",
    ],
)
def test_the_written_model_keeps_the_weights_of_one_child_together(form):
    program = Program(f"0.5::g(1). 0.5::g(2). w(C) ~ {form} :- between(1,2,C).", libraries=["cpd"])
    rng = random.Random(0)
    atoms = ["g(1)", "g(2)", "w(1)", "w(2)"]
    examples = [{atom: rng.random() < 0.6 for atom in atoms} for _ in range(12)]
    learnt = program.learn(examples, prior=1)
    written = Program(learnt.text())
    score = sum(written.marginals([], example).log_evidence for example in examples)
    assert score == pytest.approx(learnt.log_likelihood)


def test_a_model_of_several_files_runs_from_where_it_is_written(model_file, tmp_path):
    model_file("t(_)::a :- fact.", "weights.pl")
    model_file("fact.", "facts.pl")
    model_file(":- consult('facts.pl').\n:- consult(weights).\nquery(a).", "main.pl")
    (tmp_path / "out").mkdir()
    learnt = Program.from_file(tmp_path / "main.pl").learn([{"a": n < 1} for n in range(4)])
    learnt.write(tmp_path / "out/learnt.pl")
    assert dict(Program.from_file(tmp_path / "out/learnt.pl").marginals()) == {"a": 0.25}


def test_the_command_learns_from_what_sample_prints(hybrid_command, model_file, tmp_path):
    text = "{}::ill.\n0.9::positive :- ill.\n0.2::positive :- \\+ill.\nquery(positive).\n"
    drawn = hybrid_command("sample", model_file(text.format(0.3)), "-N4000", "-s1", "--as-evidence")
    model, learnt = model_file(text.format("t(_)")), tmp_path / "learnt.pl"
    flags = ["-s", "0.5", "-k", "sdd", "--logspace", "--nonormalize", "-O", learnt]
    done = hybrid_command("lfi", model, model_file(drawn.stdout, "drawn.ev"), *flags)
    line = re.fullmatch(r"-\d+\.\d+ \[(0\.\d+)\] \[t\(_\)::ill\] \d+\n", done.stdout)
    assert float(line[1]) == pytest.approx(0.3, abs=0.03)
    share = drawn.stdout.count("evidence(positive)") / 4000
    assert Program.from_file(learnt).probability("positive") == pytest.approx(share, abs=1e-6)


def test_a_column_of_values_is_left_out_with_advice():
    frame = pandas.DataFrame({"sky": ["grey", "blue"], "rain": [1, 0]})
    with pytest.warns(HybridWarning, match=r"such as sky\(grey\)"):
        Program("0.5::sky(grey). t(_)::rain.").learn(frame)


def test_a_pickled_result_needs_no_program(model_file):
    other = model_file("0.5::wind.", "wind.pl")
    model = model_file(":- consult('wind.pl').\nt(_)::rain :- wind.")
    pickled = pickle.dumps(Program.from_file(model).learn([{"rain": True}]))
    other.with_name("elsewhere").mkdir()
    copy = pickle.loads(pickled)
    copy.write(written := other.with_name("elsewhere") / "learnt.pl")
    assert Program.from_file(written).probability("rain") == pytest.approx(0.5)
    assert copy.to_frame()["head"].tolist() == ["rain"]


def test_examples_that_are_plain_facts(hybrid_command, model_file):
    done = hybrid_command("lfi", model_file("t(_)::a."), model_file("a.\n---\n\\+a.\n", "a.ev"))
    assert "write evidence(Atom, true)" in done.stderr
    assert "the examples observe nothing" in done.stderr


def test_each_output_of_the_command_needs_a_place_of_its_own(hybrid_command, model_file, tmp_path):
    command = "lfi", model_file("t(_)::a."), model_file("evidence(a, true).", "seen.pl")
    clash = hybrid_command(*command, "-O", "out.pl", "-o", "./out.pl", cwd=tmp_path)
    assert clash.returncode == 1 and "two outputs would go to out.pl" in clash.stderr
    printed = hybrid_command(*command, "-O", "-", "--logger", "-", cwd=tmp_path).stdout
    assert printed.startswith("step 0: ") and "\n1.0::a.\n" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.pl", "seen.pl"]
