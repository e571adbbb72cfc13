"""Take, blank and compare the rows of whatever a formula's code computes.

That may be a pandas or NumPy column or matrix, a dict of columns, or one of those with formulaic's
notes attached.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from formulaic.materializers.types import FactorValues
from numpy.typing import NDArray

from linreg.model.formulas.dates import as_days

Mask = NDArray[np.bool_]

_ARRAYS = (np.ndarray, pd.Series, pd.DataFrame, pd.Index, pd.api.extensions.ExtensionArray)


def has_rows(value: Any, count: int) -> bool:
    """Tell whether a value has a cell, or several, for each of `count` rows."""
    if isinstance(value, dict):
        return bool(value) and all(has_rows(column, count) for column in value.values())
    return isinstance(value, _ARRAYS) and value.shape[:1] == (count,)


def kind_of(value: Any) -> str:
    """Return NumPy's letter for the type of an array's cells, or "O" if it has no one type."""
    return getattr(getattr(value, "dtype", None), "kind", "O")


def is_boolean(value: Any) -> bool:
    """Tell whether a value is an array of booleans, with or without gaps."""
    return isinstance(value, _ARRAYS) and kind_of(value) == "b"


def is_categorical(value: Any) -> bool:
    """Tell whether a value holds pandas' categories."""
    return isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)


def missing(value: Any) -> Mask:
    """Return which rows lack a cell."""
    if isinstance(value, dict):
        return np.logical_or.reduce([missing(column) for column in value.values()])  # type: ignore[no-any-return]
    value = unwrapped(value)
    cells = np.asarray(pd.isna(value.array if isinstance(value, pd.Series) else value))
    return cells.any(axis=tuple(range(1, cells.ndim))) if cells.ndim > 1 else cells  # type: ignore[return-value]


def taken(value: Any, rows: Any) -> Any:
    """Return these rows, numbered from 0."""

    def take(array: Any) -> Any:
        if isinstance(array, pd.Series | pd.DataFrame):
            return array.iloc[rows].reset_index(drop=True)
        return array[rows]

    return for_arrays(take, value)


def blanked(value: Any, rows: Mask) -> Any:
    """Return the value with these rows missing."""

    def blank(array: Any) -> Any:
        if is_boolean(array) and array.ndim == 1:  # so that & and | still work on it
            truths = np.array(array if isinstance(array.dtype, np.dtype) else as_floats(array) == 1)
            cells = pd.arrays.BooleanArray(truths, rows | missing(array))
            return pd.Series(cells, getattr(array, "index", None), copy=False)
        if isinstance(array, np.ndarray) and array.dtype.kind in "biuf":
            return np.where(rows, np.nan, array.T).T
        table = array if isinstance(array, pd.DataFrame) else pd.Series(array)
        return table.mask(pd.Series(rows, table.index), axis=0)

    return for_arrays(blank, value) if rows.any() else value


def differing(first: Any, second: Any, tolerance: float = 0) -> Mask:
    """Return the rows in which two values differ. The tolerance is relative."""
    if isinstance(first, dict):
        if not isinstance(second, dict) or first.keys() != second.keys():
            return np.ones_like(missing(first))
        by_column = [differing(first[key], second[key], tolerance) for key in first]
        return np.logical_or.reduce(by_column)  # type: ignore[no-any-return]
    one, other = _comparable(first), _comparable(second)
    if one.shape != other.shape:
        return np.ones(len(one), bool)
    if one.dtype == other.dtype == np.float64:
        is_same = one == other
        if tolerance and not is_same.all():
            is_same |= np.isclose(one, other, tolerance, 0)
        is_same |= np.isnan(one) & np.isnan(other)
    else:
        is_same = (one == other) | (pd.isna(one) & pd.isna(other))
    return ~is_same.all(axis=tuple(range(1, is_same.ndim)))  # type: ignore[no-any-return]


def as_floats(array: Any) -> Any:
    """Return numbers, booleans or dates as NumPy's float64, with NaN where one is missing."""
    array = as_days(unwrapped(array))
    if isinstance(array, np.ndarray):
        if array.dtype.kind != "O":
            return np.asarray(array, np.float64)
        return np.where(pd.isna(array), np.nan, array).astype(np.float64)
    if isinstance(getattr(array, "dtype", None), np.dtype):
        return as_floats(array.to_numpy())
    return array.to_numpy(np.float64, na_value=np.nan)


def for_arrays(change: Callable[[Any], Any], value: Any) -> Any:
    """Apply a change to the array, or to each one of a dict, and keep formulaic's notes."""
    if isinstance(value, FactorValues):
        changed = for_arrays(change, value.__wrapped__)
        return FactorValues(changed, metadata=value.__formulaic_metadata__)
    if isinstance(value, dict):
        return {key: for_arrays(change, column) for key, column in value.items()}
    return change(value)


def unwrapped(value: Any) -> Any:
    """Return a value without formulaic's notes."""
    return value.__wrapped__ if isinstance(value, FactorValues) else value


def _comparable(array: Any) -> Any:
    """Return an array as NumPy's, of float64 or of objects, so that == compares its cells."""
    if kind_of(array) in "biufmM":
        return as_floats(array)
    cells = np.asarray(array, object)
    return np.where(pd.isna(cells), None, cells)  # type: ignore[call-overload]  # pandas' NA has no ==
