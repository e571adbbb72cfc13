"""Fail the process if a user's function ends it, as Fortran's STOP does with status 0.

This is for a function that was handed to us as an object. It can't go to a child: a fresh import
would lose what the test has patched or set, and a fork lacks the threads of polars or Julia.
"""

import contextlib
import ctypes
import functools
import os
import platform
import sys
from collections.abc import Callable, Iterator

# Each is told the message before the process ends. pytest's plugin uses that to write its report.
listeners: list[Callable[[str], None]] = []


@contextlib.contextmanager
def failing_on_exit(what: str) -> Iterator[None]:
    """Within the block, end with status 1 and a message on C's `exit` or on `os._exit(0)`."""
    own_id, usual_exit, is_inside = os.getpid(), os._exit, True

    def fail() -> None:
        if not is_inside or os.getpid() != own_id:  # a forked child may end as it likes
            return
        message = f"exit was called during {what}, as by Fortran's STOP, and ended the process"
        try:
            for listener in listeners:
                listener(message)
            print(f"\nparity: {message}", file=sys.stderr, flush=True)
        finally:
            usual_exit(1)

    def checked_exit(status: int) -> None:
        if status == 0:
            fail()
        usual_exit(status)

    with _on_c_exit(fail):
        vars(os)["_exit"] = checked_exit
        try:
            yield
        finally:
            is_inside = False
            vars(os)["_exit"] = usual_exit


@contextlib.contextmanager
def _on_c_exit(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` if C's `exit` is called within the block, and also when the block ends."""
    # The handler must be taken back, or it would run after Python has shut down. musl can't do
    # that, and only glibc has been tried.
    if (libc := _glibc()) is None:
        yield
        return
    handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: action())
    libc["__cxa_atexit"](handler, None, handler)  # the last argument names it for removal
    try:
        yield
    finally:
        libc["__cxa_finalize"](handler)


@functools.cache
def _glibc() -> ctypes.CDLL | None:
    is_glibc = sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
    return ctypes.CDLL(None) if is_glibc else None
