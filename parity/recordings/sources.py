"""The files that an answer came from, as a recording names them."""

import hashlib
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from parity.errors import ParityError
from parity.julia import projects
from parity.julia.answers import Origin, Versions
from parity.julia.digests import ABSENT, Digests, digest
from parity.paths import RECORDINGS_FOLDER, real_folder, relative

_MOST_LISTED = 40  # source files of developed packages


@dataclass(frozen=True)
class Sources:
    """All that a recording watches. Paths are relative to the folder of the test or script."""

    sources: dict[str, str]  # the digest of each file that Julia read, code or data
    depends: dict[str, str]  # and of each file that the user named
    absent: list[str] = field(default_factory=list)  # files that Julia looked for in vain
    caches: dict[str, str] = field(default_factory=dict)  # those that it then wrote
    variables: dict[str, str] = field(default_factory=dict)  # of the environment, by fingerprint
    folders: dict[str, list[str]] = field(default_factory=dict)  # those that it listed
    links: dict[str, str] = field(default_factory=dict)  # where a path led, through a symlink
    project: str | None = None
    developed: dict[str, str] = field(default_factory=dict)  # the folders of loaded packages
    installed: dict[str, str] = field(default_factory=dict)  # the versions of the others
    package_code: dict[str, str] = field(default_factory=dict)  # see `code_digest`; by package
    listings: dict[str, list[str]] = field(default_factory=dict)  # format 2's, of .jl files alone
    current_folder: str | None = None  # where a script ran, if it reads data

    @staticmethod
    def of(
        folder: Path, reference: Path | str, origin: Origin, depends: Iterable[Path]
    ) -> "Sources":
        """Return what to watch for an answer of this origin, in the names that a clone shares."""
        folder = real_folder(folder)
        named = {name: digest(folder / name) for name in file_names(depends, folder)}
        return replace(_sources_of(folder, reference, origin, Path.cwd()), depends=named)

    def joined(self, other: "Sources") -> "Sources":
        """Return what to watch for two answers of one function, which may read different files."""
        if other is self:
            return self
        folders = {
            place: sorted({*self.folders.get(place, ()), *other.folders.get(place, ())})
            for place in self.folders | other.folders
        }
        return replace(
            self,
            sources=self.sources | other.sources,
            absent=sorted({*self.absent, *other.absent}),
            caches=self.caches | other.caches,
            variables=self.variables | other.variables,
            folders=folders,
            links=self.links | other.links,
            project=self.project or other.project,
            developed=self.developed | other.developed,
            installed=self.installed | other.installed,
            package_code=self.package_code | other.package_code,
        )

    @property
    def data(self) -> dict[str, str]:
        """The digests of the files that are not Julia code."""
        read = {name: known for name, known in self.sources.items() if not name.endswith(".jl")}
        return read | self.depends


@lru_cache(maxsize=8)  # Julia's answers share one origin for as long as nothing changes
def _sources_of(folder: Path, reference: Path | str, origin: Origin, current: Path) -> Sources:
    home = repository_of(folder) or folder
    seen = _paths_to_watch(origin, [home, current.resolve()])
    files = {relative(path, folder): known for path, known in seen.items() if path.is_file()}
    own = [relative(reference, folder)] if isinstance(reference, Path) else []
    targets = {name: link_target(folder / name, folder) for name in sorted([*own, *files])}
    links = {name: target for name, target in targets.items() if target != name}
    developed, installed, project = {}, {}, origin.project
    if project:
        developed = select(origin.packages, developed_packages(project, folder, origin.versions))
        installed = select(origin.packages, projects.installed_in(project, origin.versions.version))
    # A project elsewhere on this machine is named only if it supplied some of the code.
    is_named = project and (developed or project.resolve().is_relative_to(home))
    code = {name: code_in(folder, place) for name, place in developed.items()}
    in_packages = {name for digests in code.values() for name in digests}
    if len(in_packages & files.keys()) <= _MOST_LISTED:
        code, in_packages = {}, set()
    # Each package's first file stays listed, which shows where the package came from.
    entries = (projects.entry_file(package, folder / place) for package, place in developed.items())
    unlisted = in_packages - {*own, *(relative(entry, folder) for entry in entries)}
    return Sources(
        sources={name: files[name] for name in sorted(files.keys() - unlisted)},
        depends={},
        absent=sorted(relative(path, folder) for path in seen if seen[path] == ABSENT),
        caches={relative(file, folder): origin.caches[file] for file in sorted(origin.caches)},
        variables={
            name: variable_fingerprint(origin.variables[name]) for name in sorted(origin.variables)
        },
        folders={relative(path, folder): listing(path) for path in sorted(seen) if path.is_dir()},
        links=links,
        project=link_target(project, folder) if project and is_named else None,
        developed=developed,
        installed=installed,
        # With each file as Julia read it, should one have been edited since.
        package_code={
            package: code_digest({name: files.get(name, now) for name, now in digests.items()})
            for package, digests in code.items()
        },
    )


def code_in(folder: Path, place: str) -> dict[str, str]:
    """Return the digest of each Julia file in src/ of the package at `place`, by its name."""
    digests = {}
    for parent, _, names in os.walk(folder / place / "src"):
        start = relative(parent, folder)
        for name in names:
            if name.endswith(".jl") and not name.startswith("."):
                digests[f"{start}/{name}"] = digest(f"{parent}/{name}")
    return digests


def code_digest(digests: dict[str, str]) -> str:
    """Return one digest for all of a package's files, which may be too many to list."""
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:32]


def variable_fingerprint(value: str | None) -> str:
    """Return enough of a hash to notice a change, and too little to give a password away."""
    return "unset" if value is None else hashlib.sha256(os.fsencode(value)).hexdigest()[:4]


def _paths_to_watch(origin: Origin, homes: list[Path]) -> Digests:
    """Return the paths to watch. Beyond `homes`, only what Julia did read is the user's."""
    looked_for = {
        path: known
        for path, known in (origin.probed | origin.sources).items()
        if any(map(path.resolve().is_relative_to, homes)) and path.parent not in origin.sources
    }
    return looked_for | {path: known for path, known in origin.sources.items() if known != ABSENT}


def listing(folder: Path) -> list[str]:
    """Return the names in a folder, without hidden files, empty folders and what pytest leaves."""
    names = []
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name in (RECORDINGS_FOLDER, "__pycache__"):
            continue
        if not entry.is_dir() or any(entry.iterdir()):  # git keeps no empty folder
            names.append(entry.name)
    return sorted(names)


def select(names: Collection[str], by_name: dict[str, str]) -> dict[str, str]:
    """Return the entries with these names, in order."""
    return {name: by_name[name] for name in sorted(by_name) if name in names}


def link_target(path: Path, folder: Path) -> str:
    """Return where a path leads after its symlinks, relative to `folder`."""
    return relative(os.path.realpath(path), folder)


def developed_packages(project: Path, folder: Path, versions: Versions) -> dict[str, str]:
    """Return the folder of each package that the project loads from source."""
    places = projects.developed_in(project, versions.version)
    return {name: link_target(place, folder) for name, place in places.items()}


def file_names(files: Iterable[Path], folder: Path) -> list[str]:
    """Return the names under which the files are recorded. Each must exist."""
    files = list(files)
    for file in files:
        if not file.is_file():
            raise ParityError(f"{relative(file, Path.cwd())} is not a file")
    return sorted({link_target(file, folder) for file in files})


@cache
def repository_of(folder: Path) -> Path | None:
    """Return the root of the git repository that holds a folder, if there is one."""
    places = (folder, *folder.parents)
    return next((place for place in places if (place / ".git").exists()), None)
