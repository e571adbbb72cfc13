"""Refuse totals, means and other summary rows. They hold numbers, so nothing else stops them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats
from linreg.errors import DataError
from linreg.io.figures import Figures
from linreg.io.layout import Layout
from linreg.io.options import ReadOptions, given_ends, lines_option
from linreg.io.rows import Row
from linreg.io.summary_evidence import (
    TOLERANCE,
    Label,
    first_group_mean,
    holds_means,
    label_of,
    repeats_figures,
)

MOST_COLUMNS = 20
OUTER_ROWS = 8  # at each end; as many as pandas' describe() writes
TOP_ROWS = 1_000  # among which the means of groups are looked for
_MOST_GROUP_ENDS = 50  # rows of zeros keep a sum as it is, and each end costs a look at its text
_LazyRows = Callable[[int], Callable[[], Row]]


class _Candidate(NamedTuple):
    row: Row
    label: Label | None
    values: Floats
    figures: str = "sums"  # what it holds, for a row with no label

    @property
    def is_plain_total(self) -> bool:
        return self.label is not None and self.label.is_plain_total

    @property
    def names_a_statistic(self) -> bool:
        return self.label is not None and self.label.is_bare


class SummarySearch:
    """Watches the rows of some columns as they stream by.

    A subtotal is looked for in every row. The first and last rows are held back, and compared
    with all the figures of the others once those are known.
    """

    def __init__(self, columns: int, options: ReadOptions, layout: Layout) -> None:
        self._options, self._header_line, self._sample = options, layout.header_line, layout.sample
        self._outer = np.empty((columns, 0))  # with a line for each column, as `Figures` takes it
        self._outer_rows: list[Callable[[], Row]] = []  # their text is split only when needed
        self._inner = Figures.of(self._outer)
        self._top = self._outer
        self._top_rows: list[Callable[[], Row]] = []
        self._first_subtotal: _Candidate | None = None

    @np.errstate(all="ignore")
    def add(self, columns: Sequence[Floats], row_at: Callable[[int], Row]) -> None:
        """Take in the next rows. `row_at` gives the cells of one by its index among them."""
        held = len(self._outer_rows)
        # Rows with no value are left out, so `places` keeps where each other one stood.
        values = np.empty((len(columns), held + len(columns[0])))
        values[:, :held] = self._outer
        np.stack(columns, out=values[:, held:])
        places: Sequence[int] = range(values.shape[1])
        if np.isnan(columns[0]).any():
            is_empty = np.isnan(values).all(axis=0)
            places = np.flatnonzero(~is_empty).data
            values = values.compress(~is_empty, axis=1)

        def lazy_row(index: int) -> Callable[[], Row]:
            if index < held:
                return self._outer_rows[index]
            return partial(row_at, places[index] - held)

        count = len(places)
        top_stop = min(count, held + TOP_ROWS - len(self._top_rows))
        if top_stop > held:
            self._top = np.hstack([self._top, values[:, held:top_stop]])
            self._top_rows = [*self._top_rows, *map(lazy_row, range(held, top_stop))]
        inner_stop = max(OUTER_ROWS, count - OUTER_ROWS)
        indices = [*range(min(OUTER_ROWS, count)), *range(inner_stop, count)]
        outer = values[:, indices]
        inner = self._inner.joined(Figures.of(values[:, OUTER_ROWS:inner_stop]))
        if self._first_subtotal is None and not self._inner.counts.any():
            self._first_subtotal = _find_group_heading(values, lazy_row)
        if self._first_subtotal is None:
            reaches = np.maximum(inner.largest, Figures.of(outer).largest)
            self._first_subtotal = self._find_subtotal(values, reaches, lazy_row)
        self._inner, self._outer = inner, outer
        self._outer_rows = list(map(lazy_row, indices))

    def _find_subtotal(
        self, values: Floats, reaches: Floats, lazy_row: _LazyRows
    ) -> _Candidate | None:
        """Find a new row that adds up all the rows above it, as a file's first subtotal does."""
        held = len(self._outer_rows)
        so_far = self._inner.joined(Figures.of(self._outer))
        suspects: set[int] = set()
        for cells, reach, total, largest in zip(
            values, reaches, so_far.sums, so_far.largest, strict=True
        ):
            # In nearly every block but the first, no cell is large enough.
            if reach > max(largest, abs(total) / 2):
                suspects.update(_like_running_sums(cells[held:], total, largest))
        for index in sorted(held + suspect for suspect in suspects):
            row = lazy_row(index)()
            label = label_of(row, [lazy_row(above)() for above in range(min(2, index))])
            others = self._inner.joined(Figures.of(values[:, :index]))
            if repeats_figures(values[:, index], label, others, is_end=False):
                return _Candidate(row, label, values[:, index])
        return None

    @np.errstate(all="ignore")
    def finish(self, *, may_go_on: bool = False) -> None:
        """Refuse the summary rows, unless `--lines` says that they are data.

        With `may_go_on`, the table only seems to end here, and the advice says so.
        """
        first_given, last_given = given_ends(self._options)
        if not self._outer_rows or (first_given and last_given):
            return
        rows = [split() for split in self._outer_rows]
        outer = [
            _Candidate(row, label_of(row, _at_same_end(rows, index)), self._outer[:, index])
            for index, row in enumerate(rows)
        ]
        closing, stray_below = self._summaries_at_end(outer)
        opening, stray_above = self._summaries_at_end(outer[: len(outer) - len(closing)][::-1])
        opening.reverse()
        at_ends = {found.row.line for found in opening + closing}
        strays = [
            found
            for found in (self._first_subtotal, self._find_group_mean(), stray_below, stray_above)
            if found and found.row.line not in at_ends
        ]
        # A FIRST that skips some lines was given for their sake, and says nothing of this row.
        if first_given == rows[0].line == self._header_line + 1:
            opening = []
        if last_given == rows[-1].last_line:
            closing = []
        if strays or self._recur(opening + closing, at_ends):
            advice = "Delete it and any like it"
        elif opening or closing:
            start = "If the table ends there, leave" if may_go_on and closing else "Leave"
            advice = f"{start} it out{self._how_to_cut(opening, closing)}"
        else:
            return
        first = min(opening + strays + closing, key=lambda found: found.row.line)
        keep = lines_option(self._options, first=first_given or 1, last=rows[-1].last_line)
        rows_meant = f"every row down to line {rows[-1].last_line}"
        raise DataError(f"{_described(first)}. {advice}. If {rows_meant} is data, pass {keep}")

    def _find_group_mean(self) -> _Candidate | None:
        """Find the row that holds the means of the first group."""

        def label_at(index: int) -> Label | None:
            return label_of(self._top_rows[index](), [split() for split in self._top_rows[:2]])

        index = first_group_mean(self._top, label_at)
        if index is None:
            return None
        return _Candidate(self._top_rows[index](), label_at(index), self._top[:, index], "means")

    def _recur(self, summaries: list[_Candidate], at_ends: set[int]) -> bool:
        """Whether rows among the data have the same labels, so that cutting the ends won't do."""
        labels = {found.label.text for found in summaries if found.label and found.label.text}
        inner = (row for row in self._sample if row.line not in at_ends)
        return bool(labels) and any(labels.intersection(row.cells) for row in inner)

    def _summaries_at_end(
        self, outer: list[_Candidate]
    ) -> tuple[list[_Candidate], _Candidate | None]:
        """Return the summary rows that end `outer`, or else one that has data after it."""
        values = np.column_stack([candidate.values for candidate in outer])
        for start in range(max(1, len(outer) - OUTER_ROWS), len(outer)):
            others = self._inner.joined(Figures.of(values[:, :start]))
            first, *rest = outer[start:]
            is_end = all(later.names_a_statistic for later in rest)
            is_shown = partial(_is_shown, others=others, is_end=is_end)
            if first.is_plain_total or is_shown(first):
                if all(later.names_a_statistic or is_shown(later) for later in rest):
                    return outer[start:], None
                return [], first
            if is_end and holds_means(first.values, others):
                return [first._replace(figures="means"), *rest], None
            # The later rows leave it out of their figures, so it is one of them.
            if first.names_a_statistic and is_end and any(map(is_shown, rest)):
                return outer[start:], None
        return [], None

    def _how_to_cut(self, opening: list[_Candidate], closing: list[_Candidate]) -> str:
        """Advise the `--lines` that leaves out these rows, and no row with data."""
        option = lines_option(
            self._options,
            first=opening[-1].row.last_line + 1 if opening else 0,
            last=closing[0].row.line - 1 if closing else 0,
        )
        if opening:
            option += f" --header {self._header_line}"
        _, *more = (str(found.row.line) for found in opening + closing)
        if more:
            lines = "line" if len(more) == 1 else "lines"
            return f", and {lines} {', '.join(more)} too, with {option}"
        return f" with {option}"


def _at_same_end(rows: list[Row], index: int) -> list[Row]:
    """Return the other outer rows at this one's end. A total may stand at both ends."""
    end = rows[:OUTER_ROWS] if 2 * index < len(rows) else rows[-OUTER_ROWS:]
    return [row for row in end if row is not rows[index]]


def _is_shown(candidate: _Candidate, others: Figures, *, is_end: bool) -> bool:
    return repeats_figures(candidate.values, candidate.label, others, is_end=is_end)


def _find_group_heading(values: Floats, lazy_row: _LazyRows) -> _Candidate | None:
    """Find a first row that adds up the rows below it, as far as the next with its label."""
    if values.shape[1] < 4:
        return None
    row = lazy_row(0)()
    label = label_of(row, [lazy_row(1)(), lazy_row(2)()])
    if label is None or not label.text:
        return None
    totals, sums = values[:, :1], np.nancumsum(values[:, 1:-1], axis=1)
    adds_up = (np.abs(sums - totals) < TOLERANCE * np.abs(totals)).any(axis=0)
    for stop in (np.flatnonzero(adds_up) + 2)[:_MOST_GROUP_ENDS].tolist():
        group = Figures.of(values[:, 1:stop])
        is_next_heading = label.text in lazy_row(stop)().cells
        if is_next_heading and repeats_figures(values[:, 0], label, group, is_end=False):
            return _Candidate(row, label, values[:, 0])
    return None


def _like_running_sums(cells: Floats, total: float, largest: float) -> list[int]:
    """Find the cells that exceed each one above, and add them up. Earlier blocks had `total`."""
    sizes = np.abs(cells)
    is_record = sizes > np.fmax.accumulate(np.append(largest, sizes[:-1]))
    above = total + np.nancumsum(cells) - cells
    return np.flatnonzero(is_record & (np.abs(cells - above) <= TOLERANCE * sizes)).tolist()


def _described(summary: _Candidate) -> str:
    if summary.label is None:
        return f"line {summary.row.line} holds the {summary.figures} of other rows"
    kind = f"{summary.label.text!r:.60}" if summary.label.text else "nameless summary"
    return f"line {summary.row.line} is a {kind} row, not data"
