"""Lines as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from linreg.errors import DataError

SPACES = " "  # as a separator: any run of spaces and tabs
# Not one of a spreadsheet's errors, such as #N/A or #DIV/0!
_MARKED = re.compile(r'"?\s*[#%](?!N/A|[A-Z/0]+[!?]|#+[,;\t|])')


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
