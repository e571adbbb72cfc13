"""Call Julia functions in a process of their own, so that nothing they do can take ours down."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Literal, Self

from parity.errors import JuliaError
from parity.julia import installation, processes, wire
from parity.julia.answers import Answer, Digests, are_current, digest, origin_of
from parity.julia.hosts import Host
from parity.values import Record, argument_names, codec

Widen = Literal["nothing", "floats", "numbers"]

STARTUP_TIMEOUT = 1_800.0  # a first start precompiles packages
_READY = b"parity bridge ready\n"


class Julia:
    """Starts at the first call, and again after a crash. Close it, or use it in `with`."""

    def __init__(self, find_host: Callable[[], Host]) -> None:
        self._find_host = find_host
        self._host: Host | JuliaError | None = None
        self._bridge: _Bridge | None = None

    def start(self) -> "_Bridge":
        """Begin the start-up without waiting for it."""
        if self._host is None:
            try:
                self._host = self._find_host()
            except JuliaError as error:
                self._host = error  # don't try an install for every test
        if isinstance(self._host, JuliaError):
            raise self._host
        self._bridge = self._bridge or _Bridge(self._host)
        return self._bridge

    def call(
        self, path: Path, function: str, args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None, *, widen: Widen = "nothing",
        depends: Sequence[Path] = (),
    ) -> Answer:  # fmt: skip
        """Call a function of a source file on plain values."""
        if not path.is_file():
            raise JuliaError(f"there is no Julia file {path}")
        path, kwargs, seconds = path.resolve(), Record(kwargs or {}), processes.timeout()
        if self._bridge and not are_current(self._bridge.shared):
            self.close()  # a package, or code in Main, can't be unloaded
        bridge = self.start()
        loaded, folder = bridge.loaded.pop(path, None), Path.cwd()
        # A file may read its data when it loads.
        data = (folder, {file: digest(file) for file in depends if file.is_file()})
        request = {
            "path": str(path),
            "function": function,
            "folder": str(folder),
            "reload": loaded is None or not are_current(loaded) or bridge.data[path] != data,
            "args": codec.encode(tuple(args), for_julia=True),
            "kwargs": codec.encode(kwargs, for_julia=True),
            "widen": widen,
        }
        try:
            reply = bridge.exchange(request, seconds)
            origin = origin_of(
                reply["provenance"], bridge.host.options, bridge.shared | (loaded or {})
            )
        except BaseException:  # Ctrl-C too: Julia may be anywhere in its work
            self.close()
            raise
        shared = set(map(Path, reply["provenance"]["shared"]))
        bridge.shared = {file: known for file, known in origin.sources.items() if file in shared}
        if "error" in reply:
            place = f" at {reply['place']}" if reply["place"] else ""
            raise _error(f"Julia failed in {path.name}:{function}{place}", reply["error"])
        bridge.loaded[path], bridge.data[path] = origin.sources, data
        names = argument_names(args, kwargs)
        try:
            changed = {names[position]: codec.decode(tree) for position, tree in reply["changed"]}
            return Answer(codec.decode(reply["value"]), origin, changed)
        except ValueError as error:
            raise JuliaError(f"the result of {path.name}:{function} holds {error}") from None

    def close(self) -> None:
        if self._bridge:
            self._bridge.stop()
        self._bridge = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Bridge:
    """One running Julia, and the code that it has loaded."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.loaded: dict[Path, Digests] = {}
        self.data: dict[Path, tuple[Path, Digests]] = {}
        self.shared: Digests = {}
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by stop()
        self._is_ready = False
        pipe, variables = subprocess.PIPE, os.environ | host.variables
        self._child = processes.Child(
            host.command, stdin=pipe, stdout=pipe, stderr=self._log, env=variables
        )
        assert self._child.process.stdin
        assert self._child.process.stdout
        self._requests: IO[bytes] = self._child.process.stdin
        self._replies: IO[bytes] = self._child.process.stdout

    def exchange(self, request: dict[str, Any], seconds: float) -> Any:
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
        sys.stderr.write(self._take_output())
        return wire.unpack(reply)

    def stop(self) -> None:
        self._child.stop()
        for file in (self._requests, self._replies, self._log):
            with contextlib.suppress(OSError):
                file.close()

    def _wait_for(self, read: Callable[[], bytes | None], seconds: float, when: str) -> bytes:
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
        raise _error(f"Julia {processes.ending(self._child.process.returncode)} {when}", output)

    def _take_output(self) -> str:
        self._log.seek(0)
        output = self._log.read()
        self._log.seek(0)  # Julia shares this position
        self._log.truncate()
        return output.decode(errors="replace")


def _error(what: str, output: str) -> JuliaError:
    return JuliaError(": ".join(filter(None, [what, installation.explained(output)])))
