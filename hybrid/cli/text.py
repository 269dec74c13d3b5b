"""The shapes of output that several modes print."""

from collections.abc import Mapping
from typing import Any

from hybrid.cli.command import Run

SEPARATOR = "-" * 16 + "\n"
"""Between one world and the next."""


def headed(run: Run, text: str) -> str:
    """Say which file the text is for, if there are several."""
    return f"Results for {run.paths[0]}:\n{text}" if run.is_one_of_several else text


def json_line(run: Run, content: Mapping[str, Any]) -> str:
    import json

    file = {"file": run.paths[0]} if run.is_one_of_several else {}
    return json.dumps({**file, **content}, ensure_ascii=False, allow_nan=False) + "\n"


def warn_of_no_query(run: Run) -> None:
    run.options.terminal.say(
        f"warning: {', '.join(run.paths)} has no query\nhint: ask with `query(GOAL).`"
    )
