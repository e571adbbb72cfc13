"""Lines as rows of cells."""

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


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]  # stripped, and without the empty ones at the end
    text: str = ""  # its first line, as written

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


class Stored(str):
    """A workbook's cell that has a type. It shows as text, but no spelling applies to it."""

    value: object


def is_marked(line: str) -> bool:
    """Whether it starts as a comment does."""
    return _MARKED.match(line) is not None


def lines_of(block: bytes) -> list[str]:
    return [line + "\n" for line in block.decode(errors="replace").split("\n")[:-1]]


def column_of(rows: Sequence[Row], position: int) -> list[str]:
    return [row.cell(position) for row in rows]


def aligned_starts(rows: Sequence[Row]) -> list[int]:
    """Where each column usually starts, if most rows set all their cells apart by wide gaps."""
    wide = [row.text for row in rows if not re.search(r"\S \S|\t", row.text)]
    starts = ([cell.start() for cell in re.finditer(r"\S+", text)] for text in wide)
    return list(map(median_low, zip(*starts, strict=False))) if 2 * len(wide) > len(rows) else []


def is_shifted(row: Row, starts: Sequence[int]) -> bool:
    """Whether a lone space cut a cell in two, as in Route 66, and so hid a blank one."""
    cells = zip(re.finditer(r'"[^"]*"|\S+', row.text), starts, strict=False)
    return "  " in row.text.strip() and any(
        cell.end() < start and re.search(r"\S \Z", row.text[: cell.start()])
        for cell, start in cells
    )


def without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_rows(lines: Sequence[str], sep: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that aren't empty. Each line ends with its line break."""
    written = lines
    if sep == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if reader.line_num > start + 1 or (record and record[-1].endswith("\n")):
                # An unclosed quote would silently swallow the rows below it.
                next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            if any(cells):
                # Between spaces, an empty cell was written as "" and holds its place.
                cells = cells if sep == SPACES else without_empty_end(cells)
                last_line = first_line + reader.line_num - 1
                yield Row(first_line + start, last_line, cells, written[start])
            start = reader.line_num
    except csv.Error as error:
        raise DataError(
            f"line {first_line + start} has an unclosed quote or a huge cell: {error}"
        ) from None


def readable_rows(block: bytes, first_line: int, sep: str) -> Iterator[Row]:
    """Yield the rows as far as they can be split. A fault is named when they are read."""
    with contextlib.suppress(DataError):
        yield from split_rows(lines_of(block), sep, first_line)


class BlockRows:
    """The rows of a block that polars has read. It splits only as many as it must."""

    def __init__(self, block: bytes, lines: range, height: int, sep: str) -> None:
        self._block, self._lines, self._height, self._sep = block, lines, height, sep

    def at(self, index: int) -> Row:
        """Return the row of this index, counting from the nearer end of the block."""
        is_near_top = 2 * index < self._height
        needed = index + 1 if is_near_top else self._height - index
        size = 64 * needed
        while True:
            rows = self._top(size) if is_near_top else self._bottom(size)
            if len(rows) >= needed or size > 2 * len(self._block):
                return rows[:needed][-1] if is_near_top else rows[-needed:][0]
            size *= 4

    def _top(self, size: int) -> list[Row]:
        return list(readable_rows(self._block[:size], self._lines.start, self._sep))

    def _bottom(self, size: int) -> list[Row]:
        start = self._block.rfind(b"\n", 0, max(0, len(self._block) - size)) + 1
        text = self._block[start:]
        if start and text.count(b'"') % 2:  # it may start inside a quoted cell
            return []
        return list(readable_rows(text, self._lines.stop - text.count(b"\n"), self._sep))
