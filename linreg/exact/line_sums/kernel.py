"""The numba kernel that sums exactly at close to the speed of memory.

Within a block of rows, each value is cut into four 21-bit slices on a grid set by the block's
largest value. The slices are so short that float64 adds their products without rounding, in any
order, so the loop vectorises. Each block's totals then go into long fixed-point integers.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Floats
from linreg.exact.compiling import compiled

Limbs = NDArray[np.int64]

# A slice is at most 2^20 of its steps, and a total takes 4 products a row: 20 + 20 + 2 + 11 = 53.
SLICE_BITS = 21
SLICE = 2.0**SLICE_BITS
BLOCK_ROWS = 2**11
GRID_BITS = 4 * SLICE_BITS - 1
# A value this many binades below the largest still has all its 53 bits on the grid.
REACH = GRID_BITS - 53
# Exponents are biased, as stored. With this floor, 2^-top is finite and subnormals are in reach.
LOWEST_TOP = REACH
# The limbs count units of 2^-SCALE for x and y, and of its square for products.
SCALE = 1022 + GRID_BITS - LOWEST_TOP
LIMB_BITS = 32
LIMBS = 136  # holds 2^2048 · 2^(2·SCALE) for 2^64 rows, and a sign
NOT_FINITE = 2047
MAGNITUDE = 2**63 - 1


@compiled()
def _bits(value: float) -> int:
    """Return the bits of a value's magnitude, as an integer."""
    return np.float64(value).view(np.int64) & MAGNITUDE  # type: ignore[return-value]


@compiled()
def _exponents(values: Floats) -> tuple[int, int]:
    """Return the exponent that sets the grid, and one that no nonzero value is below."""
    largest, smallest = 0, ~np.uint64(0)
    for row in range(len(values)):
        bits = _bits(values[row])
        largest = max(largest, bits)
        smallest = min(smallest, np.uint64(bits - 1))  # zero wraps around
    return max(largest >> 52, LOWEST_TOP), int(np.int64(smallest >> np.uint64(52)))


@compiled()
def _grid_factor(top: int) -> float:
    """Return the power of two that brings values with exponents up to `top` under 2^20."""
    return np.int64((2044 + SLICE_BITS - top) << 52).view(np.float64)


@compiled()
def _rounded(value: float, step: float) -> float:
    """Round a value to a multiple of `step`."""
    # It takes only additions, since the multipliers are the bottleneck.
    shifter = 1.5 * 2.0**52 * step
    return (value + shifter) - shifter


@compiled()
def _slices(value: float, factor: float) -> tuple[float, float, float, float, float, float]:
    """Return the four slices, and then the first two and the last two joined."""
    # The joined ones sum in fewer steps.
    value *= factor
    first, upper = np.rint(value), _rounded(value, 1 / SLICE)
    lower = value - upper
    third = _rounded(lower, 1 / SLICE**2)
    return first, upper - first, third, lower - third, upper, lower


@compiled()
def _deposit(limbs: Limbs, which: int, position: int, total: float) -> None:
    """Add total · 2^position to the sum in row `which` of the limbs."""
    if total == 0:
        return
    value, limb, shift = np.int64(total), np.uint32(position // LIMB_BITS), position % LIMB_BITS
    low_bits = LIMB_BITS - shift
    high = value >> low_bits
    limbs[which, limb] += (value - (high << low_bits)) << shift
    limbs[which, limb + 1] += high & (2**LIMB_BITS - 1)
    limbs[which, limb + 2] += high >> LIMB_BITS


@compiled(reorder=True)
def _add_block(
    x: Floats, y: Floats, x_top: int, y_top: int, limbs: Limbs, x_ahead: Floats, y_ahead: Floats
) -> int:
    """Add rows that lie on the grids. A name's digit is its weight: more means finer.

    The rows ahead are only read, so that they reach the cache while the arithmetic runs.
    The caller must store the result, or the compiler drops those reads.
    """
    x_factor, y_factor = _grid_factor(x_top), _grid_factor(y_top)
    x0 = x1 = y0 = y1 = 0.0
    touched = 0
    xx0 = xx1 = xx2 = xx3 = xx4 = xx5 = xx6 = 0.0
    yy0 = yy1 = yy2 = yy3 = yy4 = yy5 = yy6 = 0.0
    xy0 = xy1 = xy2 = xy3 = xy4 = xy5 = xy6 = 0.0
    # Written out because the compiler keeps only plain variables in vector registers.
    for row in range(len(x)):
        touched |= _bits(x_ahead[row]) | _bits(y_ahead[row])
        a0, a1, a2, a3, a_upper, a_lower = _slices(x[row], x_factor)
        b0, b1, b2, b3, b_upper, b_lower = _slices(y[row], y_factor)
        x0, x1, y0, y1 = x0 + a_upper, x1 + a_lower, y0 + b_upper, y1 + b_lower
        xx0, yy0 = xx0 + a0 * a0, yy0 + b0 * b0
        xx1, yy1 = xx1 + a0 * a1, yy1 + b0 * b1
        xx2, yy2 = xx2 + 2 * a0 * a2 + a1 * a1, yy2 + 2 * b0 * b2 + b1 * b1
        xx3, yy3 = xx3 + a0 * a3 + a1 * a2, yy3 + b0 * b3 + b1 * b2
        xx4, yy4 = xx4 + 2 * a1 * a3 + a2 * a2, yy4 + 2 * b1 * b3 + b2 * b2
        xx5, yy5 = xx5 + a2 * a3, yy5 + b2 * b3
        xx6, yy6 = xx6 + a3 * a3, yy6 + b3 * b3
        xy0 = xy0 + a0 * b0
        xy1 = xy1 + a0 * b1 + a1 * b0
        xy2 = xy2 + a0 * b2 + a1 * b1 + a2 * b0
        xy3 = xy3 + a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0
        xy4 = xy4 + a1 * b3 + a2 * b2 + a3 * b1
        xy5 = xy5 + a2 * b3 + a3 * b2
        xy6 = xy6 + a3 * b3
    x_unit, y_unit = x_top - LOWEST_TOP, y_top - LOWEST_TOP
    xs, ys = (x1 * SLICE**3, x0 * SLICE), (y1 * SLICE**3, y0 * SLICE)
    for step in range(2):
        _deposit(limbs, 0, x_unit + step * 2 * SLICE_BITS, xs[step])
        _deposit(limbs, 1, y_unit + step * 2 * SLICE_BITS, ys[step])
    xxs = (xx6, 2 * xx5, xx4, 2 * xx3, xx2, 2 * xx1, xx0)
    yys = (yy6, 2 * yy5, yy4, 2 * yy3, yy2, 2 * yy1, yy0)
    xys = (xy6, xy5, xy4, xy3, xy2, xy1, xy0)
    whole = SLICE**6  # makes a total a whole number
    for step in range(7):
        _deposit(limbs, 2, 2 * x_unit + step * SLICE_BITS, xxs[step] * whole)
        _deposit(limbs, 3, 2 * y_unit + step * SLICE_BITS, yys[step] * whole)
        _deposit(limbs, 4, x_unit + y_unit + step * SLICE_BITS, xys[step] * whole)
        whole /= SLICE
    return touched


@compiled()
def _top(value: float) -> int:
    """Return the exponent that sets the grid for this value alone."""
    return max(_bits(value) >> 52, LOWEST_TOP)


@compiled()
def _off_grid(value: float, top: int) -> bool:
    """Tell whether a value may have bits below the grid that `top` sets."""
    return (value != 0) & (_bits(value) >> 52 < top - REACH)


@compiled()
def _add_awkward_block(x: Floats, y: Floats, scratch: Floats, limbs: Limbs) -> int:
    """Add rows that may be missing or off the grids, and return what `add_rows` does."""
    xs, ys = scratch[0, : len(x)], scratch[1, : len(x)]
    dropped = infinite = 0
    for row in range(len(x)):
        missing = np.isnan(x[row]) | np.isnan(y[row])
        dropped += missing
        infinite += np.isinf(x[row]) | np.isinf(y[row])
        xs[row] = 0.0 if missing else x[row]
        ys[row] = 0.0 if missing else y[row]
    if infinite:
        return -1
    (x_top, x_bottom), (y_top, y_bottom) = _exponents(xs), _exponents(ys)
    if max(x_top - x_bottom, y_top - y_bottom) > REACH:
        one_x, one_y = scratch[2, :1], scratch[2, 1:2]
        for row in range(len(x)):
            if _off_grid(xs[row], x_top) | _off_grid(ys[row], y_top):
                # Alone in its block, a row always lies on the grids.
                one_x[0], one_y[0] = xs[row], ys[row]
                _add_block(one_x, one_y, _top(xs[row]), _top(ys[row]), limbs, one_x, one_y)
                xs[row] = ys[row] = 0.0
    _add_block(xs, ys, x_top, y_top, limbs, xs, ys)
    return dropped


COLUMN = numba.types.Array(numba.float64, 1, "C", readonly=True)


@compiled(numba.int64(COLUMN, COLUMN, numba.int64[:, ::1], numba.float64[:, ::1]))
def add_rows(x: Floats, y: Floats, limbs: Limbs, scratch: Floats) -> int:
    """Add Σx, Σy, Σx², Σy² and Σxy to `limbs`. Return the rows dropped, or -1 for infinity.

    The low halves of the limbs then spell each sum in two's complement. At most 2^28 rows.
    """
    dropped = 0
    for start in range(0, len(x), BLOCK_ROWS):
        xs, ys = x[start : start + BLOCK_ROWS], y[start : start + BLOCK_ROWS]
        (x_top, x_bottom), (y_top, y_bottom) = _exponents(xs), _exponents(ys)
        if max(x_top, y_top) < NOT_FINITE and max(x_top - x_bottom, y_top - y_bottom) <= REACH:
            ahead = min(start + BLOCK_ROWS, len(x) - len(xs))
            scratch[0, 0] = _add_block(xs, ys, x_top, y_top, limbs, x[ahead:], y[ahead:])
            continue
        missing = _add_awkward_block(xs, ys, scratch, limbs)
        if missing < 0:
            return -1
        dropped += missing
    for which in range(len(limbs)):
        for limb in range(LIMBS - 1):
            limbs[which, limb + 1] += limbs[which, limb] >> LIMB_BITS
            limbs[which, limb] &= 2**LIMB_BITS - 1
    return dropped
