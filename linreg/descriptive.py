"""Descriptive statistics of a column, or of each numeric column of a data frame."""

import contextlib
import math
import sys
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, collected, frame_names, refuse_infinity
from linreg.errors import DataError
from linreg.exact.line_sums import column_sums
from linreg.shown import Description

_COMPILE_FROM_ROWS = 2_000_000  # `fsum` adds fewer in less time than numba takes to load


def describe(values: Any) -> Any:
    """A `Description` of a column; for a data frame, a data frame with one a numeric column."""
    names = frame_names(values)
    if names is None:
        return describe_column(as_column(values, "values"))
    if len(set(names)) < len(names):
        raise DataError("two columns have the same name; rename one")
    values, columns = collected(values, names), {}
    for name in names:
        with contextlib.suppress(DataError):  # a column of text
            columns[name] = as_column(values[name], str(name))
    rows = {name: describe_column(c).as_dict() for name, c in columns.items() if not c.is_dates}
    if not rows:
        raise DataError("the table has no numeric column")
    records = [{"column": name, **row} for name, row in rows.items()]
    match type(values).__module__.partition(".")[0]:
        case "polars":
            return sys.modules["polars"].DataFrame(records)
        case "pyarrow":
            return sys.modules["pyarrow"].Table.from_pylist(records)
    import pandas as pd

    return pd.DataFrame.from_dict(rows, orient="index")


def describe_column(column: Column) -> Description:
    if column.is_dates:
        raise DataError(f"{column.name} holds dates, not numbers")
    refuse_infinity(column.values, column.name)
    if column.unrounded:
        return _of_long_integers(column)
    values = column.values[~np.isnan(column.values)]
    missing = len(column.values) - len(values)
    if len(values) == 0:
        return Description(0, missing)
    ordered = np.sort(values)
    low, q1, median, q3, high = (_quantile(ordered, quarter / 4) for quarter in range(5))
    return Description(
        count=len(values), missing=missing, min=low, q1=q1, median=median, q3=q3, max=high,
        range=high - low, mode=_mode(values, ordered), **_moments(values, low, high),
    )  # fmt: skip


def _of_long_integers(column: Column) -> Description:
    """Their spread and shape come from exact differences, which rounding them would lose."""
    origin = column.nearest_zero()
    moved = describe_column(Column(column.name, column.minus(origin)))
    if not moved.count:
        return moved
    places: dict[str, Any] = {
        name: float(origin + Fraction(getattr(moved, name)))
        for name in ("min", "q1", "median", "q3", "max", "mode")
    }
    return replace(moved, mean=_exact_mean(column), **places)


def _exact_mean(column: Column) -> float:
    if not column.unrounded and len(column.values) < _COMPILE_FROM_ROWS:
        with contextlib.suppress(OverflowError):
            return math.fsum(column.values.data) / len(column.values)
    sums = column_sums(column, Column("", column.values), _COMPILE_FROM_ROWS)
    return sums.x / (sums.n << sums.scale)


def _quantile(ordered: Floats, share: float) -> float:
    """Linear interpolation, the default of Julia, R and NumPy, done exactly."""
    index, weight = divmod(Fraction(share) * (len(ordered) - 1), 1)
    below, above = Fraction(ordered[index]), Fraction(ordered[index + (weight > 0)])
    return float(below + weight * (above - below))


def _mode(values: Floats, ordered: Floats) -> float:
    """The first value to reach the top count, as in StatsBase.jl."""
    changes = ordered[1:] != ordered[:-1]
    if changes.all():
        return float(values[0])
    starts = np.flatnonzero(np.concatenate(([True], changes)))
    counts = np.diff(starts, append=len(values))
    tied = ordered[starts[counts == counts.max()]]
    if len(tied) == 1:
        return float(tied[0])
    import pandas as pd  # for its hash tables

    # A tied value reaches the top count where it last occurs.
    by_last_occurrence = pd.Index(pd.unique(values[::-1])[::-1])
    return float(by_last_occurrence[by_last_occurrence.isin(tied)][0])


def _moments(values: Floats, low: float, high: float) -> dict[str, float]:
    n = len(values)
    if low == high:
        return {"mean": low, "std": 0.0 if n > 1 else math.nan}
    # An exact scaling to about 1, so that fourth powers neither overflow nor underflow.
    unit = math.ldexp(1, math.frexp(max(-low, high))[1] - 1)
    deviations = values / unit
    mean = float(deviations.mean())
    deviations -= mean
    remainder = float(deviations.mean())  # what rounding took off the mean
    deviations -= remainder
    squares = deviations * deviations
    m2 = float(squares.mean())
    deviations *= squares
    squares *= squares
    skewness, kurtosis = float(deviations.mean()) / m2**1.5, float(squares.mean()) / m2**2 - 3
    found = {
        # Near zero, the terms may have cancelled and left only their rounding.
        "mean": (mean + remainder) * unit if mean * mean > m2 else _exact_mean(Column("", values)),
        "std": math.sqrt(m2 * n / (n - 1)) * unit,
        "skewness": skewness,
        "kurtosis": kurtosis,
    }
    if n > 2:
        found["adjusted_skewness"] = skewness * math.sqrt(n * (n - 1)) / (n - 2)
    if n > 3:
        found["adjusted_kurtosis"] = ((n + 1) * kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3))
    return found
