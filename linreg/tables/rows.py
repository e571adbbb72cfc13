"""Lines as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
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


def without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_rows(lines: Sequence[str], sep: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that aren't empty. Each line ends with its line break."""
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
                yield Row(first_line + start, first_line + reader.line_num - 1, cells, lines[start])
            start = reader.line_num
    except csv.Error as error:
        raise DataError(
            f"line {first_line + start} has an unclosed quote or a huge cell: {error}"
        ) from None
