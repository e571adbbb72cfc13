"""Exact sums of x, y, x², y² and xy.

`uncompiled` sums few rows and `compiled` many, and both give the same integers.
"""

import sys
from collections.abc import Callable
from functools import cache
from itertools import combinations, product

import numpy as np

from linreg.data.columns import FINEST_TICKS_A_DAY, Column, Floats
from linreg.exact.line_sums import uncompiled
from linreg.exact.line_sums.sums import Sums

__all__ = ["Sums", "column_sums"]

COMPILE_FROM_ROWS = 1_000
_LOADED_KERNEL_WINS_FROM_ROWS = 10


def _array_sums(x: Floats, y: Floats, compile_from_rows: int) -> Sums:
    """Sum the complete rows of two arrays, by the quicker way for so many."""
    is_loaded = "linreg.exact.line_sums.compiled" in sys.modules
    if len(x) < (_LOADED_KERNEL_WINS_FROM_ROWS if is_loaded else compile_from_rows):
        return uncompiled.sum_rows(x, y)
    return _compiled_sum_rows()(x, y)


@cache
def _compiled_sum_rows() -> Callable[[Floats, Floats], Sums]:
    """Return the compiled `sum_rows`, which is slow to load."""
    from linreg.exact.line_sums import compiled

    return compiled.sum_rows


def column_sums(x: Column, y: Column, compile_from_rows: int = COMPILE_FROM_ROWS) -> Sums:
    """Return the exact sums of two columns' complete rows, and refuse an infinity.

    Dates count in the finest ticks, so that sums from any units add up. numba is loaded only for
    `compile_from_rows` or more.
    """
    xs, ys = x.exact.parts, y.exact.parts
    sums = _array_sums(xs[0], ys[0], compile_from_rows)
    if len(xs) + len(ys) > 2:
        if sums.n_dropped:
            keep = ~(np.isnan(xs[0]) | np.isnan(ys[0]))
            xs, ys = x.rows(keep).exact.parts, y.rows(keep).exact.parts
        sums = _with_further_parts(sums, xs, ys, compile_from_rows)
    return sums.with_x_times(FINEST_TICKS_A_DAY // x.exact.divisor) if x.is_dates else sums


def _with_further_parts(
    total: Sums, xs: tuple[Floats, ...], ys: tuple[Floats, ...], compile_from_rows: int
) -> Sums:
    """Multiply out (x₀ + x₁ + …)(y₀ + y₁ + …) and both squares. `total` has x₀ with y₀."""
    for (i, a), (j, b) in product(enumerate(xs), enumerate(ys)):
        if i or j:
            pair = _array_sums(a, b, compile_from_rows)
            total += Sums(scale=pair.scale, xy=pair.xy)
            # A part's own sums count once: when it meets the other column's first part.
            if j == 0:
                total += Sums(scale=pair.scale, x=pair.x, xx=pair.xx)
            if i == 0:
                total += Sums(scale=pair.scale, y=pair.y, yy=pair.yy)
    for a, b in combinations(xs, 2):
        pair = _array_sums(a, b, compile_from_rows)
        total += Sums(scale=pair.scale, xx=2 * pair.xy)
    for a, b in combinations(ys, 2):
        pair = _array_sums(a, b, compile_from_rows)
        total += Sums(scale=pair.scale, yy=2 * pair.xy)
    return total
