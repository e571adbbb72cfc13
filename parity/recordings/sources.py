"""The files that an answer came from, as a recording names them."""

import hashlib
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from parity.errors import ParityError
from parity.julia import projects
from parity.julia.answers import Origin, Versions
from parity.julia.digests import ABSENT, Digests, digest
from parity.paths import RECORDINGS_FOLDER, relative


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
    listings: dict[str, list[str]] = field(default_factory=dict)  # format 2's, of .jl files alone
    current_folder: str | None = None  # where a script ran, if it reads data

    @classmethod
    def of(
        cls, folder: Path, reference: Path | str, origin: Origin, depends: Iterable[Path]
    ) -> Self:
        """Return what to watch for an answer of this origin, in the names that a clone shares."""
        folder = folder.resolve()
        home = repository_of(folder) or folder
        seen = _paths_to_watch(origin, [home, Path.cwd().resolve()])
        files = {path: known for path, known in seen.items() if path.is_file()}
        links = {
            relative(file, folder): link_target(file, folder)
            for file in (reference, *files)
            if isinstance(file, Path) and relative(file, folder) != link_target(file, folder)
        }
        developed, installed, project = {}, {}, origin.project
        if project:
            developed = select(
                origin.packages, developed_packages(project, folder, origin.versions)
            )
            installed = select(
                origin.packages, projects.installed_in(project, origin.versions.version)
            )
        # A project elsewhere on this machine is named only if it supplied some of the code.
        is_named = project and (developed or project.resolve().is_relative_to(home))
        return cls(
            sources=dict(sorted((relative(file, folder), known) for file, known in files.items())),
            depends={name: digest(folder / name) for name in file_names(depends, folder)},
            absent=sorted(relative(path, folder) for path in seen if seen[path] == ABSENT),
            caches={relative(file, folder): origin.caches[file] for file in sorted(origin.caches)},
            variables={
                name: variable_fingerprint(origin.variables[name])
                for name in sorted(origin.variables)
            },
            folders={
                relative(path, folder): listing(path) for path in sorted(seen) if path.is_dir()
            },
            links=dict(sorted(links.items())),
            project=link_target(project, folder) if project and is_named else None,
            developed=developed,
            installed=installed,
        )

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
        )

    @property
    def data(self) -> dict[str, str]:
        """The digests of the files that are not Julia code."""
        read = {name: known for name, known in self.sources.items() if not name.endswith(".jl")}
        return read | self.depends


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
    return relative(path.resolve(), folder)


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
