"""Collect the files that a script writes, and never one that was there before."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from parity.errors import ParityError
from parity.julia.scripts import MOST_PRINTED_BYTES


@contextlib.contextmanager
def written_by(script: Path, files: Sequence[Path]) -> Iterator[dict[Path, str]]:
    """Their text, once the block has run the script. Then each is again as it was before."""
    texts: dict[Path, str] = {}
    with contextlib.ExitStack() as stack:
        for file in files:
            stack.enter_context(_set_aside(file.resolve()))
        yield texts
        texts.update((file, _text(file, script)) for file in files)


@contextlib.contextmanager
def _set_aside(file: Path) -> Iterator[None]:
    earlier = None
    if file.is_file():
        earlier = file.replace(file.with_name(f"{file.name}.{os.getpid()}.earlier"))
    elif file.exists():
        raise ParityError(f"--output names {file}, which is not a file")
    try:
        yield
    finally:
        if earlier:
            earlier.replace(file)
        else:
            file.unlink(missing_ok=True)


def _text(file: Path, script: Path) -> str:
    if not file.is_file():
        raise ParityError(f"{script} did not write {file}")
    if file.stat().st_size > MOST_PRINTED_BYTES:
        raise ParityError(f"{file} is larger than the limit of {MOST_PRINTED_BYTES >> 20} MiB")
    if b"\0" in (data := file.read_bytes()):
        raise ParityError(f"{script} wrote {file}, but not as UTF-8 text, which --output compares")
    return data.decode("utf-8-sig", errors="backslashreplace")
