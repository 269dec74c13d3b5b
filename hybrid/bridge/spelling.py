"""Help for Prolog's reader: ProbLog's own spellings, and the causes of syntax errors."""

import re
from collections.abc import Iterator

_COMMENT = r"%[^\n]*|/\*[\s\S]*?\*/"
_QUOTED = r"""'(?:\\[\s\S]|[^'\\])*'|"(?:\\[\s\S]|[^"\\])*\""""
_CHARACTER = r"\b0'\\?."
_LAYOUT = re.compile(rf"(?:\s+|{_COMMENT})*")

_DECLARATIONS = "dynamic|discontiguous|initialization|meta_predicate|multifile|table"
_RESPELL = re.compile(
    rf"""{_COMMENT}|{_CHARACTER}|=\.\.
    |(?P<quoted>{_QUOTED})
    |(?P<declaration>:-\s*(?:{_DECLARATIONS}))(?=\s)
    |\b(?P<function>[a-z]\w*)<(?P<variable>[A-Z_]\w*)>(?=\s*[,)])
    |(?P<fused>\?(?=:)|[-:;](?=\\\+)|(?:[-+*/>=^]|=<|::|(?<=[\w)])<)(?=-[\w(.])|\.(?=/\*)|:-(?=-)
        |(?<![\deE])-(?=[\d.]+\s*(?:\*\*|\^)))
    |(?P<fraction>(?<![\w)\].])(?=\.\d))""",
    re.VERBOSE,
)
_UNKNOWN_ESCAPE = re.compile(r"""\\(?:[abfnrtves0\\'"`\n]|x[0-9a-fA-F]+\\?|u[0-9a-fA-F]{4})|(\\)""")


def _edits(clause: str) -> Iterator[tuple[int, int, str]]:
    """Where to replace what by which text, from left to right."""
    declares = False
    for found in _RESPELL.finditer(clause):
        start, end = found.span()
        if found["quoted"]:
            for escape in _UNKNOWN_ESCAPE.finditer(clause, start, end):
                if escape[1]:
                    yield escape.start(), escape.start(), "\\"
        elif found["declaration"]:
            declares = True
            yield end, end, "(("
        elif found["function"]:
            yield start, end, f"'$aggregate'({found['function']},{found['variable']})"
        elif found["fused"]:
            yield end, end, " "
        elif found["fraction"] is not None:
            yield start, start, " 0"
    if declares and (stop := clause.rfind(".")) > 0:
        yield stop, stop, "))"


def respace(clause: str) -> str:
    """Spell a clause so that SWI-Prolog reads it as ProbLog does."""
    pieces, done = [], 0
    for start, end, text in _edits(clause):
        pieces += [clause[done:start], text]
        done = end
    return "".join([*pieces, clause[done:]])


def original_offset(clause: str, offset: int) -> int:
    """Where the character at an offset of the respaced clause came from."""
    for start, end, text in _edits(clause):
        if offset <= start:
            break
        offset = max(start, offset - len(text) + end - start)
    return min(offset, len(clause))


def clause_start(text: str, offset: int) -> int:
    layout = _LAYOUT.match(text, offset)
    return layout.end() if layout else offset


def line_at(text: str, offset: int) -> tuple[int, int, str]:
    """The number of the line, the column, and the line itself."""
    start = text.rfind("\n", 0, offset) + 1
    end = text.find("\n", offset)
    return (
        text.count("\n", 0, start) + 1,
        offset - start + 1,
        text[start : end if end >= 0 else None],
    )


_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT})|{_CHARACTER}|{_QUOTED}|\d+\.\d+|\w+|[-+*/\\^<>=~:.?@#&$]+|\S"""
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FOREIGN = {
    "curly_quote": re.compile("[\u2018\u2019\u201c\u201d]"),
    "unclosed_comment": re.compile(r"/\*"),
    "foreign_comment": re.compile(r"^(?://|#[ #a-zA-Z])", re.MULTILINE),
    "example_separator": re.compile(r"^---+[ \t]*$", re.MULTILINE),
    "percentage": re.compile(r"[\d.]+ ?% ?::"),
    "capital_name": re.compile(r"[A-Z]\w*\("),
    "double_comma": re.compile(r"(?:(?<=[,(])|(?<=, )),"),
    "last_comma": re.compile(r",\s*(?:\)|\.(?!\d))"),
    "foreign_operator": re.compile(
        r"(?:<=|!=|<>|&&|\|\||/\+|-:)(?![-<=>])|!(?=[a-z(])|(?<=[-,;] )~|[¬≠≤≥]"
    ),
}
_CONSTRAINT = re.compile(r"#[=<>\\]|\bins? +-?\w+\.\.")
_LAST_RESORTS = {
    "range": re.compile(r"\d+\.\.\d"),
    "joined_clauses": re.compile(r"(?<=[\w)])\.[\w?]"),
}
_WORD_OPERATORS = {"is", "mod", "rem", "div", "xor", "rdiv", "not", "in", "ins"}


def diagnose(clause: str, offset: int, complaint: str) -> tuple[str, int]:
    """The likely cause of the reader's complaint at an offset, and where that cause lies."""
    tokens = [token for token in _TOKEN.finditer(clause) if not token["comment"]]
    brackets: list[re.Match[str]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = token[0]
        if cause := _foreign(clause, token):
            return cause, token.start()
        if text in ("'", '"') or (text[0] in "'\"" and "\n" in text and len(text) > 1):
            return "unclosed_quote", token.start()
        if before and _ends_term(before[0]) and _starts_term(text):
            gap = clause[before.end() : token.start()]
            if "\n" in gap and brackets and text != "(" and _opens_line(clause, token):
                return "unclosed_bracket", brackets[-1].start()
            if not brackets and ("\n" in gap or (gap and before[0] == ")")):
                return "missing_full_stop", before.end()
            if gap and text == "(":
                return "blank_before_bracket", before.end()
            if gap and text in ("and", "or", "if"):
                return "word_operator", token.start()
            if gap:
                return "operator_expected", token.start()
        if text in _CLOSERS:
            brackets.append(token)
        elif text in _CLOSERS.values():
            if not brackets:
                return "unopened_bracket", token.start()
            opener = brackets.pop()
            if _CLOSERS[opener[0]] != text:
                return "unclosed_bracket", opener.start()
    if brackets:
        return "unclosed_bracket", brackets[-1].start()
    if comma := re.search(r"\d,\d+\s*::", clause):
        return "decimal_comma", comma.start() + 1
    if heads := re.search(r"::[^;:]*(,)\s*[\d./]+\s*::", clause):
        return "comma_between_heads", heads.start(1)
    if complaint == "end_of_file" and tokens:
        return "missing_full_stop", tokens[-1].end()
    if constraint := _CONSTRAINT.search(clause, max(0, offset - 1), offset + 40):
        return "constraint_operator", constraint.start()
    for cause, pattern in _LAST_RESORTS.items():
        if found := next(filter(None, (pattern.match(clause, t.start()) for t in tokens)), None):
            return cause, found.start()
    return "unknown", max(offset, clause_start(clause, 0))


def _foreign(clause: str, token: re.Match[str]) -> str | None:
    """What is wrong with a token that has no place in Prolog."""
    for cause, pattern in _FOREIGN.items():
        if pattern.match(clause, token.start()):
            return cause
    if not token[0].isprintable() and len(token[0]) == 1:
        return "invisible_character"
    return None


def _ends_term(token: str) -> bool:
    return token not in _WORD_OPERATORS and (token[-1].isalnum() or token[-1] in "_)]}'\"!")


def _starts_term(token: str) -> bool:
    return token not in _WORD_OPERATORS and (token[0].isalnum() or token[0] in "_('\"?")


def _opens_line(clause: str, token: re.Match[str]) -> bool:
    return clause[token.start() - 1] == "\n"
