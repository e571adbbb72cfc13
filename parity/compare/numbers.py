"""How close two numbers, or two arrays of the same shape, are."""

import math
import struct
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

ALL_DIGITS = 16.0


def as_inexact(values: Any) -> NDArray[Any]:
    array = np.asarray(np.ma.getdata(values))
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)


def errors(a: NDArray[Any], b: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Relative and absolute differences. NaN matches only NaN, and an infinity only itself."""
    with np.errstate(all="ignore"):
        absolute = np.abs(a - b)
        # The modulus of a finite complex number can overflow, which would hide any difference.
        relative = absolute / np.maximum(np.abs(a), np.abs(b)).clip(max=sys.float_info.max)
    odd = ~np.isfinite(relative)
    if odd.any():
        same = (a == b) | (np.isnan(a) & np.isnan(b))
        relative, absolute = (
            np.where(odd, np.where(same, 0.0, np.inf), each) for each in (relative, absolute)
        )
    return relative, absolute


def digits_of(relative_error: float) -> float:
    return min(ALL_DIGITS, max(0.0, -math.log10(relative_error))) if relative_error else ALL_DIGITS


def shared_digits(a: Any, b: Any) -> float:
    """The significant digits in common, at the worst element."""
    return digits_of(float(errors(as_inexact(a), as_inexact(b))[0].max(initial=0)))


def ulps_between(a: float, b: float) -> float:
    """How many doubles apart they are."""
    if math.isnan(a) or math.isnan(b):
        return 0 if math.isnan(a) and math.isnan(b) else math.inf
    return abs(_rank(a) - _rank(b))


def _rank(value: float) -> int:
    rank: int = struct.unpack("<q", struct.pack("<d", abs(value)))[0]
    return -rank if value < 0 else rank
