"""Turn a block of rows into numbers: by pandas if it is plain, else cell by cell."""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg.columns import Column, Floats
from linreg.errors import DataError
from linreg.tables import dates
from linreg.tables.cells import AmbiguousNumberError, Spelling, find_marks, how_to_mark_missing
from linreg.tables.layout import Layout, Row, column_of, split_rows
from linreg.tables.table import Heading, ReadOptions, missing_marks

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|mean|average):?$", re.I)
_TAIL_CHARACTERS, _TAIL_LINES = 2**14, 6


class Parsed(NamedTuple):
    columns: Sequence[Floats | DataError]
    lines: int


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
        sep = re.escape(self._sep)
        self._empty_rows = re.compile(rf'\n(?:[\t {sep}]|"")*+(?=\n)')
        self._well_quoted = re.compile(rf'(?:[^"]++|(?<![^\n{sep}])(?:"[^"]*+")++(?=[\n{sep}]))*+')

    def as_piece(self, heading: Heading, values: Floats | DataError) -> Column | DataError:
        if isinstance(values, DataError):
            return values
        if heading.kind == "dates":
            return Column(heading.name, values, True)
        return Column(heading.name, self._spelling.without_marked(values))

    def refuse_totals(self, block: str, end_line: int) -> None:
        """A spreadsheet's closing total has numbers in every column, so nothing else stops it."""
        is_cut = len(block) > _TAIL_CHARACTERS  # then the first line is only part of one
        tail = block[-_TAIL_CHARACTERS:].split("\n")[is_cut:-1][-_TAIL_LINES:]
        for line, text in enumerate(tail, end_line - len(tail)):
            label = _TOTAL.match(text.lstrip(f' "{self._sep}').split(self._sep)[0].strip('" '))
            # A label that other rows have too is a category.
            if label and block.count(label[0]) == 1:
                raise DataError(f"line {line} is a {label[0]!r} row, not data; delete it")

    def by_pandas(self, block: str) -> Parsed | None:
        """None wherever pandas might misread, or can't say where the fault is."""
        if "\0" in block:  # it would end the cell there
            return None
        try:
            frame = self._frame(block)
            columns = [self._column(frame[each.position], each) for each in self._chosen]
        except (ValueError, OverflowError, KeyError):
            return None
        if frame.iloc[:, self._width :].notna().any(axis=None):
            return None
        lines = block.count("\n") if '"' in block else len(frame)
        if lines != len(frame) and not self._well_quoted.fullmatch(block):
            return None
        if np.isnan(columns[0]).any() and frame.isna().all(axis=1).any():
            # An empty row is no row, but NA,NA is a missing one, and pandas shows them alike.
            filled, empty = self._empty_rows.subn("", "\n" + block)
            if empty:
                again = self.by_pandas(filled[1:])
                return again and Parsed(again.columns, lines)
        return Parsed(columns, lines)

    def _column(self, cells: "pd.Series[Any]", heading: Heading) -> Floats:
        if heading.kind == "dates":
            values = dates.to_days(cells, self._date_formats[heading.position])
            is_read = np.isnan(values).sum() == cells.isna().sum()
        elif cells.dtype.kind in "fi":
            values = cells.to_numpy(np.float64)
            is_read = not np.isinf(values).any()
        else:  # such as 1,234: pandas' own `thousands` would read 1,5 as 15
            texts = [str(cell).strip() for cell in cells.tolist()]
            values, is_read = np.array(list(map(self._spelling.number, texts))), all(texts)
        if not is_read:
            raise ValueError("a cell needs a closer look")
        return values

    def _frame(self, block: str) -> pd.DataFrame:
        # No usecols and no names: with either, pandas drops surplus fields without a word.
        return pd.read_csv(
            io.BytesIO(block.encode()),
            sep=self._sep,
            header=None,
            decimal=self._spelling.decimal,
            dtype=dict.fromkeys(self._date_formats, object),
            na_values=self._spelling.missing_words,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=" " in block,  # it slows the parser by a fifth
            low_memory=False,
        )

    def by_cell(self, block: str, first_line: int) -> Parsed:
        lines = io.StringIO(block).readlines()
        rows = list(split_rows(lines, self._sep, first_line))
        for row in rows:
            if len(row.cells) > self._width:
                raise DataError(
                    f"line {row.line} has {len(row.cells)} fields, but the table has "
                    f"{self._width} columns. A cell with {self._sep!r} in it needs quotes"
                )
        columns = [
            (self._dates if heading.kind == "dates" else self._numbers)(rows, heading)
            for heading in self._chosen
        ]
        return Parsed(columns, len(lines))

    def _numbers(self, rows: list[Row], heading: Heading) -> Floats | DataError:
        values = []
        for row, cell in zip(rows, column_of(rows, heading.position), strict=True):
            try:
                values.append(self._spelling.number(cell))
            except DataError as error:
                return _cell_error(row, heading, str(error))
        return np.array(values, np.float64)

    def _dates(self, rows: list[Row], heading: Heading) -> Floats | DataError:
        date_format, cells = self._date_formats[heading.position], column_of(rows, heading.position)
        present = [None if self._spelling.is_missing(cell) else cell for cell in cells]
        days = dates.to_days(present, date_format)
        for index in np.flatnonzero(np.isnan(days)):
            if cell := present[index]:
                problem = f"is not a date in the form {date_format}. {how_to_mark_missing(cell)}"
                return _cell_error(rows[index], heading, problem)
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
