"""Dates and durations as NumPy's, in the units that Julia has."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import with_missing


def from_python(value: datetime.date | datetime.timedelta) -> Any:
    """A time with a zone becomes UTC. A duration is in days if it can be, as `Date` needs."""
    if isinstance(value, datetime.timedelta):
        span = value.to_timedelta64() if hasattr(value, "to_timedelta64") else np.timedelta64(value)
        return in_coarsest(np.array([span]), ("D", "ms"))[0]
    if hasattr(value, "to_datetime64"):
        return from_array(np.array([value.to_datetime64()]))[0]
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return from_array(np.array([np.datetime64(value)]))[0]


def from_array(array: NDArray[Any]) -> NDArray[Any]:
    unit, gap = np.datetime_data(array.dtype)[0], np.array(["NaT"], array.dtype)[0]
    cells = np.ma.filled(array, gap)
    cells = cells.astype(f"{array.dtype.kind}8[{'D' if unit == 'generic' else unit}]")
    if array.dtype.kind == "M":
        cells = in_coarsest(cells, ("D",) if unit in ("Y", "M", "W", "D") else ("ms",))
    return with_missing(cells, np.isnat(cells))


def in_coarsest(cells: NDArray[Any], units: tuple[str, ...]) -> NDArray[Any]:
    for unit in units:
        if ((coarse := cells.astype(f"{cells.dtype.kind}8[{unit}]")) == cells)[
            ~np.isnat(cells)
        ].all():
            return coarse
    return cells


def as_text(cells: NDArray[Any]) -> NDArray[np.object_]:
    """The same for one moment or duration in any unit, and unlike a string of the user's."""
    data = np.ma.getdata(cells)
    if data.dtype.kind == "M":
        texts = [f"<{text}>" for text in np.datetime_as_string(data.ravel(), "auto").tolist()]
    elif np.datetime_data(data.dtype)[0] in ("Y", "M"):
        texts = [f"<{span}>" for span in data.ravel().astype("m8[M]")]
    else:
        units = ("D", "s", "ms", "us")
        texts = [f"<{in_coarsest(span, units)[0]}>" for span in data.reshape(-1, 1)]
    return with_missing(np.array(texts, object).reshape(data.shape), np.ma.getmaskarray(cells))
