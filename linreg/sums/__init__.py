"""Exact sums of x, y, x², y² and xy. Both ways of summing give the same integers."""

import sys

from linreg.inputs import Floats
from linreg.sums import integers
from linreg.sums.exact import Sums

__all__ = ["COMPILE_FROM_ROWS", "Sums", "exact_sums"]

COMPILE_FROM_ROWS = 1_000
_LOADED_KERNEL_WINS_FROM_ROWS = 64


def exact_sums(x: Floats, y: Floats, compile_from_rows: int = COMPILE_FROM_ROWS) -> Sums:
    loaded = "linreg.sums.compiled" in sys.modules
    if len(x) < (_LOADED_KERNEL_WINS_FROM_ROWS if loaded else compile_from_rows):
        return integers.sum_rows(x, y)
    from linreg.sums import compiled

    return compiled.sum_rows(x, y)
