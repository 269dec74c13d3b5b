"""Running a Python file that a trusted model uses."""

import builtins
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from hybrid.bridge.functions import Function, blaming
from hybrid.errors import InputError
from hybrid.extern import decorators, logic


def load_module(path: str) -> list[tuple[str, int, Function]]:
    """The predicates that the file exports."""
    try:
        source = Path(path).read_bytes()  # Python has its own rules for the encoding
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    module = ModuleType(f"{__name__}.{Path(path).stem}")
    vars(module).update(__file__=path, __builtins__={**vars(builtins), "__import__": _import})
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    with decorators.collecting() as exported, blaming(path, path):
        exec(compile(source, path, "exec"), vars(module))
    return [function.entry() for function in exported]


def _stand_in(name: str, *sources: ModuleType, **members: Any) -> ModuleType:
    module = ModuleType(name)
    for source in sources:
        vars(module).update({member: getattr(source, member) for member in source.__all__})
    vars(module).update(members)
    return module


_ERRORS = dict.fromkeys(["ProbLogError", "GroundingError", "UserError", "InvalidValue"], ValueError)
_PARTS = {
    "extern": _stand_in("problog.extern", decorators, logic),
    "logic": _stand_in("problog.logic", logic),
    "engine_unify": _stand_in("problog.engine_unify", UnifyError=decorators.UnifyError),
    "errors": _stand_in("problog.errors", **_ERRORS),
}
_PROBLOG = _stand_in("problog", **_PARTS)


def _import(
    name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    """Only this file sees our stand-in for ProbLog, so the real one can share the process."""
    package, _, part = name.partition(".")
    if level or package != "problog":
        return builtins.__import__(name, scope, local, fromlist, level)
    if part and part not in _PARTS:
        offered = ", ".join(f"problog.{known}" for known in _PARTS)
        raise ImportError(f"Hybrid stands in for {offered}, but not for {name}")
    return _PARTS[part] if part and fromlist else _PROBLOG
