"""Find the separator, the header and the kinds of column from the first lines of a file."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linreg.errors import DataError
from linreg.names import loosely
from linreg.tables.cells import Spelling, looks_like_number
from linreg.tables.dates import looks_like_date, to_days
from linreg.tables.table import Heading, Kind, ReadOptions, missing_marks

_SEP_LINE = re.compile(r'"?sep=(.)"?\W*', re.I)
_COMMENT = re.compile(r'"?\s*#(?!N/A|\d)')  # not an error cell, nor an order number
_LINES_FOR_THE_SEPARATOR = 100


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]  # stripped, and without the empty ones at the end


class Layout(NamedTuple):
    sep: str
    lines_above_data: int
    headings: list[Heading]
    sample: list[Row]


def split_rows(lines: Sequence[str], sep: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that aren't empty. Each line ends with its line break."""
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > start + 1 or (record and record[-1].endswith("\n")):
                # An unclosed quote would silently swallow the rows below it.
                next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            if cells:
                yield Row(first_line + start, first_line + reader.line_num - 1, cells)
            start = reader.line_num
    except csv.Error as error:
        raise DataError(
            f"line {first_line + start} has an unclosed quote or a huge cell: {error}"
        ) from None


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def find_layout(
    lines: list[str], wanted: Sequence[str], options: ReadOptions, *, is_whole: bool
) -> Layout:
    declared = _SEP_LINE.fullmatch(lines[0]) if lines else None
    # Comments are blanked, so that a quote or a separator in one does no harm.
    bare = ["\n" if is_comment(line) or _SEP_LINE.fullmatch(line) else line for line in lines]
    sep = options.get("sep") or (declared[1] if declared else _find_separator(bare))
    sep = {"tab": "\t", "\\t": "\t"}.get(sep, sep)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise DataError(f"--sep must be one ASCII character, or 'tab', but it is {sep!r}")
    rows = _sample_rows(bare, sep, is_whole=is_whole)
    if not rows:
        raise DataError("the file has no rows")
    cells = _CellReader(options)
    if "header" not in options:
        header = _find_header(rows, lines, sep, wanted, cells)
    elif not 0 <= options["header"] <= len(lines):
        raise DataError(f"--header must be 0, for none, or a line from 1 to {len(lines)}")
    else:
        header = _row_at(options["header"], lines, sep) if options["header"] else None
    above = header.last_line if header else rows[0].line - 1
    body = [row for row in rows if row.line > above]
    if not body:
        raise DataError("the file has a header but no rows below it")
    names = header.cells if header else []
    # Past the last name, a column exists only if most rows fill it: else a cell there is a slip.
    width = max(len(names), _usual_width(body))
    if header and width > len(names) and not _ends_with_separator(lines[header.last_line - 1], sep):
        raise DataError(
            f"line {header.line} has {len(names)} names, but most rows have {width} fields. "
            "Check the separator and the decimal mark, or give the header's line with --header"
        )
    names = [" ".join(name.split()) for name in names] + [""] * (width - len(names))
    headings = [
        Heading(position, name or f"column {position + 1}", cells.kind(column_of(body, position)))
        for position, name in enumerate(names)
    ]
    return Layout(sep, above, headings, body)


def column_of(rows: Sequence[Row], position: int) -> list[str]:
    return [row.cells[position] if position < len(row.cells) else "" for row in rows]


class _CellReader:
    def __init__(self, options: ReadOptions) -> None:
        self.is_missing = Spelling(".", missing=missing_marks(options)).is_missing
        self._date_format = options.get("date_format")

    def kind(self, column: Sequence[str]) -> Kind:
        """What at least half of the cells are. The rest are reported when they are read."""
        present = [cell for cell in column if not self.is_missing(cell)]
        dates = sum(map(looks_like_date, present))
        if self._date_format:  # such as %Y%m%d, whose dates look like numbers
            dates = max(dates, int(np.isfinite(to_days(present, self._date_format)).sum()))
        if present and 2 * dates >= len(present):
            return "dates"
        return (
            "numbers"
            if present and 2 * sum(map(looks_like_number, present)) >= len(present)
            else "text"
        )

    def count(self, row: Row, positions: Sequence[int]) -> tuple[int, int]:
        """How many of these cells are values, and how many are words."""
        cells = [row.cells[position] for position in positions if position < len(row.cells)]
        values = sum(map(_is_value, cells))
        return values, sum(not self.is_missing(cell) and not _is_value(cell) for cell in cells)


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def _find_separator(lines: Sequence[str]) -> str:
    """The one that cuts out the most text that reads as values: 1,5;2,5 has two, not 1 and 5."""
    filled = [line for line in lines if line.strip()][-_LINES_FOR_THE_SEPARATOR:]

    def score(sep: str) -> tuple[int, int]:
        rows = [[cell.strip(' "\n') for cell in line.split(sep)] for line in filled if sep in line]
        return sum(len(cell) for row in rows for cell in row if _is_value(cell)), len(rows)

    return max(",\t;|", key=score)


def _sample_rows(lines: Sequence[str], sep: str, *, is_whole: bool) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(split_rows(lines, sep))
    except DataError:
        # The sample may end inside a quoted cell. A real fault is met again in the data.
        if is_whole or len(rows) < 2:
            raise
    return rows


def _usual_width(rows: Sequence[Row]) -> int:
    return sorted(len(row.cells) for row in rows)[(len(rows) - 1) // 2]


def _ends_with_separator(line: str, sep: str) -> bool:
    return line.rstrip(' "\n').endswith(sep)


def _row_at(line: int, lines: Sequence[str], sep: str) -> Row:
    """A row that may be written as a comment, as NumPy writes its header."""
    text = lines[line - 1]
    bare = text if text.startswith(f"#{sep}") else text.lstrip("# ")
    return next(
        split_rows([bare.replace('"', "") if is_comment(text) else text], sep, line),
        Row(line, line, []),
    )


def _find_header(
    rows: list[Row], lines: list[str], sep: str, wanted: Sequence[str], cells: _CellReader
) -> Row | None:
    # Titles are at the top, so the lower rows show best which columns hold values.
    lower = rows[len(rows) // 2 :]
    width = max(len(row.cells) for row in lower)
    positions = [each for each in range(width) if cells.kind(column_of(lower, each)) != "text"]
    counts = [cells.count(row, positions) for row in rows]
    fullest = max(range(len(rows)), key=lambda index: counts[index][0])

    # Small numbers choose columns by position.
    names = {loosely(name) for name in wanted if not (name.isdecimal() and int(name) <= width)}
    if not positions:
        fullest = len(rows) - 1
    for row in rows[: fullest + 1]:
        if len(row.cells) >= min(2, _usual_width(lower)) and (names or {"x", "y"}) <= set(
            map(loosely, row.cells)
        ):
            return row
    if not positions:
        return max(rows, key=lambda row: len(row.cells))

    most_words = max(words for _, words in counts[: fullest + 1])
    worded = [
        row
        for row, (_, words) in zip(rows[:fullest], counts, strict=False)
        if words == most_words > 0
    ]
    # A header such as "#,x,y" or "# x,y" looks like a comment.
    first_line = next(row.line for row, (values, _) in zip(rows, counts, strict=True) if values)
    if first_line > 1 and is_comment(lines[first_line - 2]):
        commented = _row_at(first_line - 1, lines, sep)
        names_each_column = cells.count(commented, positions) == (0, len(positions))
        if names_each_column and len(commented.cells) >= _usual_width(lower) and not worded:
            return commented
    if not worded:
        if counts[0][0] and not counts[0][1] and not _lists_years(rows[0]):
            return None
        if counts[0] == (0, 0):  # a title, or names that read as missing
            return None if all(map(cells.is_missing, rows[0].cells)) else rows[0]
        raise _unclear_header(rows[0])
    header = worded.pop()
    if worded and worded[-1].last_line + 1 == header.line:
        raise DataError(
            f"lines {worded[-1].line} and {header.line} both look like the header. "
            f"Pass --header {header.line} to start the table there, or correct that line"
        )
    if cells.count(header, positions)[0]:
        raise _unclear_header(header)
    return header


def _lists_years(row: Row) -> bool:
    years = [int(cell) for cell in row.cells if re.fullmatch(r"(19|20)\d\d", cell)]
    return len(years) > 1 and years[1] == years[0] + 1


def _unclear_header(row: Row) -> DataError:
    return DataError(
        f"line {row.line} ({', '.join(row.cells)!r:.80}) could be the header or data. "
        f"Pass --header {row.line} if it is the header, or --header 0 if there is none"
    )
