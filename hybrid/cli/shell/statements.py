"""Cutting text into statements, each of which ends in a full stop."""

import codecs
import re
import sys
from collections.abc import Iterator

from hybrid import files
from hybrid.bridge.spelling import clause_start

# A quote that is left open on its line is an ordinary character, so that the reader can name it.
_TOKENS = re.compile(
    r"""%.*|/\*[\s\S]*?(?:\*/|\Z)|\b0'\\?.|'(?:\\[\s\S]|[^'\\\n])*'|"(?:\\[\s\S]|[^"\\\n])*"
    |=\.\.|(?P<stop>\.(?=\s|%|\Z))""",
    re.VERBOSE,
)


def split_statements(text: str) -> tuple[list[str], str]:
    """The whole statements without the comments between them, and what follows the last."""
    statements, start = [], 0
    for token in _TOKENS.finditer(text):
        if token["stop"]:
            statements.append(text[clause_start(text, start) : token.end()])
            start = token.end()
    return statements, text[clause_start(text, start) :]


def piped_statements() -> Iterator[str]:
    """Each comes as soon as its line does. The last needs no full stop."""
    rest = ""
    for line in sys.stdin.buffer:
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            line += sys.stdin.buffer.read()  # bytes do not tell where its lines end
        text = files.decode(line, "standard input")
        rest += text
        if "." in text:
            statements, rest = split_statements(rest)
            yield from statements
    if rest := split_statements(rest)[1]:
        yield f"{rest}\n."
