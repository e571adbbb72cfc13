"""Convert between the two forms that dates take in a formula: pandas' dates, and day counts."""

import datetime
import math
import numbers
from typing import Any

import numpy as np
import pandas as pd

from linreg.data.columns import TICKS_A_DAY, Column
from linreg.data.converting import as_column, cell_type
from linreg.errors import DataError

_SINGLE_VALUES: Any = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
_ARRAYS = (np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
# How far from 1970 each unit reaches in 64 bits.
_MOST_DAYS = {"us": 10**8, "ns": 10**5}


def is_temporal(value: Any) -> bool:
    """Tell whether a value is a date or a duration, or an array of them."""
    if isinstance(value, _ARRAYS):
        return value.dtype.kind in "mM"
    return isinstance(value, _SINGLE_VALUES)


def as_days(value: Any) -> Any:
    """Return dates as days since 1970 and durations as days, and anything else as it is."""
    if not is_temporal(value):
        return value
    if isinstance(value, _SINGLE_VALUES):
        is_duration = isinstance(value, datetime.timedelta | np.timedelta64)
        single = pd.Timedelta(value) if is_duration else pd.Timestamp(value)
        return math.nan if single is pd.NaT else float(as_days(pd.Series([single])).iloc[0])
    if value.dtype.kind == "m":
        days = np.asarray(value) / np.timedelta64(1, "D")
    elif value.ndim > 1:
        days = as_column(value.ravel(), "a date").values.reshape(value.shape)
    else:
        days = as_column(value, "a date").values
    return pd.Series(days, value.index, name=value.name) if isinstance(value, pd.Series) else days


def column_in_days(value: Any) -> Any:
    """Return `as_days` of a column, even if it holds its dates as objects, as `dt.date` does."""
    is_objects = isinstance(value, np.ndarray | pd.Series) and value.dtype == object
    if is_objects and pd.api.types.infer_dtype(value) in ("date", "datetime"):
        return as_column(value, "a date").values
    return as_days(value)


def in_days_beside_numbers(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return an operator's operands, with dates and durations in days if one is a plain number."""
    if any(map(is_temporal, operands)) and any(map(_is_number, operands)):
        return tuple(map(as_days, operands))
    return operands


def as_dates(column: Column, zone: Any) -> Any:
    """Return a column of dates or day counts as a pandas Series of dates in a time zone.

    They count microseconds, whatever the column did, unless that would round a date.
    """
    is_missing = np.isnan(column.values)
    days = np.floor(np.where(is_missing, 0, column.values))
    farthest = np.abs(days).max(initial=0)
    if farthest > _MOST_DAYS["us"]:
        raise DataError(f"{column.name} holds a date too far from 1970 for a formula's code")
    # Whole days are taken off first, so that float64 holds the time of day exactly.
    (first, *rest), ticks_a_day = column.exact
    time_of_day = np.where(is_missing, 0, sum(rest, first - days * ticks_a_day))
    nanoseconds = np.rint(time_of_day * (TICKS_A_DAY["ns"] / ticks_a_day))
    is_fine = ticks_a_day > TICKS_A_DAY["us"] and (nanoseconds % 1000).any()
    unit = "ns" if is_fine and farthest <= _MOST_DAYS["ns"] else "us"
    ticks = np.rint(nanoseconds / (TICKS_A_DAY["ns"] // TICKS_A_DAY[unit])).astype(np.int64)
    moments = (days.astype(np.int64) * TICKS_A_DAY[unit] + ticks).view(f"M8[{unit}]")
    dates = pd.Series(moments, name=column.name, copy=False).mask(is_missing)
    return dates if zone is None else dates.dt.tz_localize("UTC").dt.tz_convert(zone)


def zone_of(source: Any) -> Any:
    """Return the time zone of a user's column of dates, or None if it has none."""
    kind = cell_type(source)
    if isinstance(source, list | tuple) or kind == np.dtype(object):
        return next((cell.tzinfo for cell in source if getattr(cell, "tzinfo", None)), None)
    kind = getattr(kind, "pyarrow_dtype", kind)
    return getattr(kind, "tz", None) or getattr(kind, "time_zone", None)


def _is_number(value: Any) -> bool:
    """Tell whether a value is a plain number or boolean, or an array of them."""
    if isinstance(value, _ARRAYS):
        return value.dtype.kind in "biuf"
    return isinstance(value, numbers.Real | np.bool_) and not is_temporal(value)
