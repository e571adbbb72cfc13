"""Fit a line to arrays, a data frame or a file."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_pair
from linreg.distributions import Bounds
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


def fit_table(table: "Table", x: str | None, y: str | None, variant: Variant = "precise") -> Fit:
    """Fit two columns of an open file. The precise variant reads them a chunk at a time."""
    from linreg.io.extremes import Extremes

    if variant != "precise":
        return fit_read_columns(*table.read_pair(x, y), variant)
    sums, extremes = Sums(), Extremes()
    for xs, ys in table.pairs(x, y):
        part = column_sums(xs, ys, _COMPILE_FROM_FILE_ROWS - sums.n)
        sums += part
        extremes.add(_x_in_complete_rows(xs, ys, part.n))
    source = SourceColumns.of(xs, ys)._replace(x_range=Bounds(*extremes.bounds))
    return make_fit(precise.quantities(sums, x_is_dates=xs.is_dates), variant, source)


def fit_read_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    """Fit a file's columns as `fit_file` would, for a caller that has read them whole."""
    line = _fit_columns(x, y, variant)
    used = _x_in_complete_rows(x, y, line.n)
    x_range = Bounds(float(used.min()), float(used.max()))
    return replace(line, source=line.source._replace(x_range=x_range))


def _fit_columns(x: Column, y: Column, variant: Variant) -> Fit:
    return make_fit(variants.quantities(variant, x, y), variant, SourceColumns.of(x, y))


def _x_in_complete_rows(x: Column, y: Column, n_complete: int) -> Floats:
    """Return x in the rows that have both values, of which there are `n_complete`."""
    from linreg.io.extremes import are_complete

    if n_complete == len(x.values):  # then there is no need to look for them
        return x.values
    return x.values[are_complete([x, y])]
