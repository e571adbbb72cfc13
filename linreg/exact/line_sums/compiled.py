"""Sum many rows of a line, by running a kernel on a share of them in each thread."""

import math
import struct
from functools import reduce
from operator import add
from typing import Any, NamedTuple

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
_FIVE_SUMS = struct.Struct(5 * f"{kernel.LIMBS * kernel.LIMB_BITS // 8}s")


class _BoundedShare(NamedTuple):
    """What the bounded kernel made of a share of the rows."""

    totals: kernel.Limbs  # laid out as `bounded.add_bounded` says
    rows: int  # in those totals
    rest: Sums | None  # the exact sums of its other rows


def sum_rows(x: Floats, y: Floats) -> Sums:
    """Return the exact sums of the complete rows, and refuse an infinity."""

    def sum_share(share: slice) -> Sums:
        xs, ys = x[share], y[share]
        limbs = np.zeros((5, kernel.LIMBS), np.int64)
        dropped = kernel.add_rows(xs, ys, limbs, np.empty((3, kernel.BLOCK_ROWS)))
        return _from_limbs(limbs, len(xs), dropped, x, y)

    first, *others = in_shares(sum_share, len(x), ROWS_WORTH_A_THREAD, MOST_ROWS_A_CALL)
    return sum(others, first)


def estimate(x: Floats, y: Floats) -> Centred | None:
    """Return balls that hold the centred sums, or None if a sample doesn't suit `bounded`."""
    x_centre, x_top, y_centre, y_top = bounded.grids_for(x, y)
    if bounded.NO_GRID in (x_top, y_top):
        return None
    root = bounded.ROOT_BITS
    tops = (x_top + root, y_top + root, 2 * x_top, 2 * y_top, x_top + y_top)
    centres = np.array([x_centre, y_centre])
    grids = np.array([math.ldexp(1, top - HEAD_BITS) for top in tops])

    def sum_share(share: slice) -> _BoundedShare:
        xs, ys = x[share], y[share]
        totals, limbs = np.zeros((5, 5), np.int64), np.zeros((5, kernel.LIMBS), np.int64)
        scratch = np.empty((3, kernel.BLOCK_ROWS))
        rows, dropped = bounded.add_bounded(xs, ys, centres, grids, totals, limbs, scratch)
        rest = len(xs) - rows
        exact = _from_limbs(limbs, rest, dropped, x, y) if rest else None
        return _BoundedShare(totals, rows, exact)

    shares = in_shares(sum_share, len(x), ROWS_WORTH_A_THREAD, MOST_ROWS_A_CALL)
    with precision():
        return _in_balls(shares, grids, arb(x_centre), arb(y_centre))


def _in_balls(shares: list[_BoundedShare], grids: Floats, x_centre: Any, y_centre: Any) -> Centred:
    """Join the shares, whose totals are about these centres, into balls that hold the sums."""
    totals = reduce(add, (share.totals for share in shares))
    sums = list(map(_as_ball, totals.tolist(), grids.tolist()))
    n, dropped = sum(share.rows for share in shares), 0
    for share in shares:
        if share.rest:
            n += share.rest.n
            dropped += share.rest.n_dropped
            sums = list(map(add, sums, _about(share.rest, x_centre, y_centre)))
    # Centred first: the errors then cancel, as the centres do.
    about = Centred.of(n, dropped, 0, *sums)
    return about._replace(x=about.x + n * x_centre, y=about.y + n * y_centre)


def _as_ball(total: list[int], grid: float) -> Any:
    """Return the ball that one row of the bounded kernel's totals spells."""
    heads_upper, heads_lower, tails_upper, tails_lower, error = total
    heads = (heads_upper << bounded.HALF_BITS) + heads_lower
    tails = (tails_upper << bounded.HALF_BITS) + tails_lower
    return arb((heads << TAIL_BITS) + tails, error) * (grid * 2.0**-TAIL_BITS)


def _about(sums: Sums, a: Any, b: Any) -> tuple[Any, ...]:
    """Return Σx, Σy, Σx², Σy² and Σxy for the values x - a and y - b."""
    n, unit = sums.n, arb((1, -sums.scale))
    x, y = sums.x * unit - n * a, sums.y * unit - n * b
    xx, yy, xy = (total * unit * unit for total in (sums.xx, sums.yy, sums.xy))
    return x, y, xx - a * (2 * x + n * a), yy - b * (2 * y + n * b), xy - a * y - b * (x + n * a)


def _from_limbs(limbs: kernel.Limbs, rows: int, dropped: int, x: Floats, y: Floats) -> Sums:
    """Return the sums that the limbs spell, or refuse the infinity that was met in x or y."""
    if dropped < 0:
        refuse_infinity(x, "x")
        refuse_infinity(y, "y")
    spellings = _FIVE_SUMS.unpack(limbs.astype("<u4").tobytes())
    totals = [int.from_bytes(spelling, "little", signed=True) for spelling in spellings]
    return in_lowest_terms(rows - dropped, dropped, kernel.SCALE, *totals)
