"""Paths and commands as users read and type them, on any system."""

import functools
import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

RECORDINGS_FOLDER = "julia_recordings"


def relative(path: Path | str, start: Path) -> str:
    """Return the path from `start`, with forward slashes and without following links."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # on Windows, no relative path leads to another drive
        return Path(path).absolute().as_posix()


def real_folder(folder: Path) -> Path:
    """Return where a folder of tests really is. Each of their checks asks, so it is remembered."""
    return _resolved(folder.absolute())


@functools.cache
def _resolved(folder: Path) -> Path:
    return folder.resolve()


def command_line(words: Iterable[str]) -> str:
    """Join words into a command that this system's shell takes as it is."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(map(_quoted_for_windows, words))


def _quoted_for_windows(word: str) -> str:
    """Quote a word for cmd.exe, for which `list2cmdline` would leave & and | bare."""
    if re.fullmatch(r"[\w./\\:=-]+", word):
        return word
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", word)  # backslashes are special before a quote
    doubled = doubled.replace('"', '""')
    return f'"{doubled}"'
