"""What Prolog asks of Python, through prolog/hybrid/python.pl."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from hybrid.errors import HybridError
from hybrid.job import Cancelled

_HOMES = {
    "clause_start": "hybrid.bridge.spelling:clause_start",
    "closest": "hybrid.bridge.callbacks:closest",
    "diagnose": "hybrid.bridge.spelling:diagnose",
    "line_at": "hybrid.bridge.spelling:line_at",
    "original_offset": "hybrid.bridge.spelling:original_offset",
    "read_model": "hybrid.formats.reading:read_model",
    "respace": "hybrid.bridge.spelling:respace",
    "write": "hybrid.bridge.callbacks:write",
}


def dispatch(name: str, arguments: list[Any]) -> tuple[str, Any]:
    """Call a function by its name here, or as `module:function`. Only our own Prolog names one."""
    module, _, attribute = _HOMES.get(name, name).partition(":")
    function: Callable[..., Any] = getattr(import_module(module), attribute)
    try:
        return "ok", function(*arguments)
    except Cancelled:
        return "cancelled", []
    except HybridError as error:
        positions = [tuple(position) for position in error.positions]
        return "error", (type(error).__name__, error.message, positions, error.hint)


def closest(word: str, known: list[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(word, known, n=1, cutoff=0.74)


def write(text: str, stream: str) -> None:
    (sys.stderr if stream == "user_error" else sys.stdout).write(text)
