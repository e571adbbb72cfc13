"""The numba kernel that cuts rows into digits, whose products can be summed without rounding.

A value is Σ digit[i] · 2^(top - (i + 1) · bits), with whole digits of at most 2^(bits-1).
"""

import math
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from linreg.data.columns import Floats
from linreg.exact.compiling import compiled
from linreg.exact.gram.products import NARROW_BITS, SPARE_DIGITS, Integers, add_narrow, add_wide
from linreg.exact.splitting import BLOCK_ROWS

_CACHE_LINE_BYTES = 64
_LIFT = 900


def address_and_stride(array: Floats, rows: int) -> tuple[int, int]:
    """Return where an array lies in memory. The caller must keep the array alive."""
    # numba takes no list of arrays quickly.
    if array.shape != (rows,) or array.dtype != np.float64:
        raise ValueError(f"the kernel reads {rows} float64, not {array.shape} of {array.dtype}")
    return array.__array_interface__["data"][0], array.strides[0]


@intrinsic  # type: ignore[untyped-decorator]
def _float_at(typing: Any, address: Any) -> Any:
    """Read the float64 at an address, which need not be aligned."""

    def load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = context.get_value_type(numba.float64).as_pointer()
        return builder.load(builder.inttoptr(values[0], pointer), align=1)

    return numba.float64(numba.int64), load


@compiled()
def _cut(rest: Floats, top: int, bits: int, digits: Floats, misfit: Floats) -> None:
    """Cut a block of values into `digits`, using up `rest`.

    Each value that is missing, too large or too fine is marked in `misfit`.
    """
    lift = min(_LIFT, 1020 + top - bits)  # keeps the smallest values from underflowing
    base, factor = math.ldexp(1.0, bits), math.ldexp(1.0, lift + bits - top)
    up, down = math.ldexp(1.0, lift), math.ldexp(1.0, -lift)
    for row in range(BLOCK_ROWS):
        value, scaled = rest[row], rest[row] * factor
        digits[0, row] = digit = np.rint(scaled * down)
        fits = (abs(scaled) <= base / 2 * up) & ((abs(scaled) >= 2.0**-1000) | (value == 0))
        rest[row] = scaled - digit * up if fits else np.nan
    for place in range(1, len(digits)):
        for row in range(BLOCK_ROWS):
            digits[place, row] = digit = np.rint(rest[row] * (base * down))
            rest[row] = rest[row] * base - digit * up
    for row in range(BLOCK_ROWS):
        misfit[row] += abs(rest[row])


@compiled()
def _multiply(first: Floats, second: Floats, product: Floats) -> None:
    """Multiply two numbers' narrow digits into `product`, by long multiplication.

    The product has as many digits as both together, and its top is the sum of theirs.
    """
    base = 2.0**NARROW_BITS
    product[:] = 0.0
    for i in range(len(first)):
        for j in range(len(second)):
            for row in range(BLOCK_ROWS):
                product[i + j + 1, row] += first[i, row] * second[j, row]
    for place in range(len(product) - 1, 0, -1):
        for row in range(BLOCK_ROWS):
            carry = np.rint(product[place, row] / base)
            product[place, row] -= carry * base
            product[place - 1, row] += carry


@compiled()
def _aligned_rows(count: int) -> Floats:
    """Return `count` blocks of zeros, each starting on a cache line."""
    cells = np.zeros((count + 1) * BLOCK_ROWS)
    first = -np.int64(cells.ctypes.data) % _CACHE_LINE_BYTES // 8
    return cells[first : first + count * BLOCK_ROWS].reshape(count, BLOCK_ROWS)


_VECTOR, _TABLE = numba.int64[::1], numba.int64[:, ::1]


@compiled(
    numba.void(
        _TABLE,  # arrays
        numba.int64,  # bits
        _VECTOR,  # tops
        _VECTOR,  # starts
        _TABLE,  # factors
        numba.types.UniTuple(numba.int64, 2),  # sides
        _VECTOR,  # ends
        numba.int64[:, :, ::1],  # totals
        numba.boolean[::1],  # left_out
    )
)
def add_rows(
    arrays: Integers,
    bits: int,
    tops: Integers,
    starts: Integers,
    factors: Integers,
    sides: tuple[int, int],
    ends: Integers,
    totals: Integers,
    left_out: NDArray[np.bool_],
) -> None:
    """Cut each row's numbers into digits, and add the products of those digits to `totals`.

    The numbers are the values of `arrays`, each given by its address and stride, and then the
    products of the pairs in `factors`. Number k has the digits `starts[k]` to `starts[k + 1]`.
    Each digit from `sides[0]` on is multiplied with those from `sides[1]` on, up to its place in
    `ends`. Rows that don't fit the digits are marked in `left_out`.
    """
    digits, scratch = _aligned_rows(starts[-1] + SPARE_DIGITS), _aligned_rows(2)
    halves = _aligned_rows(len(digits)).view(np.uint32).reshape(2, len(digits), BLOCK_ROWS)
    values, misfit = scratch[0], scratch[1]
    for first in range(0, len(left_out), BLOCK_ROWS):
        rows = min(BLOCK_ROWS, len(left_out) - first)
        misfit[:rows], misfit[rows:] = 0, 1
        for k in range(len(arrays)):
            address, stride = arrays[k, 0] + first * arrays[k, 1], arrays[k, 1]
            for row in range(rows):
                values[row] = _float_at(address + row * stride)
            _cut(values, tops[k], bits, digits[starts[k] : starts[k + 1]], misfit)
        for row in range(BLOCK_ROWS):
            if misfit[row]:
                digits[: starts[len(arrays)], row] = 0.0
                left_out[first + row : first + row + 1] = True
        for index in range(len(factors)):
            a, b, made = factors[index, 0], factors[index, 1], len(arrays) + index
            _multiply(
                digits[starts[a] : starts[a + 1]],
                digits[starts[b] : starts[b + 1]],
                digits[starts[made] : starts[made + 1]],
            )
        if bits == NARROW_BITS:
            add_narrow(digits[sides[0] :], digits[sides[1] :], ends, totals)
        else:
            add_wide(digits, ends, halves, totals)
