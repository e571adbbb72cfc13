"""Refuse a row of totals. It has numbers in every column, so nothing else stops it."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from linreg.columns import Column, Floats
from linreg.errors import DataError
from linreg.tables.options import ReadOptions, line_range, lines_option
from linreg.tables.rows import Row

END_ROWS = 60  # a total, its footnotes, and some rows to compare it with
MOST_COLUMNS = 20
_CLOSING_ROWS = 6
_WORDS = (
    r"(?:grand |sub-?)?totals?|totale|gesamt|summe|sum|mean|average|avg|median|count|overall"
    r"|minimum|maximum|std\.? ?dev|standard deviation"
)
_LABEL = re.compile(rf"\W*(?:{_WORDS})\W*", re.I)
_IN_LABEL = re.compile(rf"\b(?:{_WORDS}|all)\b", re.I)


class Totals:
    """Adds up some columns as they are read."""

    def __init__(self, columns: int, options: ReadOptions) -> None:
        self._sums, self._counts = np.zeros(columns), np.zeros(columns)
        self._options = options

    def add(self, index: int, column: Column) -> None:
        values = column.values
        with np.errstate(all="ignore"):
            if math.isnan(total := values.sum()):
                values = values[~np.isnan(values)]
                total = values.sum()
            self._sums[index] += total
        self._counts[index] += len(values)

    def refuse(self, rows: Sequence[Row], values: Floats, *, is_top: bool = False) -> None:
        """`values` has a line for each row. They end the table, or in reverse they begin it."""
        filled = np.flatnonzero(~np.isnan(values).all(axis=1)).tolist()
        rows, values = [rows[index] for index in filled], values[filled]
        uses = Counter(cell for row in rows for cell in set(row.cells))
        for index, row in enumerate(rows):
            is_outer = len(rows) - index <= (1 if is_top else _CLOSING_ROWS)
            with np.errstate(all="ignore"):
                is_likely, is_sure = self._evidence(values, index) if is_outer else (False, False)
            for label in filter(_IN_LABEL.search, row.cells):
                # A label that other rows have too is a category, unless it closes a group.
                is_named = is_outer and uses[label] == 1 and _LABEL.fullmatch(label)
                if is_named or is_likely or _adds_up_a_group(values[index], values[:index]):
                    advice = self._advice(row, is_top=is_top)
                    raise DataError(f"line {row.line} is a {label!r:.60} row, not data. {advice}")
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

    def _advice(self, row: Row, *, is_top: bool) -> str:
        if is_top:
            below = lines_option(self._options, first=row.last_line + 1)
            return f"Delete it, or start below it with {below} --header {row.line - 1}"
        return f"Delete it, or end above it with {lines_option(self._options, last=row.line - 1)}"

    def _evidence(self, values: Floats, index: int) -> tuple[bool, bool]:
        """Whether the row adds up the others: well enough beside a label, and beyond chance."""
        own, near = values[index], np.nan_to_num(values[:index])
        sums = self._sums - np.nansum(values[index:], axis=0)
        counts = self._counts - np.isfinite(values[index:]).sum(axis=0)
        gap = np.abs(own / sums - 1)
        is_likely = (counts > 1) & ((gap < 0.02) | (np.abs(own * counts / sums - 1) < 0.002))
        if len(near) < 3:
            return bool(is_likely.any()), False
        # In 1, 2, 4, 8 and so on, every row is about the sum of those above it.
        last_two = near[:-3:-1]
        doubles = (np.abs(last_two / (sums - last_two.cumsum(axis=0)) - 1) < 0.01).all(axis=0)
        adds_up = (gap < 0.002) & (np.count_nonzero(near, axis=0) > 2) & ~doubles
        is_largest = adds_up & (np.abs(own) > np.abs(near).max(axis=0))
        is_striking = is_largest & (gap < 1e-9) & ((counts > 20) | (np.abs(own) > 1_000))
        is_sure = is_striking.any() or (is_largest.any() and adds_up.sum() > 1)
        return bool(is_likely.any()), bool(is_sure and 2 * adds_up.sum() >= np.isfinite(own).sum())


@np.errstate(all="ignore")
def _adds_up_a_group(own: Floats, above: Floats) -> bool:
    """Whether two or more rows just above add up to it, in every column."""
    sums = np.nancumsum(above[::-1], axis=0)[1:]
    return bool(np.isclose(sums, own, rtol=1e-9, atol=0).all(axis=1).any() and own.any())
