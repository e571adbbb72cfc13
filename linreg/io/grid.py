"""What text and workbooks share: settle each column's spelling, and read rows cell by cell."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.errors import DataError
from linreg.io.cells import SAME_DIGITS, Numbers, proven_decimal
from linreg.io.dates import Dates, day_part
from linreg.io.kinds import Kinds, is_value
from linreg.io.labels import Labels
from linreg.io.layout import Layout
from linreg.io.options import ReadOptions, lines_option
from linreg.io.rows import SPACES, Row, Stored, aligned_starts, column_of, is_marked, is_shifted
from linreg.io.summaries import MOST_COLUMNS, SummarySearch
from linreg.io.table import Heading, Piece, Reader, Table

NO_RESULT = "=(no stored value)"  # stands for a workbook's formula that was never calculated


class Grid(Table):
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        super().__init__(layout.headings, options)
        self._layout, self._kinds = layout, Kinds(options)
        self._value_positions = [each.position for each in self.of_kind("numbers", "dates")]
        self._faults: dict[int, DataError] = {}  # by position
        self._broken_row: DataError | None = None
        self._advised_cut: int | None = None  # the line above which an error says to stop
        self._starts = aligned_starts(layout.sample) if layout.sep == SPACES else []

    @abstractmethod
    def _look_ahead(self, positions: list[int]) -> Iterator[list[list[str]]]:
        """Yield the cells at these positions in the rest of the file, some rows at a time."""

    def holds_text(self, heading: Heading) -> bool:
        """Later rows decide if the first show nothing, as when they all have the level None."""
        if heading.kind != "empty":
            return heading.kind == "text"
        kinds = (self._kinds.of(cells) for (cells,) in self._look_ahead([heading.position]))
        return next((kind for kind in kinds if kind != "empty"), "empty") == "text"

    def _settle(self, chosen: Sequence[Heading]) -> None:
        """Make each column's reader. What the first rows leave open, later ones may settle."""
        self._chosen = list(dict.fromkeys(chosen))
        valued = [h for h in self._chosen if h.position not in self._labels]
        evidence = {h.position: column_of(self._layout.sample, h.position) for h in valued}
        nearby = self._decimal_of(self._chosen)
        # Between commas, a point is a decimal mark whatever other columns hold.
        if not nearby and self._layout.sep != ",":
            nearby = self._decimal_of(self.headings)

        def stays_open(position: int) -> bool:
            heading, cells = self.headings[position], evidence[position]
            kind = self._kinds.of(cells) if heading.kind == "empty" else heading.kind
            options = self._options_for(heading)
            reader = self._readers[position] = (
                Dates(options, cells)
                if kind == "dates"
                else Numbers(options, cells, heading.unit, self._layout.sep, nearby)
            )
            return kind == "empty" or (kind != "text" and reader.is_open)

        unsettled = list(filter(stays_open, evidence))
        watched = list(unsettled)
        for columns in self._look_ahead(watched) if watched else ():
            for position, cells in zip(watched, columns, strict=True):
                evidence[position] = _distinct([*evidence[position], *cells])
            nearby = nearby or proven_decimal(c for each in watched for c in evidence[each])
            if not (unsettled := list(filter(stays_open, unsettled))):
                break
        for heading in self._chosen:
            self._refuse_split_time(heading)
        numeric = [h for h in valued if isinstance(self._readers[h.position], Numbers)]
        self._summed = numeric[:MOST_COLUMNS]
        self._summaries = SummarySearch(len(self._summed), self._options, self._layout)

    def _refuse_split_time(self, heading: Heading) -> None:
        """Between spaces, 2024-01-31 10:00 falls into two columns."""
        if self._layout.sep == SPACES and heading.kind == "dates":
            beside = set(column_of(self._layout.sample, heading.position + 1))
            if len(beside) > 1 and all(re.match(r"\d\d?:\d\d", cell) for cell in beside):
                self._faults[heading.position] = DataError(
                    f"column {heading.name!r} has its times in the next column. "
                    "Join them with a T, or separate the columns with commas"
                )

    def _decimal_of(self, headings: Sequence[Heading]) -> str | None:
        rows, missing = self._layout.sample, self._kinds.missing
        numeric = [heading.position for heading in headings if heading.kind == "numbers"]
        cells = (cell for position in numeric for cell in column_of(rows, position))
        return proven_decimal(cell for cell in cells if cell not in missing)

    def _sound(self) -> list[tuple[Heading, Reader | Labels]]:
        """The chosen columns that have had no fault so far."""
        sound = (heading for heading in self._chosen if heading.position not in self._faults)
        return [(h, self._labels.get(h.position) or self._readers[h.position]) for h in sound]

    def _by_cell(self, rows: Iterable[Row]) -> tuple[dict[int, Column], list[Row]]:
        """Return the sound columns by position and their rows, and record the faults met."""
        data, faulty = [], []
        for row in rows:
            if self._is_comment(row):
                continue
            if problem := self._misfit(row):
                self._broken_row = self._broken_row or DataError(f"line {row.line} {problem}")
                faulty.append(row)
            else:
                data.append(row)
        columns = {}
        for heading, reader in self._sound():
            cells = column_of(data, heading.position)
            if isinstance(reader, Labels):
                columns[heading.position] = reader.read(heading.name, cells)
                continue
            columns[heading.position], unread = reader.read(heading.name, cells)
            if unread is not None:
                self._faults[heading.position] = self._cell_error(data[unread], heading, reader)
                faulty.append(data[unread])
        cuts = (row.line for row in faulty if not self._has_values(row))
        self._advised_cut = min(cuts, default=None)
        return columns, data

    def _pieces_of(
        self,
        chosen: Sequence[Heading],
        columns: dict[int, Column],
        row_at: Callable[[int], Row],
        does_data_follow: Callable[[], bool],
    ) -> list[Piece]:
        """Count in the columns of one block, and put each fault in its column's place."""
        if columns and self._summed:
            absent = np.full(len(next(iter(columns.values())).values), np.nan)
            summed = (columns.get(heading.position) for heading in self._summed)
            values = [column.values if column else absent for column in summed]
            self._refuse_summaries_above_cut(values, row_at)
            self._summaries.add(values, row_at)
        has_new_fault = self._broken_row or self._faults.keys() & columns.keys()
        if has_new_fault and not does_data_follow():
            # The fault may be a total's label, in a column of years or the like.
            self._summaries.finish()
        if self._broken_row:
            raise self._broken_row
        return [self._faults.get(h.position) or columns[h.position] for h in chosen]

    def _refuse_summaries_above_cut(
        self, values: list[Floats], row_at: Callable[[int], Row]
    ) -> None:
        """Refuse a summary that an advised `--lines :LAST` would end on, and so declare data."""
        cut, self._advised_cut = self._advised_cut, None
        if cut:
            above = bisect_left(range(len(values[0])), cut, key=lambda index: row_at(index).line)
            search = copy(self._summaries)
            search.add([column[:above] for column in values], row_at)
            search.finish(may_go_on=True)

    def _data(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if not (self._is_comment(row) or self._misfit(row))]

    def _has_values(self, row: Row) -> bool:
        return any(is_value(row.cell(position)) for position in self._value_positions)

    def _is_comment(self, row: Row) -> bool:
        """Whether it starts with a # or % that can't be part of a label."""
        if not is_marked(row.text):
            return False
        is_set_off = re.match(r"[#%]+(\s|$)", row.cells[0]) is not None
        if is_set_off and (self._value_positions[:1] == [0] or self._layout.sep == SPACES):
            return True
        return not self._has_values(row) and (is_set_off or not self._layout.has_marked_labels)

    def _misfit(self, row: Row) -> str | None:
        """Why the row doesn't line up with the columns."""
        sep, width, fields = self._layout.sep, len(self.headings), len(row.cells)
        if fields > width or (sep == SPACES and fields < width):
            if not self._has_values(row) or (fields == 1 and row.line == self._layout.first_line):
                advice = self._how_to_cut(row)
            elif fields < width:
                advice = "Between spaces, a blank cell can't be placed; write NA in it"
            elif any(map(is_marked, row.cells[width:])):
                advice = "Move its comment to a line of its own"
            else:
                advice = f"A cell with {sep!r} in it needs quotes"
            return f"has {fields} fields, but the table has {width} columns. {advice}"
        if self._starts and is_shifted(row, self._starts):
            return (
                "doesn't line up with the columns. "
                "Put a cell with a space in quotes, and write NA in a blank one"
            )
        if row.text.lstrip()[:1] in ("#", "%") and is_marked(row.text):
            is_label = self._layout.has_marked_labels and not row.cells[0][1:2].isspace()
            if not is_label:
                return (
                    f"({row.text.strip()!r:.60}) could be a comment or a row. "
                    "Delete the line, or put its first cell in quotes"
                )
        return None

    def _how_to_cut(self, row: Row) -> str:
        if row.line <= self._layout.sample[0].line:
            below = lines_option(self._options, first=row.last_line + 1)
            return f"If the data starts below it, pass {below}, and the names' line as --header"
        return f"If the table ends above it, pass {lines_option(self._options, last=row.line - 1)}"

    def _cell_error(self, row: Row, heading: Heading, reader: Reader) -> DataError:
        cell = row.cells[heading.position]
        place = f"line {row.line}, column {heading.name!r}:"
        if isinstance(cell, Stored) and cell == NO_RESULT:
            return DataError(
                f"{place} a formula has no stored value. "
                "Open the workbook in a spreadsheet program and save it"
            )
        problem = reader.problem(cell)
        beside = {row.cell(position) for position in self._value_positions}
        is_one_mark = "--na" in problem and len(row.cells) > 1 and beside <= {cell, ""}
        if heading.kind != "text" and not is_one_mark and not self._has_values(row):
            problem = f"{problem.partition('. ')[0]}. {self._how_to_cut(row)}"
        return DataError(f"{place} {cell!r:.60} {problem}")


def _distinct(cells: list[str]) -> list[str]:
    """One cell of each day and of each shape of number, which is all that settles a spelling."""
    shapes = {(type(cell), day_part(cell) or cell.translate(SAME_DIGITS)): cell for cell in cells}
    return list(shapes.values())
