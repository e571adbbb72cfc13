"""What live Julia said, and where it came from."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parity.errors import JuliaError

Digests = dict[Path, str]


@dataclass(frozen=True)
class Versions:
    version: str
    packages: dict[str, str]
    options: dict[str, str]

    def __str__(self) -> str:
        packages = (f"{name} {version}" for name, version in self.packages.items())
        options = (f"{name}={value}" for name, value in self.options.items())
        return ", ".join([f"Julia {self.version}", *packages, *options])


@dataclass(frozen=True)
class Origin:
    versions: Versions
    sources: Digests  # the user's code that was loaded, by the path that Julia took to it
    project: Path | None = None


@dataclass(frozen=True)
class Answer:
    value: Any
    origin: Origin
    # The arguments that a function changed, or the files that a script wrote, by name.
    effects: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0  # in the function itself


def origin_of(
    provenance: Mapping[str, Any], options: dict[str, str], known: Digests, mentions: str = ""
) -> Origin:
    """From what provenance.jl reports. `known` has the files that an earlier call loaded."""
    sources, words = {}, set(re.findall(rb"\w+", mentions.encode()))
    for name, modified in (provenance["shared"] | provenance["own"]).items():
        if not (file := Path(name)).is_file():  # the code made it, and removed it again
            continue
        sources[file] = digest(file)
        if sources[file] != known.get(file) and abs(file.stat().st_mtime - modified) > 1e-6:
            raise JuliaError(f"{file} changed while Julia ran, so run it again")
        words.update(re.findall(rb"\w+", file.read_bytes()))
    # Only the packages that these sources mention, and not those that other files loaded.
    packages = {
        name: version
        for name, version in sorted(provenance["packages"].items())
        if name.encode() in words
    }
    project = Path(provenance["project"]).parent if provenance["project"] else None
    return Origin(Versions(provenance["version"], packages, options), sources, project)


def are_current(sources: Digests) -> bool:
    return all(file.is_file() and digest(file) == known for file, known in sources.items())


def digest(file: Path) -> str:
    """The same for a CRLF checkout."""
    state = hashlib.sha256()
    with file.open("rb") as stream:
        is_text = b"\0" not in stream.peek(8000)[:4096]
        while block := stream.read(2**20):
            block += stream.read(1) if block.endswith(b"\r") else b""
            state.update(block.replace(b"\r\n", b"\n") if is_text else block)
    return state.hexdigest()
