"""Refuse a row of totals. It has numbers in every column, so nothing else stops it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from linreg.columns import Floats
from linreg.errors import DataError
from linreg.tables.options import ReadOptions, line_range, lines_option
from linreg.tables.rows import Row

END_ROWS = 60  # a total, its footnotes, and some rows to compare it with
MOST_COLUMNS = 20
_CLOSING_ROWS = 6
_WORDS = (
    r"(?:grand |sub-?)?totals?|totale|totaal|(?:ins)?gesamt|summe|sum|mean|average|avg|median"
    r"|count|overall|minimum|maximum|std?\.? ?dev|standard deviation"
)
_LABEL = re.compile(rf"\W*(?:{_WORDS})\W*", re.I)
_EXTREMES = [re.compile(rf"\W*{word}\W*", re.I) for word in ("min", "max")]
_IN_LABEL = re.compile(rf"(?<![^\W_])(?:{_WORDS}|all)(?![^\W_])", re.I)


class Totals:
    """Adds up some columns as they are read."""

    def __init__(self, columns: int, options: ReadOptions) -> None:
        self._sums, self._counts = np.zeros(columns), np.zeros(columns)
        self._options = options

    @np.errstate(all="ignore")
    def add(self, index: int, values: Floats, rows: Callable[[], list[Row]]) -> None:
        """Wherever the first subtotal stands, it is the sum of all the rows above it."""
        present = values[~np.isnan(values)] if np.isnan(values.sum()) else values
        before = self._sums[index]
        self._sums[index] += present.sum()
        self._counts[index] += len(present)
        if max(present.max(initial=0), -present.min(initial=0)) < abs(before) / 2:
            return
        largest_above = np.fmax.accumulate(np.abs(np.append(0, values[:-1])))
        above = before + np.nancumsum(values) - values
        adds_up = (np.abs(values / above - 1) < 0.002) & (np.abs(values) > largest_above)
        # In a column that counts from 0 or 1, the 3 adds up the rows above it too.
        adds_up &= self._counts[index] - len(present) + (np.abs(values) > 0).cumsum() > 3
        if adds_up.any():
            found = rows()
            for row in compress(found, adds_up):
                for label in _labels(row, found):
                    if sum(label in each.cells for each in found) <= max(1, len(found) // 2):
                        raise self._labelled(row, label, is_top=False)

    def refuse(self, rows: Sequence[Row], values: Floats, *, is_top: bool = False) -> None:
        """`values` has a line for each row. They end the table, or in reverse they begin it."""
        filled = np.flatnonzero(~np.isnan(values).all(axis=1)).tolist()
        rows, values = [rows[index] for index in filled], values[filled]
        self._refuse_extremes(rows, values, is_top=is_top)
        uses = Counter(cell for row in rows for cell in set(row.cells))
        for index, row in enumerate(rows):
            is_outer = len(rows) - index <= (1 if is_top else _CLOSING_ROWS)
            evidence = self._evidence(values, index) if is_outer else (False, False, False)
            is_likely, is_greater, is_sure = evidence
            for label in _labels(row, rows):
                # A label that other rows have too is a category, unless it closes a group.
                is_named = is_outer and uses[label] == 1 and _LABEL.fullmatch(label)
                # A total may also count rows that the table leaves out.
                is_wider = is_greater and re.match(r"totals?\b", label, re.I)
                if (
                    is_named
                    or is_likely
                    or is_wider
                    or _adds_up_a_group(values[index], values[:index])
                ):
                    raise self._labelled(row, label, is_top=is_top)
            edge = rows[-1].line if is_top else rows[-1].last_line
            is_vouched_for = "lines" in self._options and edge in line_range(self._options)
            if is_sure and not is_vouched_for:
                keep = lines_option(self._options, first=edge * is_top, last=edge * (not is_top))
                raise DataError(
                    f"line {row.line} holds the sums of the other rows. "
                    f"{self._advice(row, is_top=is_top)}. If it is data, pass {keep}"
                    + f" --header {row.line - 1}"
                    * is_top
                )

    def _refuse_extremes(self, rows: Sequence[Row], values: Floats, *, is_top: bool) -> None:
        """Min and Max may be names or settings, but not side by side and around all the others."""
        outer = range(max(0, len(rows) - (2 if is_top else _CLOSING_ROWS)), len(rows))
        least, most = (
            [(k, cell) for k in outer for cell in rows[k].cells if word.fullmatch(cell)]
            for word in _EXTREMES
        )
        if len(least) == len(most) == 1 and abs(least[0][0] - most[0][0]) == 1:
            first, label = min(least + most)
            others, low, high = values[:first], values[least[0][0]], values[most[0][0]]
            if len(others) > 1 and not ((others < low) | (others > high)).any():
                raise self._labelled(rows[first], label, is_top=is_top)

    def _labelled(self, row: Row, label: str, *, is_top: bool) -> DataError:
        advice = self._advice(row, is_top=is_top)
        kind = f"{label!r:.60}" if label else "nameless summary"
        return DataError(f"line {row.line} is a {kind} row, not data. {advice}")

    def _advice(self, row: Row, *, is_top: bool) -> str:
        if is_top:
            below = lines_option(self._options, first=row.last_line + 1)
            return f"Delete it, or start below it with {below} --header {row.line - 1}"
        above = lines_option(self._options, last=row.line - 1)
        return f"Delete it and any like it, or if no data follows, end above it with {above}"

    @np.errstate(all="ignore")
    def _evidence(self, values: Floats, index: int) -> tuple[bool, bool, bool]:
        """Whether the row is near the others' sums or means, above the sums, and surely them."""
        own, near = values[index], np.nan_to_num(values[:index])
        sums = self._sums - np.nansum(values[index:], axis=0)
        counts = self._counts - np.isfinite(values[index:]).sum(axis=0)
        gap = np.abs(own / sums - 1)
        is_likely = (counts > 1) & ((gap < 0.02) | (np.abs(own * counts / sums - 1) < 0.002))
        hints = bool(is_likely.any()), bool(((counts > 1) & (own / sums > 1)).all())
        if len(near) < 3:
            return *hints, False
        # In 1, 2, 4, 8 and so on, every row is about the sum of those above it.
        last_two = near[:-3:-1]
        doubles = (np.abs(last_two / (sums - last_two.cumsum(axis=0)) - 1) < 0.01).all(axis=0)
        adds_up = (gap < 0.002) & (np.count_nonzero(near, axis=0) > 2) & ~doubles
        is_largest = adds_up & (np.abs(own) > np.abs(near).max(axis=0))
        # Round values add up by chance, and in proportional columns they do so together.
        is_round = np.array([float(f"{value:.3g}") for value in own]) == own
        is_striking = is_largest & (gap < 1e-9) & ((counts > 20) | ~is_round)
        shares = (near / sums)[:, adds_up]
        is_twice = adds_up.sum() > 1 and np.ptp(shares, axis=1).sum() > 0.02
        is_sure = is_striking.any() or (is_largest.any() and is_twice)
        return *hints, bool(is_sure and 2 * adds_up.sum() >= np.isfinite(own).sum())


def _labels(row: Row, rows: Sequence[Row]) -> list[str]:
    """Its cells that suggest a total. So does a blank where nearly all rows have a name."""
    labels = list(filter(_IN_LABEL.search, row.cells))
    if labels or row.cells[0]:
        return labels
    named = sum(each.cells[0][:1].isalpha() for each in rows)
    return [""] if named >= max(2, 0.9 * (len(rows) - 1)) else []


@np.errstate(all="ignore")
def _adds_up_a_group(own: Floats, above: Floats) -> bool:
    """Whether two or more rows just above add up to it, in every column."""
    sums = np.nancumsum(above[::-1], axis=0)[1:]
    return bool(np.isclose(sums, own, rtol=1e-9, atol=0).all(axis=1).any() and own.any())
