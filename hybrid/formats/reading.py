"""The text of a model, from a file in any format that can stand for one."""

import os

from hybrid.files import PathLike, read_text

NETWORK_SUFFIXES = (".net", ".bif", ".xdsl")


def read_model(path: PathLike) -> str:
    text, name = read_text(path), os.fspath(path)
    if name.lower().endswith(NETWORK_SUFFIXES):
        from hybrid.formats.networks import network_model

        return network_model(text, name)
    return text
