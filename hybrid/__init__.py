"""Hybrid: Prolog with probabilities.

>>> from hybrid import Program
>>> Program("0.3::cloudy. 0.8::rain :- cloudy.").probability("rain")
0.24

The words used throughout:

- a *choice* is a ground instance of a probabilistic clause. It has two or more *outcomes*;
- a *world* picks one outcome of each choice;
- an *atom* is a ground goal, or an outcome; a *literal* is an atom or its negation;
- the *ground program* gives each atom's one-step explanations, as a DNF of literals.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hybrid.errors import (
    FileError,
    HybridError,
    HybridWarning,
    ImpossibleEvidenceError,
    InputError,
    InstallationError,
    LimitError,
    ModelError,
    NegativeCycleError,
    ParseError,
    Position,
    TimeLimitError,
    UndefinedPredicateError,
    UntrustedError,
)
from hybrid.terms import String, Term, Variable

if TYPE_CHECKING:
    from hybrid.api.compiled import CompiledProgram
    from hybrid.api.learnt import Learnt
    from hybrid.api.program import Program
    from hybrid.formats.explanation.results import Explanations
    from hybrid.formats.export import BayesianNetwork
    from hybrid.tasks.intervals import Intervals
    from hybrid.tasks.marginals import Probabilities
    from hybrid.tasks.optimisation.results import Assignment, BestWorld, Strategy
    from hybrid.tasks.sampling.batches import Samples
    from hybrid.tasks.sampling.estimates import Estimates
    from hybrid.tasks.worlds import Worlds

__version__ = "0.1.0"
__all__ = [
    "Assignment",
    "BayesianNetwork",
    "BestWorld",
    "CompiledProgram",
    "Estimates",
    "Explanations",
    "FileError",
    "HybridError",
    "HybridWarning",
    "ImpossibleEvidenceError",
    "InputError",
    "InstallationError",
    "Intervals",
    "Learnt",
    "LimitError",
    "ModelError",
    "NegativeCycleError",
    "ParseError",
    "Position",
    "Probabilities",
    "Program",
    "Samples",
    "Strategy",
    "String",
    "Term",
    "TimeLimitError",
    "UndefinedPredicateError",
    "UntrustedError",
    "Variable",
    "Worlds",
]

# Each door loads only what it uses.
_LAZY = {
    "Assignment": "hybrid.tasks.optimisation.results",
    "BayesianNetwork": "hybrid.formats.export",
    "BestWorld": "hybrid.tasks.optimisation.results",
    "CompiledProgram": "hybrid.api.compiled",
    "Estimates": "hybrid.tasks.sampling.estimates",
    "Explanations": "hybrid.formats.explanation.results",
    "Intervals": "hybrid.tasks.intervals",
    "Learnt": "hybrid.api.learnt",
    "Probabilities": "hybrid.tasks.marginals",
    "Program": "hybrid.api.program",
    "Samples": "hybrid.tasks.sampling.batches",
    "Strategy": "hybrid.tasks.optimisation.results",
    "Worlds": "hybrid.tasks.worlds",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'hybrid' has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext hybrid` adds the `%%hybrid` cell magic."""
    import_module("hybrid.api.notebook").register(shell)
