"""One running Julia, and the pipes to its bridge."""

import contextlib
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from parity.errors import JuliaError
from parity.julia import installation, processes, wire
from parity.julia.hosts import Host

STARTUP_TIMEOUT = 1_800.0  # a first start precompiles packages
_READY = b"parity bridge ready\n"


class Channel:
    """Starts a Julia in `folder`, and exchanges requests and replies with its bridge."""

    def __init__(self, host: Host, folder: Path) -> None:
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by stop()
        self._is_ready = False
        variables = os.environ | host.variables if host.inherits else host.variables
        self._child = processes.Child(
            host.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=variables,
            cwd=folder,
        )
        assert self._child.process.stdin
        assert self._child.process.stdout
        self._requests: IO[bytes] = self._child.process.stdin
        self._replies: IO[bytes] = self._child.process.stdout

    def exchange(self, request: dict[str, Any], seconds: float) -> tuple[dict[str, Any], str]:
        """Send a request, and return the reply and what Julia printed meanwhile."""

        def await_start() -> bytes | None:
            return next((line for line in self._replies if line == _READY), None)

        def talk() -> bytes | None:
            self._requests.writelines([len(data).to_bytes(8, "little"), data])
            self._requests.flush()
            size = int.from_bytes(self._replies.read(8), "little")
            return reply if len(reply := self._replies.read(size)) == size else None

        data = wire.pack(request)
        if not self._is_ready:
            self._wait_for(await_start, max(seconds, STARTUP_TIMEOUT), "at its start")
            self._is_ready = True
        reply = self._wait_for(talk, seconds, f"in {request['function']}")
        return wire.unpack(reply), self._take_output()

    def stop(self) -> None:
        """Kill Julia and close its pipes."""
        self._child.stop()
        for file in (self._requests, self._replies, self._log):
            with contextlib.suppress(OSError):
                file.close()

    def _wait_for(self, read: Callable[[], bytes | None], seconds: float, when: str) -> bytes:
        """Return what `read` gives, or raise a `JuliaError` if Julia ends or runs out of time."""
        replies = []

        def listen() -> None:
            with contextlib.suppress(OSError, ValueError):
                replies.append(read())

        # In a thread, because a pipe can't be read with a time-out on every platform.
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        listener.join(seconds)
        if replies and replies[0]:
            return replies[0]
        if listener.is_alive():
            raise JuliaError(processes.out_of_time("Julia", seconds))
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.process.wait(5)
        self._child.stop()
        output = self._take_output()
        if output.startswith("Traceback"):  # from juliacall itself
            output = output.strip().splitlines()[-1]
        ending = f"Julia {processes.ending(self._child.process.returncode)} {when}"
        raise JuliaError(": ".join(filter(None, [ending, installation.explained(output)])))

    def _take_output(self) -> str:
        """Return what Julia has printed since this was last called."""
        self._log.seek(0)
        output = self._log.read()
        self._log.seek(0)  # Julia shares this position
        self._log.truncate()
        return output.decode(errors="replace")
