"""Call Julia functions in a worker process, so that nothing Julia does can take ours down."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from parity.errors import JuliaError, JuliaUnavailableError
from parity.julia import installation, processes
from parity.julia.answers import Answer, Versions, named_in
from parity.values import Record, codec

Widen = Literal["nothing", "floats", "numbers"]

STARTUP_TIMEOUT = 1_800.0  # a first start precompiles packages
_COMPILE = "PYTHON_JULIACALL_COMPILE"
_ABSENT_PACKAGE = re.compile(
    r"Package \w+ (?:\[[-\w]+\] )?(?:not found|is required but does not seem)"
)


class Julia:
    """Starts at the first call, and again after a crash. Close it, or use it in `with`."""

    def __init__(self, *, compile_mode: str | None = None, project: Path | None = None) -> None:
        self._compile = os.environ.get(_COMPILE) or compile_mode or "yes"
        self._project = project
        self._worker: _Worker | None = None
        self._unavailable: JuliaUnavailableError | None = None
        self._loaded: dict[Path, dict[Path, bytes]] = {}

    def start(self) -> None:
        """Begin the start-up without waiting for it."""
        if self._unavailable:
            raise self._unavailable
        if self._worker is None:
            try:
                self._worker = _Worker(self._environment())
            except JuliaUnavailableError as error:
                self._unavailable = error  # don't try an install for every test
                raise

    def call(
        self, path: Path, function: str, args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None, *, widen: Widen = "nothing",
    ) -> Answer:  # fmt: skip
        """Call a function of a source file on plain values."""
        path = path.resolve()
        if not path.is_file():
            raise JuliaError(f"there is no Julia file {path}")
        seen = self._loaded.get(path, {})
        reply = self._ask(
            {
                "path": str(path),
                "function": function,
                "reload": not seen
                or any(
                    not file.is_file() or file.read_bytes() != text for file, text in seen.items()
                ),
                "args": codec.encode(tuple(args), for_julia=True),
                "kwargs": codec.encode(Record(kwargs or {}), for_julia=True),
                "widen": widen,
            }
        )
        if "error" in reply:
            place = f" at {reply['place']}" if reply["place"] else ""
            raise _error(f"Julia failed in {path.name}:{function}{place}", reply["error"])
        files = [Path(file) for file in reply["files"]]
        self._loaded[path] = {file: file.read_bytes() for file in files}
        versions = Versions(
            reply["version"], named_in(files, reply["packages"]), {"compile": self._compile}
        )
        if self._project:  # its own package is source too
            files += sorted(self._project.resolve().glob("src/**/*.jl"))
        return Answer(codec.decode(reply["value"]), files, versions)

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, request: dict[str, Any]) -> Any:
        seconds = processes.timeout()
        self.start()
        assert self._worker
        try:
            return self._worker.exchange(request, seconds)
        except BaseException:  # Ctrl-C too: the worker may be anywhere in its work
            self.close()
            raise

    def _environment(self) -> dict[str, str]:
        found = installation.for_functions()
        return {
            **os.environ,
            installation.EXE: found.executable,
            installation.PROJECT: str(found.project),
            _COMPILE: self._compile,
            "PYTHON_JULIACALL_THREADS": "1",
            "PYTHON_JULIACALL_STARTUP_FILE": "no",
            "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",  # a stack overflow is then an error
            **({"PARITY_JULIA_PROJECT": str(self._project.resolve())} if self._project else {}),
        }


class _Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by stop()
        self._is_ready = False
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        pipe = subprocess.PIPE
        self._process = processes.start(
            command, stdin=pipe, stdout=pipe, stderr=self._log, env=environment
        )

    def exchange(self, request: dict[str, Any], seconds: float) -> Any:
        if not self._is_ready:
            self._is_ready = self._reply_to(None, max(seconds, STARTUP_TIMEOUT)) == "ready"
        reply = self._reply_to(request, seconds)
        sys.stderr.write(self._take_output())
        return reply

    def stop(self) -> None:
        processes.stop(self._process)
        for file in (self._process.stdin, self._process.stdout, self._log):
            with contextlib.suppress(OSError):
                assert file
                file.close()

    def _reply_to(self, request: dict[str, Any] | None, seconds: float) -> Any:
        replies = []

        def talk() -> None:
            assert self._process.stdin
            assert self._process.stdout
            with contextlib.suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
                if request:
                    pickle.dump(request, self._process.stdin)
                    self._process.stdin.flush()
                replies.append(pickle.load(self._process.stdout))

        # In a thread, because a pipe can't be read with a time-out on every platform.
        talker = threading.Thread(target=talk, daemon=True)
        talker.start()
        talker.join(seconds)
        if replies:
            return replies[0]
        if talker.is_alive():
            raise JuliaError(processes.out_of_time("Julia", seconds))
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        processes.stop(self._process)
        when = f"in {request['function']}" if request else "at its start"
        output = self._take_output()
        if output.startswith("Traceback"):  # from juliacall itself
            output = output.strip().splitlines()[-1]
        raise _error(f"Julia {processes.ending(self._process.returncode)} {when}", output)

    def _take_output(self) -> str:
        self._log.seek(0)
        output = self._log.read()
        self._log.seek(0)  # the worker shares this position
        self._log.truncate()
        return output.decode(errors="replace")


def _error(what: str, output: str) -> JuliaError:
    message = ": ".join(filter(None, [what, processes.excerpt(output)]))
    return JuliaUnavailableError(message) if _ABSENT_PACKAGE.search(output) else JuliaError(message)
