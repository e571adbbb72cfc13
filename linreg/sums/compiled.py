"""Sums of many rows: a kernel, run on a share of the rows in each thread."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from linreg.columns import Floats
from linreg.inputs import refuse_infinity
from linreg.sums import bounded, kernel
from linreg.sums.compiling import most_threads, other_threads
from linreg.sums.exact import Estimate, Sums, in_lowest_terms

Result = TypeVar("Result")

ROWS_WORTH_A_THREAD = 2**17
MOST_ROWS_A_CALL = 2**28  # more could overflow a limb before its carry


def sum_rows(x: Floats, y: Floats) -> Sums:
    def sum_share(xs: Floats, ys: Floats) -> Sums:
        limbs = np.zeros((5, kernel.LIMBS), np.int64)
        dropped = kernel.add_rows(xs, ys, limbs, np.empty((3, kernel.BLOCK_ROWS)))
        return _from_limbs(limbs, len(xs), dropped, x, y)

    first, *others = _in_shares(sum_share, x, y, ROWS_WORTH_A_THREAD)
    return sum(others, first)


def estimate(x: Floats, y: Floats) -> Estimate | None:
    """None if a sample of the rows doesn't suit the bounded kernel."""
    x_centre, x_top, y_centre, y_top = bounded.grids_for(x, y)
    if bounded.NO_GRID in (x_top, y_top):
        return None
    root = bounded.ROOT_BITS
    tops = (x_top + root, y_top + root, 2 * x_top, 2 * y_top, x_top + y_top)
    centres = np.array([x_centre, y_centre])
    grids = np.array([math.ldexp(1, top - bounded.HEAD_BITS) for top in tops])

    def sum_share(xs: Floats, ys: Floats) -> tuple[kernel.Limbs, int, Sums | None]:
        totals, limbs = np.zeros((5, 4), np.int64), np.zeros((5, kernel.LIMBS), np.int64)
        scratch = np.empty((3, kernel.BLOCK_ROWS))
        rows, dropped = bounded.add_bounded(xs, ys, centres, grids, totals, limbs, scratch)
        rest = len(xs) - rows
        return totals, rows, _from_limbs(limbs, rest, dropped, x, y) if rest else None

    shares = _in_shares(sum_share, x, y, 2 * ROWS_WORTH_A_THREAD)
    totals = sum(each for each, _, _ in shares[1:]) + shares[0][0]
    rows = sum(each for _, each, _ in shares)
    # A sum of x is counted in units of 2^-scale, and a sum of products in their square.
    units = [top - bounded.HEAD_BITS - bounded.TAIL_BITS for top in tops]
    (x_whole, x_unit), (y_whole, y_unit) = x_centre.as_integer_ratio(), y_centre.as_integer_ratio()
    scale = max(0, -units[0], -units[1], x_unit.bit_length(), y_unit.bit_length())
    shifts = [unit + scale * (1 + (which > 1)) for which, unit in enumerate(units)]
    half, tail = bounded.HALF_BITS, bounded.TAIL_BITS
    values = [
        (((a << half) + b << tail) + (c << half) + d) << shift
        for (a, b, c, d), shift in zip(totals.tolist(), shifts, strict=True)
    ]
    error = bounded.ERROR_UNITS * (rows // bounded.BLOCK_ROWS + len(shares))
    return Estimate(
        Sums(rows, 0, scale, *values),
        Sums(0, 0, scale, *(error << shift for shift in shifts)),
        ((x_whole << scale) // x_unit, (y_whole << scale) // y_unit),
        [rest for _, _, rest in shares if rest],
    )


def _in_shares(
    work: Callable[[Floats, Floats], Result], x: Floats, y: Floats, rows_worth_a_thread: int
) -> list[Result]:
    threads = max(1, min(most_threads(), len(x) // rows_worth_a_thread))
    step = min(len(x) // threads + 1, MOST_ROWS_A_CALL)
    if step > len(x):
        return [work(x, y)]
    others = other_threads().map(
        lambda start: work(x[start : start + step], y[start : start + step]),
        range(step, len(x), step),
    )
    return [work(x[:step], y[:step]), *others]


def _from_limbs(limbs: kernel.Limbs, rows: int, dropped: int, x: Floats, y: Floats) -> Sums:
    if dropped < 0:
        refuse_infinity(x, "x")
        refuse_infinity(y, "y")
    totals = (int.from_bytes(row, "little", signed=True) for row in limbs.astype("<u4"))
    return in_lowest_terms(rows - dropped, dropped, kernel.SCALE, *totals)
