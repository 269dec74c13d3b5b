"""Reading a network's text from left to right."""

import re
from unicodedata import normalize

from hybrid.formats.networks.declared import Declared

STRING = r'"(?:[^"\\]|\\.)*+"'
_C_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|(?P<unclosed>\Z))"
_BLANKS = re.compile(r"\s*")


class Scanner:
    def __init__(self, network: Declared, comment: str) -> None:
        """Outside strings, C's comments are skipped, and so is what matches `comment`."""
        self._network = network
        self._text = re.sub(rf"({STRING})|{_C_COMMENT}|{comment}", self._blanked, network.text)
        self._spellings: dict[str, str] = {}
        self.at = 0
        """Where the next token starts."""
        self.accept("")

    def accept(self, pattern: str) -> str | None:
        """Pass the text that matches, if it is next."""
        found = re.compile(pattern).match(self._text, self.at)
        if found is None:
            return None
        blanks = _BLANKS.match(self._text, found.end())
        self.at = (blanks or found).end()
        return found[0]

    def expect(self, pattern: str, what: str) -> str:
        found = self.accept(pattern)
        if found is not None:
            return found
        if self.has_ended():
            raise self._network.fault(f"it ends before {what}", len(self._text.rstrip()))
        raise self._network.fault(f"expected {what}", self.at)

    def expect_mark(self, mark: str) -> None:
        self.expect(re.escape(mark), f"`{mark}`")

    def has_ended(self) -> bool:
        return self.at == len(self._text)

    def name(self, token: str) -> str:
        """Without quotes, and with its accents encoded as where it first stood."""
        name = token[1:-1] if token.startswith('"') else token
        return self._spellings.setdefault(normalize("NFC", name), name)

    def _blanked(self, found: re.Match[str]) -> str:
        if found["unclosed"] is not None:
            raise self._network.fault("this comment is not closed", found.start())
        return found[1] or " " * len(found[0])
