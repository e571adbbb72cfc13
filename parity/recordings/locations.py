"""Where a test's recordings live, and which ones no test uses."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from parity.paths import RECORDINGS_FOLDER

_PLAIN = re.compile(r"[a-z0-9_]{1,80}")


def stem_of(name: str) -> str:
    """Distinct for each test of a file, even where letter case doesn't count in file names."""
    if _PLAIN.fullmatch(name):
        return name
    readable = re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-")[:60]
    return f"{readable}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}"


def folder_of(test_file: Path) -> Path:
    return test_file.parent / RECORDINGS_FOLDER / test_file.stem


def path_of(test_file: Path, name: str, number: int) -> Path:
    """For the `number`th check of a test, counted from 1."""
    return folder_of(test_file) / f"{stem_of(name)}{f'.{number}' if number > 1 else ''}.json"


def unused(
    collected: Mapping[Path, list[str]],
    checks_made: Mapping[tuple[Path, str], int],
    *,
    is_whole: bool,
) -> Iterator[Path]:
    """`checks_made` has the tests that passed. Those that didn't run might use any of theirs.

    `is_whole` says that each file's tests were all collected.
    """
    for root in {file.parent / RECORDINGS_FOLDER for file in collected}:
        for path in root.glob("*/*.json"):
            if not (root.parent / f"{path.parent.name}.py").exists():
                yield path
    for file, names in collected.items():
        paths = list(folder_of(file).glob("*.json"))
        owners = {stem_of(name): (file, name) for name in names} if paths else {}
        for path in paths:
            stem, _, number = path.stem.partition(".")
            if stem not in owners:
                if is_whole:
                    yield path
            elif (
                owners[stem] in checks_made
                and (int(number) if number.isdecimal() else 1) > checks_made[owners[stem]]
            ):
                yield path
