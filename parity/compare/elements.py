"""Which elements of two arrays of one shape agree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import as_inexact, errors
from parity.compare.structure import is_text

DEFAULT_DIGITS = 9
# Below these, two floats are both whole by design and not by chance.
_LARGEST_COUNT = {"float64": 1e11, "float32": 1e4, "float16": 0}
_ROUNDING_OF_A_LARGE_COUNT = 1e-13


class Limits(NamedTuple):
    digits: float
    absolute: float = 0.0
    # Counts and indices are equal or wrong, unless a rule is about them.
    digits_cover_counts: bool = False
    absolute_covers_counts: bool = False


def failing(left: NDArray[Any], right: NDArray[Any], limits: Limits) -> tuple[Any, Any]:
    """Which elements differ, and the relative error of each."""
    relative, absolute = _errors(left, right)
    fails = (relative > 10.0**-limits.digits) & (absolute > limits.absolute)
    if is_text(left) or is_text(right) or not relative.any():
        return fails, relative
    a, b = np.ma.getdata(left), np.ma.getdata(right)
    if "c" in (a.dtype.kind, b.dtype.kind):
        return fails, relative
    is_integer = a.dtype.kind in "biu" or b.dtype.kind in "biu"
    are_whole = _is_whole(a, is_integer) & _is_whole(b, is_integer)
    if limits.digits_cover_counts and (is_integer or are_whole.all()):
        return fails, relative
    is_off = are_whole & (relative > 0)
    if is_integer:  # a float opposite may carry its rounding, as a binomial from `gamma` does
        is_rounding = (relative <= 10.0**-DEFAULT_DIGITS) & (absolute < 0.5)
        is_off |= ~is_rounding & (relative > _ROUNDING_OF_A_LARGE_COUNT)
    allowed = limits.absolute if limits.absolute_covers_counts else 0.0
    return fails | (is_off & (absolute > allowed)), relative


def _is_whole(cells: NDArray[Any], is_opposite_integer: bool) -> Any:
    if cells.dtype.kind != "f":
        return np.ones(cells.shape, bool)
    largest = _LARGEST_COUNT[cells.dtype.name]
    if is_opposite_integer:
        largest = 1 / float(np.finfo(cells.dtype).eps)
    return (cells == np.rint(cells)) & (np.abs(cells) < largest)


def _errors(left: NDArray[Any], right: NDArray[Any]) -> tuple[Any, Any]:
    a, b = np.ma.getdata(left), np.ma.getdata(right)
    if is_text(a) or is_text(b):
        relative = absolute = np.where(a == b, 0.0, np.inf)
    else:
        relative, absolute = errors(as_inexact(a), as_inexact(b))
        if a.dtype.kind in "iu" and b.dtype.kind in "iu" and (a != b).any():
            # As floats, they lose what lies beyond 53 bits.
            absolute = np.asarray(abs(a.astype(object) - b.astype(object)), np.float64)
            relative = np.maximum(relative, (a != b) * 1e-19)
    if not np.ma.is_masked(left) and not np.ma.is_masked(right):
        return relative, absolute
    left_missing, right_missing = np.ma.getmaskarray(left), np.ma.getmaskarray(right)
    # pandas can't tell NaN from missing, so its NaN matches either.
    matches = (left_missing & right_missing) | ((a != a) & (b != b))
    either, error = left_missing | right_missing, np.where(matches, 0.0, np.inf)
    return np.where(either, error, relative), np.where(either, error, absolute)
