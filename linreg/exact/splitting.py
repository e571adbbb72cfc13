"""How `fit` and `lm` sum products to about 87 bits, with a proven bound.

Each term t is split on a fixed grid g: its head h is t rounded to a multiple of g, and its tail is
t - h, rounded once. Take a block of B = 2^9 rows with Σ|t| ≤ 2^51·g.

- Each head is right, since 1.5·2^52·g + t stays in one binade. Any sum of heads is a multiple of g
  below 2^53·g, so it is exact in any order.
- Each tail is at most g/2. Rounding them, and adding them in any order, errs by less than
  B·2^-53 · B·g/2 · (1 + 2^-40) < 2^-36·g + 2^-70·g. Counting the total in units of 2^-40·g adds
  half a unit. So a block errs by less than 17 units.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from linreg.exact.compiling import compiled

BLOCK_ROWS = 2**9
HEAD_BITS, TAIL_BITS = 51, 40
ERROR_UNITS = 17
SHIFTER = 1.5 * 2.0**52  # in grids


@intrinsic  # type: ignore[untyped-decorator]
def _fused(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a · b + c, rounded once."""
    signature = numba.float64(numba.float64, numba.float64, numba.float64)
    return signature, lambda context, builder, signature, values: builder.fma(*values)


@compiled()
def split(a: float, b: float, shifter: float) -> tuple[float, float]:
    """Return the head and the tail of a · b. `shifter` is `SHIFTER` times the grid."""
    head = _fused(a, b, shifter) - shifter
    return head, _fused(a, b, -head)


@compiled()
def counted(head: float, tail: float, per_grid: float) -> tuple[np.int64, np.int64]:
    """Return a block's sum of heads in grids, and its sum of tails in units."""
    return np.int64(head * per_grid), np.int64(np.rint(tail * per_grid * 2.0**TAIL_BITS))
