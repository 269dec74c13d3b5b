"""Pictures in Graphviz's language. They have a white ground, so they read on any page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from hybrid.formats.graphviz import attributes
from hybrid.tasks.explanation.records import EdgeKind, NodeKind, Picture

MAX_LINE = 48
MAX_LINES = 6
PAGE_WIDTH = 110
"""In characters."""

_GAP = "\N{NO-BREAK SPACE}"  # keeps a label off its edge
_FONT = "Helvetica,Arial,sans-serif"
_INK, _GREY, _BLUE, _GREEN, _RED = "#1f2933", "#66727f", "#2563a8", "#1a7f4b", "#b3403a"
_NODES: dict[NodeKind, dict[str, str | float]] = {
    "goal": {"color": _BLUE, "fillcolor": "#eaf2fb"},
    "fact": {"color": "#b7791f", "fillcolor": "#fff6e0"},
    "repeat": {"color": "#7048a8", "fillcolor": "#f3eefb"},
    "failed": {"color": _RED, "fillcolor": "#fdf0ef", "fontcolor": _RED},
    "true": {"color": _GREEN, "fillcolor": _GREEN, "fontcolor": "white", "style": "filled"},
    "false": {"color": _GREY, "fillcolor": "#eceff2", "style": "filled"},
    "more": {"color": _GREY, "fontcolor": _GREY, "style": "rounded,dashed"},
    "and": {"color": _GREY, "shape": "circle", "fontsize": 9, "margin": 0, "fillcolor": "white"},
}
_EDGES: dict[EdgeKind, dict[str, str | float]] = {
    "plain": {},
    "negative": {"style": "dashed"},
    "link": {"style": "dotted", "color": "#7048a8", "fontcolor": "#7048a8", "constraint": "false"},
}
_BOLD: dict[str, str | float] = {"color": _GREEN, "fontcolor": _GREEN, "penwidth": 2}


def dot_text(pictures: Mapping[str, Picture]) -> str:
    """One graph. Several pictures stand side by side, each under its title."""
    box = {"shape": "box", "style": "rounded,filled", "margin": "0.1,0.05"}
    lines = [
        f"graph {attributes(bgcolor='white', fontname=_FONT, pad=0.15, nodesep=0.3, ranksep=0.3)}",
        f"node {attributes(fontname=_FONT, fontsize=12, fontcolor=_INK, height=0.3, width=0.3)}",
        f"node {attributes(**box)}",
        f"edge {attributes(fontname=_FONT, fontsize=10, color=_GREY, fontcolor=_GREY)}",
        f"edge {attributes(arrowsize=0.6)}",
    ]
    if any(map(_is_wide, pictures.values())):
        lines.append(f"graph {attributes(rankdir='LR', nodesep=0.12)}")
    for number, (title, picture) in enumerate(pictures.items()):
        statements = list(_statements(picture, f"q{number}_"))
        if len(pictures) > 1:
            frame = f"graph {attributes(label=_fitted(title), color='#d5dbe1')}"
            statements = [f"subgraph cluster_{number} {{", frame, *statements, "}"]
        lines += statements
    return "".join(["digraph explanation {\n", *(f"  {line}\n" for line in lines), "}\n"])


def _is_wide(picture: Picture) -> bool:
    """Whether it is too wide for a page from the top down, and narrower from left to right."""
    depths = {0: 0}
    for edge in picture.edges:
        depths.setdefault(edge.target, depths.get(edge.source, 0) + 1)
    levels = defaultdict(list)
    for number, depth in depths.items():
        levels[depth].append(3 + max(map(len, _fitted(picture.nodes[number].label).split("\n"))))
    return max(map(sum, levels.values())) > max(PAGE_WIDTH, sum(map(max, levels.values())))


def _statements(picture: Picture, prefix: str) -> Iterator[str]:
    rows = defaultdict(list)
    for number, (kind, label, note, row) in enumerate(picture.nodes):
        text = "\n".join(filter(None, [_fitted(label), note]))
        yield f"{prefix}{number} {attributes(label=text, **_NODES[kind])}"
        if row is not None:
            rows[row].append(f"{prefix}{number}")
    for source, target, label, line, is_bold in picture.edges:
        style = _EDGES[line] | (_BOLD if is_bold else {})
        text = "\n".join(f"{_GAP}{part}{_GAP}" for part in _fitted(label).splitlines())
        yield f"{prefix}{source} -> {prefix}{target} {attributes(label=text, **style)}"
    yield from (f"{{ rank=same; {'; '.join(row)} }}" for row in rows.values() if len(row) > 1)


def _fitted(text: str) -> str:
    lines = [s if len(s) <= MAX_LINE else f"{s[: MAX_LINE - 1]}…" for s in text.split("\n")]
    return "\n".join(lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"])
