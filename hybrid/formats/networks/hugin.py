"""Hugin's NET language, as far as discrete chance nodes with full tables go."""

import re
from itertools import pairwise

from hybrid.formats.networks.declared import Declared, Heading
from hybrid.formats.networks.scanner import STRING, Scanner

_NAME = r"[\w\u0300-\u036f.-]+"
_INTERVAL = r"[(\[][-+.\w]+;[-+.\w]+[\[\])]"
"""A state that pyAgrum writes without quotes, such as `[0.5;1.5[`."""
_DECIMAL_COMMA = r"\d+,\d+(?![.,\w])"
"""Kept as one word, to be refused as such."""
_OTHER_NODES = r"(?:discrete\s+)?(?:continuous|decision|utility|function|instance|temporal)\b"

type Attributes = dict[str, list[str]]
"""The strings, numbers and words of each value, without the brackets."""


def read_hugin(network: Declared) -> None:
    text = Scanner(network, comment="%.*")
    in_class = text.accept(rf"class\s+{_NAME}\s*\{{")
    if not in_class and text.accept(r"net\b"):
        _attributes(text, network)
    potentials = []
    while not (text.accept(r"\}\s*\Z") if in_class else text.has_ended()):
        at = text.at
        if in_class and text.accept(rf"{_NAME}\s*="):
            _value(text)
        elif text.accept(r"(?:discrete\s+)?node\b"):
            name = text.name(text.expect(_NAME, "the name of a node"))
            network.add_variable(name, _states(text, _attributes(text, network)), at)
        elif kind := text.accept(_OTHER_NODES):
            raise network.fault(f"only discrete chance nodes can be read, and this is `{kind}`", at)
        else:
            text.expect(r"potential\b", "`node` or `potential`")
            potentials.append((_heading(text, at), _attributes(text, network)))
    for heading, attributes in potentials:
        if "data" not in attributes:
            raise network.fault(f"the potential of {heading.child} has no `data`", heading.at)
        network.add_flat_table(heading, attributes["data"])


def _heading(text: Scanner, at: int) -> Heading:
    text.expect_mark("(")
    child = text.expect(_NAME, "the name of a node")
    parents = (text.accept(rf"\|(?:\s*{_NAME})*+") or "").removeprefix("|").split()
    text.expect_mark(")")
    return Heading(text.name(child), list(map(text.name, parents)), at)


def _attributes(text: Scanner, network: Declared) -> Attributes:
    text.expect_mark("{")
    attributes: Attributes = {}
    while not text.accept(r"\}"):
        at, name = text.at, text.expect(_NAME, "an attribute or `}`")
        text.expect_mark("=")
        value = _value(text)
        if attributes.setdefault(name, value) != value and name in ("states", "data"):
            raise network.fault(f"`{name}` is given twice", at)
    return attributes


def _value(text: Scanner) -> list[str]:
    """A lone `=` belongs to the next attribute, after a missing `;`."""
    value = text.accept(rf'(?:{STRING}|{_INTERVAL}|[=<>!]=|[^;"{{}}=<>!(\[]++|[<>!(\[])*+') or ""
    text.expect_mark(";")
    return re.findall(rf"{STRING}|{_INTERVAL}|{_DECIMAL_COMMA}|[^\s(),]+", value)


def _states(text: Scanner, attributes: Attributes) -> list[str]:
    """Hugin leaves the labels blank where the subtype says what the states are."""
    labels = list(map(text.name, attributes.get("states", [])))
    values = attributes.get("state_values", [])
    implied = {
        "boolean": ["false", "true"],
        "number": values,
        "interval": [f"{low} - {high}" for low, high in pairwise(values)],
    }.get("".join(attributes.get("subtype", [])), [])
    return implied if len(implied) == len(labels) and not "".join(labels).strip() else labels
