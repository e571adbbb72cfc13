"""Read a Julia project's files, with no Julia."""

import functools
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from parity.errors import ParityError
from parity.julia.digests import digest
from parity.paths import real_folder

_NAMES = ("JuliaProject.toml", "Project.toml")
_PROJECT_FILE = re.compile(r"(Julia)?(Project|Manifest(-v[\d.]+)?|LocalPreferences)\.toml")


def is_project_file(path: Path) -> bool:
    """Return whether Julia reads a file of this name to find or to configure packages."""
    return _PROJECT_FILE.fullmatch(path.name) is not None


def files_of(project: Path) -> list[Path]:
    """Return every file that decides which packages the project loads."""
    folders = {project, _workspace_root(project)}
    return [file for folder in folders for file in folder.glob("*.toml") if is_project_file(file)]


def developed_in(project: Path, julia_version: str) -> dict[str, Path]:
    """Return the folders of the packages that it loads from source, its own among them."""
    own, root = _project_file(project), _workspace_root(project)
    folders: dict[str, Path] = {}
    for base, places in ((project, own.get("sources", {})), (root, _manifest(root, julia_version))):
        folders |= {name: base / place["path"] for name, place in places.items() if "path" in place}
    return folders | ({own["name"]: project} if "name" in own else {})


def entry_file(package: str, folder: Path) -> Path:
    """Return the file with which a package in this folder begins."""
    settings = _project_file(folder)
    return folder / str(settings.get("entryfile") or settings.get("path") or f"src/{package}.jl")


def installed_in(project: Path, julia_version: str) -> dict[str, str]:
    """Return the version and the hash of the content of each package that Pkg installs for it."""
    return {
        name: f"{entry.get('version', 'no version')} ({entry['git-tree-sha1']:.10})"
        for name, entry in _manifest(_workspace_root(project), julia_version).items()
        if "git-tree-sha1" in entry
    }


def versions_of(package: str, project: Path) -> set[str]:
    """Return the package's versions in all of the project's Manifests, whichever Julia runs."""
    manifests = (_packages(file) for file in files_of(project) if "Manifest" in file.name)
    return {
        entry["version"] for found in manifests if "version" in (entry := found.get(package, {}))
    }


def has_manifest(project: Path, julia_version: str) -> bool:
    """Return whether the project has a Manifest that lists any package."""
    return bool(_manifest(_workspace_root(project), julia_version))


def _workspace_root(project: Path) -> Path:
    """Return the project whose Manifest this one uses."""
    for folder in _projects_above(project):
        members = _project_file(folder).get("workspace", {}).get("projects", ())
        if any((folder / member).resolve() == project.resolve() for member in members):
            return _workspace_root(folder)
    return project


def _projects_above(project: Path) -> Iterator[Path]:
    """Yield the folders above this one that hold a project, the nearest first."""
    for folder, files in _possible_projects_above(real_folder(project)):
        if any(map(os.path.isfile, files)):
            yield folder


@functools.cache
def _possible_projects_above(project: Path) -> list[tuple[Path, list[str]]]:
    return [(folder, [str(folder / name) for name in _NAMES]) for folder in project.parents]


def _manifest(project: Path, julia_version: str) -> dict[str, Any]:
    """Return the packages in the Manifest that this version of Julia would choose."""
    suffix = "-v" + ".".join(julia_version.split(".")[:2])
    names = [f"{prefix}Manifest{end}.toml" for end in (suffix, "") for prefix in ("Julia", "")]
    named = _project_file(project).get("manifest")
    file = _first_file(project, [named, *names] if named else names)
    return _packages(file) if file else {}


def _packages(manifest: Path) -> dict[str, Any]:
    """Return each package's entry in a Manifest."""
    content = _toml(manifest, digest(manifest))
    # Before Julia 1.7, the packages stood at the top level.
    packages = content.get("deps", content)
    return {name: entries[0] for name, entries in packages.items() if isinstance(entries, list)}


def _project_file(project: Path) -> dict[str, Any]:
    """Return the content of its Project.toml, or nothing if it has none."""
    file = _first_file(project, _NAMES)
    return _toml(file, digest(file)) if file else {}


def _first_file(folder: Path, names: Iterable[str]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


@functools.lru_cache(maxsize=1_000)
def _toml(file: Path, content_digest: str) -> dict[str, Any]:
    """Parse a file once for each content that it has."""
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise ParityError(f"{file} is not valid TOML: {error}") from None
