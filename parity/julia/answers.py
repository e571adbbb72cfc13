"""What live Julia said, and where it came from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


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
class Answer:
    value: Any
    files: list[Path]  # the source and all that it included
    versions: Versions


def named_in(files: Iterable[Path], packages: Mapping[str, str]) -> dict[str, str]:
    """The packages that these sources mention, and not those that other files loaded."""
    words = {word for file in files for word in re.findall(rb"\w+", file.read_bytes())}
    return {name: packages[name] for name in sorted(packages) if name.encode() in words}
