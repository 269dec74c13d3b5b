"""The Bayesian Interchange Format, with or without the commas and bars that JavaBayes omits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hybrid.formats.networks.declared import Declared, Heading, row_name
from hybrid.formats.networks.scanner import STRING, Scanner
from hybrid.ground.bayes import Row
from hybrid.job import checkpoint

_NAME = rf'{STRING}|[^\s,;(){{}}|"]+'
_AFTER_NAME = r"\s*(?:[,|)}]|\{\s*(?:type|property)\b)"
_PROPERTY = rf'(?<=[\s{{}};])property\s(?!{_AFTER_NAME})(?:{STRING}|[^;"]++)*+;'
"""A variable or a state may be called `property` too."""


class _Entry(NamedTuple):
    key: str | tuple[str, ...]
    """`table`, `default`, or the parents' states."""
    words: Sequence[str]
    at: int


def read_bif(network: Declared) -> None:
    text = Scanner(network, comment=_PROPERTY)
    text.accept(rf'network\b(?:{STRING}|[^{{"])*+\{{\s*\}}')
    blocks = []
    while not text.has_ended():
        at = text.at
        if text.expect(r"(?:variable|probability)\b", "`variable` or `probability`") == "variable":
            _variable(text, network, at)
        else:
            text.expect_mark("(")
            child = text.name(text.expect(_NAME, "the name of a variable"))
            text.accept(r"[|,]")
            parents = _names(text, ")")
            blocks.append((Heading(child, parents, at), list(_entries(text, len(parents)))))
    for heading, entries in blocks:
        network.add_table(heading, _rows(network, heading, entries))


def _variable(text: Scanner, network: Declared, at: int) -> None:
    name = text.name(text.expect(_NAME, "the name of a variable"))
    text.expect_mark("{")
    text.expect(r"type\s+discrete\s*\[", "`type discrete [`")
    count = int(text.expect(r"\d{1,9}", "the number of states"))
    text.expect_mark("]")
    text.expect_mark("{")
    states = _names(text, "}", count)
    text.accept(";")
    text.expect_mark("}")
    if len(states) != count:
        raise network.fault(f"{name} should have {count} states, but has {len(states)}", at)
    network.add_variable(name, states, at)


def _names(text: Scanner, end: str, count: int | None = None) -> tuple[str, ...]:
    """Blanks separate names too, unless it is the commas alone that give the right count."""
    phrases = []
    while phrase := text.accept(rf"(?:{_NAME})(?:\s*(?:{_NAME}))*+"):
        phrases.append(phrase)
        text.accept(",")
    text.expect_mark(end)
    words = re.findall(_NAME, " ".join(phrases))
    has_blanks = len(phrases) == count != len(words) and '"' not in "".join(phrases)
    return tuple(map(text.name, phrases if has_blanks else words))


def _entries(text: Scanner, parents: int) -> Iterator[_Entry]:
    text.expect_mark("{")
    while not text.accept(r"\}"):
        checkpoint()
        at, start = text.at, text.expect(r"\(|table\b|default\b", "a row, `table` or `default`")
        key = _names(text, ")", parents) if start == "(" else start
        numbers = text.expect(r"[^;(){}]+", "probabilities")
        text.expect_mark(";")
        yield _Entry(key, numbers.replace(",", " ").split(), at)


def _rows(network: Declared, heading: Heading, entries: Sequence[_Entry]) -> list[Row]:
    count, size = network.count_rows(heading), len(network.states[heading.child])
    given: dict[str | tuple[str, ...], tuple[Row, int]] = {}

    def add(key: str | tuple[str, ...], row: Row, at: int) -> None:
        first, first_at = given.setdefault(key, (row, at))
        if first != row:
            name = f"the default of {heading.child}" if key == "default" else row_name(heading, key)
            raise network.fault(f"{name} is given twice, with other probabilities", at, first_at)

    for key, words, at in entries:
        if key == "table":  # the child varies slowest
            cells = network.cells(heading.child, words, count * size, at)
            for number, condition in enumerate(network.conditions(heading)):
                add(condition, cells[number::count], at)
            continue
        if key != "default":
            _check_condition(network, heading, key, at)
        add(key, network.cells(heading.child, words, size, at), at)
    default = given.get("default", ([], 0))
    return [given.get(condition, default)[0] for condition in network.conditions(heading)]


def _check_condition(network: Declared, heading: Heading, states: Sequence[str], at: int) -> None:
    if len(states) != len(heading.parents):
        raise network.fault(f"a row of {heading.child} must name one state of each parent", at)
    for parent, state in zip(heading.parents, states, strict=True):
        if state not in network.states[parent]:
            raise network.fault(f"{parent} has no state {state}", at)
