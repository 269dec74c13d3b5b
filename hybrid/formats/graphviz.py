"""Text for Graphviz's dot language, and pictures from its `dot` program."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress

from hybrid.errors import InstallationError, LimitError
from hybrid.job import checkpoint

# Graphviz reads backslash escapes and HTML entities in every label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_STRING = 2000  # some releases read no more than 16 kB between two quotes
_SECONDS_BETWEEN_CHECKPOINTS = 0.1


def quoted(text: str) -> str:
    """A dot string that a label shows as exactly this text."""
    shown = _NOT_IN_XML.sub("\ufffd", text)
    starts = range(0, max(1, len(shown)), _LONGEST_STRING)
    pieces = (shown[start : start + _LONGEST_STRING].translate(_ESCAPES) for start in starts)
    return " + ".join(f'"{piece}"' for piece in pieces)


def attributes(**values: str | float) -> str:
    """The bracketed list that follows a node or an edge, with each value quoted."""
    return f"[{', '.join(f'{name}={quoted(str(value))}' for name, value in values.items())}]"


def svg(dot_text: str) -> str:
    """The graph, laid out, as an SVG document. A job's timeout ends the layout too."""
    pipe = subprocess.PIPE
    with subprocess.Popen([_dot_program(), "-Tsvg"], stdin=pipe, stdout=pipe, stderr=pipe) as dot:
        try:
            picture, complaint = _finish(dot, dot_text.encode())
        finally:
            dot.kill()
    if dot.returncode:
        reason = complaint.decode(errors="replace").strip() or f"exit status {dot.returncode}"
        raise LimitError(
            f"Graphviz could not draw the graph: {reason}", hint="ask for the dot format instead"
        )
    return picture.decode()


def _finish(dot: "subprocess.Popen[bytes]", graph: bytes) -> tuple[bytes, bytes]:
    from concurrent.futures import ThreadPoolExecutor

    # A thread, because communicate() stops feeding its input once it has timed out.
    pool = ThreadPoolExecutor(1)
    output = pool.submit(dot.communicate, graph)
    pool.shutdown(wait=False)
    while not output.done():
        with suppress(TimeoutError):
            output.result(_SECONDS_BETWEEN_CHECKPOINTS)
        checkpoint()
    return output.result()


def _dot_program() -> str:
    """The environment's own `dot` is found even if the environment is not activated."""
    found = shutil.which("dot") or shutil.which("dot", path=os.path.join(sys.prefix, "bin"))
    if found is None:
        raise InstallationError(
            "drawing a picture needs Graphviz, and its `dot` program is not on the PATH",
            hint="install Graphviz, or ask for the dot format",
        )
    return found
