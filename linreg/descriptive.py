"""Descriptive statistics of a column, or of each numeric column of a data frame."""

import contextlib
import math
import sys
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, collected, frame_names, refuse_infinity
from linreg.display import summary
from linreg.errors import DataError
from linreg.exact.line_sums import column_sums
from linreg.line.result import nan_safe_key

_HASH_FROM_ROWS = 10_000
_COMPILE_FROM_ROWS = 2_000_000  # `fsum` adds fewer in less time than numba takes to load


@dataclass(frozen=True, eq=False)
class Description:
    """One column's statistics, as `describe` returns them.

    A statistic is NaN if it needs more values than there are, and so is the shape of a constant
    column. Two descriptions are equal if all their statistics are.

    Attributes:
        count, missing: The numbers of values that are present and missing.
        mean, std: The mean, and the standard deviation with n - 1.
        min, q1, median, q3, max: The extremes and the quartiles, which interpolate linearly.
        range: The maximum less the minimum.
        mode: The first value to reach the top count, as in StatsBase.jl.
        skewness, kurtosis: The data's own skewness and excess kurtosis, as in StatsBase.jl and
            scipy.
        adjusted_skewness, adjusted_kurtosis: Those corrected for the sample's size, as in PSPP,
            Excel and pandas.
    """

    count: int
    missing: int
    mean: float = math.nan
    std: float = math.nan
    min: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    max: float = math.nan
    range: float = math.nan
    mode: float = math.nan
    skewness: float = math.nan
    kurtosis: float = math.nan
    adjusted_skewness: float = math.nan
    adjusted_kurtosis: float = math.nan

    def as_dict(self) -> dict[str, float]:
        """Return every statistic by name."""
        return asdict(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Description):
            return NotImplemented
        return nan_safe_key(self.as_dict()) == nan_safe_key(other.as_dict())

    def __hash__(self) -> int:
        return hash(nan_safe_key(self.as_dict()))

    def _repr_html_(self) -> str:
        """Return the statistics as an HTML table, for Jupyter."""
        return summary.of_descriptions({"value": self}).as_html()


def describe(values: Any) -> Any:
    """Return the descriptive statistics of a column, or of each numeric column of a table.

    Missing values are left out and counted.

    Args:
        values: A column of numbers, such as a list, an array or a Series. Or a table: a dict, or a
            pandas, polars or Arrow one, whose columns of text and dates are skipped.

    Returns:
        For a column, a `Description`. For a table, a table with a row for each numeric column and
        a column for each attribute of a `Description`. That is a polars or Arrow table if `values`
        was, with the names in "column", and otherwise a pandas one, with the names as its index.

    Raises:
        DataError: If a value is infinite, a lone column holds text or dates, or a table has no
            numeric column or two columns of one name.

    Example:
        >>> describe([1, 2, None, 6]).mean
        3.0
    """
    names = frame_names(values)
    if names is None:
        return describe_column(as_column(values, "values"))
    if len(set(names)) < len(names):
        raise DataError("two columns have the same name; rename one")
    table = collected(values, names)
    rows = {
        name: describe_column(column).as_dict()
        for name, column in _numeric_columns(table, names).items()
    }
    if not rows:
        raise DataError("the table has no numeric column")
    return _as_table_like(table, rows)


def _numeric_columns(table: Any, names: list[Any]) -> dict[Any, Column]:
    columns = {}
    for name in names:
        with contextlib.suppress(DataError):  # a column of text
            columns[name] = as_column(table[name], str(name))
    return {name: column for name, column in columns.items() if not column.is_dates}


def _as_table_like(original: Any, rows: dict[Any, dict[str, float]]) -> Any:
    """Return named rows as a polars or Arrow table if `original` is one, else as a pandas one."""
    records = [{"column": name, **row} for name, row in rows.items()]
    library, _, _ = type(original).__module__.partition(".")
    if library == "polars":
        return sys.modules["polars"].DataFrame(records)
    if library == "pyarrow":
        return sys.modules["pyarrow"].Table.from_pylist(records)
    import pandas as pd

    return pd.DataFrame.from_dict(rows, orient="index")


def describe_column(column: Column) -> Description:
    """Return a column's statistics. Raise DataError if it holds dates or an infinity."""
    if column.is_dates:
        raise DataError(f"{column.name} holds dates, not numbers")
    refuse_infinity(column.values, column.name)
    if column.unrounded:
        return _describe_long_integers(column)
    values = column.values[~np.isnan(column.values)]
    missing = len(column.values) - len(values)
    if len(values) == 0:
        return Description(count=0, missing=missing)
    ordered = np.sort(values)
    low, q1, median, q3, high = (_quantile(ordered, quarter / 4) for quarter in range(5))
    return Description(
        count=len(values),
        missing=missing,
        min=low,
        q1=q1,
        median=median,
        q3=q3,
        max=high,
        range=high - low,
        mode=_mode(values, ordered),
        **_mean_and_shape(values, low, high),
    )


def _describe_long_integers(column: Column) -> Description:
    """Return the statistics of integers that float64 can't hold."""
    # Rounding would lose their differences, so they are counted from one of them.
    origin = column.nearest_zero()
    offsets = describe_column(Column(column.name, column.minus(origin)))
    if not offsets.count:
        return offsets
    positions: dict[str, Any] = {
        name: float(origin + Fraction(getattr(offsets, name)))
        for name in ("min", "q1", "median", "q3", "max", "mode")
    }
    return replace(offsets, mean=_mean_from_exact_sum(column), **positions)


def _mean_from_exact_sum(column: Column) -> float:
    """Return the mean of a column, with no rounding before its sum is complete."""
    if not column.unrounded and len(column.values) < _COMPILE_FROM_ROWS:
        with contextlib.suppress(OverflowError):
            return math.fsum(column.values.data) / len(column.values)
    sums = column_sums(column, Column("", column.values), _COMPILE_FROM_ROWS)
    return sums.x / (sums.n << sums.scale)


def _quantile(ordered: Floats, share: float) -> float:
    """Return a quantile by exact linear interpolation, the default rule of Julia, R and NumPy."""
    index, weight = divmod(Fraction(share) * (len(ordered) - 1), 1)
    below = Fraction(ordered[index])
    above = Fraction(ordered[index + 1]) if weight else below
    return float(below + weight * (above - below))


def _mode(values: Floats, ordered: Floats) -> float:
    """Return the first value to reach the top count, as StatsBase.jl does."""
    changes = ordered[1:] != ordered[:-1]
    if changes.all():
        return float(values[0])
    starts = np.flatnonzero(np.concatenate(([True], changes)))
    counts = np.diff(starts, append=len(values))
    tied = ordered[starts[counts == counts.max()]]
    if len(tied) == 1:
        return float(tied[0])
    # A tied value reaches the top count where it last occurs.
    if len(values) < _HASH_FROM_ROWS:  # this sort is quicker than loading pandas
        last_rows = np.argsort(values, kind="stable")[(starts + counts - 1)[counts == counts.max()]]
        return float(values[last_rows.min()])
    import pandas as pd  # for its hash tables

    by_last_occurrence = pd.Index(pd.unique(values[::-1])[::-1])
    return float(by_last_occurrence[by_last_occurrence.isin(tied)][0])


def _mean_and_shape(values: Floats, low: float, high: float) -> dict[str, float]:
    """Return the mean, standard deviation, skewness and kurtosis, as far as they are defined."""
    n = len(values)
    if low == high:
        return {"mean": low, "std": 0.0 if n > 1 else math.nan}
    # An exact scaling to about 1, so that fourth powers neither overflow nor underflow.
    _, exponent = math.frexp(max(-low, high))
    unit = math.ldexp(1, exponent - 1)
    deviations = values / unit
    rough_mean = float(deviations.mean())
    deviations -= rough_mean
    remainder = float(deviations.mean())  # what rounding took off the mean
    deviations -= remainder

    squares = deviations * deviations
    m2 = float(squares.mean())
    # The higher powers overwrite the lower ones, to save memory.
    m3 = float(np.multiply(deviations, squares, out=deviations).mean())
    m4 = float(np.multiply(squares, squares, out=squares).mean())
    skewness, kurtosis = m3 / m2**1.5, m4 / m2**2 - 3

    if rough_mean * rough_mean > m2:
        mean = (rough_mean + remainder) * unit
    else:  # near zero, the terms may have cancelled and left only their rounding
        mean = _mean_from_exact_sum(Column("", values))
    statistics = {
        "mean": mean,
        "std": math.sqrt(m2 * n / (n - 1)) * unit,
        "skewness": skewness,
        "kurtosis": kurtosis,
    }
    if n > 2:
        statistics["adjusted_skewness"] = skewness * math.sqrt(n * (n - 1)) / (n - 2)
    if n > 3:
        statistics["adjusted_kurtosis"] = ((n + 1) * kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3))
    return statistics
