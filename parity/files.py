"""Writing files so that none is ever half written, or taken for the result of a later run."""

import os
from pathlib import Path

from parity.errors import ParityError

_PIECE_BYTES = 2**20
_SUFFIXES = {"html": (".html", ".htm"), "json": (".json",), "lcov": (".info", ".lcov")}


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file whole or not at all. One that holds this data already is left alone."""
    is_there = path.exists()
    if is_there and not path.is_file():  # renaming would replace a device or a pipe
        path.write_bytes(data)
        return
    if is_there and path.stat().st_size == len(data) and _starts_with(path, data):
        return
    target = path.resolve() if path.is_symlink() else path
    draft = Path(f"{target}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if is_there:  # syncing is slow, and only then can a power cut lose anything
                file.flush()
                os.fsync(file)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # not the draft's name
    finally:
        draft.unlink(missing_ok=True)


def _starts_with(path: Path, data: bytes) -> bool:
    """Return whether a file begins with the data. It may be large, so it is never read whole."""
    with path.open("rb") as file:
        starts = range(0, len(data), _PIECE_BYTES)
        pieces = (data[start : start + _PIECE_BYTES] for start in starts)
        return all(file.read(len(piece)) == piece for piece in pieces)


def clear_report(path: Path, kind: str, option: str) -> None:
    """Empty an earlier report, so that a run that dies early doesn't leave its verdict."""
    if path.is_file() and path.stat().st_size:
        if path.suffix.lower() not in _SUFFIXES[kind]:
            raise ParityError(f"{option} would overwrite {path.name}; end the name in .{kind}")
        path.write_bytes(b"")
