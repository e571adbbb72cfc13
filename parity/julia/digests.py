"""Know a file or a folder again, without reading one that can't have changed."""

import functools
import hashlib
import os
import stat
import time
from pathlib import Path

Digests = dict[Path, str]
ABSENT = "absent"
# A file's times are coarse, so a second edit this soon after the first might not move them.
_SETTLING_SECONDS = 2.0


def digest(path: Path | str) -> str:
    """Return the SHA-256 of a file or of a folder's names, or `ABSENT` if there is neither."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path takes longer to make than this call
    except OSError:
        return ABSENT
    if stat.S_ISDIR(status.st_mode):
        return hashlib.sha256(repr(sorted(Path(path).iterdir())).encode()).hexdigest()
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    if time.time() - max(status.st_mtime, status.st_ctime) < _SETTLING_SECONDS:
        return _read_digest(path)
    identity = (
        status.st_dev,
        status.st_ino,
        status.st_size,
        status.st_mtime_ns,
        status.st_ctime_ns,
    )
    return _remembered_digest(os.fspath(path), identity)


def are_current(digests: Digests) -> bool:
    """Return whether every path still has its digest."""
    return all(digest(path) == known for path, known in digests.items())


@functools.lru_cache(maxsize=20_000)
def _remembered_digest(file: str, identity: tuple[int, ...]) -> str:
    return _read_digest(file)


def _read_digest(file: Path | str) -> str:
    """Hash a file, with CRLF read as LF in text, so that a Windows checkout gives the same."""
    state = hashlib.sha256()
    with Path(file).open("rb") as stream:
        is_text = b"\0" not in stream.peek(8000)[:4096]
        while block := stream.read(2**20):
            block += stream.read(1) if block.endswith(b"\r") else b""
            state.update(block.replace(b"\r\n", b"\n") if is_text else block)
    return state.hexdigest()
