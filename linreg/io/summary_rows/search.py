"""Look for summary rows while a file streams by, and hold back only a few of its rows.

Summaries stand at the ends of a table, or else once in every group of rows. So it is enough to
examine both ends, and to find the summary of the first group.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats
from linreg.io.layout import Layout
from linreg.io.layout.rows import FileRow
from linreg.io.options import ReadOptions, given_ends
from linreg.io.summary_rows.evidence import (
    TOLERANCE,
    first_group_mean,
    holds_means,
    repeats_figures,
)
from linreg.io.summary_rows.figures import Figures
from linreg.io.summary_rows.labels import label_of
from linreg.io.summary_rows.refusal import Summaries, SuspectRow, refuse

MOST_COLUMNS = 20
OUTER_ROWS = 8  # at each end; as many as pandas' describe() writes
TOP_ROWS = 1_000  # among which the means of groups are looked for
_MOST_GROUP_ENDS = 50  # rows of zeros keep a sum as it is, and each end costs a look at its text

_LazyRow = Callable[[], FileRow]  # a row's text is split into cells only when it is needed


class _Rows(NamedTuple):
    """Some rows of the table, in its order."""

    values: Floats  # with a line for each column, as `Figures` takes it
    lazy_row: Callable[[int], _LazyRow]

    @classmethod
    def empty(cls, columns: int) -> "_Rows":
        """Return no rows of so many columns."""
        nothing: list[_LazyRow] = []
        return cls(np.empty((columns, 0)), nothing.__getitem__)

    @classmethod
    def joined(cls, parts: Sequence["_Rows"]) -> "_Rows":
        """Return the rows of one or more parts, in their order."""

        def lazy_row(index: int) -> _LazyRow:
            for part in parts:
                if index < part.height:
                    return part.lazy_row(index)
                index -= part.height
            raise IndexError("there is no such row")

        return cls(np.hstack([part.values for part in parts]), lazy_row)

    @property
    def height(self) -> int:
        """Return the number of rows."""
        return int(self.values.shape[1])

    def row(self, index: int) -> FileRow:
        """Return the cells of one row."""
        return self.lazy_row(index)()

    def candidate(self, index: int, compared_with: Sequence[int]) -> SuspectRow:
        """Return one row with its label, which must be a cell that the compared rows lack."""
        row = self.row(index)
        label = label_of(row, [self.row(other) for other in compared_with])
        return SuspectRow(row, label, self.values[:, index])

    def picked(self, indices: Sequence[int]) -> "_Rows":
        """Return a copy of some rows, which doesn't keep the other rows' values in memory."""
        return _Rows(self.values[:, indices], list(map(self.lazy_row, indices)).__getitem__)

    def between(self, start: int, stop: int) -> "_Rows":
        """Return a copy of the rows from index `start` up to `stop`."""
        lazy_row = self.lazy_row
        return _Rows(self.values[:, start:stop].copy(), lambda index: lazy_row(start + index))

    def followed_by(self, columns: Sequence[Floats], row_at: Callable[[int], FileRow]) -> "_Rows":
        """Return these rows, and then those of `columns` that have any value."""
        held = self.height
        values = np.empty((len(columns), held + len(columns[0])))
        values[:, :held] = self.values
        np.stack(columns, out=values[:, held:])
        places: Sequence[int] = range(values.shape[1])  # where each row stood before any was cut
        if np.isnan(columns[0]).any():
            has_value = ~np.isnan(values).all(axis=0)
            places = np.flatnonzero(has_value).data
            values = values.compress(has_value, axis=1)

        def lazy_row(index: int) -> _LazyRow:
            return self.lazy_row(index) if index < held else partial(row_at, places[index] - held)

        return _Rows(values, lazy_row)


class SummarySearch:
    """Watches the rows of some columns, and at the end refuses any summaries among them.

    No method changes an attribute in place, so a shallow copy can go on by itself.
    """

    def __init__(self, columns: int, options: ReadOptions, layout: Layout) -> None:
        self._options, self._layout = options, layout
        self._outer = _Rows.empty(columns)  # the first and the last rows so far
        self._inner = Figures.of(self._outer.values)  # all that is kept of the rows between them
        self._top_parts: list[_Rows] = []  # the first `TOP_ROWS`, block by block
        self._first_subtotal: SuspectRow | None = None

    @np.errstate(all="ignore")
    def add(self, columns: Sequence[Floats], row_at: Callable[[int], FileRow]) -> None:
        """Take in the next rows. `row_at` gives the cells of one by its index among them."""
        rows = self._outer.followed_by(columns, row_at)
        self._keep_top(rows)
        inner_stop = max(OUTER_ROWS, rows.height - OUTER_ROWS)
        outer = rows.picked([*range(min(OUTER_ROWS, rows.height)), *range(inner_stop, rows.height)])
        inner = self._inner.joined(Figures.of(rows.values[:, OUTER_ROWS:inner_stop]))
        if self._first_subtotal is None and not self._inner.counts.any():
            self._first_subtotal = _find_total_above_group(rows)
        if self._first_subtotal is None:
            reaches = np.maximum(inner.largest, Figures.of(outer.values).largest)
            self._first_subtotal = self._find_total_below_group(rows, reaches)
        self._inner, self._outer = inner, outer

    @np.errstate(all="ignore")
    def finish(self, *, may_go_on: bool = False) -> None:
        """Refuse the summary rows, unless `--lines` says that they are data.

        With `may_go_on`, the table only seems to end here, and the advice says so.
        """
        if not self._outer.height or all(given_ends(self._options)):
            return
        rows = [self._outer.row(index) for index in range(self._outer.height)]
        outer = [
            SuspectRow(row, label_of(row, _at_same_end(rows, index)), self._outer.values[:, index])
            for index, row in enumerate(rows)
        ]
        closing, near_bottom = self._summaries_at_end(outer)
        opening, near_top = self._summaries_at_end(outer[: len(outer) - len(closing)][::-1])
        opening.reverse()
        others = [self._first_subtotal, self._find_mean_below_group(), near_bottom, near_top]
        found = Summaries(opening, closing, list(filter(None, others)), rows[0], rows[-1])
        refuse(found, self._layout, self._options, may_go_on=may_go_on)

    def _keep_top(self, rows: _Rows) -> None:
        """Keep the new ones of these rows, until there are `TOP_ROWS`."""
        start = self._outer.height
        room = TOP_ROWS - sum(part.height for part in self._top_parts)
        stop = min(rows.height, start + room)
        if stop > start:
            self._top_parts = [*self._top_parts, rows.between(start, stop)]

    def _find_total_below_group(self, rows: _Rows, reaches: Floats) -> SuspectRow | None:
        """Find a new row that adds up all the rows above it, as a file's first subtotal does.

        `reaches` has each column's greatest magnitude, the new rows included.
        """
        held = self._outer.height
        so_far = self._inner.joined(Figures.of(self._outer.values))
        suspects: set[int] = set()
        for cells, reach, total, largest in zip(
            rows.values, reaches, so_far.sums, so_far.largest, strict=True
        ):
            # In nearly every block but the first, no cell is large enough.
            if reach > max(largest, abs(total) / 2):
                suspects.update(_like_running_sums(cells[held:], total, largest))
        for index in sorted(held + suspect for suspect in suspects):
            candidate = rows.candidate(index, compared_with=range(min(2, index)))
            above = self._inner.joined(Figures.of(rows.values[:, :index]))
            if _repeats(candidate, above, is_end=False):
                return candidate
        return None

    def _find_mean_below_group(self) -> SuspectRow | None:
        """Find the row that holds the means of the first group."""
        top = _Rows.joined(self._top_parts)
        candidate_at = partial(top.candidate, compared_with=(0, 1))
        index = first_group_mean(top.values, lambda index: candidate_at(index).label)
        return None if index is None else candidate_at(index)._replace(holds="means")

    def _summaries_at_end(
        self, outer: list[SuspectRow]
    ) -> tuple[list[SuspectRow], SuspectRow | None]:
        """Return the summary rows that end `outer`, or else one that has data after it."""
        values = np.column_stack([candidate.values for candidate in outer])
        for start in range(max(1, len(outer) - OUTER_ROWS), len(outer)):
            data = self._inner.joined(Figures.of(values[:, :start]))
            first, *rest = outer[start:]
            is_end = all(later.has_bare_label for later in rest)
            repeats_data = partial(_repeats, others=data, is_end=is_end)
            if first.is_plain_total or repeats_data(first):
                if all(later.has_bare_label or repeats_data(later) for later in rest):
                    return outer[start:], None
                return [], first
            if is_end and holds_means(first.values, data):
                return [first._replace(holds="means"), *rest], None
            # The later rows leave it out of their figures, so it is one of them.
            if first.has_bare_label and is_end and any(map(repeats_data, rest)):
                return outer[start:], None
        return [], None


def _repeats(candidate: SuspectRow, others: Figures, *, is_end: bool) -> bool:
    """Return whether arithmetic shows that the candidate summarises the others."""
    return repeats_figures(candidate.values, candidate.label, others, is_end=is_end)


def _at_same_end(rows: list[FileRow], index: int) -> list[FileRow]:
    """Return the other outer rows at this one's end. A total may stand at both ends."""
    end = rows[:OUTER_ROWS] if 2 * index < len(rows) else rows[-OUTER_ROWS:]
    return [row for row in end if row is not rows[index]]


def _find_total_above_group(rows: _Rows) -> SuspectRow | None:
    """Find a first row that adds up the rows below it, as far as the next with its label."""
    if rows.height < 4:
        return None
    first = rows.candidate(0, compared_with=(1, 2))
    if first.label is None or not first.label.text:
        return None
    totals, sums = rows.values[:, :1], np.nancumsum(rows.values[:, 1:-1], axis=1)
    adds_up = (np.abs(sums - totals) < TOLERANCE * np.abs(totals)).any(axis=0)
    for stop in (np.flatnonzero(adds_up) + 2)[:_MOST_GROUP_ENDS].tolist():
        group = Figures.of(rows.values[:, 1:stop])
        starts_next_group = first.label.text in rows.row(stop).cells
        if starts_next_group and _repeats(first, group, is_end=False):
            return first
    return None


def _like_running_sums(cells: Floats, total: float, largest: float) -> list[int]:
    """Return the index of each cell that exceeds every cell above it, and is about their sum.

    `total` and `largest` are those of the rows above all these cells.
    """
    sizes = np.abs(cells)
    is_record = sizes > np.fmax.accumulate(np.append(largest, sizes[:-1]))
    above = total + np.nancumsum(cells) - cells
    return np.flatnonzero(is_record & (np.abs(cells - above) <= TOLERANCE * sizes)).tolist()
