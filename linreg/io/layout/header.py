"""Find the row that names the columns. It counts only if it lines up with them."""

import re
from collections.abc import Sequence
from itertools import count, takewhile
from statistics import median_high, median_low

import numpy as np

from linreg.data.names import loosely
from linreg.errors import DataError
from linreg.io.cells.dates import day_part
from linreg.io.cells.numbers import Numbers, unit_of
from linreg.io.layout.kinds import Kinds, is_finite_value, is_value
from linreg.io.layout.rows import SPACES, FileRow, column_of, is_marked, split_rows
from linreg.io.options import ReadOptions, lines_option

_WORDED = re.compile(r"[^\W_]")  # not a blank line or a rule
_YEAR = re.compile(r"(?:18|19|20)\d\d|2100")


def usual_width(rows: Sequence[FileRow], sep: str) -> int:
    """Return the median number of cells in a row."""
    # Between spaces a blank cell makes a row shorter, and elsewhere a slip makes it longer.
    median = median_high if sep == SPACES else median_low
    return median([len(row.cells) for row in rows])


def row_at(line: int, lines: dict[int, str], sep: str) -> FileRow:
    """Return the row that starts on a line, without any mark of a comment, such as NumPy writes."""
    text = lines[line]
    if is_marked(text):
        text = text.replace('"', "")
        # The mark may belong to the first name, as in "#,x,y" or "% change,y".
        if sep == SPACES or not text.startswith(("%", f"#{sep}")):
            text = text.lstrip("#% \t")
    below = takewhile(bool, (lines.get(n, "") for n in count(line + 1))) if '"' in text else ()
    row = next(split_rows([text, *below], sep, line), None)  # a quoted name may run on
    return row if row and row.line == line else FileRow(line, line, [])


class HeaderSearch:
    """Looks for the header among a file's first rows. `lines` has their text, and comments too."""

    def __init__(
        self,
        rows: list[FileRow],
        lines: dict[int, str],
        sep: str,
        wanted: Sequence[str],
        options: ReadOptions,
    ) -> None:
        self._rows, self._lines, self._sep = rows, lines, sep
        self._kinds, self._options = Kinds(options), options
        # Titles are at the top and footnotes have no values, so lower rows show the columns best.
        valued = [row for row in rows if any(map(is_value, row.cells))] or rows
        lower = valued[len(valued) // 2 :]
        self._width = usual_width(lower, sep)
        self._widest = max(len(row.cells) for row in lower)
        self._positions = [  # of the columns of numbers or dates
            position
            for position in range(self._widest)
            if self._kinds.of(column_of(lower, position)) in ("numbers", "dates")
        ]
        by_position = set(map(str, range(self._widest + 1)))
        self._names = set(map(loosely, wanted)) - by_position or {"x", "y"}

    def find(self) -> FileRow | None:
        """Return the header, or None if there is none. Raise `DataError` if that is unclear.

        A row with no cells is returned where a preamble ends above columns that have no names.
        """
        # The header can't be below the first row that has as many values as any.
        fullest = self._first_fullest() if self._positions else len(self._rows) - 1
        for row in self._rows[: fullest + 1]:
            if self._has_names(row) and not self._is_title(row) and self._lines_up(row):
                return row
        if not self._positions:
            return max(self._rows, key=lambda row: len(row.cells))
        if self._sep == SPACES:
            return self._between_spaces(fullest)
        return self._between_delimiters(fullest)

    def _first_fullest(self) -> int:
        """Return the index of the first row that has as many values as any."""
        counts = []
        for row in self._rows:
            counts.append(self._count_values(row))
            if counts[-1] == len(self._positions):  # no later row can have more
                break
        return counts.index(max(counts))

    def _between_delimiters(self, fullest: int) -> FileRow | None:
        """Return the last row above the values of those with the most words over their columns."""
        rows = self._rows
        most_words = max(map(self._count_words, rows[: fullest + 1]))
        worded = [row for row in rows[:fullest] if self._count_words(row) == most_words > 0]
        if not worded or self._is_title(worded[-1]):
            first = next(row for row in rows if self._count_values(row))
            if commented := self._commented(first):
                return commented
        if worded:
            *earlier, header = worded
            rivals = [row for row in earlier if not self._is_title(row)]
            if rivals and rivals[-1].last_line + 1 == header.line:
                raise self._two_headers_error(rivals[-1], header)
            return self._confirmed(header)
        if self._count_values(rows[0]) or self._count_words(rows[0]):
            self._require_data(rows)
            return None
        if all(cell in self._kinds.missing for cell in rows[0].cells):
            return None
        return self._confirmed(rows[0])  # a title, or names that read as missing

    def _confirmed(self, header: FileRow) -> FileRow:
        """Return the likely header unless it is in doubt, or without cells if it is a title."""
        if self._could_be_data(header):
            raise self._unclear_error(header)
        below = self._rows[self._rows.index(header) + 1 :]
        titles = [header.cell(position) for position in self._positions if position]
        is_apart = below[0].line > header.last_line + 1 or not below[0].cells[0]
        if is_apart or not all(titles) or len(set(titles)) < len(titles):
            self._refuse_numeric_names(below)  # it may be only a title above them
        return header._replace(cells=[]) if self._is_title(header) and is_apart else header

    def _between_spaces(self, fullest: int) -> FileRow | None:
        """Return the line just above the values. Prose splits at spaces too, so no other counts."""
        rows, start = self._rows, fullest
        while start and self._has_only_values(rows[start - 1]):
            start -= 1
        if commented := self._commented(rows[start]):
            return commented
        if not start:
            self._require_data(rows)
            return None
        row = rows[start - 1]
        wide = row._replace(cells=re.split(r"\s{2,}", row.text.strip()))  # names with spaces
        if header := next(filter(self._lines_up, (row, wide)), None):
            if self._could_be_data(header):
                raise self._unclear_error(header)
            above = rows[max(0, start - 2)]
            if above.line + 1 == row.line and len(above.cells) == len(row.cells):
                raise self._two_headers_error(above, header)
            return header
        if row.last_line + 1 == rows[start].line or self._count_values(row):
            return row  # not set apart as a preamble, so it is refused as a header
        if any(self._count_values(earlier) == len(self._positions) for earlier in rows[:start]):
            raise self._unclear_error(row)
        self._require_data(rows[start:])
        return row._replace(cells=[])

    def _is_title(self, row: FileRow) -> bool:
        """Return whether the row has one cell, though the table has several columns."""
        return len(row.cells) < min(2, self._width)

    def _has_only_values(self, row: FileRow) -> bool:
        return self._count_values(row) > 0 and not self._count_words(row)

    def _lines_up(self, row: FileRow) -> bool:
        """Return whether the row could have a name for each column."""
        if self._sep != SPACES:
            return True
        # R quotes the names, and gives the column of row names none.
        fewest = self._width - 1 if row.text.lstrip().startswith('"') else self._width
        return fewest <= len(row.cells) <= self._widest

    def _commented(self, first: FileRow) -> FileRow | None:
        """Return a header that looks like a comment, such as "#,x,y" or "# x y", if there is one.

        It is the last comment above the data, unless an earlier one has the wanted names.
        """
        numbers = takewhile(self._lines.__contains__, range(first.line - 1, 0, -1))
        above = (self._lines[number] for number in numbers)
        comments = takewhile(lambda text: is_marked(text) or not _WORDED.search(text), above)
        headers = [
            self._as_names(first.line - distance)
            for distance, text in enumerate(comments, 1)
            if _WORDED.search(text)
        ]
        nearest = headers[0] if headers else None
        return next((row for row in headers if row and self._has_names(row)), nearest)

    def _as_names(self, line: int) -> FileRow | None:
        """Return a comment's line as a row, if some separator gives it a name for each column."""
        for sep in (",", self._sep, SPACES):
            row = row_at(line, self._lines, sep)
            may_have_more = sep == self._sep != SPACES  # for columns that are mostly empty
            fits = len(row.cells) >= self._width if may_have_more else len(row.cells) == self._width
            if fits and self._count_words(row) == len(self._positions):
                return row
        return None

    def _has_names(self, row: FileRow) -> bool:
        """Return whether the row has every wanted name, or x and y if none is wanted."""
        return self._names <= set(map(loosely, row.cells))

    def _count_values(self, row: FileRow) -> int:
        return sum(is_finite_value(row.cell(position)) for position in self._positions)

    def _could_be_data(self, row: FileRow) -> bool:
        """Return whether the row has a value, or has infinities and no other name beside them."""
        cells = [row.cell(position) for position in self._positions]
        names = [cell for cell in cells if not (is_value(cell) or cell in self._kinds.missing)]
        is_infinite = len(cells) > 1 and any(map(is_value, cells)) and not names
        return is_infinite or self._count_values(row) > 0

    def _count_words(self, row: FileRow) -> int:
        return sum(self._kinds.is_word(row.cell(position)) for position in self._positions)

    def _require_data(self, rows: list[FileRow]) -> None:
        """Refuse rows with no header above them, if their first could be one."""
        if self._count_words(rows[0]):
            raise self._unclear_error(rows[0])
        self._refuse_numeric_names(rows)

    def _refuse_numeric_names(self, rows: list[FileRow]) -> None:
        """Refuse a first row that may hold names, though they are numbers."""
        first, *below = rows
        columns = {
            position: [cell for cell in column_of(below, position) if is_value(cell)]
            for position in self._positions
            if first.cell(position)
        }
        cells = [first.cell(position) for position in columns]
        if len(set(cells)) < max(2, len(cells)) or not below:
            return
        has_label = len(first.cells) > len(cells)
        in_step = list(map(_is_in_step, cells, columns.values()))
        recurs = any(row.cells == first.cells for row in below)
        is_integers = all(cell.isdigit() for column in columns.values() for cell in column)
        is_plain_row = len(cells) == 2 and is_integers and (all(in_step) or recurs)
        # pandas names its columns 0, 1, 2, and other programs count from 1.
        numbers = [str(number) for number in range(len(cells) + 1)]
        counts_from_0 = cells == numbers[:-1] and (has_label or not is_plain_row)
        counts_from_1 = cells == numbers[1:] and has_label
        if counts_from_0 or counts_from_1:
            raise self._unclear_error(first)
        starts_a_series = in_step[0] and len(below) > 2
        if all(map(_stands_out, cells, columns.values())) and not starts_a_series:
            raise self._unclear_error(first)

    def _two_headers_error(self, upper: FileRow, lower: FileRow) -> DataError:
        rest = lines_option(self._options, first=lower.last_line + 1)
        return DataError(
            f"lines {upper.line} and {lower.line} both look like the header. "
            f"Pass --header {lower.line}, or --header {upper.line} {rest}"
        )

    def _unclear_error(self, row: FileRow) -> DataError:
        return DataError(
            f"line {row.line} ({', '.join(row.cells)!r:.80}) could be the header or data. "
            f"Pass --header {row.line} if it is the header, --header 0 if there is none, "
            f"or {lines_option(self._options, first=row.last_line + 1)} to start below it"
        )


@np.errstate(all="ignore")  # a step between huge values may overflow
def _is_in_step(cell: str, below: Sequence[str]) -> bool:
    """Return whether a cell starts the even steps of those below it, as in 0, 0.5, 1."""
    values = Numbers({}, below).read("", [cell, *below[:5]])[0].values
    return len(values) > 2 and bool(np.allclose(np.diff(values), values[1] - values[0], atol=0))


def _stands_out(cell: str, below: Sequence[str]) -> bool:
    """Return whether a cell is unlike those below it, in the ways that years and codes are."""
    if _YEAR.fullmatch(cell):
        return not all(map(_YEAR.fullmatch, below))
    if len(below) < 3:
        return False
    if day_part(cell):
        return not any(map(day_part, below))
    if cell.isdecimal() and not any(other.lstrip("-").isdigit() for other in below):
        return True
    own, *values = map(Numbers({}, below, unit_of(cell)).value, [cell, *below])
    if own is None or not (known := [value for value in values if value is not None]):
        return False
    reach = 3 * (max(known) - min(known))
    return not min(known) - reach <= own <= max(known) + reach
