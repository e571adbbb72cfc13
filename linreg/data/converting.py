"""Turn whatever holds the user's numbers into columns."""

import datetime
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.data import columns
from linreg.data.columns import Column, Floats
from linreg.data.names import find_name
from linreg.errors import DataError

_EPOCH = datetime.datetime(1970, 1, 1)
_FINEST_TICKS_A_MICROSECOND = columns.FINEST_TICKS_A_DAY // columns.TICKS_A_DAY["us"]


def as_column(values: Any, role: str) -> Column:
    """Convert one column of numbers or dates. Contiguous float64 input is not copied.

    `role` names it in errors, and is its name unless it has one of its own.
    """
    if isinstance(values, Column):
        return values
    name = own_name(values) or role
    array = values if type(values) is np.ndarray else _as_array(values, role)
    if array.ndim != 1:
        shape = f"has shape {array.shape}" if array.ndim else f"is a {type(values).__name__}"
        raise DataError(f"{role} must be one-dimensional, but it {shape}")
    match array.dtype.kind:
        case "f" | "b":
            floats = np.ascontiguousarray(array, np.float64)
            column = Column(name, floats if floats.flags.aligned else floats.copy())
        case "i" | "u":
            column = columns.of_integers(name, array)
        case "M":
            column = columns.of_timestamps(name, array)
        case "O" | "U" | "S" | "T":
            column = _from_objects(array.tolist(), name, role)
        case _:
            raise DataError(f"{role} holds {array.dtype} values, not real numbers")
    if array is not values and isinstance(values, np.ma.MaskedArray):
        return column.without(np.ma.getmaskarray(values))
    return column


def own_name(values: Any) -> str:
    """Return the name of a user's column, or "" if it has none that is text."""
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else ""


def cell_type(values: Any) -> Any:
    """Return the type of the cells in a NumPy, pandas, polars or Arrow column, and else None."""
    return getattr(values, "dtype", None) or getattr(values, "type", None)


def as_pair(x: Any, y: Any, data: Any = None) -> tuple[Column, Column]:
    """Convert x and y, which are column names if there is `data`."""
    if data is None:
        if isinstance(x, str) or isinstance(y, str):
            raise DataError("x or y is text; to use column names, pass the table as data=")
        xs, ys = as_column(x, "x"), as_column(y, "y")
    else:
        x_key, y_key = _key_of(data, x), _key_of(data, y)
        data = collected(data, [x_key, y_key])
        x, y = data[x_key], data[y_key]
        xs, ys = as_column(x, str(x_key)), as_column(y, str(y_key))
    require_same_rows([xs, ys], [x, y])
    if ys.is_dates:
        raise DataError(f"{ys.name} holds dates, which work only as x")
    return xs, ys


def require_same_rows(columns: Sequence[Column], holders: Sequence[Any]) -> None:
    """Refuse columns of unequal lengths, or whose `holders` have different pandas indexes.

    The holders are the user's objects that the columns came from.
    """
    for other in columns[1:]:
        if (rows := len(columns[0].values)) != len(other.values):
            raise DataError(
                f"{columns[0].name} and {other.name} have unequal lengths: "
                f"{rows} and {len(other.values)}"
            )
    pandas = sys.modules.get("pandas")
    kinds = (pandas.Series, pandas.DataFrame) if pandas else ()
    indexes = [holder.index for holder in holders if isinstance(holder, kinds)]
    if indexes and not all(indexes[0].equals(other) for other in indexes[1:]):
        raise DataError(
            "the columns have different indexes, so their rows would be paired wrongly. Pass them "
            "with their missing values, or use .to_numpy() to pair them by position"
        )


def column_named(data: Any, name: Any) -> Any:
    """Return a table's column, found by its name as a user may type it."""
    return data[_key_of(data, name)]


def complete_rows(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return x and y without the rows in which either is missing, and refuse an infinity."""
    keep = np.isfinite(x) & np.isfinite(y)
    if keep.all():
        return x, y
    refuse_infinity(x, "x")
    refuse_infinity(y, "y")
    return x[keep], y[keep]


def refuse_infinity(values: Floats, name: str) -> None:
    """Raise `DataError` if a value is infinite, naming the column and the index."""
    infinite = np.isinf(values)
    if infinite.any():
        raise DataError(f"{name} holds an infinity at index {infinite.argmax()}")


def require_line(n: int, n_dropped: int, *, constant_x: bool) -> None:
    """Raise `DataError` unless these rows determine a line."""
    if n < 2:
        dropped = f" after dropping {n_dropped} with a missing value" if n_dropped else ""
        raise DataError(f"a line needs at least 2 rows, but got {n}{dropped}")
    if constant_x:
        raise DataError("x is constant, so the slope is undefined")


def frame_names(data: Any) -> list[Any] | None:
    """Return the column names of a pandas, polars or Arrow table or a dict, and else None."""
    if isinstance(data, Mapping):
        return list(data)
    if _is_lazy(data):
        return list(data.collect_schema())
    for attribute in ("column_names", "columns"):
        if hasattr(type(data), attribute):
            return list(getattr(data, attribute))
    return None


def collected(data: Any, names: list[Any] | None = None) -> Any:
    """Run a polars LazyFrame, for these columns or for all, and return other data as it is."""
    # It must be run only once, since two runs may order its rows differently.
    if not _is_lazy(data):
        return data
    return (data if names is None else data.select(list(dict.fromkeys(names)))).collect()


def _is_lazy(data: Any) -> bool:
    return isinstance(data, getattr(sys.modules.get("polars"), "LazyFrame", ()))


def _key_of(data: Any, name: Any) -> Any:
    """Return the table's own key for the column that a user named."""
    names = frame_names(data)
    if names is None:
        raise DataError(f"data must be a data frame or a dict, not a {type(data).__name__}")
    if not isinstance(name, str | int):
        raise DataError(f"with data=, x and y are column names, not a {type(name).__name__}")
    return names[find_name(str(name), [str(key) for key in names])]


def _as_array(values: Any, role: str) -> NDArray[Any]:
    """Return a user's column as a NumPy array, of objects if any other type would change a cell."""
    pandas = sys.modules.get("pandas")
    if pandas and type(values) is pandas.Series and isinstance(values.dtype, np.dtype):
        return np.asarray(values.to_numpy())  # a Series is slow to say what attributes it lacks
    if isinstance(values, Iterator):
        values = list(values)
    if _is_lazy(values):
        raise DataError(f"{role} is a LazyFrame; pass it as data=, with the names of two columns")
    if hasattr(kind := getattr(values, "type", None), "index_type"):
        values = values.cast(kind.value_type)  # type: ignore[union-attr]  # or Arrow's nulls get lost
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:
        # NumPy would make one object a row of a pandas column with a time zone.
        values = getattr(values, "dt", values).tz_convert(None)
    if type(dtype).__name__ in ("Int128", "UInt128"):  # polars', which NumPy lacks
        return _as_objects(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise DataError(f"{role} must be one-dimensional, but it holds sequences") from None
    if array.ndim != 1 or isinstance(values, np.ndarray):
        return array
    # NumPy makes text of numbers beside text, and floats of integers beside a null or a float.
    is_rounded = (
        array.dtype.kind == "f"
        and not str(cell_type(values)).lower().startswith(("float", "double"))
        and bool((np.abs(array) >= columns.LARGEST_EXACT_INTEGER).any())
    )
    return _as_objects(values) if is_rounded or array.dtype.kind in "US" else array


def _as_objects(values: Any) -> NDArray[np.object_]:
    cells = values.to_pylist() if hasattr(values, "to_pylist") else values
    return np.fromiter(cells, object, len(values))


def _from_objects(cells: list[Any], name: str, role: str) -> Column:
    """Return the column of some Python objects, which must be all numbers or all dates."""
    pandas = sys.modules.get("pandas")
    missing = {id(None), id(np.ma.masked)}
    if pandas:
        missing |= {id(pandas.NA), id(pandas.NaT)}
    may_be_nan, dates = (float, np.generic), (datetime.date, np.datetime64)
    # Lazily, so that a column of text is refused at its first cell.
    present = (
        (index, cell)
        for index, cell in enumerate(cells)
        if id(cell) not in missing and not (isinstance(cell, may_be_nan) and cell != cell)
    )
    first = list(islice(present, 1))
    is_dates = any(isinstance(cell, dates) for _, cell in first)
    accepted = dates if is_dates else (float, int, numbers.Real, Decimal, np.bool_)
    converted: list[Any] = [math.nan] * len(cells)
    for index, cell in chain(first, present):
        # NumPy counts a duration as a real number, whatever its unit.
        if type(cell) is np.timedelta64 or not isinstance(cell, accepted):
            what = "text" if isinstance(cell, str | bytes) else f"a {type(cell).__name__}"
            raise DataError(f"{role} holds {what} at index {index}: {cell!r:.60}")
        converted[index] = _finest_ticks(cell) if is_dates else cell
    try:
        return columns.of_objects(name, converted, is_dates=is_dates)
    except OverflowError:
        raise DataError(f"{role} holds a number too large for float64") from None


def _finest_ticks(moment: Any) -> int:
    """Return the finest ticks from 1970 to a date. One without a time zone counts as UTC."""
    if hasattr(moment, "to_datetime64"):  # pandas' Timestamp, which may hold nanoseconds
        moment = moment.to_datetime64()
    if isinstance(moment, np.datetime64):
        return int(columns.of_timestamps("", np.array([moment])).at(0) * columns.FINEST_TICKS_A_DAY)
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    since = moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or datetime.timedelta())
    return int(since // datetime.timedelta(microseconds=1)) * _FINEST_TICKS_A_MICROSECOND
