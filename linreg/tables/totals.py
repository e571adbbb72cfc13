"""Refuse a row of totals. It has numbers in every column, so nothing else stops it."""

import math
import re
from collections.abc import Sequence

import numpy as np

from linreg.columns import Column, Floats
from linreg.errors import DataError
from linreg.tables.options import ReadOptions, line_range, lines_option
from linreg.tables.rows import Row

END_ROWS = 60  # a total, its footnotes, and some rows to compare it with
MOST_COLUMNS = 20
_CLOSING_ROWS = 6
_WORDS = r"(?:(?:grand |sub-?)?totals?|sum|mean|average|avg|median|overall|totale|gesamt|summe)"
_LABEL, _IN_LABEL = re.compile(rf"\W*{_WORDS}\W*", re.I), re.compile(rf"\b{_WORDS}\b", re.I)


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
        filled = np.flatnonzero(~np.isnan(values).all(axis=1))
        for index in filled[-1:] if is_top else filled[-_CLOSING_ROWS:]:
            row = rows[index]
            others = {cell for other in rows if other is not row for cell in other.cells}
            # A label that other rows have too is a category.
            labels = [c for c in row.cells if _IN_LABEL.search(c) and c not in others]
            with np.errstate(all="ignore"):
                is_likely, is_sure = self._evidence(values, index)
            if is_top:
                advice = (
                    f"--header {row.line - 1} {lines_option(self._options, first=row.line + 1)}"
                )
                advice = advice if row.line > 1 else lines_option(self._options, first=2)
            else:
                advice = lines_option(self._options, last=row.line - 1)
            if labels and (is_likely or (not is_top and any(map(_LABEL.fullmatch, labels)))):
                raise DataError(f"line {row.line} is a {labels[0]!r} row, not data. Pass {advice}")
            last = max(rows[filled[-1]].last_line, rows[filled[0]].last_line)
            if is_sure and line_range(self._options)[1] != last and not is_top:
                raise DataError(
                    f"line {row.line} holds the sums of the rows above it. Pass {advice} "
                    f"to leave it out, or {lines_option(self._options, last=last)} if it is data"
                )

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
        doubles = np.abs(near[-1] / (sums - near[-1]) - 1) < 0.01
        adds_up = (gap < 0.002) & (np.count_nonzero(near, axis=0) > 2) & ~doubles
        is_largest = adds_up & (np.abs(own) > np.abs(near).max(axis=0))
        is_striking = is_largest & (gap < 1e-9) & ((counts > 5) | (np.abs(own) > 1_000))
        is_sure = is_striking.any() or (is_largest.any() and adds_up.sum() > 1)
        return bool(is_likely.any()), bool(is_sure and 2 * adds_up.sum() >= np.isfinite(own).sum())
