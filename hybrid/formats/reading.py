"""The text of a model, from a file in any format that can stand for one."""

from hybrid.files import PathLike, read_text


def read_model(path: PathLike) -> str:
    return read_text(path)
