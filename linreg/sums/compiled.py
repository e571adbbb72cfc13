"""Exact sums of many rows: the kernel, run on a share of the rows in each thread."""

import numpy as np

from linreg.columns import Floats
from linreg.inputs import refuse_infinity
from linreg.sums import kernel
from linreg.sums.compiling import most_threads, other_threads
from linreg.sums.exact import Sums, in_lowest_terms

ROWS_WORTH_A_THREAD = 2**17
MOST_ROWS_A_CALL = 2**28  # more could overflow a limb before its carry


def sum_rows(x: Floats, y: Floats) -> Sums:
    threads = max(1, min(most_threads(), len(x) // ROWS_WORTH_A_THREAD))
    step = min(len(x) // threads + 1, MOST_ROWS_A_CALL)

    def sum_share(start: int) -> Sums:
        xs, ys = x[start : start + step], y[start : start + step]
        limbs = np.zeros((5, kernel.LIMBS), np.int64)
        dropped = kernel.add_rows(xs, ys, limbs, np.empty((3, kernel.BLOCK_ROWS)))
        if dropped < 0:
            refuse_infinity(x, "x")
            refuse_infinity(y, "y")
        totals = (int.from_bytes(row, "little", signed=True) for row in limbs.astype("<u4"))
        return in_lowest_terms(len(xs) - dropped, dropped, kernel.SCALE, *totals)

    if step > len(x):
        return sum_share(0)
    others = other_threads().map(sum_share, range(step, len(x), step))
    return sum(others, sum_share(0))
