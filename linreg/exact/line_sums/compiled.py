"""Sums of many rows: a kernel, run on a share of the rows in each thread."""

import math
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from flint import arb

from linreg.data.columns import Floats
from linreg.data.converting import refuse_infinity
from linreg.exact.balls import precision
from linreg.exact.compiling import in_shares
from linreg.exact.line_sums import bounded, kernel
from linreg.exact.line_sums.sums import Centred, Sums, in_lowest_terms
from linreg.exact.splitting import HEAD_BITS, TAIL_BITS

ROWS_WORTH_A_THREAD = 2**17
MOST_ROWS_A_CALL = 2**28  # more could overflow a limb before its carry


def sum_rows(x: Floats, y: Floats) -> Sums:
    def sum_share(share: slice) -> Sums:
        xs, ys = x[share], y[share]
        limbs = np.zeros((5, kernel.LIMBS), np.int64)
        dropped = kernel.add_rows(xs, ys, limbs, np.empty((3, kernel.BLOCK_ROWS)))
        return _from_limbs(limbs, len(xs), dropped, x, y)

    first, *others = in_shares(sum_share, len(x), ROWS_WORTH_A_THREAD, MOST_ROWS_A_CALL)
    return sum(others, first)


def estimate(x: Floats, y: Floats) -> Centred | None:
    """In balls. None if a sample of the rows doesn't suit the bounded kernel."""
    x_centre, x_top, y_centre, y_top = bounded.grids_for(x, y)
    if bounded.NO_GRID in (x_top, y_top):
        return None
    root = bounded.ROOT_BITS
    tops = (x_top + root, y_top + root, 2 * x_top, 2 * y_top, x_top + y_top)
    centres = np.array([x_centre, y_centre])
    grids = np.array([math.ldexp(1, top - HEAD_BITS) for top in tops])

    def sum_share(share: slice) -> tuple[kernel.Limbs, int, Sums | None]:
        xs, ys = x[share], y[share]
        totals, limbs = np.zeros((5, 5), np.int64), np.zeros((5, kernel.LIMBS), np.int64)
        scratch = np.empty((3, kernel.BLOCK_ROWS))
        rows, dropped = bounded.add_bounded(xs, ys, centres, grids, totals, limbs, scratch)
        rest = len(xs) - rows
        return totals, rows, _from_limbs(limbs, rest, dropped, x, y) if rest else None

    shares = in_shares(sum_share, len(x), ROWS_WORTH_A_THREAD, MOST_ROWS_A_CALL)
    totals = reduce(add, (part for part, _, _ in shares))
    rows = sum(count for _, count, _ in shares)
    with precision():
        others = [left_out for _, _, left_out in shares if left_out]
        return _in_balls(totals, rows, grids, (x_centre, y_centre), others)


def _in_balls(
    totals: kernel.Limbs, n: int, grids: Floats, centres: tuple[float, float], others: list[Sums]
) -> Centred:
    half = bounded.HALF_BITS
    sums = [
        arb(((a << half) + b << TAIL_BITS) + (c << half) + d, error) * (grid * 2.0**-TAIL_BITS)
        for (a, b, c, d, error), grid in zip(totals.tolist(), grids.tolist(), strict=True)
    ]
    dropped, (a, b) = 0, map(arb, centres)
    for rest in others:
        n, dropped = n + rest.n, dropped + rest.n_dropped
        sums = list(map(add, sums, _about(rest, a, b)))
    # Centred first: the errors then cancel, as the centres do.
    about = Centred.of(n, dropped, 0, *sums)
    return about._replace(x=about.x + n * a, y=about.y + n * b)


def _about(sums: Sums, a: Any, b: Any) -> tuple[Any, ...]:
    """The five sums of x - a and y - b."""
    n, unit = sums.n, arb((1, -sums.scale))
    x, y = sums.x * unit - n * a, sums.y * unit - n * b
    xx, yy, xy = (total * unit * unit for total in (sums.xx, sums.yy, sums.xy))
    return x, y, xx - a * (2 * x + n * a), yy - b * (2 * y + n * b), xy - a * y - b * (x + n * a)


def _from_limbs(limbs: kernel.Limbs, rows: int, dropped: int, x: Floats, y: Floats) -> Sums:
    if dropped < 0:
        refuse_infinity(x, "x")
        refuse_infinity(y, "y")
    totals = (int.from_bytes(row, "little", signed=True) for row in limbs.astype("<u4"))
    return in_lowest_terms(rows - dropped, dropped, kernel.SCALE, *totals)
