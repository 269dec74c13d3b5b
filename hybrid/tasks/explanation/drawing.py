"""What each picture shows. Of a large model that is the part nearest to the query."""

import heapq
from collections.abc import Sequence
from itertools import count
from typing import Any

from hybrid.engines.bdd.diagram import FALSE_NODE, TRUE_NODE
from hybrid.ground.grounding import Grounding, Root
from hybrid.ground.program import TRUE, Atom, Body, Literal
from hybrid.tasks.explanation.focus import Focus
from hybrid.tasks.explanation.names import Names
from hybrid.tasks.explanation.paths import Paths
from hybrid.tasks.explanation.records import Edge, Node, NodeKind, Picture
from hybrid.tasks.logarithms import exp_text

MAX_GRAPH_NODES = 26
MAX_DIAGRAM_TESTS = 16
"""Of a diagram that is too large to draw whole."""
WHOLE_DIAGRAM = 30
SHARED_TERMINALS = 14
"""In a diagram with more nodes, edges to a single 0 would hide the rest."""
MAX_FAN = 6
DIGITS = 4
TIMES = "\N{MULTIPLICATION SIGN}"


def sld_tree(rows: Sequence[Any], clauses: Sequence[Any]) -> Picture:
    """From the nodes of prolog/hybrid/explain/sld.pl, which are numbered from 0."""
    picture = Picture(clauses=[(line, text) for line, text in clauses])
    parents = {row[1] for row in rows}
    fruitful = set()
    for number, parent, _, _, state, _ in sorted(rows, reverse=True):
        if state == "proved" or number in fruitful:
            fruitful |= {number, parent}
    for number, parent, step, goals, state, table in sorted(rows):
        kinds: dict[str, NodeKind] = {"proved": "true", "more": "more", "repeat": "repeat"}
        kind = kinds.get(state, "goal" if number in parents else "failed")
        fails = state in ("resolved", "repeat") and number not in parents
        label = "proved" if state == "proved" else ",\n".join(goals) or "…"
        picture.add(Node(kind, label, "fails" if fails else "…" * (kind == "more" and bool(goals))))
        if number:
            picture.edges.append(Edge(parent, number, step, is_bold=number in fruitful))
        if state == "repeat":
            picture.edges.append(Edge(number, table, "table", "link"))
    return picture


def graph(grounding: Grounding, names: Names, root: Root) -> Picture:
    """An atom points to each of its explanations, and those to their literals."""
    program, picture = grounding.program, Picture()
    nodes: dict[Atom, int] = {}
    queue: list[tuple[int, Sequence[Body]]] = []

    def node_for(atom: Atom) -> int:
        atom = names.facts.get(atom, atom)
        if atom not in nodes:
            if atom in program.outcomes:
                choice, pick = program.outcomes[atom]
                node = Node("fact", names.atoms[atom], number(program.choices[choice][pick]))
            else:
                node = Node("goal", names.literal(atom))
                queue.append((len(picture.nodes), program.rules[atom] if atom != TRUE else ()))
            nodes[atom] = picture.add(node)
        return nodes[atom]

    def point(source: int, literal: Literal) -> None:
        edge = Edge(source, node_for(abs(literal)))
        picture.edges.append(edge if literal > 0 else edge._replace(label="not", kind="negative"))

    def shown[T](source: int, items: Sequence[T]) -> Sequence[T]:
        if len(items) <= MAX_FAN:
            return items
        more = picture.add(Node("more", f"{len(items) - MAX_FAN + 1:,} more"))
        picture.edges.append(Edge(source, more))
        return items[: MAX_FAN - 1]

    if abs(root.literal) == TRUE:
        holds = root.literal > 0
        picture.add(Node("goal" if holds else "failed", root.text, "certain" if holds else "fails"))
    elif names.literal(root.literal) == root.text and root.literal > 0:
        node_for(root.literal)
    else:
        bodies = ((root.literal,),)
        if root.literal > 0 and root.literal not in grounding.names:
            bodies = program.rules[root.literal] or bodies  # type: ignore[assignment]
        queue.append((picture.add(Node("goal", root.text)), bodies))
    for head, dnf in queue:
        if len(picture.nodes) >= MAX_GRAPH_NODES and sum(map(len, dnf)) > 0:
            picture.nodes[head] = Node("more", picture.nodes[head].label, "…")
            picture.is_partial = True
            continue
        for body in shown(head, dnf):
            source = head
            if len(body) > 1:
                source = picture.add(Node("and", "and"))
                picture.edges.append(Edge(head, source))
            for literal in shown(source, body or (TRUE,)):
                point(source, literal)
    return picture


def diagram(focus: Focus, paths: Paths) -> Picture:
    """Each node has the probability of reaching 1 from it. The busiest nodes are drawn first."""
    picture, bdd, size = Picture(), paths.diagram, len(paths.diagram) - 2
    best = {c: picks for path in paths.likeliest(1)[0] for c, picks in path.conditions.items()}
    nodes: dict[int, int] = {}
    queue: list[tuple[float, int]] = []
    on_best_path = {paths.root}

    def node_for(node: int) -> int:
        if node in (FALSE_NODE, TRUE_NODE):
            if node not in nodes or size > SHARED_TERMINALS:
                row = -1 if size <= SHARED_TERMINALS else None
                nodes[node] = picture.add(Node("true" if node else "false", str(node), row=row))
        elif node not in nodes:
            nodes[node] = picture.add(Node("more", "…", f"P = {_exp(paths.totals[node])}"))
            heapq.heappush(queue, (-paths.shares[node], node))
        return nodes[node]

    node_for(paths.root)
    tests: list[int] = []
    for _ in count() if size <= WHOLE_DIAGRAM else range(MAX_DIAGRAM_TESTS):
        if not queue:
            break
        tests.append(heapq.heappop(queue)[1])
        for _, child in bdd.edges(tests[-1]):
            if child > TRUE_NODE:
                node_for(child)
    for node in sorted(tests, reverse=True):
        choice = bdd.choice(node)
        heads = [focus.name(o) for o in sorted(focus.program.outcomes.values()) if o[0] == choice]
        label = " ;\n".join(heads if len(heads) <= 3 else [*heads[:2], "…"])
        row = choice if size <= WHOLE_DIAGRAM else None
        picture.nodes[nodes[node]] = Node("fact", label, picture.nodes[nodes[node]].note, row)
        for picks, child in bdd.edges(node):
            goals = focus.goals({choice: picks})
            weight = number(sum(focus.program.choices[choice][pick] for pick in picks))
            is_no = goals[0].startswith("\\+") or (len(heads) == 1 and goals[0] != heads[0])
            is_bold = node in on_best_path and best.get(choice) == picks
            on_best_path.update([child] * is_bold)
            text = "\n".join([*(goals if len(heads) > 1 else ()), weight])
            edge = Edge(nodes[node], node_for(child), text, is_bold=is_bold)
            picture.edges.append(edge._replace(kind="negative") if is_no else edge)
    picture.is_partial = bool(queue)
    if tests:
        weights = focus.program.choices[bdd.choice(paths.root)]
        terms = (
            f"{number(sum(weights[pick] for pick in picks))} {TIMES} {_exp(paths.totals[child])}"
            for picks, child in bdd.edges(paths.root)
        )
        picture.example = f"{' + '.join(terms)} = {_exp(paths.log_probability)}"
    return picture


def number(value: float) -> str:
    return f"{value:.{DIGITS}g}"


def _exp(logarithm: float) -> str:
    return exp_text(logarithm, DIGITS)
