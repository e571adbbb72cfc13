"""What a user may say about a file."""

import re
import sys
from collections.abc import Sequence
from typing import TypedDict

from linreg.errors import DataError

NO_END = sys.maxsize


class ReadOptions(TypedDict, total=False):
    """Each settles something that a file may leave ambiguous."""

    sep: str
    decimal: str
    thousands: str
    encoding: str
    na: str | Sequence[str]
    header: int
    lines: str
    date_format: str
    sheet: str


def line_range(options: ReadOptions) -> tuple[int, int]:
    """The first and last line to read, counted from 1."""
    text = options.get("lines", ":")
    if match := re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", str(text).strip()):
        first, last = int(match[1] or 1), int(match[2] or NO_END)
        if 1 <= first <= last:
            return first, last
    raise DataError(f"--lines must be FIRST:LAST, such as 61:96, 61: or :96, but it is {text!r}")


def lines_option(options: ReadOptions, *, first: int = 0, last: int = 0) -> str:
    """The option to advise. It keeps the end that the user gave already."""
    given_first, _, given_last = options.get("lines", ":").strip().partition(":")
    return f"--lines {first or given_first}:{last or given_last}"
