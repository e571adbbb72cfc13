"""The Julias that `parity warm` keeps, and when one may no longer stand in for a fresh one."""

import contextlib
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from parity.errors import ParityError
from parity.julia.answers import Answer, Digests, digest
from parity.julia.hosts import Host
from parity.julia.leftovers import CleanJulia
from parity.julia.session import Arguments, Options


class Kept:
    def __init__(self, host: Host) -> None:
        self.host, self._program = host, _program_of(host)
        self._printed: list[str] = []
        self._julia = CleanJulia(lambda: host, self._printed.append)
        self._projects: dict[Path, Digests] = {}
        self.is_reusable = True

    def answer(
        self, source: Path | str, function: str, calls: Sequence[Arguments], options: Options
    ) -> tuple[list[Answer] | Exception, str]:
        """Or the error; and what Julia printed."""
        outcome: list[Answer] | Exception
        try:
            outcome = self._julia.call_each(source, function, calls, **options)
        except Exception as error:
            outcome = (
                error if isinstance(error, ParityError | OSError) else ParityError(repr(error))
            )
        project = self._julia.origin and self._julia.origin.project
        if project and project not in self._projects:
            self._projects[project] = _settings_in(project)
        printed, self._printed[:] = "".join(self._printed), []
        return outcome, printed

    def begin_run(self) -> None:
        """A package that changed is seen by the session. The rest is seen here."""
        program = _program_of(self.host)
        if program != self._program or any(
            _settings_in(each) != self._projects[each] for each in self._projects
        ):
            self._julia.close()
            self._program, self._projects = program, {}
        self._julia.drop_leftovers()
        self._julia.forget_modules()

    def abandon(self) -> None:
        self.is_reusable = False
        self._julia.close()


class Pool:
    def __init__(self) -> None:
        self._idle: list[Kept] = []
        self._every: set[Kept] = set()
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def lent(self, host: Host) -> Iterator[Kept]:
        with self._lock:
            kept = next((each for each in reversed(self._idle) if each.host == host), None)
            if kept:
                self._idle.remove(kept)
            self._every.add(kept := kept or Kept(host))
        kept.begin_run()
        try:
            yield kept
        finally:
            with self._lock:
                self._idle += [kept] * kept.is_reusable
                spent = self._idle[: -(os.cpu_count() or 1)] + [kept] * (not kept.is_reusable)
                self._idle = [each for each in self._idle if each not in spent]
                self._every -= set(spent)
            for each in spent:
                each.abandon()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for each in list(self._every):
            each.abandon()


def _program_of(host: Host) -> tuple[Path, int, int]:
    program = Path(shutil.which(host.command[0]) or host.command[0]).resolve()
    return program, program.stat().st_mtime_ns, program.stat().st_size


def _settings_in(project: Path) -> Digests:
    return {file: digest(file) for file in project.glob("*.toml")}
