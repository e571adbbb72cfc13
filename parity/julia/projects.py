"""Read a Julia project's files, with no Julia."""

import tomllib
from pathlib import Path
from typing import Any

from parity.errors import ParityError


def developed_in(project: Path) -> dict[str, Path]:
    """The folders of the packages that it loads from source: its own, and those it develops."""
    own = _toml(project, "*Project.toml")
    places = own.get("sources", {}) | _manifest(project)
    folders = {name: project / each["path"] for name, each in places.items() if "path" in each}
    return folders | ({own["name"]: project} if "name" in own else {})


def version_of(package: str, project: Path) -> str | None:
    version: str | None = _manifest(project).get(package, {}).get("version")
    return version


def has_manifest(project: Path) -> bool:
    return bool(_manifest(project))


def _manifest(project: Path) -> dict[str, Any]:
    packages = _toml(project, "*Manifest*.toml").get("deps", {})
    return {name: entries[0] for name, entries in packages.items()}


def _toml(project: Path, pattern: str) -> dict[str, Any]:
    """Sorted, the names come in Julia's order: JuliaManifest, Manifest-v1.12, Manifest."""
    if not (file := min(project.glob(pattern), default=None)):
        return {}
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise ParityError(f"{file} is not valid TOML: {error}") from None
