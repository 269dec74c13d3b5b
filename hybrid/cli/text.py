"""The shapes of output that several modes print."""

from collections.abc import Mapping
from typing import Any

from hybrid.cli.command import Run


def table(values: Mapping[str, float | str]) -> str:
    """ProbLog's table: sorted as text, with the atoms aligned to the right."""
    width = max(map(len, values), default=0)
    cells = ((atom, v if isinstance(v, str) else f"{v:<10.8g}") for atom, v in values.items())
    return "\n".join(f"{atom:>{width}}:\t{cell}" for atom, cell in sorted(cells)) + "\n"


def headed(run: Run, text: str) -> str:
    """Say which file the text is for, if there are several."""
    return f"Results for {run.paths[0]}:\n{text}" if run.is_one_of_several else text


def json_line(run: Run, content: Mapping[str, Any]) -> str:
    import json

    file = {"file": run.paths[0]} if run.is_one_of_several else {}
    return json.dumps({**file, **content}, ensure_ascii=False, allow_nan=False) + "\n"
