"""Results as ProbLog prints them."""

from collections.abc import Mapping


def table(values: Mapping[str, float | str]) -> str:
    """ProbLog's table: sorted as text, with the atoms aligned to the right."""
    width = max(map(len, values), default=0)
    cells = ((atom, v if isinstance(v, str) else f"{v:<10.8g}") for atom, v in values.items())
    return "\n".join(f"{atom:>{width}}:\t{cell}" for atom, cell in sorted(cells)) + "\n"
