"""The numba kernels that multiply a block's digits in pairs, and sum each pair without rounding.

Narrow digits are so short that float64 does it: 22 + 22 + 9 = 53 bits.

A wide digit, of up to 2^70, holds most floats whole, and costs about half as much as three narrow
ones. Its products sum to at most 2^149, so on a grid of 2^98 `splitting` finds that sum to within
17·2^58. Integers that wrap around find it modulo 2^64. As 17·2^58 < 2^63, one integer fits both.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Floats
from linreg.exact.compiling import compiled
from linreg.exact.splitting import BLOCK_ROWS, HEAD_BITS, SHIFTER, TAIL_BITS, counted, split

Integers = NDArray[np.int64]

NARROW_BITS, WIDE_BITS = 23, 71  # with the sign
WIDE_COST = 5  # of a pair, in pairs of narrow digits
SPARE_DIGITS = 2  # a tile may read and write this far past the last
_GRID_BITS = 2 * (WIDE_BITS - 1) + 9 - HEAD_BITS
_UNIT_BITS = _GRID_BITS - TAIL_BITS
PLACES = {NARROW_BITS: (0,), WIDE_BITS: (0, _UNIT_BITS, _GRID_BITS)}  # of the layers of `totals`


@compiled(reorder=True)
def _dot_products(left: NDArray[Any], right: NDArray[Any], ends: Integers, out: Any) -> None:
    """Put in `out` the dot product of each left digit with the right ones before its end."""
    # A tile of 3 × 3 sums stays in registers.
    kind = out.dtype.type
    for i in range(0, len(ends), 3):
        for j in range(0, ends[min(i + 2, len(ends) - 1)], 3):
            ad = ae = af = bd = be = bf = cd = ce = cf = kind(0)
            for row in range(BLOCK_ROWS):
                a, b, c = left[i, row], left[i + 1, row], left[i + 2, row]
                d, e, f = right[j, row], right[j + 1, row], right[j + 2, row]
                ad, ae, af = kind(ad + a * d), kind(ae + a * e), kind(af + a * f)
                bd, be, bf = kind(bd + b * d), kind(be + b * e), kind(bf + b * f)
                cd, ce, cf = kind(cd + c * d), kind(ce + c * e), kind(cf + c * f)
            out[i, j], out[i, j + 1], out[i, j + 2] = ad, ae, af
            out[i + 1, j], out[i + 1, j + 1], out[i + 1, j + 2] = bd, be, bf
            out[i + 2, j], out[i + 2, j + 1], out[i + 2, j + 2] = cd, ce, cf


@compiled()
def add_narrow(left: Floats, right: Floats, ends: Integers, totals: Integers) -> None:
    """Add to `totals` a block's sums of products of narrow digits."""
    sums = np.empty((len(ends) + SPARE_DIGITS, ends[-1] + SPARE_DIGITS))
    _dot_products(left, right, ends, sums)
    for i in range(len(ends)):
        for j in range(ends[i]):
            totals[0, i, j] += np.int64(sums[i, j])


@compiled(reorder=True)
def _split_products(digits: Floats, ends: Integers, heads: Floats, tails: Floats) -> None:
    """Sum the heads and the tails of the products of wide digits, in tiles of 2 × 2."""
    shifter = SHIFTER * 2.0**_GRID_BITS
    for i in range(0, len(ends), 2):
        for j in range(0, ends[min(i + 1, len(ends) - 1)], 2):
            h0 = h1 = h2 = h3 = t0 = t1 = t2 = t3 = 0.0
            for row in range(BLOCK_ROWS):
                a, b, c, d = digits[i, row], digits[i + 1, row], digits[j, row], digits[j + 1, row]
                ac, ad = split(a, c, shifter), split(a, d, shifter)
                bc, bd = split(b, c, shifter), split(b, d, shifter)
                h0, h1, h2, h3 = h0 + ac[0], h1 + ad[0], h2 + bc[0], h3 + bd[0]
                t0, t1, t2, t3 = t0 + ac[1], t1 + ad[1], t2 + bc[1], t3 + bd[1]
            heads[i, j], heads[i, j + 1], heads[i + 1, j], heads[i + 1, j + 1] = h0, h1, h2, h3
            tails[i, j], tails[i, j + 1], tails[i + 1, j], tails[i + 1, j + 1] = t0, t1, t2, t3


@compiled()
def _last_bits(whole: float) -> np.uint32:
    """Return a whole number below 2^51 modulo 2^32."""
    return np.uint32(np.float64(whole + SHIFTER).view(np.uint64))


@compiled()
def add_wide(digits: Floats, ends: Integers, halves: NDArray[np.uint32], totals: Integers) -> None:
    """Add to the three layers of `totals` a block's sums of products of wide digits."""
    # Modulo 2^64, (l + 2^32·h)(l' + 2^32·h') needs l·h' and h·l' only modulo 2^32.
    lows, highs, count = halves[0], halves[1], len(ends)
    for i in range(count):
        for row in range(BLOCK_ROWS):
            high = np.floor(digits[i, row] * 2.0**-32)
            lows[i, row] = _last_bits(digits[i, row] - high * 2.0**32)
            highs[i, row] = _last_bits(high)
    shape = (count + SPARE_DIGITS, count + SPARE_DIGITS)
    heads, tails = np.empty(shape), np.empty(shape)
    straight, crossed = np.empty(shape, np.uint64), np.empty(shape, np.uint32)
    _split_products(digits, ends, heads, tails)
    _dot_products(lows, lows, ends, straight)
    _dot_products(lows, highs, np.full(count, count), crossed)
    fraction = 2**_UNIT_BITS - 1
    for i in range(count):
        for j in range(ends[i]):
            head, tail = counted(heads[i, j], tails[i, j], 2.0**-_GRID_BITS)
            wrapped = np.int64(straight[i, j]) + (np.int64(crossed[i, j] + crossed[j, i]) << 32)
            error = wrapped - (tail << _UNIT_BITS)  # a head is 0 modulo 2^64
            last = totals[0, i, j] + (error & fraction)
            totals[0, i, j] = last & fraction
            totals[1, i, j] += tail + (error >> _UNIT_BITS) + (last >> _UNIT_BITS)
            totals[2, i, j] += head
