"""The page that follows a query from its SLD tree to its probability. It has no scripts."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import accumulate
from secrets import token_hex

from hybrid.formats.explanation import markup
from hybrid.formats.explanation.markup import bar, code, number, row, table
from hybrid.tasks.explanation.records import MAX_DRAWN, Explained, Findings, PictureName, Proof

MAX_LISTED_QUERIES = 60
MAX_LISTED_EVIDENCE = 12
MAX_PROOFS = 200
MAX_BARS = 15
TABLE_CHARACTERS = 600

_FIGURES: dict[PictureName, tuple[str, str]] = {
    "sld": (
        "SLD tree",
        "A box holds the goals that are left, and an edge names the clause or the fact that "
        "resolves the first. Green branches succeed.",
    ),
    "graph": (
        "Explanation graph",
        "A blue atom holds if any of its arrows leads to something that holds; an “and” "
        "needs all of its own. Yellow boxes are the uncertain facts, with their probabilities.",
    ),
    "bdd": (
        "Binary decision diagram",
        "Follow the solid edge if a fact is true, and the dashed one if it is not. P is the "
        "probability of reaching 1 from a node. The likeliest path is green.",
    ),
}


def page(found: Findings) -> str:
    title = next(iter(found)) if len(found) == 1 else f"{len(found)} queries"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>{escape(title)}, explained</title>\n</head>\n'
        f"<body>\n{_content(found, 'query')}</body>\n</html>\n"
    )


def fragment(found: Findings) -> str:
    """For a notebook, in which several may stand."""
    return _content(found, f"query-{token_hex(4)}")


def _content(found: Findings, anchor: str) -> str:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    parts = [f"<style>\n{style}</style>", '<div class="hybrid-why">']
    queries = list(found.values())
    if len(queries) == 1:
        parts += [f"<h1>{_question(queries[0])}</h1>", *_evidence(found), *_walk(queries[0], found)]
    else:
        parts += [f"<h1>{len(queries):,} queries, explained</h1>", *_evidence(found)]
        parts += _overview(queries, anchor)
        for place, each in enumerate(queries[:MAX_DRAWN]):
            parts.append(f'<details class="query"{" open" * (place == 0)}>')
            parts.append(f'<summary>{_question(each)}</summary><div id="{anchor}-{place}">')
            parts += [*_walk(each, found), "</div></details>"]
    return "\n".join([*parts, "</div>\n"])


def _question(each: Explained) -> str:
    answer = f'<span class="answer">{each.probability:.8g}</span>'
    return f"Why {code(each.query)} has probability {answer}"


def _evidence(found: Findings) -> Iterator[str]:
    if seen := found.evidence:
        more = len(seen) - MAX_LISTED_EVIDENCE
        rest = f" and {more:,} more" if more > 0 else ""
        yield f"<p>Given the evidence {markup.goals(seen[:MAX_LISTED_EVIDENCE])}{rest}</p>"


def _overview(queries: list[Explained], anchor: str) -> Iterator[str]:
    yield '<div class="overview">'
    for place, each in enumerate(queries[:MAX_LISTED_QUERIES]):
        name = code(each.query)
        name = f'<a href="#{anchor}-{place}">{name}</a>' if place < MAX_DRAWN else name
        yield f"<table>{row(name, [each.probability], bar(0, each.probability))}</table>"
    yield "</div>"
    if len(queries) > MAX_DRAWN:
        listed = f" and {MAX_LISTED_QUERIES} are listed" * (len(queries) > MAX_LISTED_QUERIES)
        yield (
            f'<p class="note">The first {MAX_DRAWN} are explained below{listed}. '
            "For any other, ask for it alone: <code>--query GOAL</code>.</p>"
        )


def _walk(each: Explained, found: Findings) -> Iterator[str]:
    if each.is_skipped:
        yield '<p class="note">This is not explained: ask for it alone.</p>'
        return
    steps = {"Search for proofs": _search(each)}
    if each.failures:
        steps["See where each clause fails"] = _failures(each)
    else:
        steps["Collect the proofs"] = _collect(each, found)
        steps["Make them exclusive, and add up"] = _add_up(each, bool(found.evidence))
        steps["See which facts matter"] = _influences(each)
    for place, (title, content) in enumerate(steps.items(), 1):
        yield f"<h2><span>{place}</span>{title}</h2>"
        yield from content


def _figure(each: Explained, name: PictureName) -> str:
    if name not in each.pictures:
        return ""
    picture, (title, caption) = each.pictures[name], _FIGURES[name]
    if any(node.kind == "repeat" for node in picture.nodes):
        caption += (
            " A goal that comes again (purple) is not resolved again: it takes its answers from "
            "the table of the first."
        )
    if picture.example:
        caption += f" At the top, {picture.example}."
    return markup.figure(picture, title, caption)


def _search(each: Explained) -> Iterator[str]:
    yield (
        "<p>Resolve the query as Prolog would, using the uncertain facts like any others. "
        "Each branch of the <b>SLD tree</b> that succeeds is a proof. It counts only in the "
        "worlds where the uncertain facts along it do hold.</p>"
    )
    if "sld" in each.pictures and (clauses := each.pictures["sld"].clauses):
        yield markup.listing(
            f"line {line:<4}{text.replace('\n', '\n' + ' ' * 9)}" for line, text in clauses
        )
    yield _figure(each, "sld")


def _failures(each: Explained) -> Iterator[str]:
    if "sld" in each.pictures and any(node.kind == "true" for node in each.pictures["sld"].nodes):
        yield "<p>The search succeeds, but no possible world has all that it assumes.</p>"
    yield markup.failures(each.failures)


def _collect(each: Explained, found: Findings) -> Iterator[str]:
    yield (
        "<p>Leave out what fails or is certain, and keep each goal once: that gives the "
        "<b>explanation graph</b>, which stays small even where the proofs are countless.</p>"
    )
    texts = (goal for proof in (*each.proofs, *each.minimal_proofs) for goal in proof.goals)
    if coin := next((goal for goal in texts if goal.rpartition("#")[2].isdigit()), None):
        yield (
            "<p>A rule with a probability tosses a coin of its own to decide whether it fires. "
            f"The coin is named after the rule's head, as {code(coin.removeprefix('\\+'))} is.</p>"
        )
    yield _figure(each, "graph")
    yield markup.aside("The same as a program", markup.listing(found.program))
    if not (proofs := each.minimal_proofs[:MAX_PROOFS]):
        return
    is_whole = each.has_all_minimal_proofs and len(proofs) == len(each.minimal_proofs)
    yield (
        "<p>Unfolding the graph gives a DNF of <b>minimal proofs</b>: the query holds if all the "
        f"facts of any one row do.{'' if is_whole else ' Only the likeliest found are shown.'}</p>"
    )
    top = max(proof.probability for proof in proofs) or 1
    rows = [row(markup.goals(goals), [p], bar(0, p / top, "rest")) for goals, p in proofs]
    if (room := _room_for(proofs)) < len(rows):
        rows[room:] = [markup.folded_rows(f"{len(rows) - room} more", rows[room:])]
    yield table(["Minimal proof", "Prior" if found.evidence else "Probability"], rows)
    total = math.fsum(proof.probability for proof in proofs)
    if not found.evidence and total > each.probability * (1 + 1e-6):
        yield (
            f"<p>These add up to {number(total)}, which is too much. Several proofs can hold in "
            "one world, and the sum counts that world more than once.</p>"
        )


def _room_for(proofs: Sequence[Proof]) -> int:
    """How many to show before the others are folded away."""
    sizes = accumulate(max(60, sum(map(len, proof.goals))) for proof in proofs)
    room = max(3, sum(size <= TABLE_CHARACTERS for size in sizes))
    return room + (len(proofs) == room + 1)


def _add_up(each: Explained, has_evidence: bool) -> Iterator[str]:
    yield (
        "<p>A <b>binary decision diagram</b> asks about one fact at a time. Every world follows "
        "exactly one path, so the paths to 1 are proofs that exclude each other, and their "
        "probabilities can be added. A node's probability is that of its children, weighted by "
        "the edges.</p>"
    )
    if each.diagram_nodes is None:
        yield (
            "<p>This query's diagram is too large to build, so here is that of the minimal proofs "
            "above. The total comes from another engine, and is exact.</p>"
        )
    elif has_evidence:
        yield (
            "<p>Here 1 means that the query holds together with the evidence that bears on it. "
            "The table divides each path by the probability of that evidence.</p>"
        )
    yield _figure(each, "bdd")
    proofs, total = each.proofs[:MAX_PROOFS], each.probability or 1
    starts = list(accumulate((p / total for _, p in proofs), initial=0.0))
    rows = [
        row(markup.goals(goals), [p], bar(start, p / total))
        for (goals, p), start in zip(proofs, starts, strict=False)
    ]
    if (room := _room_for(proofs)) < len(rows):
        summary = (
            f"the next {len(rows) - room}, together {number(sum(p for _, p in proofs[room:]))}"
        )
        rows[room:] = [markup.folded_rows(summary, rows[room:])]
    if rest := each.remaining + sum(p for _, p in each.proofs[MAX_PROOFS:]):
        rows.append(row("all other paths", [rest], bar(starts[-1], rest / total, "rest")))
    foot = row(f"P({code(each.query)}{' | evidence' * has_evidence})", [each.probability])
    yield table(["Path to 1, likeliest first", "Probability"], rows, foot)


def _influences(each: Explained) -> Iterator[str]:
    if not (shown := each.influences[:MAX_BARS]):
        yield "<p>No fact's probability has any effect on this query.</p>"
        return
    first = shown[0]
    yield (
        "<p>The <b>posterior</b> is a fact's probability once the query is known to hold. The "
        "<b>derivative</b> says how the query responds: making "
        f"{code(first.fact)} likelier by 0.01 {'raises' if first.derivative > 0 else 'lowers'} it "
        f"by about {abs(first.derivative) / 100:.2g}.</p>"
    )
    slopes = [0.0, *(influence.derivative for influence in shown)]
    low, span = min(slopes), max(slopes) - min(slopes) or 1
    rows = (
        row(
            code(fact),
            [prior, posterior, slope],
            bar((min(slope, 0) - low) / span, abs(slope) / span, "down" * (slope < 0)),
        )
        for fact, prior, posterior, slope in shown
    )
    yield table(["Fact", "Prior", "Posterior", "Derivative"], rows, kind="chart")
    if len(each.influences) > len(shown):
        yield '<p class="note">Weaker influences are not shown.</p>'
