"""Fit a line to arrays, a data frame or a file."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from linreg import variants
from linreg.columns import Column
from linreg.inputs import as_pair
from linreg.result import Bounds, Source
from linreg.shown import Fit
from linreg.sums import Sums, column_sums
from linreg.variants import Variant, precise

if TYPE_CHECKING:
    from linreg.tables import ReadOptions, Table
    from linreg.tables.extremes import Survey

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
    from linreg.tables import open_table

    variants.require_variant(variant)
    with open_table(path, (x, y), options) as table:
        return fit_table(table, x, y, variant)


def fit_table(table: "Table", x: str | None, y: str | None, variant: Variant = "precise") -> Fit:
    from linreg.tables.extremes import Survey, are_complete

    if variant != "precise":
        return fit_read_columns(*table.read_pair(x, y), variant)
    sums, survey = Sums(), Survey(1)
    for xs, ys in table.pairs(x, y):
        sums += column_sums(xs, ys, _COMPILE_FROM_FILE_ROWS - sums.n)
        survey.add([xs], are_complete([xs, ys]))
    return Fit.of(
        precise.quantities(sums, x_is_dates=xs.is_dates), variant, _source(survey, xs, ys)
    )


def fit_read_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    """Fit a file's columns as `fit_file` would, for a caller that needs the rows too."""
    from linreg.tables.extremes import Survey, are_complete

    fitted, survey = fit_columns(x, y, variant), Survey(1)
    survey.add([x], are_complete([x, y]))
    return replace(fitted, source=_source(survey, x, y))


def _source(survey: "Survey", x: Column, y: Column) -> Source:
    x_range = Bounds(*survey.extremes[0].bounds)
    return Source.of(x, y)._replace(x_range=x_range)
