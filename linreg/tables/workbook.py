"""Read a sheet of an Excel workbook by the rules for text files. A line is a row."""

import csv
import io
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

from linreg.errors import DataError, require
from linreg.names import listed, loosely
from linreg.tables.cells import looks_like_number
from linreg.tables.table import ReadOptions, Table
from linreg.tables.text import SAMPLE_LINES, TextTable


def read_sheet(file: BinaryIO, wanted: Sequence[str], options: ReadOptions) -> Table:
    require("openpyxl", "reading .xlsx")
    import openpyxl

    text = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it doesn't know
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            rows = _choose_sheet(book.worksheets, options.get("sheet")).iter_rows(values_only=True)
            # The empty last cell tells the layout that a column may lack a name.
            csv.writer(text, lineterminator="\n").writerows(
                [*map(_as_text, row), ""] for row in rows
            )
        except DataError:
            raise
        except Exception as error:  # openpyxl passes on the errors of zip, XML and its own checks
            raise DataError(f"the file is not a readable .xlsx workbook: {error}") from None
    text.seek(0)
    return TextTable(text, wanted, {**options, "sep": ","})


def _choose_sheet(sheets: list[Any], name: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers state too few rows
    if name is None:
        found = list(filter(_has_numbers, sheets)) or sheets[:1]
    else:
        found = [sheet for sheet in sheets if loosely(sheet.title) == loosely(name)]
    if len(found) != 1:
        raise DataError(
            f"choose a sheet with --sheet from {listed([each.title for each in sheets])}"
        )
    return found[0]


def _has_numbers(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=SAMPLE_LINES, values_only=True)
    return any(looks_like_number(_as_text(cell)) for row in rows for cell in row)


def _as_text(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).split())
