"""One running Julia, and the files that its packages and references were loaded from."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from parity.julia import projects
from parity.julia.answers import Origin, digests_of_stage, origin_of
from parity.julia.channel import Channel
from parity.julia.digests import Digests, are_current, digest
from parity.julia.hosts import Host
from parity.julia.lines import Outline, outlines_in


@dataclass(frozen=True)
class JuliaRequest:
    """All that is asked of Julia, apart from the arguments."""

    source: Path | str  # a file, or the name of a package
    function: str
    packages: list[str]  # that the arguments need
    folder: Path  # to run in
    depends: Sequence[Path]
    widen: str
    bits: int
    limits_of: str
    timed_calls: int
    is_traced: bool
    is_covered: bool
    seconds: float
    setup: str | None
    rename: dict[str, str]
    random: str | None
    runs: int

    @cached_property
    def source_name(self) -> str:
        """The file's absolute path, or the package's name."""
        return str(self.source.resolve() if isinstance(self.source, Path) else self.source)

    @property
    def covered(self) -> str | None:
        """The package to load with marks on its lines, "" for a file, or None for no marks."""
        if not self.is_covered:
            return None
        return "" if isinstance(self.source, Path) else self.source.partition(".")[0]

    @cached_property
    def key(self) -> str:
        """What requests share if they can use the same loaded reference."""
        return repr((self.source_name, self.packages, str(self.folder)))


class Reply(NamedTuple):
    """What one Julia said to one request."""

    answers: list[dict[str, Any]]  # to the first calls, or to all
    error: dict[str, Any] | None  # one that is not the function's own
    origin: Origin
    printed: str
    outlines: dict[Path, Outline]  # of the reference's files, if the request is covered


class Instance:
    """One Julia process, which knows when edits have outdated what it has loaded."""

    def __init__(self, host: Host, folder: Path, covered: str | None = None) -> None:
        self.covered = covered  # it takes only the requests that have the same
        self.package_count = 0
        self.is_spent = False  # it would decline every request
        self._options = host.options
        self._started = time.time()
        self._channel = Channel(host, folder)
        self._references: dict[str, Digests | None] = {}  # by key; None if it must load again
        self._shared: Digests = {}  # what its packages were loaded from
        self._last_reply: dict[str, Any] = {}
        self._last_origin: Origin | None = None
        self._outlines: dict[Path, Outline] = {}
        self._project: Path | None = None
        self._project_files: Digests = {}

    def holds(self, request: JuliaRequest) -> bool:
        """Return whether it has answered for this reference before."""
        return request.key in self._references

    def forget_references(self) -> None:
        """Have each reference loaded again when it is next called."""
        self._references = dict.fromkeys(self._references)

    def is_outdated(self, request: JuliaRequest) -> bool:
        """Return whether its packages were loaded from anything that has changed since."""
        if self._project and _project_files(self._project) != self._project_files:
            return True
        # A package of the user's may have read one of these unseen, through C or a subprocess.
        edited = [file for file in request.depends if _changed_since(file, self._started)]
        return bool(edited and self._shared) or not are_current(self._shared)

    def ask(self, request: JuliaRequest, calls: list[Any]) -> Reply | None:
        """Make the calls, or return None if it can't stand in for a fresh Julia."""
        depends = {file: digest(file) for file in request.depends}
        loaded_from = self._references.pop(request.key, None)
        is_loaded = (
            loaded_from is not None
            and depends.keys() <= loaded_from.keys()
            and are_current(loaded_from)
        )
        message = {
            "key": request.key,
            "reload": not is_loaded,
            "source": request.source_name,
            "is_file": isinstance(request.source, Path),
            "packages": request.packages,
            "folder": str(request.folder),
            "function": request.function,
            "calls": calls,
            "widen": request.widen,
            "bits": request.bits,
            "limits_of": request.limits_of,
            "timed_calls": request.timed_calls,
            "is_traced": request.is_traced,
            "covered": request.covered,
            "setup": request.setup,
            "rename": request.rename,
            "random": request.random,
            "runs": request.runs,
        }
        reply, printed = self._channel.exchange(message, request.seconds)
        origin = self._origin_of(reply, loaded_from or {}, is_loaded=is_loaded)
        self.package_count, self.is_spent = len(origin.packages), reply["is_spent"]
        if origin.project and not self._project:
            self._project, self._project_files = origin.project, _project_files(origin.project)
        self._outlines |= outlines_in(reply["outlines"] or {})
        if "error" in reply:
            return Reply([], reply, origin, printed, {})
        if not reply["answers"]:
            return None
        earlier = loaded_from if loaded_from and is_loaded else {}
        loading = digests_of_stage(reply["loading"], origin)
        self._references[request.key] = earlier | depends | loading
        outlines = {path: self._outlines[path] for path in map(Path, reply["marked"] or ())}
        return Reply(reply["answers"], None, origin, printed, outlines)

    def _origin_of(self, reply: dict[str, Any], loaded_from: Digests, *, is_loaded: bool) -> Origin:
        """Return what the reply came from: the same object as last time, if nothing has changed."""
        # Julia leaves out its packages' files unless there are new ones, since there are hundreds.
        has_same_packages = reply["shared"] is None
        reply["shared"] = self._last_reply["shared"] if has_same_packages else reply["shared"]
        origin, provenance = self._last_origin, reply["provenance"]
        is_alike = has_same_packages and provenance == self._last_reply["provenance"]
        if origin and is_loaded and is_alike:
            watched = digests_of_stage(provenance["own"], origin) | origin.caches
            if are_current(watched):
                return origin
        origin = origin_of(reply, self._options, self._shared | loaded_from)
        self._shared = digests_of_stage(reply["shared"], origin)
        self._last_reply = {part: reply[part] for part in ("shared", "provenance")}
        self._last_origin = origin
        return origin

    def stop(self) -> None:
        """Kill the process."""
        self._channel.stop()


def _changed_since(file: Path, moment: float) -> bool:
    return file.exists() and max(file.stat().st_mtime, file.stat().st_ctime) > moment


def _project_files(project: Path) -> Digests:
    return {file: digest(file) for file in projects.files_of(project)}
