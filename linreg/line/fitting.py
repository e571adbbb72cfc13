"""Fit a line to arrays, a data frame or a file: at once, or in parts."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from linreg.data.columns import Column, Floats, are_complete
from linreg.data.converting import as_pair
from linreg.distributions import NO_RANGE, range_of
from linreg.errors import DataError
from linreg.exact.line_sums import Sums, column_sums
from linreg.line import variants
from linreg.line.result import Fit, SourceColumns, make_fit
from linreg.line.variants import Variant, precise

if TYPE_CHECKING:
    from linreg.io import ReadOptions, Table

# NumPy sums this many rows in less time than numba takes to load.
_COMPILE_FROM_FILE_ROWS = 2_000_000


def fit(x: Any, y: Any, *, data: Any = None, variant: Variant = "precise") -> Fit:
    """Fit the line y = intercept + slope · x by least squares.

    A row with a missing x or y (NaN, None, NA or masked) is dropped, and counted in `n_dropped`.

    Args:
        x: A column of numbers or dates: a list, an array, or a pandas, polars or Arrow column.
            Dates count in days since 1970-01-01 UTC. With `data`, the name of such a column.
        y: A column of numbers of the same length, or with `data` its name.
        data: A dict, or a pandas, polars or Arrow table, that holds x and y.
        variant: One of `VARIANTS`. With "precise", each quantity but the p-values is the double
            nearest the exact answer. The others mirror the arithmetic of the article's scripts.

    Returns:
        The `Fit`.

    Raises:
        DataError: If fewer than 2 rows are complete, x is constant, the lengths differ, or a value
            is text or infinite.
        ValueError: If there is no such variant.

    Example:
        >>> line = fit([1, 2, 3], [3, 5, 7])
        >>> line.slope, line.intercept, line.predict(4)
        (2.0, 1.0, 9.0)
    """
    return _fit_columns(*as_pair(x, y, data), variant)


def fit_file(
    path: str | os.PathLike[str],
    x: str | None = None,
    y: str | None = None,
    *,
    variant: Variant = "precise",
    **options: "Unpack[ReadOptions]",
) -> Fit:
    """Fit a line to two columns of a file, as `fit` does to columns in memory.

    The precise variant streams text and Parquet, so their size doesn't matter.

    Args:
        path: A text file such as CSV, the same with .gz, an .xlsx or .parquet file, or "-" for
            standard input.
        x: The name of the column of x, or its number from "1".
        y: The same for y. Without x and y, it takes the columns of those names, or the only two
            numeric ones, or the only date and number.
        variant: One of `VARIANTS`, as for `fit`.
        **options: What the file leaves ambiguous, from the list below.

    Keyword Args:
        sep: The separator, such as ";". A space means any run of spaces and tabs.
        decimal: The decimal mark, "." or ",".
        thousands: The thousands mark.
        encoding: The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        na: A further mark for missing, or a list of them. "COL=TEXT" holds for one column.
        not_na: Text that looks like such a mark but is data, such as "-99.99"; or a list.
        header: The number of the header's line, or 0 if there is none.
        lines: The lines to read, as "FIRST:LAST", counted from 1. Either may be left out.
        date_format: How dates are written, such as "%d/%m/%Y".
        sheet: The name of a workbook's sheet.

    Returns:
        The `Fit`.

    Raises:
        DataError: If the file is malformed or ambiguous, or `fit` would refuse its columns.
        OSError: If the file can't be opened.
        ImportError: If its format needs a package that is not installed.
        TypeError: If there is no such option.
        ValueError: If there is no such variant.
    """
    from linreg.io import open_table

    variants.require_variant(variant)
    with open_table(path, (x, y), options) as table:
        return fit_table(table, x, y, variant)


class Moments:
    """The exact sums of some rows, from which a line can be fitted.

    They are small, immutable and picklable. Add parts with `+` or `sum`, and then call `fit`.
    However the rows are split and ordered, that gives the same bits as one `linreg.fit`.
    `Moments()` holds no rows.

    Args:
        x: A column of numbers or dates, as for `linreg.fit`; with `data`, its name.
        y: A column of numbers of the same length; with `data`, its name.
        data: A dict, or a pandas, polars or Arrow table, that holds x and y.

    Raises:
        DataError: If the lengths differ, or a value is text or infinite.

    Example:
        >>> (Moments([1, 2], [3, 5]) + Moments([3], [7])).fit().slope
        2.0
    """

    __slots__ = ("_source", "_sums")

    def __init__(self, x: Any = (), y: Any = (), *, data: Any = None) -> None:
        xs, ys = as_pair(x, y, data)
        self._sums: Sums = column_sums(xs, ys)
        self._source = SourceColumns.of(xs, ys)

    def fit(self) -> Fit:
        """Return the line through all the rows, by the precise variant.

        Raises:
            DataError: If there are fewer than 2 complete rows, or x is constant.
        """
        return _fit_sums(self._sums, self._source)

    def __add__(self, other: "Moments") -> "Moments":
        """Return the sums of both parts. Raise DataError if only one has dates as x."""
        if not isinstance(other, Moments):
            return NotImplemented
        # A part with no rows may not know the columns' names, or that x holds dates.
        both_have_rows = self._sums.n and other._sums.n
        if both_have_rows and self._source.x_is_dates != other._source.x_is_dates:
            raise DataError("x holds dates in one part and numbers in another")
        total = object.__new__(Moments)
        total._sums = self._sums + other._sums
        total._source = self._source if self._sums.n else other._source
        return total

    def __radd__(self, other: int) -> "Moments":
        """Return these sums when they are added to 0, which is where `sum` starts."""
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and self._sums == other._sums

    def __hash__(self) -> int:
        return hash(self._sums)

    def __repr__(self) -> str:
        return f"<Moments of {self._sums.n} rows>"


def fit_table(table: "Table", x: str | None, y: str | None, variant: Variant = "precise") -> Fit:
    """Fit two columns of an open file. The precise variant reads them a chunk at a time."""
    if variant != "precise":
        return fit_read_columns(*table.read_pair(x, y), variant)
    sums, x_range = Sums(), NO_RANGE
    for xs, ys in table.pairs(x, y):
        part = column_sums(xs, ys, _COMPILE_FROM_FILE_ROWS - sums.n)
        sums += part
        x_range = range_of(_x_in_complete_rows(xs, ys, part.n), x_range)
    return _fit_sums(sums, SourceColumns.of(xs, ys)._replace(x_range=x_range))


def fit_read_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    """Fit a file's columns as `fit_file` would, for a caller that has read them whole."""
    line = _fit_columns(x, y, variant)
    x_range = range_of(_x_in_complete_rows(x, y, line.n))
    return replace(line, source=line.source._replace(x_range=x_range))


def _fit_columns(x: Column, y: Column, variant: Variant) -> Fit:
    return make_fit(variants.quantities(variant, x, y), variant, SourceColumns.of(x, y))


def _fit_sums(sums: Sums, source: SourceColumns) -> Fit:
    return make_fit(precise.quantities(sums, x_is_dates=source.x_is_dates), "precise", source)


def _x_in_complete_rows(x: Column, y: Column, n_complete: int) -> Floats:
    """Return x in the rows that have both values, of which there are `n_complete`."""
    if n_complete == len(x.values):  # then there is no need to look for them
        return x.values
    return x.values[are_complete([x, y])]
