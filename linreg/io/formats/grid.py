"""What text and workbooks share: settle each column's spelling, and read rows cell by cell."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.errors import DataError
from linreg.io.cells import Stored
from linreg.io.cells.dates import Dates, day_part
from linreg.io.cells.labels import Labels
from linreg.io.cells.numbers import Numbers, proven_decimal, spelled_cells
from linreg.io.cells.shapes import SAME_DIGITS, count_shapes
from linreg.io.layout import Layout
from linreg.io.layout.kinds import Kinds
from linreg.io.layout.row_checks import RowChecks
from linreg.io.layout.rows import SPACES, FileRow, column_of
from linreg.io.options import ReadOptions
from linreg.io.summary_rows import MOST_COLUMNS, SummarySearch
from linreg.io.table import Heading, Piece, Reader, Table

NO_RESULT = "=(no stored value)"  # stands for a workbook's formula that was never calculated


class Grid(Table):
    """A table whose rows are cells of text, as people type them.

    A subclass finds the `Layout`, and implements `_look_ahead` and `pieces`. That calls
    `_start_reading`, then `_read_by_cell` and `_pieces_of` for each block of rows, and at last
    `_finish_reading`. `SheetTable.pieces` is the shortest example.
    """

    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        super().__init__(layout.headings, options)
        self._layout, self._kinds = layout, Kinds(options)
        self._checks = RowChecks(layout, options)
        self._faults: dict[int, DataError] = {}  # each column's first, by position
        self._broken_row: DataError | None = None  # the first that doesn't fit the columns
        self._advised_cut: int | None = None  # the line above which an error says to stop

    @abstractmethod
    def _look_ahead(self, positions: list[int]) -> Iterator[list[list[str]]]:
        """Yield the cells at these positions in the rest of the file, some rows at a time."""

    def holds_text(self, heading: Heading) -> bool:
        """Return whether the column holds text. If its first rows are empty, later ones decide."""
        # The first rows also seem empty when they all have the level None.
        if heading.kind != "empty":
            return heading.kind == "text"
        kinds = (self._kinds.of(cells) for (cells,) in self._look_ahead([heading.position]))
        return next((kind for kind in kinds if kind != "empty"), "empty") == "text"

    def _start_reading(self, chosen: Sequence[Heading]) -> None:
        """Make a reader for each chosen column, and start the search for summary rows."""
        self._chosen = list(dict.fromkeys(chosen))
        valued = [heading for heading in self._chosen if heading.position not in self._labels]
        self._settle_spellings([heading.position for heading in valued])
        for heading in self._chosen:
            self._check_for_split_time(heading)
        numeric = [
            heading for heading in valued if isinstance(self._readers[heading.position], Numbers)
        ]
        self._searched = numeric[:MOST_COLUMNS]
        self._summaries = SummarySearch(len(self._searched), self._options, self._layout)

    def _finish_reading(self) -> None:
        """Make the checks that need every row."""
        self._summaries.finish()

    def _settle_spellings(self, positions: list[int]) -> None:
        """Make these columns' readers. What the first rows leave open, later ones may settle."""
        evidence = {position: column_of(self._layout.sample, position) for position in positions}
        nearby = self._decimal_of(self._chosen)
        # Between commas, a point is a decimal mark whatever other columns hold.
        if not nearby and self._layout.sep != ",":
            nearby = self._decimal_of(self.headings)
        watched = unsettled = self._make_readers(positions, evidence, nearby)
        if not watched:
            return
        for columns in self._look_ahead(watched):
            for position, cells in zip(watched, columns, strict=True):
                evidence[position] = _distinct([*evidence[position], *cells])
            seen = [cell for position in watched for cell in evidence[position]]
            nearby = nearby or proven_decimal(count_shapes(spelled_cells(seen)))
            unsettled = self._make_readers(unsettled, evidence, nearby)
            if not unsettled:
                break

    def _make_readers(
        self, positions: list[int], evidence: dict[int, list[str]], decimal_nearby: str | None
    ) -> list[int]:
        """Make readers from the cells seen so far, and return the positions still in doubt."""
        unsettled = []
        for position in positions:
            heading, cells = self.headings[position], evidence[position]
            kind = self._kinds.of(cells) if heading.kind == "empty" else heading.kind
            options = self._options_for(heading)
            reader: Reader
            if kind == "dates":
                reader = Dates(options, cells)
            else:
                reader = Numbers(options, cells, heading.unit, self._layout.sep, decimal_nearby)
            self._readers[position] = reader
            if kind == "empty" or (kind != "text" and reader.is_open):
                unsettled.append(position)
        return unsettled

    def _decimal_of(self, headings: Sequence[Heading]) -> str | None:
        """Return the decimal mark that the first rows of these columns prove, if any."""
        rows, missing = self._layout.sample, self._kinds.missing
        numeric = [heading.position for heading in headings if heading.kind == "numbers"]
        cells = list(chain.from_iterable(column_of(rows, position) for position in numeric))
        return proven_decimal(missing.other_shapes(spelled_cells(cells)))

    def _check_for_split_time(self, heading: Heading) -> None:
        """Record a fault if spaces have cut dates such as 2024-01-31 10:00 into two columns."""
        if self._layout.sep == SPACES and heading.kind == "dates":
            next_column = set(column_of(self._layout.sample, heading.position + 1))
            if len(next_column) > 1 and all(re.match(r"\d\d?:\d\d", cell) for cell in next_column):
                self._faults[heading.position] = DataError(
                    f"column {heading.name!r} has its times in the next column. "
                    "Join them with a T, or separate the columns with commas"
                )

    def _faultless_columns(self) -> list[tuple[Heading, Reader | Labels]]:
        """Return the chosen columns that have had no fault so far, each with its reader."""
        return [
            (heading, self._labels.get(heading.position) or self._readers[heading.position])
            for heading in self._chosen
            if heading.position not in self._faults
        ]

    def _read_by_cell(self, rows: Iterable[FileRow]) -> tuple[dict[int, Column], list[FileRow]]:
        """Return the faultless columns by position and their rows, and record new faults."""
        data, faulty = [], []
        for row in rows:
            if self._checks.is_data(row):
                data.append(row)
            elif not self._checks.is_comment(row):
                misfit = self._checks.misfit(row)
                self._broken_row = self._broken_row or DataError(f"line {row.line} {misfit}")
                faulty.append(row)
        columns = {}
        for heading, reader in self._faultless_columns():
            cells = column_of(data, heading.position)
            if isinstance(reader, Labels):
                columns[heading.position] = reader.read(heading.name, cells)
                continue
            columns[heading.position], unread = reader.read(heading.name, cells)
            if unread is not None:
                self._faults[heading.position] = self._cell_error(data[unread], heading, reader)
                faulty.append(data[unread])
        cuts = (row.line for row in faulty if not self._checks.has_values(row))
        self._advised_cut = min(cuts, default=None)
        return columns, data

    def _pieces_of(
        self,
        chosen: Sequence[Heading],
        columns: dict[int, Column],
        row_at: Callable[[int], FileRow],
        does_data_follow: Callable[[], bool],
    ) -> list[Piece]:
        """Check one block's rows, and return its columns with each fault in its column's place."""
        if columns and self._searched:
            absent = np.full(len(next(iter(columns.values())).values), np.nan)
            searched = (columns.get(heading.position) for heading in self._searched)
            values = [column.values if column else absent for column in searched]
            self._refuse_summaries_above_cut(values, row_at)
            self._summaries.add(values, row_at)
        has_new_fault = self._broken_row or self._faults.keys() & columns.keys()
        if has_new_fault and not does_data_follow():
            # The fault may be a total's label, in a column of years or the like.
            self._summaries.finish()
        if self._broken_row:
            raise self._broken_row
        positions = (heading.position for heading in chosen)
        return [self._faults.get(position) or columns[position] for position in positions]

    def _refuse_summaries_above_cut(
        self, values: list[Floats], row_at: Callable[[int], FileRow]
    ) -> None:
        """Refuse a summary that an advised `--lines :LAST` would end on, and so declare data."""
        cut, self._advised_cut = self._advised_cut, None
        if cut:
            above = bisect_left(range(len(values[0])), cut, key=lambda index: row_at(index).line)
            search = copy(self._summaries)
            search.add([column[:above] for column in values], row_at)
            search.finish(may_go_on=True)

    def _cell_error(self, row: FileRow, heading: Heading, reader: Reader) -> DataError:
        """Return the error for a cell that can't be read, with its line and its column."""
        cell = row.cells[heading.position]
        place = f"line {row.line}, column {heading.name!r}:"
        if isinstance(cell, Stored) and cell == NO_RESULT:
            return DataError(
                f"{place} a formula has no stored value. "
                "Open the workbook in a spreadsheet program and save it"
            )
        fault = reader.fault(cell)
        value_cells = {row.cell(position) for position in self._checks.value_positions}
        is_missing_row = fault.may_mean_missing and len(row.cells) > 1 and value_cells <= {cell, ""}
        # A row with no value at all is more likely a note than a row of data.
        if heading.kind != "text" and not is_missing_row and not self._checks.has_values(row):
            fault = fault._replace(advice=self._checks.how_to_cut(row))
        return DataError(f"{place} {cell!r:.60} {fault}")


def _distinct(cells: list[str]) -> list[str]:
    """Return one cell of each day and of each shape of number, which settle a spelling as well."""
    shapes = {(type(cell), day_part(cell) or cell.translate(SAME_DIGITS)): cell for cell in cells}
    return list(shapes.values())
