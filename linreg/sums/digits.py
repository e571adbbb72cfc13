"""The numba kernel that cuts rows into digits, so short that BLAS multiplies them without rounding.

A value is Σ digit[i] · 2^(top - (i + 1) · BITS), with whole digits of at most 2^(BITS-1).
"""

import numba
import numpy as np
from numpy.typing import NDArray

from linreg.columns import Floats
from linreg.sums.compiling import compiled

Integers = NDArray[np.int64]

# Two digits and a block's rows: 22 + 22 + 9 = 53.
BITS = 23
BLOCK_ROWS = 2**9
BASE = 2.0**BITS


@compiled()
def _cut(values: Floats, top: int, digits: Floats, rest: Floats, misfit: Floats) -> None:
    """Mark in `misfit` each value that is missing, too large or too fine for these digits."""
    factor = 2.0 ** (BITS - top)
    for row in range(BLOCK_ROWS):
        rest[row] = scaled = values[row] * factor
        is_lost = (abs(scaled) < 2.0**-1000) & (values[row] != 0)
        misfit[row] += is_lost | (not abs(scaled) <= BASE / 2)
    for place in range(len(digits)):
        for row in range(BLOCK_ROWS):
            digits[place, row] = digit = np.rint(rest[row])
            rest[row] = (rest[row] - digit) * BASE
    for row in range(BLOCK_ROWS):
        misfit[row] += rest[row] != 0


@compiled()
def _multiply(first: Floats, second: Floats, product: Floats) -> None:
    """Long multiplication. The product has the digits of both, and its top is the sum of theirs."""
    product[:] = 0.0
    for i in range(len(first)):
        for j in range(len(second)):
            for row in range(BLOCK_ROWS):
                product[i + j + 1, row] += first[i, row] * second[j, row]
    for place in range(len(product) - 1, 0, -1):
        for row in range(BLOCK_ROWS):
            carry = np.rint(product[place, row] / BASE)
            product[place, row] -= carry * BASE
            product[place - 1, row] += carry


_MATRIX, _VECTOR = numba.float64[:, ::1], numba.int64[::1]


@compiled(
    numba.void(
        _MATRIX, _VECTOR, _VECTOR, numba.int64[:, ::1], numba.float64[:, :, ::1], numba.float64[::1]
    )
)
def cut_blocks(
    cells: Floats, tops: Integers, starts: Integers, factors: Integers, out: Floats, misfits: Floats
) -> None:
    """`cells` has a row for each column. After those come the products of the pairs in `factors`.

    Number k gets the digits `starts[k]` to `starts[k + 1]` of each block of `out`. A row that is
    marked in `misfits`, before or by this, becomes zeros.
    """
    rest = np.empty(BLOCK_ROWS)
    for block in range(len(out)):
        first, digits = block * BLOCK_ROWS, out[block]
        misfit = misfits[first : first + BLOCK_ROWS]
        for column in range(len(cells)):
            own = digits[starts[column] : starts[column + 1]]
            _cut(cells[column, first : first + BLOCK_ROWS], tops[column], own, rest, misfit)
        for row in range(BLOCK_ROWS):
            if misfit[row]:
                digits[: starts[len(cells)], row] = 0.0
        for index in range(len(factors)):
            a, b, made = factors[index, 0], factors[index, 1], len(cells) + index
            _multiply(
                digits[starts[a] : starts[a + 1]],
                digits[starts[b] : starts[b + 1]],
                digits[starts[made] : starts[made + 1]],
            )
