"""Start child processes so that they can be stopped whole, talk to them, and say how they ended."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, Any

from parity.errors import ParityError, TimedOutError

TIMEOUT_VARIABLE = "PARITY_TIMEOUT"
DEFAULT_TIMEOUT = 600.0
_SECONDS_TO_EXIT = 2.0
_SECONDS_BETWEEN_POLLS = 0.05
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


class Worker:
    """A child that prints a line once it is ready, and then answers one request at a time.

    Requests and replies go through its standard input and output, as `write_message` frames them.
    A wait of over `seconds` raises TimedOutError, whose message names `what`.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._child = Child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self._process = self._child.process
        assert self._process.stdin
        assert self._process.stdout
        self._requests: IO[bytes] = self._process.stdin
        self._replies: IO[bytes] = self._process.stdout
        self._talker: threading.Thread | None = None
        self._is_stopped = False

    @property
    def ending(self) -> str:
        """How the process ended, such as "exited with status 3"."""
        return ending(self._process.returncode)

    def await_line(self, ready: bytes, what: str, seconds: float) -> bool:
        """Read up to the line `ready`, and return whether it came before the process ended."""
        line = self._wait_for(lambda: ready if ready in self._replies else None, what, seconds)
        return line is not None

    def exchange(self, request: bytes, what: str, seconds: float) -> bytes | None:
        """Send a request, and return the reply, or None if the process ends without one."""

        def talk() -> bytes | None:
            write_message(self._requests, request)
            return read_message(self._replies)

        return self._wait_for(talk, what, seconds)

    def let_exit(self) -> None:
        """End the requests, and give it time to flush its files and run its exit handlers."""
        with contextlib.suppress(OSError):
            self._requests.close()
        self._wait_for_exit(_SECONDS_TO_EXIT)

    def stop(self) -> None:
        """Kill the process and all that it started, and close its pipes."""
        if self._is_stopped:
            return
        self._child.stop()
        self._is_stopped = True
        if self._talker and self._talker.is_alive():
            self._talker.join(_SECONDS_TO_EXIT)
            if self._talker.is_alive():  # closing a pipe would wait for the thread that reads it
                return
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()

    def _wait_for(
        self, read: Callable[[], bytes | None], what: str, seconds: float
    ) -> bytes | None:
        """Return what `read` gives, or None once the process has ended without it."""
        replies: list[bytes] = []

        def listen() -> None:
            with contextlib.suppress(OSError, ValueError):  # the process has gone
                if reply := read():
                    replies.append(reply)

        # In a thread, because a pipe can't be read with a time-out on every platform.
        self._talker = threading.Thread(target=listen, daemon=True)
        self._talker.start()
        deadline = time.monotonic() + seconds
        while not replies:
            if self._process.poll() is not None:
                self.stop()  # a child of it may be keeping the pipe open
                break
            if time.monotonic() > deadline:
                raise TimedOutError(out_of_time(what, seconds))
            if self._talker.is_alive():
                self._talker.join(_SECONDS_BETWEEN_POLLS)
            elif not replies:
                self._wait_for_exit(_SECONDS_BETWEEN_POLLS)
        return replies[0] if replies else None

    def _wait_for_exit(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)


def write_message(pipe: IO[bytes], message: bytes) -> None:
    """Send a message after eight bytes that give its length, as the bridge does too."""
    pipe.writelines([len(message).to_bytes(8, "little"), message])
    pipe.flush()


def read_message(pipe: IO[bytes]) -> bytes | None:
    """Return the next message, or None if the pipe ends before it does."""
    size = int.from_bytes(pipe.read(8), "little")
    message = pipe.read(size)
    return message if size and len(message) == size else None


def ending(status: int) -> str:
    """Say how a process with this status ended, as a clause."""
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def excerpt(text: str, lines: int = 6) -> str:
    """Return the start of Julia's message, without its stack trace."""
    message = text.partition("\nStacktrace:")[0].strip()
    return "\n".join(line[:200] for line in message.splitlines()[:lines] if line.strip())
