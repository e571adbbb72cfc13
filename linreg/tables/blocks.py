"""Turn a block of rows into numbers: by pandas if it is plain, else cell by cell."""

import io
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.inputs import Floats
from linreg.tables import dates
from linreg.tables.cells import AmbiguousNumberError, Spelling, find_marks, how_to_mark_missing
from linreg.tables.layout import Layout, Row, column_of, split_rows
from linreg.tables.table import Heading, ReadOptions, missing_marks

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?$", re.I)
_TAIL_BYTES, _TAIL_LINES = 2**14, 6


class BlockParser:
    def __init__(self, layout: Layout, chosen: Sequence[Heading], options: ReadOptions) -> None:
        self._sep, self._chosen, self._width = layout.sep, chosen, len(layout.headings)
        self._spelling = Spelling(*_marks(layout, chosen, options), missing_marks(options))
        self._date_formats = {
            each.position: options.get("date_format")
            or dates.find_format(column_of(layout.sample, each.position), each.name)
            for each in chosen
            if each.kind == "dates"
        }
        self._empty_rows = re.compile(rb"\n[ \t%b]*(?=\n)" % re.escape(self._sep.encode()))

    def parse(self, block: bytes, first_line: int, lines: int) -> list[Floats]:
        self._refuse_totals(block, first_line + lines)
        columns = self._by_pandas(block, lines) or self._by_cell(block, first_line)
        if marks := self._spelling.missing_values:
            columns = [
                values
                if heading.kind == "dates"
                else np.where(np.isin(values, marks), np.nan, values)
                for heading, values in zip(self._chosen, columns, strict=True)
            ]
        return columns

    def _refuse_totals(self, block: bytes, end_line: int) -> None:
        """A spreadsheet's closing total has numbers in every column, so nothing else stops it."""
        tail = block[-_TAIL_BYTES:].decode(errors="ignore").split("\n")[1:-1][-_TAIL_LINES:]
        for line, text in enumerate(tail, end_line - len(tail)):
            label = _TOTAL.match(text.lstrip(f' "{self._sep}').split(self._sep)[0].strip('" '))
            # A label that other rows have too is a category.
            if label and block.count(label[0].encode()) == 1:
                raise DataError(f"line {line} is a {label[0]!r} row, not data; delete it")

    def _by_pandas(self, block: bytes, lines: int) -> list[Floats] | None:
        """None wherever pandas might misread, or can't say where the fault is."""
        if (
            self._spelling.thousands or b"\0" in block
        ):  # it would read 1.5 as 15, or stop at the NUL
            return None
        try:
            frame = self._frame(block)
        except (ValueError, OverflowError):
            return None
        if frame.iloc[:, self._width :].notna().any(axis=None) or frame.shape[1] < self._width:
            return None
        if len(frame) != lines:  # a cell spans lines, or a quote is unclosed
            return None
        columns = []
        for heading in self._chosen:
            cells = frame[heading.position]
            if heading.kind == "dates":
                values = dates.to_days(cells, self._date_formats[heading.position])
                is_read = np.isnan(values).sum() == cells.isna().sum()
            else:
                values = (
                    cells.to_numpy(np.float64) if cells.dtype.kind in "fi" else np.array([np.inf])
                )
                is_read = not np.isinf(values).any()
            if not is_read:
                return None
            columns.append(values)
        if np.isnan(columns[0]).any() and frame.isna().all(axis=1).any():
            # An empty row is no row, but NA,NA is a missing one, and pandas shows them alike.
            filled, empty = self._empty_rows.subn(b"", b"\n" + block)
            if empty:
                return self._by_pandas(filled[1:], lines - empty)
            if b'""' in block:
                return None
        return columns

    def _frame(self, block: bytes) -> pd.DataFrame:
        # No usecols and no names: with either, pandas drops surplus fields without a word.
        return pd.read_csv(
            io.BytesIO(block),
            sep=self._sep,
            header=None,
            decimal=self._spelling.decimal,
            dtype=dict.fromkeys(self._date_formats, object),
            na_values=self._spelling.missing_words,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )

    def _by_cell(self, block: bytes, first_line: int) -> list[Floats]:
        rows = list(split_rows(io.StringIO(block.decode()).readlines(), self._sep, first_line))
        for row in rows:
            if len(row.cells) > self._width:
                raise DataError(
                    f"line {row.line} has {len(row.cells)} fields, but the table has "
                    f"{self._width} columns. A cell with {self._sep!r} in it needs quotes"
                )
        return [
            (self._dates if heading.kind == "dates" else self._numbers)(rows, heading)
            for heading in self._chosen
        ]

    def _numbers(self, rows: list[Row], heading: Heading) -> Floats:
        values = []
        for row, cell in zip(rows, column_of(rows, heading.position), strict=True):
            try:
                values.append(self._spelling.number(cell))
            except DataError as error:
                raise _cell_error(row, heading, str(error)) from None
        return np.array(values, np.float64)

    def _dates(self, rows: list[Row], heading: Heading) -> Floats:
        date_format, cells = self._date_formats[heading.position], column_of(rows, heading.position)
        present = [None if self._spelling.is_missing(cell) else cell for cell in cells]
        days = dates.to_days(present, date_format)
        for index in np.flatnonzero(np.isnan(days)):
            if cell := present[index]:
                problem = f"is not a date in the form {date_format}. {how_to_mark_missing(cell)}"
                raise _cell_error(rows[index], heading, problem)
        return days


def _marks(layout: Layout, chosen: Sequence[Heading], options: ReadOptions) -> tuple[str, str]:
    def cells(headings: Sequence[Heading]) -> list[str]:
        every = (cell for each in headings for cell in column_of(layout.sample, each.position))
        return [cell for cell in every if ("," in cell or "." in cell) and cell not in missing]

    missing = missing_marks(options)
    numeric = [each for each in layout.headings if each.kind == "numbers"]
    try:
        return find_marks(cells(chosen), cells(numeric), layout.sep, options)
    except AmbiguousNumberError as error:
        row, heading = next(
            (row, heading)
            for row in layout.sample
            for heading in chosen
            if column_of([row], heading.position) == [error.cell]
        )
        raise _cell_error(row, heading, str(error)) from None


def _cell_error(row: Row, heading: Heading, problem: str) -> DataError:
    cell = row.cells[heading.position]
    return DataError(f"line {row.line}, column {heading.name!r}: {cell!r:.60} {problem}")
