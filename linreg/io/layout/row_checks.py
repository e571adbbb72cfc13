"""Tell the rows of data from comments, and from lines that don't fit the columns."""

import re

from linreg.io.layout import Layout
from linreg.io.layout.kinds import is_value
from linreg.io.layout.rows import SPACES, FileRow, aligned_starts, is_marked, is_shifted
from linreg.io.options import ReadOptions, lines_option


class RowChecks:
    """Judges each row below the header by the file's layout."""

    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self._layout, self._options = layout, options
        self._width = len(layout.headings)
        self.value_positions = [
            heading.position for heading in layout.headings if heading.kind in ("numbers", "dates")
        ]
        # Where each column starts, if they are lined up with spaces.
        self.column_starts = aligned_starts(layout.sample) if layout.sep == SPACES else []

    def is_data(self, row: FileRow) -> bool:
        """Return whether the row is no comment, and fits the columns."""
        if len(row.cells) == self._width and not (self.column_starts or is_marked(row.text)):
            return True  # as nearly every row is
        return not (self.is_comment(row) or self.misfit(row))

    def has_values(self, row: FileRow) -> bool:
        """Return whether any column of numbers or dates has one in this row."""
        return any(is_value(row.cell(position)) for position in self.value_positions)

    def is_comment(self, row: FileRow) -> bool:
        """Return whether the row starts with a # or % that can't be part of a label."""
        if not is_marked(row.text):
            return False
        is_set_off = re.match(r"[#%]+(\s|$)", row.cells[0]) is not None
        if is_set_off and (0 in self.value_positions or self._layout.sep == SPACES):
            return True
        return not self.has_values(row) and (is_set_off or not self._layout.has_marked_labels)

    def misfit(self, row: FileRow) -> str | None:
        """Return why the row doesn't fit the columns, to follow "line N", or None if it does."""
        width, fields = self._width, len(row.cells)
        if fields > width or (self._layout.sep == SPACES and fields < width):
            advice = self._how_to_mend_width(row)
            return f"has {fields} fields, but the table has {width} columns. {advice}"
        if self.column_starts and is_shifted(row, self.column_starts):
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

    def how_to_cut(self, row: FileRow) -> str:
        """Return advice on the `--lines` that leaves out a row which is no part of the table."""
        if row.line <= self._layout.sample[0].line:
            below = lines_option(self._options, first=row.last_line + 1)
            return f"If the data starts below it, pass {below}, and the names' line as --header"
        return f"If the table ends above it, pass {lines_option(self._options, last=row.line - 1)}"

    def _how_to_mend_width(self, row: FileRow) -> str:
        """Return advice on a row with too many fields or too few."""
        width, fields = self._width, len(row.cells)
        if not self.has_values(row) or (fields == 1 and row.line == self._layout.first_line):
            return self.how_to_cut(row)
        if fields < width:
            return "Between spaces, a blank cell can't be placed; write NA in it"
        if any(map(is_marked, row.cells[width:])):
            return "Move its comment to a line of its own"
        return f"A cell with {self._layout.sep!r} in it needs quotes"
