"""Turn whatever holds the user's numbers into float64 arrays, with NaN for a missing value."""

import datetime
import difflib
import numbers
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.errors import DataError

Floats = NDArray[np.float64]

EPOCH = np.datetime64("1970-01-01")
DAY = np.timedelta64(1, "D")


class Column(NamedTuple):
    name: str
    values: Floats
    is_dates: bool = False  # then the values are days since EPOCH


def as_column(values: Any, role: str) -> Column:
    """Convert one column. Contiguous float64 input is not copied."""
    name = getattr(values, "name", None)
    array = _as_array(values, role)
    if array.ndim != 1:
        shape = f"has shape {array.shape}" if array.ndim else f"is a {type(values).__name__}"
        raise DataError(f"{role} must be one-dimensional, but it {shape}")
    if array.dtype.kind in "OUST":
        array = _from_objects(
            np.asarray(values, dtype=object) if array.dtype != object else array, role
        )
    is_dates = array.dtype.kind == "M"
    if is_dates:
        array = (array - EPOCH) / DAY
    elif array.dtype.kind not in "fiub":
        raise DataError(f"{role} holds {array.dtype} values, not real numbers")
    floats = np.require(array, np.float64, ("C", "A"))
    if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
        floats = np.where(np.ma.getmaskarray(values), np.nan, floats)
    return Column(name if isinstance(name, str) and name else role, floats, is_dates)


def as_pair(x: Any, y: Any, data: Any = None) -> tuple[Column, Column]:
    """Convert x and y, which are column names if there is `data`."""
    if data is None:
        if isinstance(x, str) or isinstance(y, str):
            raise DataError("x or y is text; to use column names, pass the table as data=")
        xs, ys = as_column(x, "x"), as_column(y, "y")
    else:
        xs, ys = frame_column(data, x), frame_column(data, y)
    if len(xs.values) != len(ys.values):
        raise DataError(f"x and y have unequal lengths: {len(xs.values)} and {len(ys.values)}")
    if ys.is_dates:
        raise DataError(f"{ys.name} holds dates, which work only as x")
    return xs, ys


def complete_rows(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Drop each row with a missing x or y."""
    keep = np.isfinite(x) & np.isfinite(y)
    if keep.all():
        return x, y
    refuse_infinity(x, "x")
    refuse_infinity(y, "y")
    return x[keep], y[keep]


def refuse_infinity(values: Floats, name: str) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        raise DataError(f"{name} holds an infinity at index {infinite.argmax()}")


def require_line(n: int, n_dropped: int, *, constant_x: bool) -> None:
    if n < 2:
        dropped = f" after dropping {n_dropped} with a missing value" if n_dropped else ""
        raise DataError(f"a line needs at least 2 rows, but got {n}{dropped}")
    if constant_x:
        raise DataError("x is constant, so the slope is undefined")


def frame_names(data: Any) -> list[Any] | None:
    """The column names of a pandas, polars or Arrow table or a dict; None for anything else."""
    if isinstance(data, Mapping):
        return list(data)
    for attribute in ("column_names", "columns"):
        if hasattr(type(data), attribute):
            return list(getattr(data, attribute))
    return None


def frame_column(data: Any, name: Any) -> Column:
    names = frame_names(data)
    if names is None:
        raise DataError(f"data must be a data frame or a dict, not a {type(data).__name__}")
    if not isinstance(name, str | int):
        raise DataError(f"with data=, x and y are column names, not a {type(name).__name__}")
    key = names[find_name(str(name), [str(each) for each in names])]
    return as_column(data[key], str(key))


def loosely(name: str) -> str:
    """A column name without its letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def find_name(wanted: str, names: Sequence[str]) -> int:
    loose_names = [loosely(name) for name in names]
    for target, spellings in ((wanted, names), (loosely(wanted), loose_names)):
        matches = [index for index, name in enumerate(spellings) if name == target]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise DataError(f"{len(matches)} columns are named {wanted!r}; rename one")
    close = difflib.get_close_matches(loosely(wanted), loose_names, n=1)
    suggestion = f" Did you mean {names[loose_names.index(close[0])]!r}?" if close else ""
    raise DataError(f"no column is named {wanted!r}.{suggestion} The columns: {listed(names)}")


def listed(names: Sequence[str], most: int = 30) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def _as_array(values: Any, role: str) -> NDArray[Any]:
    if getattr(getattr(values, "dtype", None), "tz", None) is not None:
        # NumPy would make one object a row of a pandas column with a time zone.
        values = getattr(values, "dt", values).tz_convert(None)
    try:
        return np.asarray(list(values) if isinstance(values, Iterator) else values)
    except ValueError:
        raise DataError(f"{role} must be one-dimensional, but it holds sequences") from None


def _from_objects(cells: NDArray[Any], role: str) -> NDArray[Any]:
    pandas = sys.modules.get("pandas")
    missing = {id(None), id(np.ma.masked), *([id(pandas.NA), id(pandas.NaT)] if pandas else [])}
    present = {
        index: cell
        for index, cell in enumerate(cells.tolist())
        if id(cell) not in missing and not (isinstance(cell, float) and cell != cell)
    }
    dates = (datetime.date, np.datetime64)
    is_dates = isinstance(next(iter(present.values()), None), dates)
    accepted = dates if is_dates else (float, int, numbers.Real, Decimal, np.bool_)
    for index, cell in present.items():
        if not isinstance(cell, accepted):
            found = "text" if isinstance(cell, str | bytes) else f"a {type(cell).__name__}"
            raise DataError(f"{role} holds {found} at index {index}: {cell!r:.60}")
    if is_dates:
        converted = np.full(len(cells), "NaT", "datetime64[us]")
        converted[list(present)] = [_in_utc(cell) for cell in present.values()]
        return converted
    floats = np.full(len(cells), np.nan)
    try:
        floats[list(present)] = list(present.values())
    except OverflowError:
        raise DataError(f"{role} holds a number too large for float64") from None
    return floats


def _in_utc(moment: Any) -> Any:
    if getattr(moment, "tzinfo", None) is None:
        return moment
    return moment.astimezone(datetime.UTC).replace(tzinfo=None)
