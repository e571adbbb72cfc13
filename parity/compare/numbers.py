"""How close two numbers, or two arrays of the same shape, are."""

import math
import struct
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ALL_DIGITS = 16.0


class Errors(NamedTuple):
    """How far apart two arrays are, element by element."""

    relative: NDArray[np.float64]  # to the larger of the two
    absolute: NDArray[np.float64]


def as_inexact(values: Any) -> NDArray[Any]:
    """Return the values as an array of float64 or complex128, without any mask."""
    array = np.asarray(np.ma.getdata(values))
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)


def errors(a: NDArray[Any], b: NDArray[Any]) -> Errors:
    """Return each element's errors. NaN matches only NaN, and an infinity only itself."""
    with np.errstate(all="ignore"):
        absolute = np.abs(a - b)
        # The modulus of a finite complex number can overflow, which would hide any difference.
        relative = absolute / np.maximum(np.abs(a), np.abs(b)).clip(max=sys.float_info.max)
    undefined = ~np.isfinite(relative)
    if undefined.any():
        is_same = (a == b) | (np.isnan(a) & np.isnan(b))
        zero_or_infinite = np.where(is_same, 0.0, np.inf)
        relative = np.where(undefined, zero_or_infinite, relative)
        absolute = np.where(undefined, zero_or_infinite, absolute)
    return Errors(relative, absolute)


def digits_of(relative_error: float) -> float:
    """Return the significant digits that a relative error leaves, from 0 to `ALL_DIGITS`."""
    return min(ALL_DIGITS, max(0.0, -math.log10(relative_error))) if relative_error else ALL_DIGITS


def shared_digits(a: Any, b: Any) -> float:
    """Return the significant digits that two numbers or arrays share, at the worst element."""
    return digits_of(float(errors(as_inexact(a), as_inexact(b)).relative.max(initial=0)))


def ulps_between(a: float, b: float) -> float:
    """Return how many doubles apart two numbers are. NaN is infinitely far from any number."""
    if math.isnan(a) or math.isnan(b):
        return 0 if math.isnan(a) and math.isnan(b) else math.inf
    return abs(_rank(a) - _rank(b))


def _rank(value: float) -> int:
    """Return the place of a double among all doubles, counted from zero."""
    rank: int = struct.unpack("<q", struct.pack("<d", abs(value)))[0]
    return -rank if value < 0 else rank
