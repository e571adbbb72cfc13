"""Read a sheet of an Excel workbook by the rules for text files. A line is a row."""

import csv
import datetime
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO

from linreg.data.names import listed, loosely
from linreg.errors import DataError, require
from linreg.io.cells import Stored
from linreg.io.cells.numbers import looks_like_number
from linreg.io.formats.grid import NO_RESULT, Grid
from linreg.io.formats.text import SAMPLE_LINES
from linreg.io.layout import find_layout
from linreg.io.layout.rows import FileRow, column_of, without_empty_end
from linreg.io.options import ReadOptions, line_range
from linreg.io.table import Heading, Piece

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


class SheetTable(Grid):
    """One sheet of a workbook, which is read into memory whole."""

    def __init__(self, file: BinaryIO, wanted: Sequence[str], options: ReadOptions) -> None:
        require("openpyxl", "reading .xlsx")
        first, last = line_range(options)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles it doesn't know
            try:
                sheet = _read_cells(file, options.get("sheet"))[:last]
            except DataError:
                raise
            except Exception as error:  # openpyxl passes on those of zip, XML and its own checks
                raise DataError(f"the file is not a readable .xlsx workbook: {error}") from None
        lines = {
            line: _as_line(cells)
            for line, cells in enumerate(sheet[: first + SAMPLE_LINES], 1)
            if line >= first or line == options.get("header")
        }
        layout = find_layout(lines, wanted, {**options, "sep": ","}, is_whole=True)
        self._rows = [
            # As if its first cell were quoted: a row with values is no comment.
            FileRow(line, line, cells, f'"{cells[0]}')
            for line, cells in enumerate(sheet[layout.first_line - 1 :], layout.first_line)
            if cells
        ]
        super().__init__(layout._replace(sample=self._rows[:SAMPLE_LINES]), options)

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Piece]]:
        """Yield the chosen columns, with all their rows at once."""
        self._start_reading(chosen)
        columns, rows = self._read_by_cell(self._rows)
        yield self._pieces_of(chosen, columns, rows.__getitem__, lambda: False)
        self._finish_reading()

    def _look_ahead(self, positions: list[int]) -> Iterator[list[list[str]]]:
        yield [column_of(self._rows, position) for position in positions]


def _read_cells(file: BinaryIO, name: str | None) -> list[list[str]]:
    """Return the cells of each row of the sheet, with `NO_RESULT` for an uncalculated formula."""
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import EmptyCell

    sheet = _choose_sheet(load_workbook(file, read_only=True, data_only=True).worksheets, name)
    rows, blanks = [], []
    for index, row in enumerate(sheet.iter_rows()):
        rows.append([_as_cell(cell.value) for cell in row])
        # A formula that gave "" has the type of text.
        blanks += [
            (index, position)
            for position, cell in enumerate(row)
            if cell.value is None and not isinstance(cell, EmptyCell) and cell.data_type == "n"
        ]
    if blanks:  # only a second reading tells a formula with no result from a formatted blank
        written = _choose_sheet(load_workbook(file, read_only=True).worksheets, sheet.title)
        formulas = list(written.iter_rows(values_only=True))
        for index, position in blanks:
            if formulas[index][position] is not None:
                rows[index][position] = _stored(NO_RESULT, None)
    return list(map(without_empty_end, rows))


def _choose_sheet(sheets: "Sequence[Worksheet]", name: str | None) -> "Worksheet":
    """Return the named sheet, or else the only one with numbers, or the first if none has any."""
    for sheet in sheets:
        sheet.reset_dimensions()  # type: ignore[attr-defined]  # some writers state too few rows
    if name is None:
        matches = list(filter(_has_numbers, sheets)) or [*sheets[:1]]
    else:
        matches = [sheet for sheet in sheets if sheet.title == name]
        matches = matches or [sheet for sheet in sheets if loosely(sheet.title) == loosely(name)]
    if len(matches) != 1:
        raise DataError(
            f"choose a sheet with --sheet from {listed([sheet.title for sheet in sheets])}"
        )
    return matches[0]


def _has_numbers(sheet: "Worksheet") -> bool:
    rows = sheet.iter_rows(max_row=SAMPLE_LINES, values_only=True)
    return any(looks_like_number(_as_cell(value)) for row in rows for value in row)


def _as_cell(value: object) -> str:
    """Return a value as text, which for a number or a date keeps the value too."""
    if isinstance(value, int | float | datetime.date) and not isinstance(value, bool):
        return _stored(str(value), value)
    return "" if value is None else " ".join(str(value).split())


def _stored(text: str, value: object) -> Stored:
    cell = Stored(text)
    cell.value = value
    return cell


def _as_line(cells: list[str]) -> str:
    """Return a row as a line of CSV, in which the header can be looked for."""
    line = io.StringIO()
    shown = ["0.5" if cell == NO_RESULT else cell for cell in cells]  # it stands for some value
    # The empty cells at the end say that a column may lack a name.
    csv.writer(line, lineterminator="\n").writerow([*shown, "", ""])
    return line.getvalue()
