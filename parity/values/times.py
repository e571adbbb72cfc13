"""Dates and durations as NumPy's, in the units that Julia has."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import with_missing


def from_python(value: datetime.date | datetime.timedelta) -> Any:
    """Return a date, a time or a duration of Python's or pandas' as NumPy's, with zones as UTC."""
    if isinstance(value, datetime.timedelta):
        span = value.to_timedelta64() if hasattr(value, "to_timedelta64") else np.timedelta64(value)
        # In days if it can be, since Julia adds nothing finer to a Date.
        return in_coarsest(np.array([span]), ("D", "ms"))[0]
    if hasattr(value, "to_datetime64"):
        return from_array(np.array([value.to_datetime64()]))[0]
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return from_array(np.array([np.datetime64(value)]))[0]


def from_array(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array with NaT masked, and its dates in days or milliseconds if they fit."""
    unit, _ = np.datetime_data(array.dtype)
    not_a_time = np.array(["NaT"], array.dtype)[0]
    cells = _in_unit(np.ma.filled(array, not_a_time), "D" if unit == "generic" else unit)
    if array.dtype.kind == "M":
        cells = in_coarsest(cells, ("D",) if unit in ("Y", "M", "W", "D") else ("ms",))
    return with_missing(cells, np.isnat(cells))


def in_coarsest(cells: NDArray[Any], units: tuple[str, ...]) -> NDArray[Any]:
    """Return the times in the first of `units` that holds them all exactly, or else as they are."""
    for unit in units:
        coarse = _in_unit(cells, unit)
        if (coarse == cells)[~np.isnat(cells)].all():
            return coarse
    return cells


def as_text(cells: NDArray[Any]) -> NDArray[np.object_]:
    """Return a text for each time that is the same in any unit, so that times compare as text."""
    # The angle brackets keep a date from matching a string that spells it.
    data = np.ma.getdata(cells)
    unit, _ = np.datetime_data(data.dtype)
    if data.dtype.kind == "M":
        texts = [f"<{text}>" for text in np.datetime_as_string(data.ravel(), "auto").tolist()]
    elif unit in ("Y", "M"):
        texts = [f"<{span}>" for span in _in_unit(data.ravel(), "M")]
    else:
        units = ("D", "s", "ms", "us")
        texts = [f"<{in_coarsest(span, units)[0]}>" for span in data.reshape(-1, 1)]
    return with_missing(np.array(texts, object).reshape(data.shape), np.ma.getmaskarray(cells))


def _in_unit(cells: NDArray[Any], unit: str) -> NDArray[Any]:
    return cells.astype(f"{cells.dtype.kind}8[{unit}]")
