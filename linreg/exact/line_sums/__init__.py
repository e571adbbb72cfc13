"""Exact sums of x, y, x², y² and xy. Both ways of summing give the same integers."""

import sys
from itertools import combinations, product

import numpy as np

from linreg.data.columns import FINEST_TICKS_A_DAY, Column, Floats
from linreg.exact.line_sums import uncompiled
from linreg.exact.line_sums.sums import Sums

__all__ = ["COMPILE_FROM_ROWS", "Sums", "column_sums", "exact_sums"]

COMPILE_FROM_ROWS = 1_000
_LOADED_KERNEL_WINS_FROM_ROWS = 20


def exact_sums(x: Floats, y: Floats, compile_from_rows: int = COMPILE_FROM_ROWS) -> Sums:
    is_loaded = "linreg.exact.line_sums.compiled" in sys.modules
    if len(x) < (_LOADED_KERNEL_WINS_FROM_ROWS if is_loaded else compile_from_rows):
        return uncompiled.sum_rows(x, y)
    from linreg.exact.line_sums import compiled

    return compiled.sum_rows(x, y)


def column_sums(x: Column, y: Column, compile_from_rows: int = COMPILE_FROM_ROWS) -> Sums:
    """Of the unrounded values. Dates count in the finest ticks, so that any units add up."""
    xs, ys = x.exact.parts, y.exact.parts
    sums = exact_sums(xs[0], ys[0], compile_from_rows)
    if len(xs) + len(ys) > 2:
        if sums.n_dropped:
            keep = ~(np.isnan(xs[0]) | np.isnan(ys[0]))
            xs, ys = x.rows(keep).exact.parts, y.rows(keep).exact.parts
        sums = _with_further_parts(sums, xs, ys, compile_from_rows)
    return sums.scaled(FINEST_TICKS_A_DAY // x.exact.divisor) if x.is_dates else sums


def _with_further_parts(
    total: Sums, xs: tuple[Floats, ...], ys: tuple[Floats, ...], compile_from_rows: int
) -> Sums:
    """Multiply out (x₀ + x₁ + …)(y₀ + y₁ + …) and both squares. `total` has x₀ with y₀."""
    for (i, a), (j, b) in product(enumerate(xs), enumerate(ys)):
        if i or j:
            part = exact_sums(a, b, compile_from_rows)
            new_x, new_y = j == 0, i == 0  # each part's own sums count once
            total += Sums(
                0, 0, part.scale, part.x * new_x, part.y * new_y,
                part.xx * new_x, part.yy * new_y, part.xy,
            )  # fmt: skip
    for parts, square in ((xs, "xx"), (ys, "yy")):
        for a, b in combinations(parts, 2):
            part = exact_sums(a, b, compile_from_rows)
            total += Sums(scale=part.scale, **{square: 2 * part.xy})
    return total
