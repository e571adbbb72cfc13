"""Run altered Python code in a copy of this process, where it can spoil nothing."""

import contextlib
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn, TypeVar

Found = TypeVar("Found")

_MOST_NEW_BYTES = 2**32
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR
_OUTWARD_EVENTS = frozenset(
    {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink"}
    | {"os.system", "os.exec", "os.fork", "os.posix_spawn", "os.kill", "subprocess.Popen"}
    | {"socket.connect", "socket.sendto", "sqlite3.connect"}
)


class OutOfTime(BaseException):
    """A run has passed its time limit. The user's `except Exception` must not catch this."""


def gather(work: Callable[[], Iterator[Found]], seconds: float) -> list[Found]:
    """Return what `work` yields in a forked process, until it ends, fails or runs out of time.

    That process can't write files, start programs or open connections. Windows can't fork, so
    there the list is empty.
    """
    if "fork" not in multiprocessing.get_all_start_methods():
        return []
    deadline = time.monotonic() + seconds
    receiver, sender = multiprocessing.Pipe(duplex=False)
    # A lock that another thread holds would hang the copy, and the deadline covers that.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        _work_and_exit(work, sender)
    sender.close()
    found = []
    try:
        with receiver, contextlib.suppress(EOFError):
            while receiver.poll(max(deadline - time.monotonic(), 0)):
                found.append(receiver.recv())
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return found


@contextlib.contextmanager
def processor_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in a block that uses more than so much processor time."""

    def interrupt(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _work_and_exit(work: Callable[[], Iterator[Any]], sender: Connection) -> NoReturn:
    try:
        _confine()
        for found in work():
            sender.send(found)
    finally:
        os._exit(0)


def _confine() -> None:
    """Silence this process, bound its memory, and keep it from changing anything outside it."""
    import resource

    sys.stdout = sys.stderr = nowhere = Path(os.devnull).open("r+")  # noqa: SIM115 - for good
    for descriptor in (0, 1, 2):
        os.dup2(nowhere.fileno(), descriptor)
    warnings.simplefilter("ignore")
    sys.settrace(None)
    with contextlib.suppress(OSError, ValueError):  # only Linux says how much is in use
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limit = pages * resource.getpagesize() + _MOST_NEW_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    sys.addaudithook(_refuse_outward_event)


def _refuse_outward_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _OUTWARD_EVENTS or (event == "open" and arguments[2] & _WRITING_FLAGS):
        raise PermissionError(f"{event} is not allowed in an experiment")
