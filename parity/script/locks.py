"""Let one run at a time use an output file.

The system holds each lock for as long as any process that inherited it lives. So a lock outlasts a
killed `parity` while its script still runs, and is never stale. The filelock package can't hand a
lock on in that way.
"""

import contextlib
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parity.errors import ParityError
from parity.julia import processes


class Lock(NamedTuple):
    """An open file on which we hold the system's exclusive lock."""

    path: Path
    descriptor: int

    @property
    def is_current(self) -> bool:
        """Whether its file is still at its path: a run deletes the file to release the lock."""
        try:
            return os.path.samestat(self.path.stat(), os.fstat(self.descriptor))
        except FileNotFoundError:
            return False

    def release(self) -> None:
        """Let the next run in, even if another process has inherited this lock."""
        with contextlib.suppress(OSError):  # Windows deletes no open file, and closing is enough
            if self.is_current:
                self.path.unlink()


def lock_output(file: Path, stack: contextlib.ExitStack) -> Iterator[Lock]:
    """Take each lock on `file` once it is free. Closing `stack` ends our own hold on them."""
    # One lock is in the temporary folder, since a script may create or delete the file's folder.
    # The other is beside the file, since other users and machines have other temporary folders.
    user = 0 if sys.platform == "win32" else os.getuid()
    key = hashlib.sha256(os.fsencode(file)).hexdigest()[:32]
    yield _wait_for(Path(tempfile.gettempdir(), f"parity-{user}-{key}.lock"), file, stack)
    if file.parent.is_dir():
        yield _wait_for(file.with_name(f".{file.name}.parity-lock"), file, stack)


def _wait_for(path: Path, file: Path, stack: contextlib.ExitStack) -> Lock:
    """Take the lock at `path` once it is free, or raise ParityError at the time limit."""
    seconds = processes.timeout()
    deadline, has_told = time.monotonic() + seconds, False
    while not (lock := _try_to_lock(path)):
        if time.monotonic() > deadline:
            raise ParityError(
                f"another run still uses {file} after {seconds:g} s; "
                f"set {processes.TIMEOUT_VARIABLE} to wait longer"
            )
        if not has_told:
            print(f"parity: waiting for another run that uses {file}", file=sys.stderr)
            has_told = True
        time.sleep(0.02)
    stack.callback(os.close, lock.descriptor)
    return lock


def _try_to_lock(path: Path) -> Lock | None:
    """Take the lock at `path`, or return None if another run holds it or has just deleted it."""
    lock = Lock(path, os.open(path, os.O_RDWR | os.O_CREAT, 0o666))
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        pass
    else:
        if lock.is_current:
            return lock
    os.close(lock.descriptor)
    return None
