"""The files that an answer came from, as a recording names them, and whether they have changed."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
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
    """Every path is relative to the folder of the test or the script."""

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
        folder = folder.resolve()
        home = _repository(folder) or folder
        seen = _seen_by(origin, [home, Path.cwd().resolve()])
        files = {path: known for path, known in seen.items() if path.is_file()}
        links = {
            relative(file, folder): _target(file, folder)
            for file in (reference, *files)
            if isinstance(file, Path) and relative(file, folder) != _target(file, folder)
        }
        developed, installed, project = {}, {}, origin.project
        if project:
            developed = _among(origin.packages, _developed(project, folder, origin.versions))
            installed = _among(
                origin.packages, projects.installed_in(project, origin.versions.version)
            )
        # A project elsewhere on this machine is named only if it supplied some of the code.
        is_named = project and (developed or project.resolve().is_relative_to(home))
        return cls(
            sources=dict(sorted((relative(file, folder), known) for file, known in files.items())),
            depends={name: digest(folder / name) for name in _names(depends, folder)},
            absent=sorted(relative(path, folder) for path in seen if seen[path] == ABSENT),
            caches={relative(file, folder): origin.caches[file] for file in sorted(origin.caches)},
            variables={
                name: _fingerprint(origin.variables[name]) for name in sorted(origin.variables)
            },
            folders={
                relative(path, folder): _listing(path, files)
                for path in sorted(seen)
                if path.is_dir()
            },
            links=dict(sorted(links.items())),
            project=_target(project, folder) if project and is_named else None,
            developed=developed,
            installed=installed,
        )

    @property
    def data(self) -> dict[str, str]:
        """The digests of the files that are not Julia code."""
        read = {name: known for name, known in self.sources.items() if not name.endswith(".jl")}
        return read | self.depends

    def changes(
        self, folder: Path, reference: Path | str, depends: Iterable[Path]
    ) -> Iterator[str]:
        """Yield each way in which today's files are not the recorded ones."""
        folder = folder.resolve()
        for name in sorted(self.depends.keys() ^ set(_names(depends, folder))):
            yield f"{name} was added to or taken from the files it depends on"
        elsewhere = self.on_another_machine(folder)
        is_file = isinstance(reference, Path)
        reference = Path(reference)
        if is_file and not reference.is_file() and _target(reference, folder) not in elsewhere:
            yield f"{relative(reference, folder)} is gone"
        for name, recorded in (self.sources | self.depends).items():
            if name not in elsewhere and (today := digest(folder / name)) != recorded:
                yield f"{name} is gone" if today == ABSENT else f"{name} has changed"
        targets = {self.links.get(name, name) for name in self.sources}
        if is_file and _target(reference, folder) not in targets:
            yield f"{relative(reference, folder)} now leads to {_target(reference, folder)}"
        for name, target in self.links.items():
            if name not in elsewhere and _target(folder / name, folder) != target:
                yield f"{name} no longer leads to {target}"
        yield from self._new_files(folder)
        yield from self._twins(folder)
        for name, recorded in self.variables.items():
            if _fingerprint(os.environ.get(name)) != recorded:
                yield f"the environment variable {name} has changed, and the Julia code reads it"

    def _new_files(self, folder: Path) -> Iterator[str]:
        for name in self.absent:
            if (folder / name).is_file():
                yield f"{name} is new, and Julia looks for it"
        for name, written in self.caches.items():
            if digest(folder / name) not in (ABSENT, written):
                yield f"{name} is not as Julia wrote it, and Julia looks for it"
        for place, names in self.listings.items():
            for name in sorted({file.name for file in (folder / place).glob("*.jl")} - set(names)):
                yield f"{Path(place, name).as_posix()} is new, and Julia may list its folder"
        files = [folder / name for name in self.sources] if self.folders else []
        for place, names in self.folders.items():
            if not (folder / place).is_dir():
                continue
            for name in sorted(set(_listing(folder / place, files)) ^ set(names)):
                how = "is gone" if name in names else "is new"
                yield f"{Path(place, name).as_posix()} {how}, and Julia lists its folder"

    def _twins(self, folder: Path) -> Iterator[str]:
        """Yield the data files whose relative paths lead elsewhere from today's current folder."""
        if not self.current_folder:
            return
        for name, recorded in self.data.items():
            twin = Path(relative(folder / name, folder / self.current_folder))
            if twin.is_file() and digest(twin) != recorded:
                yield f"it read {name}, but in the current folder {twin} is another file"

    def moved_packages(
        self, folder: Path, project: Path | None, versions: Versions
    ) -> Iterator[str]:
        """Yield the loaded packages that today's project takes elsewhere, or in another version."""
        folder = folder.resolve()
        if not project:
            return
        developed = _developed(project, folder, versions)
        read = {self.links.get(name, name) for name in self.sources}
        used = versions.packages.keys() | self.developed.keys() | self.installed.keys()
        for name, place in _among(used, developed).items():
            if _target(projects.entry_file(name, folder / place), folder) not in read:
                yield f"the package {name} now comes from {place}"
        if not projects.has_manifest(project, versions.version):  # it is often not committed
            return
        for name in sorted(self.developed.keys() - developed.keys()):
            yield f"the package {name} no longer comes from {self.developed[name]}"
        installed = projects.installed_in(project, versions.version)
        for name, recorded in self.installed.items():
            if (today := installed.get(name, "none")) != recorded:
                yield f"it loaded {name} {recorded}, and the project's Manifest now has {today}"

    def on_another_machine(self, folder: Path) -> list[str]:
        """Return the files outside the repository, if none is here: a clone can't have them."""
        folder = folder.resolve()
        if not (repository := _repository(folder)):
            return []
        outside = [
            name
            for name in self.sources
            if not (folder / name).resolve().is_relative_to(repository)
        ]
        return [] if any((folder / name).exists() for name in outside) else outside


def _fingerprint(value: str | None) -> str:
    """Return enough of a hash to notice a change, and too little to give a password away."""
    return "unset" if value is None else hashlib.sha256(os.fsencode(value)).hexdigest()[:4]


def _seen_by(origin: Origin, homes: list[Path]) -> Digests:
    """Return the paths to watch. Beyond `homes`, only what Julia did read is the user's."""
    looked_for = {
        path: known
        for path, known in (origin.probed | origin.sources).items()
        if any(map(path.resolve().is_relative_to, homes)) and path.parent not in origin.sources
    }
    return looked_for | {path: known for path, known in origin.sources.items() if known != ABSENT}


def _listing(folder: Path, files_read: Iterable[Path]) -> list[str]:
    """Return the names of files of the kinds that Julia read there, and of folders with some."""
    inside = folder.resolve()
    suffixes = {file.suffix for file in files_read if file.resolve().is_relative_to(inside)}

    def is_of_a_kind_read(file: Path) -> bool:
        return not file.name.startswith(".") and (file.suffix in suffixes or not suffixes)

    names = []
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name in (RECORDINGS_FOLDER, "__pycache__"):
            continue
        if any(map(is_of_a_kind_read, entry.glob("*") if entry.is_dir() else [entry])):
            names.append(entry.name)
    return sorted(names)


def _among(names: Collection[str], by_name: dict[str, str]) -> dict[str, str]:
    return {name: by_name[name] for name in sorted(by_name) if name in names}


def _target(path: Path, folder: Path) -> str:
    return relative(path.resolve(), folder)


def _developed(project: Path, folder: Path, versions: Versions) -> dict[str, str]:
    places = projects.developed_in(project, versions.version)
    return {name: _target(place, folder) for name, place in places.items()}


def _names(files: Iterable[Path], folder: Path) -> list[str]:
    files = list(files)
    for file in files:
        if not file.is_file():
            raise ParityError(f"{relative(file, Path.cwd())} is not a file")
    return sorted({_target(file, folder) for file in files})


@cache
def _repository(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
