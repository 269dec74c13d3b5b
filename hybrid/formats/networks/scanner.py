"""Reading a network's text from left to right."""

import re

from hybrid.formats.networks.declared import Declared

STRING = r'"(?:[^"\\]|\\.)*+"'
_BLANKS = re.compile(r"\s*")


class Scanner:
    def __init__(self, network: Declared, comment: str) -> None:
        """What matches `comment` outside a string is skipped."""
        self._network = network
        self._text = re.sub(
            rf"({STRING})|{comment}", lambda found: found[1] or " " * len(found[0]), network.text
        )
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


def unquoted(token: str) -> str:
    return token[1:-1] if token.startswith('"') else token
