"""The numba kernel that sums a line's rows by heads and tails, in a third of the exact time.

The bound is proved in `splitting`, for a block whose terms are small enough.

- The block's own heads of x² and y² show that it meets the condition: they are not negative, and by
  Cauchy-Schwarz they bound Σ|xy|, Σ|x| and Σ|y|. A block that doesn't is summed exactly.
- Values are taken from a centre c. That is exact where |x - c| ≤ |c|/2 (Sterbenz), which the same
  test shows, as the caller keeps the largest allowed Σ(x - c)² below c²/4.
- A standardised column sums to almost 0, which no bound would settle. But a value of 2^53 units or
  more is a whole number of them. If all are, or are 0, the tails of Σx add without any error.
  So in such a column, a block with a smaller value is summed exactly.
"""

import numba
import numpy as np

from linreg.data.columns import Floats
from linreg.exact.compiling import compiled
from linreg.exact.line_sums.kernel import COLUMN, Limbs, add_rows
from linreg.exact.splitting import (
    BLOCK_ROWS,
    ERROR_UNITS,
    HEAD_BITS,
    SHIFTER,
    TAIL_BITS,
    counted,
    split,
)

HALF_BITS = 26
ROOT_BITS = 5  # Σ|x| ≤ √B · √Σx², and √B < 2^5
_SAMPLE_ROWS = 64
_MOST_SKIPPED = 64
_SAFE_EXPONENT = 400  # so that nothing overflows, and underflow costs far less than a unit
NO_GRID = 10**6
_TIGHTEST_FIT = 2.0**-22  # of 1 - R²: beyond it, the bounds would rarely settle the SSR


@compiled()
def _less(value: float, centre: float) -> float:
    return value - centre  # a function of its own, so that it is never reordered


@compiled(reorder=True)
def _sum_block(
    x: Floats, y: Floats, centres: Floats, shifters: Floats, one: float
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return the sums of the heads, and of the tails, of a block's x, y, x², y² and xy."""
    # Multiplying by `one` moves work from the adders, which are the bottleneck.
    x_centre, y_centre = centres[0], centres[1]
    s0, s1, s2, s3, s4 = shifters[0], shifters[1], shifters[2], shifters[3], shifters[4]
    h0 = h1 = h2 = h3 = h4 = t0 = t1 = t2 = t3 = t4 = 0.0
    for row in range(len(x)):
        a, b = _less(x[row], x_centre), _less(y[row], y_centre)
        head, tail = split(a, one, s0)
        h0, t0 = h0 + head, t0 + tail
        head, tail = split(b, one, s1)
        h1, t1 = h1 + head, t1 + tail
    for row in range(len(x)):  # one loop would need more registers than AVX2 has
        a, b = _less(x[row], x_centre), _less(y[row], y_centre)
        head, tail = split(a, a, s2)
        h2, t2 = h2 + head, t2 + tail
        head, tail = split(b, b, s3)
        h3, t3 = h3 + head, t3 + tail
        head, tail = split(a, b, s4)
        h4, t4 = h4 + head, t4 + tail
    return (h0, h1, h2, h3, h4), (t0, t1, t2, t3, t4)


@compiled()
def _are_whole(values: Floats, grid: float) -> bool:
    """Tell whether each value is 0, or so large that it is a whole number of the tails' units."""
    least, has_small = grid * 2.0 ** (53 - TAIL_BITS), False
    for row in range(len(values)):
        has_small |= (abs(values[row]) < least) & (values[row] != 0)
    return not has_small


@compiled()
def _may_sum_to_zero(values: Floats) -> bool:
    """Tell whether a sample's mean is small beside its spread."""
    sample = values[:: max(1, len(values) // _SAMPLE_ROWS)]
    return not abs(sample.mean()) > sample.std() / 2


@compiled()
def _grid_for(sample: Floats) -> tuple[float, int]:
    """Return a centre c, and an e such that a block's Σ(x - c)² should stay below 4^e."""
    centre = sample[len(sample) // 2]
    for _ in range(2):
        size = np.sqrt(np.mean((sample - centre) ** 2) * BLOCK_ROWS * 4)
        if not 2.0**-_SAFE_EXPONENT < size < 2.0**_SAFE_EXPONENT:
            break
        exponent = int(np.ceil(np.log2(size)))
        if centre == 0 or 2.0**exponent < abs(centre) / 2:
            return centre, exponent
        centre = 0.0
    return 0.0, NO_GRID


@compiled(numba.types.Tuple((numba.float64, numba.int64) * 2)(COLUMN, COLUMN))
def grids_for(x: Floats, y: Floats) -> tuple[float, int, float, int]:
    """Return the centre and exponent of x and then of y, from a sample of the complete rows.

    An exponent is `NO_GRID` if the bounded sums would not pay.
    """
    step = max(1, len(x) // _SAMPLE_ROWS)
    is_complete = np.isfinite(x[::step] + y[::step])
    xs, ys = x[::step][is_complete], y[::step][is_complete]
    if len(xs) < _SAMPLE_ROWS:  # then nearly every block has a missing value
        return 0.0, NO_GRID, 0.0, NO_GRID
    (x_centre, x_top), (y_centre, y_top) = _grid_for(xs), _grid_for(ys)
    if max(x_top, y_top) < NO_GRID:
        a, b = (xs - xs.mean()) * 2.0**-x_top, (ys - ys.mean()) * 2.0**-y_top
        if not (a * b).sum() ** 2 < (a * a).sum() * (b * b).sum() * (1 - _TIGHTEST_FIT):
            x_top = NO_GRID
    return x_centre, x_top, y_centre, y_top


_VECTOR, _TOTALS = numba.float64[::1], numba.int64[:, ::1]


@compiled(
    numba.types.UniTuple(numba.int64, 2)(
        COLUMN, COLUMN, _VECTOR, _VECTOR, _TOTALS, _TOTALS, numba.float64[:, ::1]
    )
)
def add_bounded(
    x: Floats,
    y: Floats,
    centres: Floats,
    grids: Floats,
    totals: Limbs,
    limbs: Limbs,
    scratch: Floats,
) -> tuple[int, int]:
    """Add Σx, Σy, Σx², Σy² and Σxy to `totals`, or for an awkward block to `limbs`.

    A row of `totals` has the upper and lower halves of the heads in grids, and of the tails in
    units, and then its error. Return the number of rows that went there, and what `add_rows`
    returns for the others.
    """
    shifters, per_grid = grids * SHIFTER, 1 / grids
    most = grids * (2.0**HEAD_BITS - BLOCK_ROWS)  # the tails may add half a grid each
    near_zero = (centres[0] == 0 and _may_sum_to_zero(x), centres[1] == 0 and _may_sum_to_zero(y))
    rows = dropped = start = 0
    skipped = 1
    while start < len(x):
        xs, ys = x[start : start + BLOCK_ROWS], y[start : start + BLOCK_ROWS]
        heads, tails = _sum_block(xs, ys, centres, shifters, per_grid[0] * grids[0])
        if (
            heads[2] <= most[2]
            and heads[3] <= most[3]
            and (not near_zero[0] or _are_whole(xs, grids[0]))
            and (not near_zero[1] or _are_whole(ys, grids[1]))
        ):
            for which in range(5):
                for place, whole in enumerate(counted(heads[which], tails[which], per_grid[which])):
                    totals[which, 2 * place] += whole >> HALF_BITS
                    totals[which, 2 * place + 1] += whole & (2**HALF_BITS - 1)
                totals[which, 4] += 0 if which < 2 and near_zero[which] else ERROR_UNITS
            rows, start, skipped = rows + len(xs), start + BLOCK_ROWS, 1
            continue
        # Where one block is awkward the next often is too, so try ever less often.
        end = start + skipped * BLOCK_ROWS
        missing = add_rows(x[start:end], y[start:end], limbs, scratch)
        if missing < 0:
            return rows, -1
        dropped, start, skipped = dropped + missing, end, min(2 * skipped, _MOST_SKIPPED)
    return rows, dropped
