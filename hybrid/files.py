"""Reading and writing the user's files."""

import os
from collections.abc import Iterable
from pathlib import Path

from hybrid.errors import FileError, InputError

type PathLike = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    try:
        return decode(Path(path).read_bytes(), os.fspath(path))
    except OSError as error:
        raise FileError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def decode(data: bytes, name: str) -> str:
    """The text of a file in any of the encodings that editors use, with plain line ends."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
    return plain_text(str(match))


def plain_text(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write the whole file, or leave it as it was."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if _is_stream(path):
            with open(path, "a", encoding="utf-8") as stream:
                stream.writelines(pieces)
            return
        try:
            with open(partial, "w", encoding="utf-8") as stream:
                stream.writelines(pieces)
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def _is_stream(path: PathLike) -> bool:
    """A pipe, a device, or an open descriptor, whatever file may be behind it."""
    named = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
    return named or (os.path.exists(path) and not os.path.isfile(path))


def written_twice(outputs: Iterable[str | None]) -> str | None:
    """An output that would replace an earlier one."""
    paths = [path for path in outputs if path and path != "-" and not _is_stream(path)]
    targets = list(map(os.path.realpath, paths))
    return next((path for n, path in enumerate(paths) if targets[n] in targets[:n]), None)


def overwritten(outputs: Iterable[str | None], inputs: Iterable[str]) -> str | None:
    """The first of the inputs that is the same file as one of the outputs."""
    targets = [path for path in outputs if path and os.path.isfile(path)]
    sources = filter(os.path.isfile, inputs)
    return next((s for s in sources if any(os.path.samefile(s, t) for t in targets)), None)
