import sys
from xml.etree import ElementTree

import pytest

from hybrid import InstallationError
from hybrid.formats.graphviz import attributes, svg


def shown_text(picture):
    return [text.text for text in ElementTree.fromstring(picture).findall(".//{*}text")]


def test_labels_show_their_text_as_it_is():
    labels = ['say("hi")', "\\+a", "\\N\\", "<b>&lt;</b>", "é→😀", '"]; x -> y; ["', "\\" * 2001]
    nodes = "".join(f"{n} {attributes(label=label)};" for n, label in enumerate(labels))
    assert shown_text(svg(f"digraph {{{nodes}}}")) == labels


def test_control_characters_do_not_break_the_picture():
    assert shown_text(svg(f"digraph {{a {attributes(label='a\x01\nb')}}}")) == ["a\ufffd", "b"]


def test_a_graph_larger_than_a_pipe_is_drawn():
    assert shown_text(svg(f"digraph {{a {' ' * 1_000_000}}}")) == ["a"]


def test_missing_graphviz_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(InstallationError, match="Graphviz"):
        svg("digraph {}")
