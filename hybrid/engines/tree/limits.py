"""What the junction tree refuses."""

from hybrid.errors import LimitError
from hybrid.job import advice, memory_limit


class NeedsDiagram(Exception):
    """Signed tables cannot give this answer, but the BDD engine can. It says why."""


class Underflow(Exception):
    """A table spans more orders of magnitude than floats can multiply."""


SMALLEST_CELL = 1e-140
"""Products of two such cells are still far from the end of the floats' range."""


def require_memory(needed: float) -> None:
    limit = memory_limit()
    if needed > limit:
        gigabytes = f"{needed / 1e9:.3g} GB" if needed < 1e18 else "over a billion GB"
        raise LimitError(
            f"the junction tree needs {gigabytes}, and the memory limit is {limit / 1e9:.3g} GB",
            hint=advice(),
        )
