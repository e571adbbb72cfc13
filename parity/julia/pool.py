"""The Julias that `parity warm` keeps, and lends to one pytest process at a time."""

import contextlib
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from parity.errors import ParityError
from parity.julia.answers import Answer
from parity.julia.hosts import Host
from parity.julia.session import Arguments, CallOptions, Julia

_SAY_WHICH = '--eval=print(Sys.BINDIR, " ", VERSION, " ", Base.GIT_VERSION_INFO.commit)'


class KeptJulia:
    """The Julias of one set-up."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.is_reusable = True
        self._program: object = None
        self._printed: list[str] = []
        self._julia = Julia(lambda: host, self._printed.append)

    def answer(
        self, source: Path | str, function: str, calls: Sequence[Arguments], options: CallOptions
    ) -> tuple[list[Answer] | Exception, str]:
        """Return the answers or the error, and what Julia printed."""
        outcome: list[Answer] | Exception
        try:
            outcome = self._julia.call_each(source, function, calls, **options)
        except Exception as error:
            outcome = (
                error if isinstance(error, ParityError | OSError) else ParityError(repr(error))
            )
        printed, self._printed[:] = "".join(self._printed), []
        return outcome, printed

    def begin_run(self, folder: Path) -> None:
        """Load each reference again, and start again if the command now leads to another Julia."""
        program = _program_of(self.host, folder)
        if program != self._program:
            self._julia.close()
            self._program = program
        self._julia.forget_references()

    def abandon(self) -> None:
        """Stop these Julias, and have the pool drop them."""
        self.is_reusable = False
        self._julia.close()


class Pool:
    """Keeps idle Julias for each set-up, at most one set for each processor."""

    def __init__(self) -> None:
        self._idle: list[KeptJulia] = []
        self._every: set[KeptJulia] = set()
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def lent(self, host: Host, folder: Path) -> Iterator[KeptJulia]:
        """Lend the Julias of this host for one run in `folder`, and take them back after it."""
        with self._lock:
            kept = next((idle for idle in reversed(self._idle) if idle.host == host), None)
            if kept:
                self._idle.remove(kept)
            self._every.add(kept := kept or KeptJulia(host))
        try:
            kept.begin_run(folder)
            yield kept
        finally:
            self._take_back(kept)

    def _take_back(self, kept: KeptJulia) -> None:
        """Keep them if they can be used again, and stop the oldest if too many are idle."""
        spent = []
        with self._lock:
            if kept.is_reusable:
                self._idle.append(kept)
            else:
                spent.append(kept)
            if len(self._idle) > (os.cpu_count() or 1):
                spent.append(self._idle.pop(0))
            self._every -= set(spent)
        for unwanted in spent:
            unwanted.abandon()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for kept in list(self._every):
            kept.abandon()


def _program_of(host: Host, folder: Path) -> object:
    """Start the command, and return which Julia answers. juliaup's launcher chooses each time."""
    launcher = Path(shutil.which(host.command[0]) or host.command[0]).resolve().stat()
    options = [word for word in host.command if not word.startswith(("--load", "--eval"))]
    started = subprocess.run(
        [*options, "--compile=min", _SAY_WHICH],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=folder,
        env=host.variables,
        check=False,
    )
    return launcher.st_mtime_ns, launcher.st_size, started.stdout
