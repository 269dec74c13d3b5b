"""Bayesian networks as models."""

import re
import sys
from itertools import product

import pytest

from hybrid import HybridError, InstallationError, Program
from hybrid.formats.networks import network_model

HUGIN = """net { HR_Desc = "a \\"small\\" net"; }
% The sky first.
discrete node Sky { label = "100% é"; states = ("Très beau" "<5" "7"); }
node WET { states = ("TRUE" "FALSE"); }
potential (Sky) { data = (.123456789012 0.376543210988 5e-1); }
potential (WET | Sky) { data = ((0 1) (0.333 0.666) % rounded
                                (1e-60 1)); }
"""
BIF = """network unknown { property author = "x; y"; }
variable Sky { type discrete [ 3 ] { "Très beau", <5, 7 }; } // the sky first
variable WET { type discrete[2] {TRUE, FALSE}; property position = (1, 2); }
probability ( Sky ) { table .123456789012, 0.376543210988, 5e-1; }
probability ( WET | Sky ) { (7) 1e-60, 1; ("Très beau") 0, 1; (<5) 0.333, 0.666; }
"""
XDSL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="N"><nodes>
<cpt id="Sky"><state id="Très beau"/><state id="&lt;5"/><state id="7"/>
<probabilities>0.123456789012 0.376543210988 5e-1</probabilities></cpt>
<cpt id="WET"><state id="TRUE"/><state id="FALSE"/><parents>Sky</parents>
<probabilities>0 1 0.333 0.666 1e-60 1</probabilities></cpt>
</nodes></smile>
"""


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [(HUGIN, "a.net", "utf-16"), (BIF, "a.BIF", "utf-8-sig"), (XDSL, "a.xdsl", "cp1252")],
)
def test_names_and_digits_are_kept(text, name, encoding, model_file):
    program = Program.from_file(model_file(text, name, encoding))
    sky = {"sky('très beau')": 0.123456789012, "sky('<5')": 0.376543210988, "sky(7)": 0.5}
    wet = {"wet(true)": 0.376543210988 / 3, "wet(false)": 1 - 0.376543210988 / 3}
    assert dict(program.marginals()) == pytest.approx(sky | wet, rel=1e-13)
    assert program.probability("wet(true)", {"sky(7)": True}) == pytest.approx(1e-60, abs=0)


@pytest.mark.parametrize("suffix", ["net", "bif", "xdsl"])
def test_a_consulted_network_gives_the_posteriors_of_pyagrum(suffix, tmp_path, model_file):
    gum = pytest.importorskip("pyagrum")
    gum.initRandom(1)
    net = gum.fastBN("a[3]->c[4]<-b{x|y};a->d[2]<-c;b->d;d->e[3]")
    gum.saveBN(net, str(tmp_path / f"saved.{suffix}"))
    model = model_file(f":- consult('saved.{suffix}'). evidence(e(1)). query(c(_)).")
    expected = gum.getPosterior(net, evs={"e": 1}, target="c").tolist()
    found = Program.from_file(model).marginals()
    assert dict(found) == pytest.approx({f"c({i})": p for i, p in enumerate(expected)}, rel=1e-5)


@pytest.mark.parametrize(
    ("app", "expected"), [('app="GeNIe 4"', 0.2), ("", 0.2), ('app="aGrUM 3"', 0.3)]
)
def test_the_order_of_xdsl_rows_is_that_of_their_writer(app, expected, model_file):
    states = '<state id="x"/><state id="y"/>'
    text = f"""<smile><nodes>
    <cpt id="a">{states}<probabilities>1 0</probabilities></cpt>
    <cpt id="b">{states}<probabilities>0 1</probabilities></cpt>
    <cpt id="c">{states}<parents>a b</parents>
    <probabilities>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6</probabilities></cpt>
    </nodes><extensions><genie {app}/></extensions></smile>"""
    assert Program.from_file(model_file(text, "a.xdsl")).probability("c(x)") == pytest.approx(
        expected
    )


JAVA_BAYES = """network "Loans" { property "a; b"; }
variable "poor" { type discrete[2] { "yes" "no" }; }
variable default { type discrete[2] { "yes" table }; }
probability ( "default" "poor" ) { table 1 0 0 1; }
probability ( "poor" ) { table 0.25 0.75; }
"""
HUGIN_CLASS = """class Loans { inputs = (); node_size = (80 40);
node poor { states = ("yes" "no"); }  node default { states = ("yes" "no"); }
potential (poor) { data = (0.25 0.75); }  potential (default | poor) { data = ((1 0) (0 1)); }
} % Loans
"""
DETERMINISTIC = """<smile><nodes>
<cpt id="poor"><state id="yes"/><state id="no"/><probabilities>.25 .75</probabilities></cpt>
<deterministic id="default"><state id="no"/><state id="yes"/><parents>poor</parents>
<resultingstates>yes no</resultingstates></deterministic></nodes><extensions><genie>
<node id="poor"><name>Twin</name></node><node id="default"><name>Twin</name></node>
</genie></extensions></smile>"""


@pytest.mark.parametrize(
    ("text", "name"), [(JAVA_BAYES, "a.bif"), (HUGIN_CLASS, "a.net"), (DETERMINISTIC, "a.xdsl")]
)
def test_the_dialects_of_the_formats_own_programs(text, name, model_file):
    assert Program.from_file(model_file(text, name)).probability("default(yes)") == 0.25


@pytest.mark.parametrize(("format", "name"), [("hugin", "a.net"), ("xdsl", "a.xdsl")])
def test_our_own_networks_come_back(format, name, model_file):
    program = Program("0.3::a. 0.2::b(1); 0.5::b(2). 0.9::c :- a, \\+b(1). 0.1::c :- b(2).")
    back = Program.from_file(model_file(program.bayesian_network("c").text(format), name))
    assert back.probability("c(1)") == pytest.approx(program.probability("c"), rel=1e-14)


@pytest.mark.parametrize(
    ("subtype", "first", "second"),
    [
        ("", "0", "1"),
        ("subtype = boolean;", "false", "true"),
        ("subtype = number; state_values = (2 5);", "2", "5"),
        ("subtype = interval; state_values = (0 2 inf);", "'0 - 2'", "'2 - inf'"),
    ],
)
def test_hugin_states_without_labels(subtype, first, second, model_file):
    text = f"""net {{}} node n {{ states = ("" ""); {subtype} }}
    potential (n |) {{ model_data = (if (1 == 2, 1, 0)); data = (0.25 0.75); }}"""
    found = Program.from_file(model_file(text, "a.net")).marginals()
    assert dict(found) == {f"n({first})": 0.25, f"n({second})": 0.75}


@pytest.mark.parametrize(
    "entries",
    [
        "table 0.1 0.2 0.1 0.1 0.9 0.8 0.9 0.9;",
        "(x, y) 0.2, 0.8; default 0.1, 0.9;",
        "default 0.1, 0.9; (x, y) 0.2, 0.8; (x, y) 0.20, 0.80;",
    ],
)
def test_the_ways_to_write_a_bif_table(entries, model_file):
    text = "".join(f"variable {name} {{ type discrete [2] {{x, y}}; }}" for name in "abc")
    text += "probability (a) { table 1 0; } probability (b) { table 0 1; }"
    program = Program.from_file(model_file(f"{text} probability (c | a, b) {{{entries}}}", "a.bif"))
    assert program.probability("c(x)") == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("text", "name", "old", "new"),
    [
        (HUGIN, "a.net", "% rounded", '// "rounded'),
        (HUGIN, "a.net", "% rounded", '/* "rounded;\n */'),
        (HUGIN, "a.net", '"TRUE" "FALSE"', "TRUE, FALSE"),
        (HUGIN, "a.net", "0.333 0.666", "0.333,0.666"),
        (HUGIN.replace("Sky", "Ské"), "a.net", "(Ské", "(Ske\u0301"),
        (BIF, "a.bif", '("Très', '("Tre\u0300s'),
        (BIF, "a.bif", '"Très beau"', "Très beau"),
        (BIF, "a.bif", "; property position", "property position"),
    ],
)
def test_other_spellings_give_the_same_model(text, name, old, new):
    assert old in text
    assert network_model(text.replace(old, new), name) == network_model(text, name)


def test_a_variable_may_be_called_property():
    renamed = network_model(BIF.replace("Sky", "property"), "a.bif")
    assert renamed == network_model(BIF, "a.bif").replace("sky", "property")


@pytest.mark.parametrize(
    ("written", "states"),
    [
        ("[0.5;1.5[ [1.5;2e+06]", ["[0.5;1.5[", "[1.5;2e+06]"]),
        ("(-1;0[ [0;1)", ["(-1;0[", "[0;1)"]),
        ('"" "0 "', ["", "0 "]),
    ],
)
def test_odd_hugin_states_are_kept(written, states, model_file):
    text = f"node n {{ states = ({written} ); }} potential (n) {{ data = (0.25 0.75); }}"
    found = Program.from_file(model_file(text, "a.net")).marginals()
    assert dict(found) == {f"n('{states[0]}')": 0.25, f"n('{states[1]}')": 0.75}


def test_only_a_network_that_is_the_model_proposes_queries(model_file):
    network = model_file(HUGIN, "a.net")
    assert not Program.from_file(model_file(":- consult('a.net').")).marginals()
    assert len(Program.from_file(network, model_file("evidence(wet(true)).")).marginals()) == 5
    assert len(Program.from_file(network, model_file("query(wet(true)).")).marginals()) == 1


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        (HUGIN.replace("0.333", "0.5"), "a.net", "row of WET for Sky = <5 adds up to 1.166"),
        (HUGIN.replace("(0 1)", "(-1 2)"), "a.net", "negative"),
        (HUGIN.replace(" 5e-1", ""), "a.net", "a.net:5"),
        (HUGIN.replace("node WET", "decision WET"), "a.net", "a.net:4"),
        (BIF.replace("(7) 1e-60, 1;", ""), "a.bif", "row of WET for Sky = 7 is missing"),
        (BIF.replace("| Sky", "| Ski"), "a.bif", "a.bif:5"),
        (XDSL[:150], "a.xdsl", "cannot read"),
        (XDSL.replace("0.333", "0,333"), "a.xdsl", "WET has 0,333 among its probabilities"),
        (XDSL.replace("0.333", ""), "a.xdsl", "a.xdsl:5"),
        (XDSL.replace(">Sky<", ">Ski<"), "a.xdsl", "the parent Ski, which is not defined"),
        (
            XDSL.replace(">Sky<", ">WET<").replace("0 1 0.3", "0.3"),
            "a.xdsl",
            "WET is its own ancestor",
        ),
        (XDSL.replace("cpt", "noisymax"), "a.xdsl", "noisymax"),
        ("", "a.net", "it has no variables"),
        (HUGIN.replace("0.333", "0,333"), "a.net", "WET has 0,333 among its probabilities"),
        (BIF + "/* variable", "a.bif", "this comment is not closed"),
        (HUGIN[:-5], "a.net", "it ends before `;`"),
        (HUGIN.replace('é";', 'é"'), "a.net", "expected `;`"),
        (HUGIN.replace('"FALSE"', '"TRUE"'), "a.net", "WET has two states named TRUE"),
        (HUGIN + "potential (Sky) { data = (1 0 0); }", "a.net", "Sky has two tables that differ"),
        (HUGIN.replace("5e-1);", "5e-1); data = (1 0 0);"), "a.net", "`data` is given twice"),
        (HUGIN + 'node Sky { states = ("a"); }', "a.net", "Sky is defined twice"),
        (HUGIN + 'node Sun { states = ("a"); }', "a.net", "Sun has no table"),
        (BIF.replace("(7)", "(7) 1, 0; (7)"), "a.bif", "row of WET for Sky = 7 is given twice"),
        (BIF.replace("(7)", "table 1 1 1 0 0 0; (7)"), "a.bif", "is given twice"),
        (BIF + "probability (Sky) { table 1 0 0; }", "a.bif", "Sky has two tables that differ"),
        (BIF.replace("(7)", "(8)"), "a.bif", "Sky has no state 8"),
        (BIF.replace("(7)", "(7, 7)"), "a.bif", "one state of each parent"),
        (BIF.replace("[ 3 ]", "[ 2 ]"), "a.bif", "Sky should have 2 states, but has 3"),
        (XDSL.replace(">Sky<", ">Sky Sky<"), "a.xdsl", "WET has the parent Sky twice"),
        (XDSL.replace("</cpt>", "<probabilities/></cpt>"), "a.xdsl", "<probabilities> twice"),
    ],
)
def test_faults_are_named(text, name, words, model_file):
    with pytest.raises(HybridError) as raised:
        Program.from_file(model_file(text, name))
    assert words in str(raised.value)


def test_only_the_conversion_needs_pyagrum(model_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyagrum", None)
    network = Program.from_file(model_file(HUGIN, "a.net")).bayesian_network()
    with pytest.raises(InstallationError, match="pip install pyagrum"):
        network.to_pyagrum()


@pytest.mark.parametrize(("text", "name"), [(HUGIN, "a.net"), (BIF, "a.bif"), (XDSL, "a.xdsl")])
def test_a_damaged_file_is_read_or_refused(text, name):
    tokens = re.findall(r"\w+|\W", text)
    refused = 0
    for at, replacement in product(range(len(tokens)), ["", "1e999", '"', ";"]):
        try:
            network_model("".join([*tokens[:at], replacement, *tokens[at + 1 :]]), name)
        except HybridError as error:
            assert error.position or "no variables" in error.message
            refused += 1
    assert len(tokens) < refused < 4 * len(tokens)
