from typing import Any

from hybrid.ground.grounding import Grounding
from hybrid.host import run_task
from hybrid.tasks.marginals import Probabilities, marginals, subqueried


def probabilities(data: Any) -> list[float]:
    """The probability of each query root, in Prolog's order."""

    def task(grounding: Grounding) -> Probabilities:
        subqueried.get(set()).update(origin.clause for origin in grounding.origins)
        return marginals(grounding)

    found = run_task(data, task)
    return [found[text] for text, *_ in data[1]]
