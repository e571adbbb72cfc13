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
# Its input ends when we do, however that happens. Julia in a loop would never notice by itself.
_GUARD = "import os, sys; os.read(0, 1); getattr(os, 'killpg', os.kill)(int(sys.argv[1]), 9)"


def timeout() -> float:
    """Return the seconds that one call or script may take."""
    text = os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_TIMEOUT
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return min(float(text), 1e6)
    raise ParityError(f"{TIMEOUT_VARIABLE} must be a number of seconds, but it is {text!r}")


def out_of_time(what: str, seconds: float) -> str:
    """Return the message for something that was stopped at the time-out."""
    return f"{what} was stopped after {seconds:g} s; set {TIMEOUT_VARIABLE} to allow more"


class Child:
    """A process that can be stopped with all its children, and that doesn't outlive ours."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        # In a session of its own, Ctrl-C reaches only us, and a kill reaches its children too.
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            command, start_new_session=True, **options
        )
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def stop(self) -> None:
        """Kill the process and all that it started, and wait for its end."""
        with self._guard:
            self._guard.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self.process.kill()
            else:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def ending(status: int) -> str:
    """Say how a process with this status ended, as a clause."""
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def excerpt(text: str, lines: int = 6) -> str:
    """Return the start of Julia's message, without its stack trace."""
    message = text.partition("\nStacktrace:")[0].strip()
    return "\n".join(line[:200] for line in message.splitlines()[:lines] if line.strip())
