"""Fit a line to arrays, a data frame or a file."""

import math
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from linreg import variants
from linreg.columns import Column, Floats
from linreg.inputs import as_pair
from linreg.result import Bounds, Fit, Source
from linreg.sums import Sums, column_sums
from linreg.variants import Variant, precise

if TYPE_CHECKING:
    from linreg.tables import ReadOptions

# Python's integers sum this many rows in less time than numba takes to load.
_COMPILE_FROM_FILE_ROWS = 400_000
_NO_EXTENT = Bounds(math.inf, -math.inf)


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
    from linreg.tables import open_table, read_pair

    variants.require_variant(variant)
    if variant != "precise":
        return fit_read_columns(*read_pair(path, x, y, **options), variant)
    sums, extent = Sums(), _NO_EXTENT
    with open_table(path, (x, y), options) as table:
        chosen = table.choose_pair(x, y)
        for xs, ys in table.chunks(chosen):
            sums += column_sums(xs, ys, _COMPILE_FROM_FILE_ROWS - sums.n)
            extent = _widened(extent, xs.values, ys.values)
    x_heading, y_heading = chosen
    source = Source(x_heading.name, y_heading.name, x_heading.kind == "dates", extent)
    return Fit.of(precise.quantities(sums, x_is_dates=source.x_is_dates), variant, source)


def fit_read_columns(x: Column, y: Column, variant: Variant = "precise") -> Fit:
    """Fit a file's columns as `fit_file` would, for a caller that needs the rows too."""
    found = fit_columns(x, y, variant)
    extent = _widened(_NO_EXTENT, x.values, y.values)
    return replace(found, source=found.source._replace(x_range=extent))


def _widened(extent: Bounds, x: Floats, y: Floats) -> Bounds:
    used = x[~np.isnan(y)] if np.isnan(y).any() else x
    return Bounds(
        float(np.fmin.reduce(used, initial=extent.lower)),
        float(np.fmax.reduce(used, initial=extent.upper)),
    )
