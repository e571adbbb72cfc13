"""Start child processes so that they can be stopped whole, and say how they ended."""

import contextlib
import math
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from parity.errors import ParityError

TIMEOUT_VARIABLE = "PARITY_TIMEOUT"
DEFAULT_TIMEOUT = 600.0


def timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return min(float(text), 1e6)
    raise ParityError(f"{TIMEOUT_VARIABLE} must be a number of seconds, but it is {text!r}")


def out_of_time(what: str, seconds: float) -> str:
    return f"{what} was stopped after {seconds:g} s; set {TIMEOUT_VARIABLE} to allow more"


def start(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    # In a session of its own, Ctrl-C reaches only us, and `stop` reaches its children too.
    return subprocess.Popen(command, start_new_session=True, **options)


def stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def ending(status: int) -> str:
    return (
        f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
    )


def excerpt(text: str, lines: int = 6) -> str:
    """The start of Julia's message, without its stack trace."""
    message = text.partition("\nStacktrace:")[0].strip()
    return "\n".join(line[:200] for line in message.splitlines()[:lines] if line.strip())
