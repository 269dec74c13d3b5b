"""The class that users meet."""

from hybrid.api.approximation import Approximation
from hybrid.api.explanation import Explanation
from hybrid.api.export import Export
from hybrid.api.facts import Facts
from hybrid.api.inference import Inference
from hybrid.api.learning import Learning
from hybrid.api.optimisation import Optimisation
from hybrid.api.predicates import Predicates


class Program(
    Inference, Optimisation, Approximation, Learning, Explanation, Export, Facts, Predicates
):
    """A ProbLog program. Any number can live in one process, and any thread may ask one."""
