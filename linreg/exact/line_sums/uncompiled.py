"""Exact sums with no compiler, for inputs too small to be worth loading one."""

import math
from itertools import repeat
from operator import lshift, mul

import numpy as np

from linreg.data.columns import Floats
from linreg.data.converting import complete_rows
from linreg.exact.line_sums.sums import Sums, in_lowest_terms

_SLICES_WIN_FROM_ROWS = 44
# A slice is a whole number of at most 2^21, so BLAS multiplies exactly: 21 + 21 + 11 = 53.
_SLICES, _BITS, _BLOCK_ROWS = 4, 22, 2**11
_SAFE_EXPONENT = 900
_STEPS = 2.0 ** (_BITS * np.arange(1 - _SLICES, 1))[:, None, None]
_ONES = np.ones(_BLOCK_ROWS)
# Where the products of x with x, x with y and y with y stand among those of all the slices.
_CELLS = np.arange(4 * _SLICES**2).reshape(_SLICES, 2, _SLICES, 2)
_PAIRS = np.array([_CELLS[:, a, :, b].ravel() for a, b in ((0, 0), (0, 1), (1, 1))])
# These add the products of slices that have the same place.
_PLACE_OF = np.add.outer(*[np.arange(_SLICES)[::-1]] * 2).ravel()
_BY_PLACE = np.equal.outer(_PLACE_OF, range(2 * _SLICES - 1)).astype(np.int64)
_SHIFTS = range(0, 2 * _SLICES * _BITS, _BITS)


def sum_rows(x: Floats, y: Floats) -> Sums:
    """Return the exact sums of the complete rows, and refuse an infinity."""
    if len(x) < _SLICES_WIN_FROM_ROWS:
        return _by_integers(x, y)
    if len(x) <= _BLOCK_ROWS:
        return _by_slices(x, y)
    xs, ys = complete_rows(x, y)
    blocks = (slice(start, start + _BLOCK_ROWS) for start in range(0, len(xs), _BLOCK_ROWS))
    return sum((_by_slices(xs[block], ys[block]) for block in blocks), Sums(0, len(x) - len(xs)))


def _by_integers(x: Floats, y: Floats) -> Sums:
    """Sum any rows as Python's integers."""
    values = x.tolist() + y.tolist()
    if not math.isfinite(sum(values)):
        values = np.concatenate(complete_rows(x, y)).tolist()
    scale = max(0, 53 - math.frexp(min(map(abs, filter(None, values)), default=1))[1])
    try:
        scaled = list(map(int, map(math.ldexp, values, repeat(scale))))
    except OverflowError:
        scaled = [(top << scale) // bottom for top, bottom in map(float.as_integer_ratio, values)]
    n = len(scaled) // 2
    xs, ys = scaled[:n], scaled[n:]
    products = sum(map(mul, xs, xs)), sum(map(mul, ys, ys)), sum(map(mul, xs, ys))
    return in_lowest_terms(n, len(x) - n, scale, sum(xs), sum(ys), *products)


@np.errstate(under="ignore")
def _by_slices(x: Floats, y: Floats) -> Sums:
    """Sum at most one block by cutting its values into slices, which BLAS multiplies exactly."""
    cells = np.array((x, y))
    sizes = np.abs(cells).max(axis=1).tolist()
    if not all(map(math.isfinite, sizes)):
        xs, ys = complete_rows(x, y)
        return sum_rows(xs, ys) + Sums(0, len(x) - len(xs))
    x_scale, y_scale = (_SLICES * _BITS - 1 - math.frexp(size)[1] for size in sizes)
    if max(abs(x_scale), abs(y_scale)) > _SAFE_EXPONENT:
        return _by_integers(x, y)
    factors = np.array([[2.0**x_scale], [2.0**y_scale]])
    slices = cells * factors * _STEPS  # by place, column and row
    np.rint(slices, out=slices)
    if (is_cut_off := slices[-1] / factors != cells).any():
        is_fine = is_cut_off.any(axis=0)
        return sum_rows(*cells[:, ~is_fine]) + _by_integers(*cells[:, is_fine])
    # So far, each slice also holds the ones before it.
    slices[1:] -= slices[:-1] * 2.0**_BITS
    lines = slices.reshape(2 * _SLICES, -1)
    products = lines.dot(lines.T).astype(np.int64)
    xx, xy, yy = products.take(_PAIRS).dot(_BY_PLACE).tolist()
    xs, ys = lines.dot(_ONES[: len(x)]).astype(np.int64).reshape(_SLICES, 2)[::-1].T.tolist()
    scale = max(0, x_scale, y_scale)
    x_shift, y_shift = scale - x_scale, scale - y_scale
    return in_lowest_terms(
        n=len(x),
        n_dropped=0,
        scale=scale,
        x=_join_places(xs) << x_shift,
        y=_join_places(ys) << y_shift,
        xx=_join_places(xx) << 2 * x_shift,
        yy=_join_places(yy) << 2 * y_shift,
        xy=_join_places(xy) << x_shift + y_shift,
    )


def _join_places(totals: list[int]) -> int:
    """Return the integer that has these totals at the places of the slices, the lowest first."""
    return int(sum(map(lshift, totals, _SHIFTS)))
