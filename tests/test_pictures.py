"""The pictures of an explanation, and its page."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.workloads import workload
from hybrid import InputError, Program

ROOT = Path(__file__).parent.parent
HOSTILE = r"""'</text><script>alert("\\N &amp;")</script>'"""


@pytest.fixture(scope="module")
def likes():
    return Program.from_file(ROOT / "examples/likes.pl").explain()


def labels(svg):
    return sorted(text.text.strip() for text in ElementTree.fromstring(svg).findall(".//{*}text"))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def test_the_bdd_has_a_probability_at_each_node(likes):
    nodes = likes["l(john,tom)"].pictures["bdd"].nodes
    assert {node.label: node.note for node in nodes if node.kind == "fact"} == {
        "f(john,mary)": "P = 0.24",
        "l(john,tom)#1": "P = 0.48",
        "f(mary,tom)": "P = 0.6",
        "f(mary,pedro)": "P = 0.2",
        "f(pedro,tom)": "P = 0.4",
        "l(mary,tom)#1": "P = 0.8",
    }


def test_the_saved_bdd_is_up_to_date(likes):
    """If not: hybrid explain examples/likes.pl --format svg -o docs/likes-bdd.svg"""
    saved = (ROOT / "docs/likes-bdd.svg").read_text("utf-8")
    assert labels(saved) == labels(likes.to_svg())
    assert '<polygon fill="white"' in saved


def test_the_sld_tree_has_a_branch_for_each_proof(likes):
    tree = likes["l(john,tom)"].pictures["sld"]
    assert [node.kind for node in tree.nodes].count("true") == 2
    assert "f(john,Z),\nl(Z,tom)" in [node.label for node in tree.nodes]
    assert tree.clauses == [(6, "l(X,Y) :- f(X,Y)."), (7, "0.8::l(X,Y) :- f(X,Z), l(Z,Y).")]
    assert not tree.is_partial


def test_a_repeated_goal_links_to_its_table():
    text = "0.5::e(a,b). 0.5::e(b,a). p(X,Y) :- e(X,Y). p(X,Y) :- p(X,Z), e(Z,Y)."
    tree = Program(text).explain("p(a,a)")["p(a,a)"].pictures["sld"]
    (link,) = [edge for edge in tree.edges if edge.kind == "link"]
    assert tree.nodes[link.source].label == "p(a,Z2),\ne(Z2,Z),\ne(Z,a)"
    assert tree.nodes[link.target].label == "p(a,Z),\ne(Z,a)"


def test_the_graph_has_each_atom_once_and_marks_negation():
    graph = (
        Program.from_file(ROOT / "examples/weather.pl").explain("nice")["nice"].pictures["graph"]
    )
    atoms = sorted(node.label for node in graph.nodes if node.kind != "and")
    assert atoms == ["cloudy", "nice", "raining", "raining#1", "sunshine"]
    negated = {graph.nodes[edge.target].label for edge in graph.edges if edge.kind == "negative"}
    assert negated == {"cloudy", "raining"}


def test_a_large_model_shows_less_but_still_a_proof():
    (each,) = Program(workload("mesh", 4, 1)).explain().values()
    for picture in each.pictures.values():
        assert picture.is_partial and len(picture.nodes) < 80
    assert any(node.kind == "true" for node in each.pictures["sld"].nodes)


def test_atoms_stay_text():
    atom = f"says({HOSTILE})"
    found = Program(f"0.5::{atom}. q(X) :- says(X). r :- {atom}, fail.").explain(["q(X)", "r"])
    for picture in ("sld", "graph", "bdd"):
        assert any(label.startswith(atom[:40]) for label in labels(found.to_svg(picture)))
    for page in map(Page, [found.to_html(), found._repr_html_()]):
        assert atom in page.text and "script" not in page.tags


def test_the_page_needs_nothing_else():
    html = Program.from_file(ROOT / "examples/weather.pl").explain().to_html()
    assert all(link.startswith(("#", "data:")) for link in Page(html).links)
    assert not re.search(r"url\(|@import", html)


def test_a_picture_that_was_not_made_is_refused(likes):
    with pytest.raises(InputError, match="sld, graph, bdd"):
        likes.to_dot("tree")
    with pytest.raises(InputError, match="without pictures"):
        Program("0.5::a.").explain("a", pictures=False).to_dot()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_loads_in_a_browser(hybrid_command, tmp_path):
    page = tmp_path / "likes.html"
    hybrid_command("explain", ROOT / "examples/likes.pl", "--format", "html", "-o", page)
    measure = """<script>
        const boxes = q => [...document.querySelectorAll(q)].map(e => e.getBoundingClientRect());
        const bars = boxes(".chart .bar div");
        document.title = [
            boxes("figure svg").filter(box => box.width > 200 && box.height > 200).length,
            bars.map(bar => Math.round(48 * bar.width / bars[0].width)),
            document.documentElement.scrollWidth <= innerWidth,
        ].join(" ");
    </script>"""
    page.write_text(page.read_text("utf-8") + measure, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync window-size=1100,800 dump-dom"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    assert "<title>3 48,32,30,8,8,5 true</title>" in shown
    assert "Why l(john,tom) has probability 0.24" in Page(shown).text
