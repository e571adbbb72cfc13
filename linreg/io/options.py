"""What a user may say about a file."""

import re
import shlex
import sys
from collections.abc import Sequence
from typing import Literal, TypedDict

from linreg.data.names import loosely
from linreg.errors import DataError

NO_END = sys.maxsize


class ReadOptions(TypedDict, total=False):
    """The options of `fit_file`. Each settles something that a file may leave ambiguous.

    Attributes:
        sep: The separator, as one character or "tab". A space means any run of spaces and tabs.
        decimal: The decimal mark, "." or ",".
        thousands: The thousands mark.
        encoding: The text's encoding. Without it, UTF-8, UTF-16 and Windows-1252 are recognised.
        na: More marks for a missing value. "name=mark" holds for one column.
        not_na: Values that are data though they look like such marks, written as for `na`.
        header: The number of the header's line, from 1, or 0 if there is no header.
        lines: The lines to read, as "FIRST:LAST". Either end may be left out.
        date_format: How dates are written, such as "%d/%m/%Y".
        sheet: The name of a workbook's sheet.
    """

    sep: str
    decimal: str
    thousands: str
    encoding: str
    na: str | Sequence[str]
    not_na: str | Sequence[str]
    header: int
    lines: str
    date_format: str
    sheet: str


def line_range(options: ReadOptions) -> tuple[int, int]:
    """Return the first and last line to read, counted from 1."""
    text = options.get("lines", ":")
    if match := re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", str(text).strip()):
        first, last = int(match[1] or 1), int(match[2] or NO_END)
        if 1 <= first <= last:
            return first, last
    raise DataError(f"--lines must be FIRST:LAST, such as 61:96, 61: or :96, but it is {text!r}")


def given_ends(options: ReadOptions) -> tuple[int, int]:
    """Return the first and last line as `--lines` gives them, with 0 for one that is left out."""
    first, _, last = options.get("lines", ":").strip().partition(":")
    return int(first or 0), int(last or 0)


def lines_option(options: ReadOptions, *, first: int = 0, last: int = 0) -> str:
    """Return the `--lines` to advise. An end that is 0 stays as the user gave it."""
    given_first, given_last = given_ends(options)
    return f"--lines {first or given_first or ''}:{last or given_last or ''}"


def marks_of(options: ReadOptions, key: Literal["na", "not_na"]) -> list[str]:
    """Return the marks of one option, which Python's callers may also give singly."""
    given = options.get(key, ())
    marks = [given] if isinstance(given, str | int | float) else given
    return [str(mark).strip() for mark in marks]


def marks_option(option: str, marks: Sequence[str]) -> str:
    """Write the option once for each mark, as a shell and argparse take it."""
    return " ".join(
        f"{option}{'=' if mark.startswith('-') else ' '}{shlex.quote(mark)}" for mark in marks
    )


def for_column(options: ReadOptions, names: Sequence[str]) -> ReadOptions:
    """Return the options for a column of these names, to which `name=mark` means the mark."""
    own_names = set(map(loosely, names))

    def without_own_name(mark: str) -> str:
        name, _, text = mark.rpartition("=")
        return text if loosely(name) in own_names else mark

    return {
        **options,
        "na": [without_own_name(mark) for mark in marks_of(options, "na")],
        "not_na": [without_own_name(mark) for mark in marks_of(options, "not_na")],
    }
