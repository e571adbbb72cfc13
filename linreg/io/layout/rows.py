"""Split lines of text into rows of cells."""

import contextlib
import csv
import re
from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from linreg.errors import DataError

SPACES = " "  # as a separator: any run of spaces and tabs
# Not one of a spreadsheet's errors, such as #N/A or #DIV/0!. Markdown's fences count too.
_MARKED = re.compile(r'"?\s*[#%](?!N/A|[A-Z/0]+[!?]|#+[,;\t|])|```\w*\s*$')


class FileRow(NamedTuple):
    """One row of a file, with the numbers of its lines, from 1."""

    line: int
    last_line: int  # a later one if a quoted cell has line breaks
    cells: list[str]  # stripped, and without the empty ones at the end
    text: str = ""  # its first line, as written

    def cell(self, position: int) -> str:
        """Return the cell at a position, or "" if the row ends before it."""
        return self.cells[position] if position < len(self.cells) else ""


def is_marked(line: str) -> bool:
    """Return whether the line starts as a comment does, with # or %."""
    return _MARKED.match(line) is not None


def lines_of(block: bytes) -> list[str]:
    """Return the whole lines of a block of UTF-8, each with its line break."""
    return [line + "\n" for line in block.decode(errors="replace").split("\n")[:-1]]


def column_of(rows: Sequence[FileRow], position: int) -> list[str]:
    """Return each row's cell at a position."""
    try:
        return [row.cells[position] for row in rows]  # several times as quick
    except IndexError:
        return [row.cell(position) for row in rows]


def aligned_starts(rows: Sequence[FileRow]) -> list[int]:
    """Return where each column usually starts, if most rows have wide gaps between all cells."""
    wide = [row.text for row in rows if not re.search(r"\S \S|\t", row.text)]
    if 2 * len(wide) <= len(rows):
        return []
    starts = ([cell.start() for cell in re.finditer(r"\S+", text)] for text in wide)
    return [median_low(column) for column in zip(*starts, strict=False)]


def is_shifted(row: FileRow, starts: Sequence[int]) -> bool:
    """Return whether a lone space cut a cell in two, as in Route 66, and so hid a blank one."""
    cells = zip(re.finditer(r'"[^"]*"|\S+', row.text), starts, strict=False)
    return "  " in row.text.strip() and any(
        cell.end() < start and re.search(r"\S \Z", row.text[: cell.start()])
        for cell, start in cells
    )


def without_empty_end(cells: list[str]) -> list[str]:
    """Remove the empty cells from the end of the list, and return it."""
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_rows(lines: Sequence[str], sep: str, first_line: int = 1) -> Iterator[FileRow]:
    """Yield the rows that aren't empty. Each line must end with its line break."""
    written = lines
    if sep == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            cells, stop = [*map(str.strip, record)], reader.line_num
            if stop > start + 1 or (record and record[-1][-1:] == "\n"):
                # An unclosed quote would silently swallow the rows below it.
                next(csv.reader(lines[start:stop], reader.dialect, strict=True))
            if any(cells):
                # Between spaces, an empty cell was written as "" and holds its place.
                cells = cells if cells[-1] or sep == SPACES else without_empty_end(cells)
                yield FileRow(first_line + start, first_line + stop - 1, cells, written[start])
            start = stop
    except csv.Error as error:
        raise DataError(
            f"line {first_line + start} has an unclosed quote or a huge cell: {error}"
        ) from None


def readable_rows(block: bytes, first_line: int, sep: str) -> Iterator[FileRow]:
    """Yield the rows as far as they can be split. A fault is named when they are read."""
    with contextlib.suppress(DataError):
        yield from split_rows(lines_of(block), sep, first_line)
