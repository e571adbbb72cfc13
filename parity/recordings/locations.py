"""Where a test's recordings live, and which ones no test uses."""

import functools
import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from parity.paths import RECORDINGS_FOLDER

_PLAIN = re.compile(r"[a-z0-9_]{1,80}")


def stem_of(name: str) -> str:
    """Return a file name of the test's own, even where letter case doesn't count."""
    if _PLAIN.fullmatch(name):
        return name
    readable = re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-")[:60]
    return f"{readable}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}"


@functools.cache
def folder_of(test_file: Path) -> Path:
    """Return the folder of a test file's recordings."""
    return test_file.parent / RECORDINGS_FOLDER / test_file.stem


def path_of(test_file: Path, name: str, number: int) -> Path:
    """Return where the recording of a test's `number`th check lives, counting from 1."""
    suffix = f".{number}" if number > 1 else ""
    return folder_of(test_file) / f"{stem_of(name)}{suffix}.json"


def unused(
    collected: Mapping[Path, list[str]],
    checks_made: Mapping[tuple[Path, str], int],
    *,
    is_whole: bool,
) -> Iterator[Path]:
    """Yield the recordings that no test uses.

    `checks_made` counts the checks of the tests that passed; any other test might use all of its
    recordings. `is_whole` says that each file's tests were all collected.
    """
    for root in {file.parent / RECORDINGS_FOLDER for file in collected}:
        for folder in root.glob("*/"):
            if not (root.parent / f"{folder.name}.py").exists():
                yield from folder.glob("*.json")
    for file, names in collected.items():
        paths = list(folder_of(file).glob("*.json"))
        test_by_stem = {stem_of(name): (file, name) for name in names} if paths else {}
        for path in paths:
            stem, _, suffix = path.stem.partition(".")
            number = int(suffix) if suffix.isdecimal() else 1
            if stem not in test_by_stem:
                if is_whole:
                    yield path
            elif number > checks_made.get(test_by_stem[stem], number):
                yield path
