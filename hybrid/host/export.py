from typing import Any

from hybrid.formats import export
from hybrid.host import run_task


def ground_text(data: Any, format: export.GroundFormat, break_cycles: str) -> str:
    return run_task(data, lambda found: export.ground_text(found, format, break_cycles == "true"))


def network_text(data: Any, format: export.NetworkFormat) -> str:
    return run_task(data, lambda found: export.bayesian_network(found).text(format))


def worlds(data: Any) -> tuple[list[str], list[tuple[float, list[int]]]]:
    """The atoms, and for each world its probability and the numbers of its true atoms, from 1."""
    from hybrid.tasks.worlds import possible_worlds

    found = run_task(data, possible_worlds)
    numbers = {atom: number for number, atom in enumerate(found.atoms, 1)}
    return list(found.atoms), [(p, [numbers[atom] for atom in true]) for true, p in found]
