"""Values as text: in brief for a message, or whole as Python source."""

import math
import sys
from typing import Any

import numpy as np

from parity.values.both import Both
from parity.values.kinds import Categorical, Labelled, Record, Source, Sparse

_MOST_ITEMS = 8


def brief(value: Any, longest: int = 200) -> str:
    """A plain value on one line, with every digit of the numbers that it shows."""
    text = _brief(value)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _brief(value: Any) -> str:
    match value:
        case Source():
            return " ".join(value.text.split())
        case Labelled() | Categorical():
            return _brief(value.cells if isinstance(value, Labelled) else value.labels)
        case Sparse():
            return f"a sparse {value.shape[0]}×{value.shape[1]} matrix"
        case np.ndarray() if value.ndim > 1 and value.size > 2 * _MOST_ITEMS:
            return f"a {'×'.join(map(str, value.shape))} array"
        case list() | tuple() | np.ndarray() if (
            np.ndim(value) if isinstance(value, np.ndarray) else True
        ):
            more = [f"… {len(value)} in all"] * (len(value) > _MOST_ITEMS)
            items = ", ".join([*map(_brief, value[:_MOST_ITEMS]), *more])
            return f"({items})" if isinstance(value, tuple) else f"[{items}]"
        case dict():
            mark = "=" if isinstance(value, Record) else ": "
            return (
                "{"
                + ", ".join(f"{key}{mark}{_brief(value[key])}" for key in list(value)[:20])
                + "}"
            )
        case np.generic() | np.ndarray():
            return (
                "missing"
                if np.ma.is_masked(value)
                else repr(value.item())
                if value.dtype.kind == "U"
                else str(value)
            )
        case int() if value.bit_length() > 600:
            return f"an integer of {value.bit_length()} bits"
    return repr(value)


def as_source(value: Any) -> str:
    """Of the user's own object. It needs NumPy as np, and pandas as pd."""
    if isinstance(value, Both):
        return f"Both({value.julia!r}, {as_source(value.python)})"
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
        cells = as_source(value.tolist())
        shape = f".reshape{value.shape}" * (value.ndim > 1 and not value.size)
        return (
            f"np.array({cells}, {value.dtype.name!r}){shape}"
            if value.ndim
            else f"np.{value.dtype.type.__name__}({cells})"
        )
    if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.Series):
        return f"pd.Series({as_source(value.tolist())}, dtype={value.dtype.name!r})"
    if pandas and isinstance(value, pandas.DataFrame):
        return f"pd.DataFrame({as_source(dict(value.items()))})"
    if type(value) is float and not math.isfinite(value):
        return f"float('{value}')"
    if type(value) is complex:
        return f"complex({as_source(value.real)}, {as_source(value.imag)})"
    if type(value) is dict:
        return "{" + ", ".join(f"{as_source(k)}: {as_source(v)}" for k, v in value.items()) + "}"
    if type(value) in (list, tuple):
        items = ", ".join(map(as_source, value))
        return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
    return repr(value)
