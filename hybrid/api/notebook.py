"""The `%%hybrid` cell magic of IPython and Jupyter."""

from typing import Any

from hybrid.api.program import Program
from hybrid.errors import HybridError, InputError
from hybrid.tasks.marginals import Probabilities


def register(shell: Any) -> None:
    def hybrid(line: str, cell: str) -> Probabilities | None:
        """Run the cell as a model, and show its queries. `%%hybrid NAME` also keeps the Program."""
        name = line.strip()
        if name and not name.isidentifier():
            raise InputError(f"%%hybrid takes the name of a variable, not {name!r}")
        program = Program(cell)
        if name:
            shell.user_ns[name] = program
        return program.marginals() or None

    def without_traceback(_: Any, __: Any, error: HybridError, *___: Any, **____: Any) -> None:
        shell.showtraceback((type(error), error, None), exception_only=True)

    shell.register_magic_function(hybrid, magic_kind="cell")
    if not shell.custom_exceptions:
        shell.set_custom_exc((HybridError,), without_traceback)
