"""`hybrid shell`: questions and clauses, typed or piped."""

import signal
import sys
from collections.abc import Iterator
from typing import NoReturn

from hybrid import __version__
from hybrid.cli.command import KnowledgeOption, Run, engine_named, mode
from hybrid.cli.shell.session import Halt, Session
from hybrid.cli.shell.statements import piped_statements
from hybrid.errors import HybridError


class _Terminated(BaseException):
    """Ends the shell, where Ctrl-C only returns to the prompt."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


@mode(together=True, needs_model=False)
def app(run: Run, knowledge: KnowledgeOption = "auto") -> Iterator[str]:
    """Consult the files, and then answer what is typed. -t limits each question."""
    signal.signal(signal.SIGTERM, _terminate)
    try:
        yield from _converse(Session(run.options, engine_named(knowledge)))
    except _Terminated:
        raise KeyboardInterrupt from None


def _converse(session: Session) -> Iterator[str]:
    terminal = session.options.terminal
    is_typed = sys.stdin.isatty()
    if is_typed:
        from hybrid.cli.shell.prompt import typed_statements

        terminal.say(f"% Hybrid {__version__}. Type `help.` to begin, and Ctrl-D to leave.")
    for statement in typed_statements(session) if is_typed else piped_statements():
        try:
            yield session.answer(statement)
            sys.stdout.flush()
        except HybridError as error:
            sys.stdout.flush()
            terminal.error(error)
        except KeyboardInterrupt:
            if not is_typed:
                raise
            terminal.say("\ninterrupted")
        except Halt:
            return
