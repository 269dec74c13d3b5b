"""Bayesian networks to and from pyAgrum, which is an optional extra."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hybrid.errors import InstallationError, ParseError
from hybrid.formats.network_source import unreadable
from hybrid.ground.bayes import Network, Node


def to_pyagrum(network: Network) -> Any:
    gum = _pyagrum("a network for pyAgrum")
    result = gum.BayesNet()
    for number, (name, states, parents, table) in enumerate(network.nodes):
        result.add(gum.LabelizedVariable(name, "", list(states)), number)
        for parent in reversed(parents):  # a table's first variable varies fastest
            result.addArc(parent, number)
        result.cpt(number).fillWith([chance for row in table for chance in row])
    return result


def read_nodes(text: str, path: str) -> list[Node]:
    """The nodes of a .net or .bif file, in its order; parents may come later."""
    gum = _pyagrum(f"reading {path}")
    kind = path.rpartition(".")[2].upper()
    stand_ins = _StandIns()
    plain = stand_ins.hugin(text) if kind == "NET" else stand_ins.bif(text)
    found = gum.BayesNet()
    with tempfile.TemporaryDirectory() as directory:
        copy = Path(directory, "network")
        copy.write_text(plain, "utf-8")
        try:
            complaint = getattr(found, f"load{kind}")(str(copy))
        except gum.GumException as error:
            complaint = str(error)
    if complaint:  # even a mere warning means that a table has the wrong size
        raise _parse_error(stand_ins.restored(complaint.replace(str(copy), "")), text, path)
    names = [found.variable(number).name() for number in sorted(found.nodes())]
    places = {name: place for place, name in enumerate(names)}
    nodes = []
    for name in names:
        states, table = found.variable(name).labels(), found.cpt(name)
        parents = table.names[:0:-1]  # its first parent varies fastest
        nodes.append(
            Node(
                stand_ins.restored(name),
                tuple(map(stand_ins.restored, states)),
                tuple(map(places.__getitem__, parents)),
                stand_ins.chances(table.toarray().reshape(-1, len(states)).tolist()),
            )
        )
    return nodes


def _pyagrum(purpose: str) -> Any:
    try:
        import pyagrum
    except ImportError:
        hint = "pip install pyagrum"
        raise InstallationError(
            f"{purpose} needs pyAgrum, which is not installed", hint=hint
        ) from None
    return pyagrum


_STRING = r'"(?:[^"\\]|\\.)*"'
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_HUGIN_CLASS = re.compile(r"(?P<heading>\s*class\s.*?)(?P<nodes>\bnode\s.*)\}\s*", re.DOTALL)
_BIF_WORDS = "variable|probability|type|discrete|table|default"


class _StandIns:
    """Plain tokens in place of a file's names and probabilities. Lines keep their numbers.

    pyAgrum's readers keep only seven digits, lose names that are not ASCII, and refuse states
    such as `<5`. So they get a serial number for each probability, and a word for each name.
    """

    def __init__(self) -> None:
        self._numbers = [0.0]  # pyAgrum fills in 0 for what is missing
        self._words: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def hugin(self, text: str) -> str:
        def token(found: re.Match[str]) -> str:
            return f'"{self._word(found[1][1:-1])}"{_line_ends(found[0])}' if found[1] else ""

        plain = re.sub(rf"({_STRING})|%.*|\bdiscrete(?= +node\b)", token, text)
        if whole := _HUGIN_CLASS.fullmatch(plain):
            plain = f"net {{}}{_line_ends(whole['heading'])}{whole['nodes']}"
        return re.sub(r"\bdata\s*=[^;]*", lambda found: self._serials(found[0]), plain)

    def bif(self, text: str) -> str:
        def token(found: re.Match[str]) -> str:
            if found["idle"]:
                return _line_ends(found[0])
            if found["row"]:
                return self._serials(found[0])
            return self._word(found["name"].strip('"')) if found["name"] else found[0]

        plain = re.sub(
            rf"""(?P<idle>//.*|/\*[\s\S]*?\*/|\bproperty\s(?:{_STRING}|[^;"])*;)
            |(?P<row>(?:\btable|\bdefault|\))[-+\s,\d.eE]+;)
            |\b(?:{_BIF_WORDS})(?=[\s(\[])(?!\s*[,|){{}}])|\bnetwork(?=\s+[^\s,|){{}}]|\s*\{{\s*\}})
            |\[\s*\d+\s*\]
            |(?P<name>{_STRING}|[^\s,;(){{}}|]+)""",
            token,
            text,
            flags=re.VERBOSE,
        )
        # JavaBayes, whose format this is, writes no bar after the child and no commas.
        plain = re.sub(r"(\bprobability\s*\(\s*word_\d+_)(?=\s+word_)", r"\1|", plain)
        return re.sub(r"(word_\d+_)(?=\s+word_)", r"\1,", plain)

    def _word(self, text: str) -> str:
        word = self._words.setdefault(text, f"word_{len(self._words)}_")
        self._texts[word] = text
        return word

    def _serials(self, text: str) -> str:
        def serial(found: re.Match[str]) -> str:
            self._numbers.append(float(found[0]))
            return str(len(self._numbers) - 1)

        return _NUMBER.sub(serial, text)

    def restored(self, text: str) -> str:
        return re.sub(r"word_\d+_", lambda found: self._texts.get(found[0], found[0]), text)

    def chances(self, rows: Sequence[Sequence[float]]) -> Sequence[Sequence[float]]:
        return [[self._numbers[int(serial)] for serial in row] for row in rows]


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")


def _parse_error(complaint: str, text: str, path: str) -> ParseError:
    if first := re.search(r":(\d+): *\d* *: (?:error|warning) : (?:Warning : )?(.*)", complaint):
        return unreadable(first[2], text, path, int(first[1]))
    return unreadable(complaint.splitlines()[0].removeprefix("[pyAgrum] "), text, path)
