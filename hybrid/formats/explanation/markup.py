"""The pieces of the page. Each takes plain text and returns HTML."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from hybrid.formats.explanation.dot import dot_text
from hybrid.formats.graphviz import svg
from hybrid.tasks.explanation.records import Failure, Picture

MAX_GOALS = 14
"""Of one proof. The others are folded away."""
MAX_TEXT = 300

_GRAPHVIZ_EXTRAS = re.compile(r'<!--.*?-->|<title>.*?</title>|(?<=<g) id="[^"]*"', re.DOTALL)


def number(value: float) -> str:
    return f"{value:.6g}"


def code(text: str) -> str:
    return f"<code>{escape(text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + '…')}</code>"


def listing(lines: Iterable[str]) -> str:
    return f"<pre>{escape('\n'.join(lines))}</pre>"


def aside(summary: str, content: str) -> str:
    return f'<details class="aside"><summary>{escape(summary)}</summary>{content}</details>'


def goals(texts: Sequence[str]) -> str:
    chips = [
        f'<span class="goal not">not {code(text[2:])}</span>'
        if text.startswith("\\+")
        else f'<span class="goal">{code(text)}</span>'
        for text in texts[: 40 * MAX_GOALS]
    ]
    if len(chips) <= MAX_GOALS + 2:
        return "".join(chips) or "always"
    folded = "".join(chips[MAX_GOALS:]) + "…" * (len(chips) < len(texts))
    return "".join(chips[:MAX_GOALS]) + aside(f"and {len(texts) - MAX_GOALS:,} more", folded)


def bar(start: float, length: float, kind: str = "") -> str:
    """A table cell. The numbers are fractions of its width."""
    style = f"margin-left:{start:.1%};width:{length:.1%}"
    return f'<td class="bar"><div class="{kind}" style="{style}"></div></td>'


def row(content: str, values: Iterable[float], last: str = "<td></td>") -> str:
    cells = "".join(f'<td class="number">{number(value)}</td>' for value in values)
    return f"<tr><td>{content}</td>{cells}{last}</tr>"


def folded_rows(summary: str, rows: Iterable[str]) -> str:
    inner = aside(summary, f"<table>{''.join(rows)}</table>")
    return f'<tr><td colspan="3" class="fold">{inner}</td></tr>'


def table(titles: Sequence[str], rows: Iterable[str], foot: str = "", kind: str = "") -> str:
    """The first column has text, the last has bars, and those between have numbers."""
    first, *middle = map(escape, titles)
    head = "".join([f"<th>{first}</th>", *(f'<th class="number">{t}</th>' for t in middle)])
    return (
        f'<table class="{kind}"><thead><tr>{head}<th></th></tr></thead>'
        f"<tbody>{'\n'.join(rows)}</tbody><tfoot>{foot}</tfoot></table>"
    )


def figure(picture: Picture, title: str, caption: str) -> str:
    """A wide picture shrinks only while it can be read, and then scrolls."""
    drawn = svg(dot_text({title: picture}))
    drawn = _GRAPHVIZ_EXTRAS.sub("", drawn[drawn.index("<svg") :])
    width = float(re.findall(r'width="([\d.]+)pt"', drawn)[0])
    size = f"max-width:{1.3 * width:.0f}px;min-width:{0.7 * width:.0f}px"
    drawn = drawn.replace("<svg", f'<svg role="img" aria-label="{escape(title)}" style="{size}"', 1)
    if picture.is_partial:
        caption += " Only a part is drawn: it goes on at the dashed boxes."
    return (
        f'<figure><div class="canvas">{drawn}</div>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def failures(stops: Sequence[Failure]) -> str:
    items = (
        f"<li>{f'Line {line}: ' if line else ''}{code(goal)} {escape(reason)}."
        f"{failures(causes)}</li>"
        for line, goal, reason, causes in stops
    )
    return f'<ul class="failures">{"".join(items)}</ul>' if stops else ""
