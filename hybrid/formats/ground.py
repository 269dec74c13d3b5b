"""A ground program as ProbLog source, as a graph, and by number."""

import re
from collections.abc import Iterator
from itertools import count

from hybrid.formats.graphviz import attributes
from hybrid.ground.listing import Clause, Listing
from hybrid.ground.program import Atom

_NAME = r"[^\W\d]\w*|'(?:[^'\\]|\\.)*'"
_PLAIN = re.compile(rf"({_NAME})(\(.*\))?")
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|.""")
_DECLARATIONS = {"query", "evidence"}
_BUILTINS = {
    *["is", "not", "call", "once", "forall", "findall", "all", "all_or_none", "subquery"],
    *["possible", "between", "succ", "plus", "length", "sort", "compare", "functor", "arg"],
    *["clause", "var", "nonvar", "ground", "atom", "atomic", "number", "integer", "float"],
    *["compound", "callable", "is_list", "atom_number"],
}
"""Goals that may be asked for, but that ProbLog does not let a program define."""


def source(listing: Listing) -> Iterator[str]:
    """A model that has the same answers."""
    names = _source_names(listing)
    text = (names | {-atom: f"\\+{name}" for atom, name in names.items()}).__getitem__
    defined: set[Atom] = set()
    for heads, body, chances in listing.clauses:
        defined.update(heads)
        head = names[heads[0]]
        if chances:
            head = "; ".join(map("{!r}::{}".format, chances, map(text, heads)))
        yield f"{head} :- {', '.join(map(text, body))}.\n" if body else f"{head}.\n"
    yield from (f"{names[atom]} :- fail.\n" for atom in listing.atoms if atom not in defined)
    for declaration, roots in (("query", listing.queries), ("evidence", listing.evidence)):
        for literal in roots:
            meant = listing.names[abs(literal)]
            remark = "" if _definable(listing, abs(literal)) else f"  % {meant}"
            yield f"{declaration}({text(literal)}).{remark}\n"


def _source_names(listing: Listing) -> dict[Atom, str]:
    taken = set(listing.names.values())
    helpers = (name for number in count(1) if (name := f"aux_{number}") not in taken)
    return {atom: _definable(listing, atom) or next(helpers) for atom in listing.atoms}


def _definable(listing: Listing, atom: Atom) -> str | None:
    """The atom's name, if a clause can have it as its head."""
    text = listing.names.get(atom)
    if text is None:
        return None
    plain = _PLAIN.fullmatch(text)
    if plain and plain[1] in _DECLARATIONS and plain[2]:
        return None
    if goal := listing.goals.get(atom):
        is_operator = not text.startswith("'") and not goal.name.isidentifier()
        is_builtin = goal.name in (_BUILTINS if goal.args else ("true", "fail", "false"))
        if is_builtin or (is_operator and goal.name != ":"):
            return None
    text = _bracket_alternatives(text) if ";" in text else text
    return text if plain else f"({text})"


def _bracket_alternatives(text: str) -> str:
    """ProbLog prints `p(a; b)`, but reads only `p((a; b))`."""
    arguments: list[list[str]] = [[], []]  # the tokens of the one that is open at each depth
    for token in _TOKEN.findall(text):
        if token in ",|)]}":
            inner = arguments.pop()
            closed = f"({''.join(inner)})" if ";" in inner else "".join(inner)
            arguments[-1].append(closed + token)
        else:
            arguments[-1].append(token)
        if token in "([{,|":
            arguments.append([])
    return "".join(token for tokens in arguments for token in tokens)


def graph(listing: Listing) -> Iterator[str]:
    """Arrows lead from an atom to what explains it. Negated ones are dashed."""
    asked = set(map(abs, listing.queries))
    colours = {abs(seen): "palegreen" if seen > 0 else "lightpink" for seen in listing.evidence}
    facts = _facts(listing)
    yield "digraph ground {\n"
    yield '  node [fontname="Helvetica", style=filled, fillcolor=white];\n'
    yield '  edge [fontname="Helvetica", fontsize=11];\n'
    for atom in listing.atoms:
        label = [listing.names[atom]] if atom in listing.names else []
        if atom in facts:
            label.append(f"{facts[atom].chances[0]:.8g}" if facts[atom].chances else "true")
        elif not listing.definitions[atom]:
            label.append("false")
        look = attributes(
            label="\n".join(label) or "or",
            shape="ellipse" if label else "diamond",
            peripheries=1 + (atom in asked),
            fillcolor=colours.get(atom, "white"),
        )
        yield f"  a{atom} {look};\n"
    for number, clause in enumerate(listing.clauses):
        if clause.heads[0] not in facts:
            yield from _clause_lines(f"c{number}", clause)
    yield "}\n"


def _facts(listing: Listing) -> dict[Atom, Clause]:
    """The atoms that one clause defines all by itself."""
    alone = (listing.clauses[own[0]] for own in listing.definitions.values() if len(own) == 1)
    return {fact.heads[0]: fact for fact in alone if not fact.body and len(fact.heads) == 1}


def _clause_lines(node: str, clause: Clause) -> Iterator[str]:
    heads, body, chances = clause
    if len(body) == 1 and not chances:
        node = f"a{heads[0]}"
    else:
        kind = "one of" if len(heads) > 1 else "and" if body else "true"
        label = f"{chances[0]:.8g}" if len(chances) == 2 else kind
        yield f"  {node} {attributes(label=label, shape='box', width=0.3, height=0.3)};\n"
        for place, head in enumerate(heads):
            share = f" {attributes(label=f' {chances[place]:.8g}')}" if len(heads) > 1 else ""
            yield f"  a{head} -> {node}{share};\n"
    for literal in body:
        negated = ' [style=dashed, label=" not"]' if literal < 0 else ""
        yield f"  {node} -> a{abs(literal)}{negated};\n"


def numbered(listing: Listing) -> Iterator[str]:
    """The atoms by number, and the clauses in terms of those. Minus is negation."""
    numbers = {atom: number for number, atom in enumerate(listing.atoms, 1)}
    numbers |= {-atom: -number for atom, number in numbers.items()}
    for atom in listing.atoms:
        yield f"{numbers[atom]}: {listing.names.get(atom, '(helper)')}\n"
    for heads, body, chances in listing.clauses:
        parts = [[numbers[literal] for literal in part] for part in (heads, body)]
        yield f"heads {parts[0]} body {parts[1]}{f' chances {[*chances]}' if chances else ''}\n"
    for title, roots in (("Queries", listing.queries), ("Evidence", listing.evidence)):
        yield f"{title} :\n"
        yield from (f"* {listing.literal_text(root)} : {numbers[root]}\n" for root in roots)
