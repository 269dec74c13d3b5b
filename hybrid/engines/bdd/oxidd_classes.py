"""OxiDD's classes, straight from its extension module.

The package around that module imports importlib.metadata and email to find its own version number,
which takes twenty times as long, and longer than most diagrams.
"""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["BDDFunction", "BDDManager", "DDMemoryError"]


def _import_alone(package: str, module: str) -> ModuleType:
    """A package's module, without running the package. A later `import` shares it."""
    name, parent = f"{package}.{module}", find_spec(package)
    spec = parent and PathFinder.find_spec(name, parent.submodule_search_locations)
    if name in sys.modules or not spec or not spec.loader:
        return import_module(name)
    loaded = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return sys.modules.setdefault(name, loaded)


if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager
    from oxidd.util import DDMemoryError
else:
    _extension = _import_alone("oxidd", "_oxidd")
    BDDFunction, BDDManager = _extension.BDDFunction, _extension.BDDManager
    DDMemoryError = _extension.DDMemoryError
