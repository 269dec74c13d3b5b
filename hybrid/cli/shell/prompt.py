"""The prompt: history, completion, and input that goes on until a full stop."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import completion_is_selected
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from hybrid.cli.shell.session import Session
from hybrid.cli.shell.statements import split_statements

MAX_COMPLETIONS = 200

_FILE_NAME = re.compile(r"(?:consult\(|^\s*\[)\s*'([^']*)$")
_WORD = re.compile(r"\b[a-z]\w*$")


def typed_statements(session: Session) -> Iterator[str]:
    prompt: PromptSession[str] = PromptSession(
        "?- ",
        multiline=True,
        prompt_continuation="|  ",
        history=_history(),
        completer=_Completer(session),
        complete_while_typing=False,
        key_bindings=_keys(),
    )
    while True:
        try:
            text = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        yield from split_statements(text)[0]


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~completion_is_selected)
    def submit_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if split_statements(buffer.text)[1]:
            buffer.newline()
        else:
            buffer.validate_and_handle()

    @keys.add("enter", filter=completion_is_selected)
    def take_completion(event: KeyPressEvent) -> None:
        event.current_buffer.complete_state = None

    return keys


def _history() -> History:
    """Kept between sessions if there is somewhere to keep it, for its owner's eyes only."""
    try:
        path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "hybrid"
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path / "history").touch(mode=0o600)
    except (OSError, RuntimeError):
        return InMemoryHistory()
    return FileHistory(path / "history")


class _Completer(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        before = document.text_before_cursor
        if name := _FILE_NAME.search(before):
            return PathCompleter(expanduser=True).get_completions(Document(name[1]), event)
        begun = word[0] if (word := _WORD.search(before)) else None
        known = sorted(w for w in self._session.words() if begun and w.startswith(begun))
        return [Completion(each, -len(begun or "")) for each in known[:MAX_COMPLETIONS]]
