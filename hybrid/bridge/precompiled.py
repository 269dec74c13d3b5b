"""Loading our Prolog code from one precompiled file, which is kept as Python keeps its own."""

import os
import zlib
from pathlib import Path
from typing import Any

CACHE = Path(__file__).with_name("__pycache__")


def load(janus: Any, main: Path) -> None:
    """Load a module and all that it uses from beside it."""
    state = janus.query_once(
        "current_prolog_flag(version, Version),"
        "( current_module(hybrid_python) -> Loaded = yes ; Loaded = no )"
    )
    if state["Loaded"] == "no":  # else swipl is the host, and has most of it already
        cached = CACHE / f"prolog-{state['Version']}-{_fingerprint(main.parent):x}.qlf"
        if cached.exists():
            janus.query_once("load_files(File, [])", {"File": str(cached)})
        else:
            _compile(janus, main, cached)
    janus.query_once("use_module(File, [])", {"File": str(main)})


def _fingerprint(directory: Path) -> int:
    files = (os.path.join(root, name) for root, _, names in os.walk(directory) for name in names)
    stamps = sorted((path, os.stat(path).st_mtime_ns) for path in files if path.endswith(".pl"))
    return zlib.crc32(repr(stamps).encode())


def _compile(janus: Any, main: Path, cached: Path) -> None:
    """This loads the code too. Where nothing can be written, it does nothing."""
    stub = CACHE / f"compiling-{os.getpid()}.pl"
    try:
        CACHE.mkdir(exist_ok=True)
        stub.write_text(f":- encoding(utf8).\n:- use_module({quoted(str(main))}, []).\n", "utf-8")
        janus.query_once("qcompile(File, [include(user)])", {"File": str(stub)})
        for stale in CACHE.glob("prolog-*.qlf"):
            if stale != cached:
                stale.unlink(missing_ok=True)
        stub.with_suffix(".qlf").replace(cached)
    except (OSError, janus.PrologError):
        pass
    finally:
        if os.path.exists(stub):
            stub.unlink()


def quoted(text: str) -> str:
    """The Prolog atom with this text."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"
