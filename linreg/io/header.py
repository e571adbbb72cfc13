"""Find the row that names the columns. It counts only if it lines up with them."""

import re
from collections.abc import Sequence
from itertools import count, takewhile
from statistics import median_high, median_low

import numpy as np

from linreg.data.names import loosely
from linreg.errors import DataError
from linreg.io.cells import Numbers, unit_of
from linreg.io.dates import day_part
from linreg.io.kinds import Kinds, is_finite_value, is_value
from linreg.io.options import ReadOptions, lines_option
from linreg.io.rows import SPACES, Row, column_of, is_marked, split_rows

_WORDED = re.compile(r"[^\W_]")  # not a blank line or a rule
_YEAR = re.compile(r"(?:18|19|20)\d\d|2100")


def usual_width(rows: Sequence[Row], sep: str) -> int:
    # Between spaces a blank cell makes a row shorter, and elsewhere a slip makes it longer.
    return (median_high if sep == SPACES else median_low)(len(row.cells) for row in rows)


def row_at(line: int, lines: dict[int, str], sep: str) -> Row:
    """A row that may be written as a comment, as NumPy writes its header."""
    text = lines[line]
    if is_marked(text):
        text = text.replace('"', "")
        # The mark may belong to the first name, as in "#,x,y" or "% change,y".
        if sep == SPACES or not text.startswith(("%", f"#{sep}")):
            text = text.lstrip("#% \t")
    below = takewhile(bool, (lines.get(n, "") for n in count(line + 1))) if '"' in text else ()
    row = next(split_rows([text, *below], sep, line), None)  # a quoted name may run on
    return row if row and row.line == line else Row(line, line, [])


class HeaderSearch:
    def __init__(
        self,
        rows: list[Row],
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
        self._positions = [
            position
            for position in range(self._widest)
            if self._kinds.of(column_of(lower, position)) in ("numbers", "dates")
        ]
        by_position = set(map(str, range(self._widest + 1)))
        self._names = set(map(loosely, wanted)) - by_position or {"x", "y"}

    def find(self) -> Row | None:
        """A row with no cells ends a preamble above columns that have no names."""
        rows = self._rows
        values = [self._values(row) for row in rows]
        fullest = values.index(max(values)) if self._positions else len(rows) - 1
        for row in rows[: fullest + 1]:
            is_title = len(row.cells) < min(2, self._width)
            if self._has_names(row) and not is_title and self._lines_up(row):
                return row
        if not self._positions:
            return max(rows, key=lambda row: len(row.cells))
        if self._sep == SPACES:
            return self._between_spaces(fullest)
        most_words = max(map(self._words, rows[: fullest + 1]))
        worded = [row for row in rows[:fullest] if self._words(row) == most_words > 0]
        if not worded or len(worded[-1].cells) < min(2, self._width):  # at most a title
            first = next(row for row in rows if self._values(row))
            if commented := self._commented(first):
                return commented
        if not worded and (values[0] or self._words(rows[0])):
            self._require_data(rows)
            return None
        if not worded and all(cell in self._kinds.missing for cell in rows[0].cells):
            return None
        header = worded.pop() if worded else rows[0]  # a title, or names that read as missing
        worded = [row for row in worded if len(row.cells) >= min(2, self._width)]  # no titles
        if worded and worded[-1].last_line + 1 == header.line:
            raise self._two_headers(worded[-1], header)
        if self._could_be_data(header):
            raise self._unclear(header)
        below = rows[rows.index(header) + 1 :]
        titles = [header.cell(position) for position in self._positions if position]
        is_apart = below[0].line > header.last_line + 1 or not below[0].cells[0]
        if is_apart or not all(titles) or len(set(titles)) < len(titles):
            self._refuse_numeric_names(below)  # it may be only a title above them
        is_title = len(header.cells) == 1 < self._width
        return header._replace(cells=[]) if is_title and is_apart else header

    def _between_spaces(self, fullest: int) -> Row | None:
        """Prose splits into cells too, so only the line just above the values can name them."""
        start = fullest
        while start and self._values(row := self._rows[start - 1]) and not self._words(row):
            start -= 1
        if commented := self._commented(self._rows[start]):
            return commented
        if start:
            row = self._rows[start - 1]
            wide = row._replace(cells=re.split(r"\s{2,}", row.text.strip()))  # names with spaces
            header = next(filter(self._lines_up, (row, wide)), row)
            if self._lines_up(header):
                if self._could_be_data(header):
                    raise self._unclear(header)
                above = self._rows[max(0, start - 2)]
                if above.line + 1 == row.line and len(above.cells) == len(row.cells):
                    raise self._two_headers(above, header)
                return header
            if row.last_line + 1 == self._rows[start].line or self._values(row):
                return header  # not set apart as a preamble, so it is refused as a header
            if any(self._values(each) == len(self._positions) for each in self._rows[:start]):
                raise self._unclear(row)
        self._require_data(self._rows[start:])
        return self._rows[start - 1]._replace(cells=[]) if start else None

    def _lines_up(self, row: Row) -> bool:
        row_names = row.text.lstrip().startswith('"')
        return self._sep != SPACES or self._width - row_names <= len(row.cells) <= self._widest

    def _commented(self, first: Row) -> Row | None:
        """A header such as "#,x,y" or "# x y" looks like a comment.

        It is the last one above the data, unless an earlier one has the wanted names.
        """
        above = (self._lines.get(line, "x") for line in range(first.line - 1, 0, -1))
        comments = takewhile(lambda text: is_marked(text) or not _WORDED.search(text), above)
        headers = [
            self._as_names(first.line - distance)
            for distance, text in enumerate(comments, 1)
            if _WORDED.search(text)
        ]
        return next(filter(self._has_names, filter(None, headers)), headers[0] if headers else None)

    def _as_names(self, line: int) -> Row | None:
        for sep in (",", self._sep, SPACES):
            row = row_at(line, self._lines, sep)
            may_have_more = sep == self._sep != SPACES  # for columns that are mostly empty
            fits = len(row.cells) >= self._width if may_have_more else len(row.cells) == self._width
            if fits and self._words(row) == len(self._positions):
                return row
        return None

    def _has_names(self, row: Row) -> bool:
        return self._names <= set(map(loosely, row.cells))

    def _values(self, row: Row) -> int:
        return sum(is_finite_value(row.cell(position)) for position in self._positions)

    def _could_be_data(self, row: Row) -> bool:
        """Whether it has a value, or has infinities and no other name to go with them."""
        cells = [row.cell(position) for position in self._positions]
        names = [cell for cell in cells if not (is_value(cell) or cell in self._kinds.missing)]
        is_infinite = len(cells) > 1 and any(map(is_value, cells)) and not names
        return is_infinite or self._values(row) > 0

    def _words(self, row: Row) -> int:
        return sum(self._kinds.is_word(row.cell(position)) for position in self._positions)

    def _require_data(self, rows: list[Row]) -> None:
        if self._words(rows[0]):
            raise self._unclear(rows[0])
        self._refuse_numeric_names(rows)

    def _refuse_numeric_names(self, rows: list[Row]) -> None:
        """Refuse a first row that may hold names, though they are numbers."""
        first, below = rows[0], rows[1:]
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
        is_integers = all(cell.isdigit() for each in columns.values() for cell in each)
        is_plain_row = len(cells) == 2 and is_integers and (all(in_step) or recurs)
        counting = list(map(str, range(len(cells) + 1)))
        if (
            (cells == counting[:-1] and (has_label or not is_plain_row))
            or (cells == counting[1:] and has_label)
            or (
                all(map(_stands_out, cells, columns.values()))
                and not (in_step[0] and len(below) > 2)
            )
        ):
            raise self._unclear(first)

    def _two_headers(self, upper: Row, lower: Row) -> DataError:
        rest = lines_option(self._options, first=lower.last_line + 1)
        return DataError(
            f"lines {upper.line} and {lower.line} both look like the header. "
            f"Pass --header {lower.line}, or --header {upper.line} {rest}"
        )

    def _unclear(self, row: Row) -> DataError:
        return DataError(
            f"line {row.line} ({', '.join(row.cells)!r:.80}) could be the header or data. "
            f"Pass --header {row.line} if it is the header, --header 0 if there is none, "
            f"or {lines_option(self._options, first=row.last_line + 1)} to start below it"
        )


def _is_in_step(cell: str, below: Sequence[str]) -> bool:
    """Whether it starts the even steps of the cells below it, as in 0, 0.5, 1."""
    values = Numbers({}, below).read("", [cell, *below[:5]])[0].values
    return len(values) > 2 and bool(np.allclose(np.diff(values), values[1] - values[0], atol=0))


def _stands_out(cell: str, below: Sequence[str]) -> bool:
    """Whether a cell is unlike those below it, in the ways that years and codes are."""
    if _YEAR.fullmatch(cell):
        return not all(map(_YEAR.fullmatch, below))
    if len(below) < 3:
        return False
    if day_part(cell):
        return not any(map(day_part, below))
    if cell.isdecimal() and not any(each.lstrip("-").isdigit() for each in below):
        return True
    own, *values = map(Numbers({}, below, unit_of(cell)).value, [cell, *below])
    if own is None or not (known := [value for value in values if value is not None]):
        return False
    reach = 3 * (max(known) - min(known))
    return not min(known) - reach <= own <= max(known) + reach
