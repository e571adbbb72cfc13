"""Word the error on summary rows, with the `--lines` that leaves them out or keeps them."""

from collections.abc import Sequence
from typing import NamedTuple

from linreg.data.columns import Floats
from linreg.errors import DataError
from linreg.io.layout import Layout
from linreg.io.layout.rows import FileRow
from linreg.io.options import ReadOptions, given_ends, lines_option
from linreg.io.summary_rows.labels import Label


class SuspectRow(NamedTuple):
    """A row that may be a summary, with its values in the chosen columns."""

    row: FileRow
    label: Label | None
    values: Floats
    holds: str = "sums"  # what the error says that it holds, if it has no label

    @property
    def is_plain_total(self) -> bool:
        """Return whether its label is Total or the like, with no other word."""
        return self.label is not None and self.label.is_plain_total

    @property
    def has_bare_label(self) -> bool:
        """Return whether its label is blank or a statistic's name."""
        return self.label is not None and self.label.is_bare

    @property
    def finding(self) -> str:
        """Return the clause that names the row as a summary."""
        if self.label is None:
            return f"line {self.row.line} holds the {self.holds} of other rows"
        kind = f"{self.label.text!r:.60}" if self.label.text else "nameless summary"
        return f"line {self.row.line} is a {kind} row, not data"


class Summaries(NamedTuple):
    """The summary rows of a table, by where they stand."""

    opening: list[SuspectRow]  # above all the data
    closing: list[SuspectRow]  # below all the data
    others: list[SuspectRow]  # found anywhere, and so perhaps among those two as well
    first_row: FileRow  # of the table, summary or not
    last_row: FileRow


def refuse(found: Summaries, layout: Layout, options: ReadOptions, *, may_go_on: bool) -> None:
    """Raise an error on the first summary row that `--lines` doesn't declare to be data.

    With `may_go_on`, the table only seems to end at its last row, and the advice says so.
    """
    opening, closing, last_line = found.opening, found.closing, found.last_row.last_line
    lines_at_ends = {summary.row.line for summary in opening + closing}
    among_data = [summary for summary in found.others if summary.row.line not in lines_at_ends]
    first_given, last_given = given_ends(options)
    # A FIRST that skips some lines was given for their sake, and says nothing of this row.
    if first_given == found.first_row.line == layout.header_line + 1:
        opening = []
    if last_given == last_line:
        closing = []
    if not (opening or among_data or closing):
        return
    other_rows = [row for row in layout.sample if row.line not in lines_at_ends]
    if among_data or _labels_recur(opening + closing, other_rows):
        advice = "Delete it and any like it"
    else:
        start = "If the table ends there, leave" if may_go_on and closing else "Leave"
        advice = f"{start} it out{_how_to_cut(opening, closing, layout, options)}"
    first = min(opening + among_data + closing, key=lambda summary: summary.row.line)
    keep = lines_option(options, first=first_given or 1, last=last_line)
    raise DataError(
        f"{first.finding}. {advice}. If every row down to line {last_line} is data, pass {keep}"
    )


def _labels_recur(summaries: Sequence[SuspectRow], rows: Sequence[FileRow]) -> bool:
    """Return whether other rows have the same labels, so that cutting off the ends won't do."""
    labels = {summary.label.text for summary in summaries if summary.label and summary.label.text}
    return any(labels.intersection(row.cells) for row in rows)


def _how_to_cut(
    opening: list[SuspectRow], closing: list[SuspectRow], layout: Layout, options: ReadOptions
) -> str:
    """Return the end of the advice: the `--lines` that leaves out these rows, and no data."""
    option = lines_option(
        options,
        first=opening[-1].row.last_line + 1 if opening else 0,
        last=closing[0].row.line - 1 if closing else 0,
    )
    if opening:
        option += f" --header {layout.header_line}"
    _, *more = (str(summary.row.line) for summary in opening + closing)
    if more:
        lines = "line" if len(more) == 1 else "lines"
        return f", and {lines} {', '.join(more)} too, with {option}"
    return f" with {option}"
