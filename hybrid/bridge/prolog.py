"""Starting SWI-Prolog, and making requests of prolog/hybrid/bridge.pl."""

import functools
import re
import sys
import threading
from pathlib import Path
from typing import Any

from hybrid import errors
from hybrid.errors import HybridError, InputError, InstallationError, ParseError, Position
from hybrid.job import Cancelled, checkpoint, current_job, memory_limit, warn

_PACKAGE = Path(__file__).parent.parent
_CHECKOUT = _PACKAGE.parent
PACK = _CHECKOUT if (_CHECKOUT / "prolog/hybrid/bridge.pl").exists() else _PACKAGE / "_prolog"
"""The directory that holds pack.pl and prolog/."""

MAX_STACK_BYTES = 3 << 30

_starting = threading.Lock()
_thread = threading.local()


@functools.cache
def _start() -> Any:
    try:
        import janus_swi as janus
    except ImportError as error:
        raise InstallationError(
            f"Hybrid needs SWI-Prolog 9.2 or later, and cannot load it ({error})",
            hint="install it (conda install -c conda-forge swi-prolog), then run "
            "`pip install --force-reinstall --no-cache-dir janus-swi`",
        ) from None
    if sys.getfilesystemencoding() == "utf-8":  # as it is in the C locale, where Prolog's is not
        janus.query_once(
            "current_prolog_flag(encoding, utf8) -> true"
            "; catch(setlocale(ctype, _, 'C.UTF-8'), error(_, _), true)"
        )
    loader = {"File": str(PACK / "prolog/hybrid/precompiled.pl")}
    janus.query_once("use_module(File, []), hybrid_precompiled:load_compiled(bridge)", loader)
    return janus


def janus() -> Any:
    with _starting:
        return _start()


def request(name: str, *arguments: Any) -> Any:
    """Run a clause of request/2. This must be done within a job."""
    job = current_job.get()
    if not hasattr(_thread, "engine"):
        janus().attach_engine()
        _thread.limit = -1
    if _thread.limit != (limit := job and job.memory_limit):  # the last job may have had another
        _thread.engine = _serve("prepare_thread", min(MAX_STACK_BYTES, memory_limit() // 2))
        _thread.limit = limit
    if job:
        job.interrupt = functools.partial(_serve_anywhere, "cancel", _thread.engine)
    checkpoint()
    return _serve(name, *arguments)


def load_module(file: str) -> None:
    """Load a module that adds requests. Its file is named from prolog/hybrid/."""
    request("load_module", file)


def locate(at: int) -> Position | None:
    """Where the clause with this number starts. Any thread may ask, in a job or not."""
    found = _serve_anywhere("position", at) if at else []
    return Position(*found[0]) if found else None


def release_thread() -> None:
    if hasattr(_thread, "engine"):
        janus().detach_engine()
        del _thread.engine


def _serve_anywhere(name: str, *arguments: Any) -> Any:
    """On a thread that has no engine, janus's apply_once crashes the process."""
    janus().attach_engine()
    try:
        return _serve(name, *arguments)
    finally:
        janus().detach_engine()


def _serve(name: str, *arguments: Any) -> Any:
    try:
        status, result = janus().apply_once("hybrid_bridge", "serve", name, list(arguments))
    except janus().PrologError as error:  # it holds a raw pointer, so it must not get out
        raise HybridError(f"Prolog failed: {error}") from None
    except SystemError:  # all that janus says of a lone surrogate
        if found := re.search(r"[^'\"]{0,40}\\ud[89a-f]..[^'\"]{0,40}", ascii(arguments)):
            raise InputError(f"{found[0]} is not valid Unicode text") from None
        raise
    if status == "ok":
        return result
    if status == "cancelled":
        raise Cancelled
    first, *others = map(explained, result)
    if isinstance(first, ParseError):
        first.others = tuple(other for other in others if isinstance(other, ParseError))
    raise first


def warn_of(explanation: tuple[str, str, list[Any], str]) -> None:
    (warn if current_job.get() else print_warning)(str(explained(explanation)))


def print_warning(message: str) -> None:
    """Where Prolog is the host, warnings are its messages."""
    _serve_anywhere("print_warning", message)


def explained(explanation: tuple[str, str, list[Any], str]) -> HybridError:
    """The error for an explanation from prolog/hybrid/messages.pl."""
    name, message, positions, hint = explanation
    kind = getattr(errors, name)
    if not issubclass(kind, HybridError):
        kind = HybridError
    error: HybridError = kind(message, [Position(*place) for place in positions], hint)
    return error
