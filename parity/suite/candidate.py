"""Run someone's function in a process of its own, and require its answer.

Whatever it prints, and however it ends, it can't change our report or our exit status.
"""

import contextlib
import json
import pickle
import subprocess
import sys
import threading
import time
from types import TracebackType
from typing import IO, Any, Self

from parity.errors import ParityError
from parity.julia import processes
from parity.suite.candidate_worker import READY
from parity.suite.replies import Died, Raised, RegressionCall, Reply

# It gets our search path, which pytest or the caller may have extended.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from parity.suite.candidate_worker import serve; serve()"
)
_LEAST_SECONDS_TO_LOAD = 60.0  # imports are slow on a busy machine, however quick the fits are
_SECONDS_TO_EXIT = 2.0
_SECONDS_BETWEEN_POLLS = 0.05


class TimedOutError(ParityError):
    """A candidate gave no answer within PARITY_TIMEOUT."""


class Candidate:
    """The function at an address, whose process lasts for a `with` block.

    If the process dies, the next call starts another.
    """

    def __init__(self, address: str) -> None:
        self.name = address
        self.address = address  # once it is loaded, this names its file where it can
        self.parameters: list[str] = []
        self._worker: _CandidateProcess | None = None

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if self._worker and error is None:
                self._worker.let_exit()
        finally:
            self._stop()

    def ask(self, call: RegressionCall) -> Reply:
        """Call the function on the data, and read its result."""
        worker = self._worker or self._start()
        try:
            reply = worker.exchange(tuple(call), self.name)
        except TimedOutError:
            self._stop()  # or a late reply would pass for that to the next request
            raise
        if reply is None:
            self._stop()
            return Died(f"{worker.ending} before it answered")
        if "raised" in reply:
            return Raised(reply["raised"], reply["may_be_refusal"])
        return dict(reply["fields"])

    def _start(self) -> "_CandidateProcess":
        """Start a process and load the function in it, or raise ParityError."""
        self._worker = worker = _CandidateProcess()
        try:
            loaded = worker.exchange(self.name, f"loading {self.name}")
            if loaded is None:
                raise ParityError(f"can't load {self.name}: it {worker.ending}")
            if "error" in loaded:
                raise ParityError(loaded["error"])
        except BaseException:
            self._stop()
            raise
        self.address, self.parameters = loaded["address"], loaded["parameters"]
        return worker

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None


class _CandidateProcess:
    """One process of `candidate_worker`, and the pipes to it."""

    def __init__(self) -> None:
        self._seconds = processes.timeout()
        self._child = processes.Child(
            [sys.executable, "-u", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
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
        return processes.ending(self._process.returncode)

    def exchange(self, request: object, what: str) -> dict[str, Any] | None:
        """Send a request, and return the reply, or None if the process ends without one.

        If time runs out, raise TimedOutError with a message that names `what`.
        """
        is_first = self._talker is None
        lines: list[bytes] = []

        def talk() -> None:
            with contextlib.suppress(OSError, ValueError):  # the process has gone
                pickle.dump(request, self._requests)
                self._requests.flush()
                if is_first and READY not in self._replies:  # this reads up to that line
                    return
                if (line := self._replies.readline()).endswith(b"\n"):
                    lines.append(line)

        # In a thread, because a pipe can't be read with a time-out on every platform.
        self._talker = threading.Thread(target=talk, daemon=True)
        self._talker.start()
        seconds = max(self._seconds, _LEAST_SECONDS_TO_LOAD) if is_first else self._seconds
        deadline = time.monotonic() + seconds
        while not lines:
            if self._process.poll() is not None:
                self.stop()  # a fork of it may be keeping the pipe open
                break
            if time.monotonic() > deadline:
                raise TimedOutError(processes.out_of_time(what, seconds))
            if self._talker.is_alive():
                self._talker.join(_SECONDS_BETWEEN_POLLS)
            else:
                self._wait_for_exit(_SECONDS_BETWEEN_POLLS)
        return dict(json.loads(lines[0])) if lines else None

    def let_exit(self) -> None:
        """Give it time to flush its files and run its exit handlers."""
        with contextlib.suppress(OSError):
            self._requests.close()
        self._wait_for_exit(_SECONDS_TO_EXIT)

    def stop(self) -> None:
        """End the process, and all that it started."""
        if self._is_stopped:
            return
        self._child.stop()
        self._is_stopped = True
        if self._talker:
            self._talker.join(_SECONDS_TO_EXIT)
            if self._talker.is_alive():  # closing a pipe would wait for the thread that reads it
                return
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()

    def _wait_for_exit(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
