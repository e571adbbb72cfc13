"""The files that an answer came from, as a recording names them, and whether they have changed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from parity.errors import ParityError
from parity.julia import projects
from parity.julia.answers import Origin, digest
from parity.paths import relative


@dataclass(frozen=True)
class Sources:
    """Every path is relative to the folder of the test or the script."""

    sources: dict[str, str]  # the digest of each Julia file
    depends: dict[str, str]  # and of each file that the user named
    links: dict[str, str] = field(default_factory=dict)  # where a path led, through a symlink
    project: str | None = None
    developed: dict[str, str] = field(default_factory=dict)  # the project's packages, if loaded
    listings: dict[str, list[str]] = field(default_factory=dict)  # .jl files, if Julia lists any
    current_folder: str | None = None  # where a script ran, if it reads data

    @classmethod
    def of(
        cls, folder: Path, reference: Path | str, origin: Origin, depends: Iterable[Path]
    ) -> Self:
        folder = folder.resolve()
        links = {
            relative(file, folder): _target(file, folder)
            for file in (reference, *origin.sources)
            if isinstance(file, Path) and relative(file, folder) != _target(file, folder)
        }
        project, sources = origin.project, {_target(file, folder) for file in origin.sources}
        developed = {
            name: place
            for name, place in (_developed(project, folder) if project else {}).items()
            if _has_package(sources, name)
        }
        # A project elsewhere on this machine is named only if it supplied some of the code.
        is_relevant = project and (
            developed or project.resolve().is_relative_to(_repository(folder) or folder)
        )
        return cls(
            dict(sorted((relative(file, folder), each) for file, each in origin.sources.items())),
            {name: digest(folder / name) for name in _names(depends, folder)},
            dict(sorted(links.items())),
            _target(project, folder) if project and is_relevant else None,
            developed,
            _listings(origin.sources, folder),
        )

    def changes(
        self, folder: Path, reference: Path | str, depends: Iterable[Path]
    ) -> Iterator[str]:
        folder = folder.resolve()
        for name in sorted(self.depends.keys() ^ set(_names(depends, folder))):
            yield f"{name} was added to or taken from the files it depends on"
        elsewhere = self.on_another_machine(folder)
        is_file = isinstance(reference, Path)
        reference = Path(reference)
        if is_file and not reference.is_file() and _target(reference, folder) not in elsewhere:
            yield f"{relative(reference, folder)} is gone"
        for name, recorded in (self.sources | self.depends).items():
            if name in elsewhere:
                continue
            if not (folder / name).is_file():
                yield f"{name} is gone"
            elif digest(folder / name) != recorded:
                yield f"{name} has changed"
        targets = {self.links.get(name, name) for name in self.sources}
        if is_file and _target(reference, folder) not in targets:
            yield f"{relative(reference, folder)} now leads to {_target(reference, folder)}"
        for name, target in self.links.items():
            if name not in elsewhere and _target(folder / name, folder) != target:
                yield f"{name} no longer leads to {target}"
        for place, names in self.listings.items():
            for name in sorted(set(_julia_files(folder / place)) - set(names)):
                yield f"{Path(place, name).as_posix()} is new, and Julia may load its whole folder"
        for name, recorded in self.depends.items() if self.current_folder else ():
            twin = Path(relative(folder / name, folder / str(self.current_folder)))
            if twin.is_file() and digest(twin) != recorded:
                yield f"it read {name}, but in the current folder {twin} is another file"

    def moved_packages(
        self, folder: Path, project: Path | None, packages: Iterable[str]
    ) -> Iterator[str]:
        """Which of `packages`, or of those loaded from source, today's project takes elsewhere."""
        folder = folder.resolve()
        if not (project := project or (folder / self.project if self.project else None)):
            return
        today = _developed(project, folder)
        loaded = {self.links.get(name, name) for name in self.sources}
        for name, place in today.items():
            was_used = name in packages or _has_package(loaded, name)
            if was_used and Path(place, "src", f"{name}.jl").as_posix() not in loaded:
                yield f"the package {name} now comes from {place}"
        if projects.has_manifest(project):  # it is often not committed
            for name in sorted(self.developed.keys() - today.keys()):
                yield f"the package {name} no longer comes from {self.developed[name]}"

    def on_another_machine(self, folder: Path) -> list[str]:
        """Julia files outside the repository, if none of them is here: a clone can't have them."""
        folder = folder.resolve()
        if not (repository := _repository(folder)):
            return []
        outside = [
            name
            for name in self.sources
            if not (folder / name).resolve().is_relative_to(repository)
        ]
        return [] if any((folder / name).exists() for name in outside) else outside


def _listings(sources: Iterable[Path], folder: Path) -> dict[str, list[str]]:
    if not any(re.search(rb"\b(readdir|walkdir|glob)\b", file.read_bytes()) for file in sources):
        return {}
    places = sorted({file.parent for file in sources})
    return {relative(place, folder): _julia_files(place) for place in places}


def _julia_files(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.glob("*.jl"))


def _has_package(sources: Iterable[str], name: str) -> bool:
    return any(f"/{each}".endswith(f"/src/{name}.jl") for each in sources)


def _target(path: Path, folder: Path) -> str:
    return relative(path.resolve(), folder)


def _developed(project: Path, folder: Path) -> dict[str, str]:
    places = projects.developed_in(project)
    return {name: _target(places[name], folder) for name in sorted(places)}


def _names(files: Iterable[Path], folder: Path) -> list[str]:
    files = list(files)
    for file in files:
        if not file.is_file():
            raise ParityError(f"{relative(file, Path.cwd())} is not a file")
    return sorted({_target(file, folder) for file in files})


@cache
def _repository(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
