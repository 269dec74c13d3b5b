"""The text of a model, from a file in any format that can stand for one."""

import os

from hybrid.files import PathLike, read_text

NETWORK_SUFFIXES = (".net", ".bif", ".xdsl")


def read_model(path: PathLike) -> str:
    text, name = read_text(path), os.fspath(path)
    if name.lower().endswith(NETWORK_SUFFIXES):
        from hybrid.formats.agrum import read_nodes
        from hybrid.formats.network_source import network_source
        from hybrid.formats.xdsl import read_xdsl

        read = read_xdsl if name.lower().endswith(".xdsl") else read_nodes
        return "".join(network_source(read(text, name), name))
    return text
