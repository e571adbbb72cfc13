"""Find each way in which what a recording watched has changed. This needs no Julia."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from parity.julia import projects
from parity.julia.answers import Versions
from parity.julia.digests import ABSENT, digest
from parity.paths import relative
from parity.recordings.sources import (
    Sources,
    code_digest,
    code_in,
    developed_packages,
    file_names,
    link_target,
    listing,
    repository_of,
    select,
    variable_fingerprint,
)


def changed_sources(
    sources: Sources, folder: Path, reference: Path | str, depends: Iterable[Path]
) -> Iterator[str]:
    """Yield each way in which today's files and variables are not the recorded ones."""
    for name in sorted(sources.depends.keys() ^ set(file_names(depends, folder))):
        yield f"{name} was added to or taken from the files it depends on"
    elsewhere = on_another_machine(sources, folder)
    target = link_target(reference, folder) if isinstance(reference, Path) else None
    if target and target not in elsewhere and not Path(reference).is_file():
        yield f"{relative(reference, folder)} is gone"
    yield from _changed_files(sources, folder, elsewhere)
    if target and target not in {sources.links.get(name, name) for name in sources.sources}:
        yield f"{relative(reference, folder)} now leads to {target}"
    for name, recorded in sources.links.items():
        if name not in elsewhere and link_target(folder / name, folder) != recorded:
            yield f"{name} no longer leads to {recorded}"
    yield from _new_files(sources, folder)
    yield from _changed_folders(sources, folder)
    yield from _other_data_in_current_folder(sources, folder)
    for name, recorded in sources.variables.items():
        if variable_fingerprint(os.environ.get(name)) != recorded:
            yield f"the environment variable {name} has changed, and the Julia code reads it"


def changed_packages(
    sources: Sources, folder: Path, project: Path, versions: Versions
) -> Iterator[str]:
    """Yield the loaded packages that today's project takes elsewhere, or in another version."""
    developed = developed_packages(project, folder, versions)
    files_read = {sources.links.get(name, name) for name in sources.sources}
    used = versions.packages.keys() | sources.developed.keys() | sources.installed.keys()
    for name, place in select(used, developed).items():
        if link_target(projects.entry_file(name, folder / place), folder) not in files_read:
            yield f"the package {name} now comes from {place}"
    if not projects.has_manifest(project, versions.version):  # it is often not committed
        return
    for name in sorted(sources.developed.keys() - developed.keys()):
        yield f"the package {name} no longer comes from {sources.developed[name]}"
    installed = projects.installed_in(project, versions.version)
    for name, recorded in sources.installed.items():
        if (today := installed.get(name, "none")) != recorded:
            yield f"it loaded {name} {recorded}, and the project's Manifest now has {today}"


def on_another_machine(sources: Sources, folder: Path) -> list[str]:
    """Return the files and packages outside the repository, if none is here: a clone has none."""
    repository = repository_of(folder)
    if not repository:
        return []
    names = [*sources.sources, *(sources.developed[package] for package in sources.package_code)]
    outside = [
        name
        for name in names
        if ".." in name or name in sources.links or Path(name).is_absolute()
        if not (folder / name).resolve().is_relative_to(repository)
    ]
    return [] if any((folder / name).exists() for name in outside) else outside


def _changed_files(sources: Sources, folder: Path, elsewhere: list[str]) -> Iterator[str]:
    """Yield the files, and the packages whose files are not listed, that have been edited."""
    for name, recorded in (sources.sources | sources.depends).items():
        if name not in elsewhere and (today := digest(folder / name)) != recorded:
            yield f"{name} is gone" if today == ABSENT else f"{name} has changed"
    for package, recorded in sources.package_code.items():
        place = sources.developed[package]
        if place not in elsewhere and code_digest(code_in(folder, place)) != recorded:
            yield f"a Julia file of the package {package} has changed, in {place}/src"


def _new_files(sources: Sources, folder: Path) -> Iterator[str]:
    """Yield the files that Julia looked for in vain, and would now find."""
    for name in sources.absent:
        if (folder / name).is_file():
            yield f"{name} is new, and Julia looks for it"
    for name, written in sources.caches.items():
        if digest(folder / name) not in (ABSENT, written):
            yield f"{name} is not as Julia wrote it, and Julia looks for it"


def _changed_folders(sources: Sources, folder: Path) -> Iterator[str]:
    """Yield the files that have come to, or gone from, a folder that Julia listed."""
    for place, names in sources.listings.items():
        for name in sorted({file.name for file in (folder / place).glob("*.jl")} - set(names)):
            yield f"{Path(place, name).as_posix()} is new, and Julia may list its folder"
    for place, names in sources.folders.items():
        if (folder / place).is_dir():
            today = listing(folder / place)
        elif (folder / place).resolve().is_relative_to(repository_of(folder) or folder):
            today = []  # git keeps no empty folder, so that alone is no change
        else:
            continue  # it is on another machine
        for name in sorted(set(today) ^ set(names)):
            how = "is gone" if name in names else "is new"
            yield f"{Path(place, name).as_posix()} {how}, and Julia lists its folder"


def _other_data_in_current_folder(sources: Sources, folder: Path) -> Iterator[str]:
    """Yield a script's data files whose relative paths lead elsewhere from today's folder."""
    if not sources.current_folder:
        return
    for name, recorded in sources.data.items():
        namesake = Path(relative(folder / name, folder / sources.current_folder))
        if namesake.is_file() and digest(namesake) != recorded:
            yield f"it read {name}, but in the current folder {namesake} is another file"
