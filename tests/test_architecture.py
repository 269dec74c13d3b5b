"""Imports run one way."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = [
    ["__main__"],
    ["cli", "torch"],
    ["api", "host"],
    ["formats", "extern"],
    ["tasks"],
    ["parallel"],
    ["processes"],
    ["bridge", "engines"],
    ["ground", "tables", "threads"],
    ["files", "job", "terms"],
    ["errors", "machine"],
]
"""Each part of hybrid/ imports only from itself and from the layers below."""
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def python_imports():
    for path in (ROOT / "hybrid").glob("**/*.py"):
        part = path.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def test_python_imports_run_downwards():
    upward = {
        (part, name)
        for part, name in python_imports()
        if part != "__init__" and name.startswith("hybrid.") and name != "hybrid.__version__"
        if (other := name.split(".")[1]) != part and DEPTH[other] <= DEPTH[part]
    }
    assert upward == set()


def test_each_library_has_one_home():
    homes = {"janus_swi": "bridge", "typer": "cli", "oxidd": "engines", "torch": "torch"}
    strays = {
        (part, name)
        for part, name in python_imports()
        if homes.get(name.split(".")[0], part) != part
    }
    assert strays == set()


def test_prolog_modules_import_in_no_circle():
    def imported(path):
        specs = re.findall(r"^:- (?:use_module|reexport)\('?([\w./]+)['),]", path.read_text(), re.M)
        return [(path.parent / f"{spec}.pl").resolve() for spec in specs]

    graph = {path.resolve(): imported(path) for path in ROOT.glob("prolog/**/*.pl")}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
