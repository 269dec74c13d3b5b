from typing import Any

from hybrid.host import run_task
from hybrid.tasks.marginals import marginals


def probabilities(data: Any) -> list[float]:
    """The probability of each query root, in Prolog's order."""
    found = run_task(data, marginals)
    return [found[text] for text, *_ in data[1]]
