"""Tell which elements of two arrays of one shape agree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import Errors, as_inexact, errors
from parity.compare.structure import is_text
from parity.rules import DEFAULT_DIGITS
from parity.values.blocks import blocks_of, have_same_bits

# Below these, two floats are both whole by design and not by chance.
_LARGEST_COUNT = {8: 1e11, 4: 1e4, 2: 0}  # by the bytes of a float
_ROUNDING_OF_A_LARGE_COUNT = 1e-13


class Limits(NamedTuple):
    """How close two elements must be: they share `digits`, or are within `absolute`."""

    digits: float
    absolute: float = 0.0
    # Counts and indices are equal or wrong, unless a rule is about them.
    digits_cover_counts: bool = False
    absolute_covers_counts: bool = False
    leeway: NDArray[Any] | float = 0.0  # like `absolute`, but for each element, and never a count


class Failing(NamedTuple):
    """Which elements differ, and the relative error of every element."""

    mask: NDArray[np.bool_]
    relative: NDArray[np.float64]


def failing(left: NDArray[Any], right: NDArray[Any], limits: Limits) -> Failing:
    """Return which elements are outside the limits, or are counts that aren't equal."""
    mask, relative = np.zeros(left.shape, bool), np.zeros(left.shape)
    checks_counts = _checks_counts(left, right, limits)
    for block in blocks_of(left.shape):
        a, b = left[block], right[block]
        if not have_same_bits(a, b):
            found = _errors_of_any_cells(a, b)
            leeway = limits.leeway
            leeway = leeway[block] if isinstance(leeway, np.ndarray) else leeway
            allowed = np.maximum(limits.absolute, leeway)
            relative[block] = found.relative
            mask[block] = (found.relative > 10.0**-limits.digits) & (found.absolute > allowed)
            if checks_counts:
                mask[block] |= _miscounted(np.ma.getdata(a), np.ma.getdata(b), found, limits)
    return Failing(mask, relative)


def _checks_counts(left: NDArray[Any], right: NDArray[Any], limits: Limits) -> bool:
    """Return whether any counts among these cells must be equal, whatever digits they share."""
    kinds = {left.dtype.kind, right.dtype.kind}
    if is_text(left) or is_text(right) or "c" in kinds:
        return False
    if not limits.digits_cover_counts:
        return True
    cells = (np.ma.getdata(side)[at] for at in blocks_of(left.shape) for side in (left, right))
    return kinds == {"f"} and not all(looks_like_count(block).all() for block in cells)


def _miscounted(a: NDArray[Any], b: NDArray[Any], found: Errors, limits: Limits) -> Any:
    """Return which elements are counts that aren't equal."""
    relative, absolute = found
    has_integers = a.dtype.kind in "biu" or b.dtype.kind in "biu"
    are_counts = looks_like_count(a, has_integers) & looks_like_count(b, has_integers)
    is_miscounted = are_counts & (relative > 0)
    if has_integers:  # a float opposite may carry its rounding, as a binomial from `gamma` does
        is_rounding = (relative <= 10.0**-DEFAULT_DIGITS) & (absolute < 0.5)
        is_miscounted |= ~is_rounding & (relative > _ROUNDING_OF_A_LARGE_COUNT)
    allowed = limits.absolute if limits.absolute_covers_counts else 0.0
    return is_miscounted & (absolute > allowed)


def looks_like_count(cells: NDArray[Any], is_opposite_integer: bool = False) -> Any:
    """Return which cells are whole, and too small to be so for mere lack of bits."""
    if cells.dtype.kind != "f":
        return np.ones(cells.shape, bool)
    largest = _LARGEST_COUNT[cells.itemsize]
    if is_opposite_integer:
        largest = 1 / float(np.finfo(cells.dtype).eps)
    return (cells == np.rint(cells)) & (np.abs(cells) < largest)


def _errors_of_any_cells(left: NDArray[Any], right: NDArray[Any]) -> Errors:
    """Return each element's errors, also for text, long integers and missing cells."""
    a, b = np.ma.getdata(left), np.ma.getdata(right)
    if is_text(a) or is_text(b):
        relative = absolute = np.where(a == b, 0.0, np.inf)
    else:
        relative, absolute = errors(as_inexact(a), as_inexact(b))
        if a.dtype.kind in "iu" and b.dtype.kind in "iu" and (a != b).any():
            # As floats, they lose what lies beyond 53 bits.
            absolute = np.asarray(abs(a.astype(object) - b.astype(object)), np.float64)
            relative = np.maximum(relative, np.where(a != b, 1e-19, 0.0))
    if not np.ma.is_masked(left) and not np.ma.is_masked(right):
        return Errors(relative, absolute)
    left_missing, right_missing = np.ma.getmaskarray(left), np.ma.getmaskarray(right)
    # pandas can't tell NaN from missing, so its NaN matches either.
    matches = (left_missing & right_missing) | ((a != a) & (b != b))
    either, error = left_missing | right_missing, np.where(matches, 0.0, np.inf)
    return Errors(np.where(either, error, relative), np.where(either, error, absolute))
