"""Fit a line to arrays, a data frame or a file."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_pair
from linreg.exact.line_sums import Sums, column_sums
from linreg.line import variants
from linreg.line.result import Bounds, Source
from linreg.line.variants import Variant, precise
from linreg.shown import Fit

if TYPE_CHECKING:
    from linreg.io import ReadOptions, Table

# NumPy sums this many rows in less time than numba takes to load.
_COMPILE_FROM_FILE_ROWS = 2_000_000


def fit(x: Any, y: Any, *, data: Any = None, variant: Variant = "precise") -> Fit:
    """Fit y = intercept + slope · x. With `data`, x and y are its column names.

    A row with a missing x or y is dropped and counted. Bad data raises `DataError`.
    """
    return fit_columns(*as_pair(x, y, data), variant)


def fit_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    return Fit.of(variants.quantities(variant, x, y), variant, Source.of(x, y))


def fit_file(
    path: str | os.PathLike[str],
    x: str | None = None,
    y: str | None = None,
    *,
    variant: Variant = "precise",
    **options: "Unpack[ReadOptions]",
) -> Fit:
    """Fit two columns of a CSV, Excel or Parquet file, or of standard input for "-".

    The precise variant streams the file, so its size doesn't matter.
    """
    from linreg.io import open_table

    variants.require_variant(variant)
    with open_table(path, (x, y), options) as table:
        return fit_table(table, x, y, variant)


def fit_table(table: "Table", x: str | None, y: str | None, variant: Variant = "precise") -> Fit:
    from linreg.io.extremes import Extremes

    if variant != "precise":
        return fit_read_columns(*table.read_pair(x, y), variant)
    sums, extremes = Sums(), Extremes()
    for xs, ys in table.pairs(x, y):
        part = column_sums(xs, ys, _COMPILE_FROM_FILE_ROWS - sums.n)
        sums += part
        extremes.add(_used_x(xs, ys, part.n))
    source = Source.of(xs, ys)._replace(x_range=Bounds(*extremes.bounds))
    return Fit.of(precise.quantities(sums, x_is_dates=xs.is_dates), variant, source)


def fit_read_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    """Fit a file's columns as `fit_file` would, for a caller that needs the rows too."""
    fitted = fit_columns(x, y, variant)
    used = _used_x(x, y, fitted.n)
    x_range = Bounds(float(used.min()), float(used.max()))
    return replace(fitted, source=fitted.source._replace(x_range=x_range))


def _used_x(x: Column, y: Column, rows_used: int) -> Floats:
    """Return x in the complete rows. Their number spares the search where none was dropped."""
    from linreg.io.extremes import are_complete

    return x.values if rows_used == len(x.values) else x.values[are_complete([x, y])]
