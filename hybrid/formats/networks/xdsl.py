"""GeNIe's XDSL, as far as full tables and deterministic nodes go."""

import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hybrid.formats.networks.declared import Declared, Heading


def read_xdsl(network: Declared) -> None:
    root = _parsed(network)
    if root.find("dynamic") is not None:
        raise network.fault("it is dynamic, and must be unrolled first")
    elements = [(element.get("id", ""), element) for element in root.iterfind("nodes/*")]
    names = _names(root, [id for id, _ in elements])
    starts = re.finditer(r"""<(?!state\b)\w+\s[^<>]*\bid=(["'])(.*?)\1""", network.text)
    places = {found[2]: found.start() for found in reversed(list(starts))}
    for id, element in elements:
        at = places.get(id, 0)
        if element.tag not in ("cpt", "deterministic"):
            cause = f"{id} has the type {element.tag}; only cpt and deterministic can be read"
            raise network.fault(cause, at)
        for tag in ("parents", "probabilities", "resultingstates"):
            if len(element.findall(tag)) > 1:
                raise network.fault(f"{id} has <{tag}> twice", at)
        network.add_variable(names[id], [s.get("id", "") for s in element.iterfind("state")], at)
    # The last parent varies fastest, except in the files that pyAgrum writes.
    step = -1 if any("aGrUM" in each.get("app", "") for each in root.iter("genie")) else 1
    for id, element in elements:
        parents = [names.get(parent, parent) for parent in _words(element, "parents")[::step]]
        heading = Heading(names[id], parents, places.get(id, 0))
        network.add_flat_table(heading, _probabilities(element, network.states[names[id]]))


def _parsed(network: Declared) -> Element:
    # The text is decoded already, and a declaration may not follow a blank line.
    text = re.sub(r"\A\s*<\?xml.*?\?>", lambda found: "\n" * found[0].count("\n"), network.text)
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        before = network.text.split("\n")[: error.position[0] - 1]
        raise network.fault(str(error).partition(":")[0], sum(len(b) + 1 for b in before)) from None


def _names(root: Element, ids: Sequence[str]) -> Mapping[str, str]:
    """Those that GeNIe shows, unless two are alike."""
    shown = {node.get("id"): node.findtext("name", "").strip() for node in root.iter("node")}
    names = {id: shown.get(id) or id for id in ids}
    return names if len(set(names.values())) == len(ids) else {id: id for id in ids}


def _words(element: Element, tag: str) -> list[str]:
    return element.findtext(tag, "").split()


def _probabilities(element: Element, states: Sequence[str]) -> list[str]:
    if element.tag == "cpt":
        return _words(element, "probabilities")
    results = _words(element, "resultingstates")
    return ["1" if state == result else "0" for result in results for state in states]
