"""The nodes of an XDSL file. pyAgrum misreads their rows, and hangs on a word among the numbers."""

import math
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hybrid.errors import ParseError
from hybrid.formats.network_source import unreadable
from hybrid.ground.bayes import Node, Row


def read_xdsl(text: str, path: str) -> list[Node]:
    """In the file's order; parents may come later."""

    def fault(id: str, cause: str) -> ParseError:
        start = re.search(rf"""<\w+\s[^>]*\bid=["']{re.escape(id)}["']""", text)
        line = text.count("\n", 0, start.start()) + 1 if start else 0
        return unreadable(f"the node {id} {cause}", text, path, line)

    try:
        root = ElementTree.fromstring(re.sub(r"\A\s*<\?xml.*?\?>", _blank, text))
    except ElementTree.ParseError as error:
        raise unreadable(str(error).partition(":")[0], text, path, error.position[0]) from None
    elements: dict[str, Element] = {}
    for element in root.iterfind("nodes/*"):
        if elements.setdefault(id := element.get("id", ""), element) is not element:
            raise fault(id, "is defined twice")
    states = {id: [s.get("id", "") for s in e.iterfind("state")] for id, e in elements.items()}
    parents = {id: element.findtext("parents", "").split() for id, element in elements.items()}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise fault(error.args[1][0], "is its own ancestor") from None
    if root.find("dynamic") is not None:
        raise unreadable("it is dynamic, and must be unrolled first", text, path)
    # The last parent varies fastest, except in the files that pyAgrum writes.
    step = -1 if any("aGrUM" in each.get("app", "") for each in root.iter("genie")) else 1
    names, places = _names(root, list(elements)), {id: at for at, id in enumerate(elements)}
    nodes = []
    for id, element in elements.items():
        try:
            rows = _rows(element, states[id], math.prod(len(states[p]) for p in parents[id]))
        except KeyError as error:
            raise fault(id, f"has the parent {error.args[0]}, which is not defined") from None
        except ValueError as error:
            raise fault(id, str(error)) from None
        above = tuple(places[parent] for parent in parents[id][::step])
        nodes.append(Node(names[id], tuple(states[id]), above, rows))
    return nodes


def _blank(found: re.Match[str]) -> str:
    """The text is decoded already, and a declaration may not follow a blank line."""
    return "\n" * found[0].count("\n")


def _names(root: Element, ids: Sequence[str]) -> Mapping[str, str]:
    """Those that GeNIe shows, unless two are alike."""
    shown = {node.get("id"): node.findtext("name", "").strip() for node in root.iter("node")}
    names = {id: shown.get(id) or id for id in ids}
    return names if len(set(names.values())) == len(ids) else {id: id for id in ids}


def _rows(element: Element, states: Sequence[str], count: int) -> list[Row]:
    """Raises `ValueError` with what is wrong with the node."""
    if element.tag not in ("cpt", "deterministic"):
        raise ValueError(f"has the type {element.tag}; only cpt and deterministic can be read")
    if not states or len(set(states)) < len(states):
        raise ValueError("needs states, each with a name of its own")
    if element.tag == "cpt":
        cells = list(map(_number, element.findtext("probabilities", "").split()))
    else:
        results = element.findtext("resultingstates", "").split()
        cells = [float(state == result) for result in results for state in states]
    if len(cells) != count * len(states):
        raise ValueError(f"has {len(cells)} probabilities, and needs {count * len(states)}")
    return [cells[start : start + len(states)] for start in range(0, len(cells), len(states))]


def _number(word: str) -> float:
    try:
        if math.isfinite(number := float(word)):
            return number
    except ValueError:
        pass
    raise ValueError(f"has {word} among its probabilities")
