"""Round a ratio of integers, or its root, once."""

import math
from typing import Any


def ratio(top: int, bottom: int) -> float:
    """Return the double nearest top / bottom, where `bottom` is not negative.

    It is an infinity or NaN where IEEE arithmetic would give one.
    """
    try:
        return top / bottom  # which Python rounds correctly
    except (OverflowError, ZeroDivisionError):
        return divided_by_zero(top)


def divided_by_zero(top: Any) -> float:
    """Return what IEEE arithmetic gives for top / 0: an infinity, or NaN."""
    if top > 0:
        return math.inf
    return -math.inf if top < 0 else math.nan


def root(top: int, bottom: int, sign: int = 1) -> float:
    """Return the double nearest √(top / bottom), negated if `sign` is negative."""
    if bottom == 0:
        return ratio(top * sign, 0)
    # Take at least 56 bits and set the last if anything was cut off: rounding that to 53 bits
    # gives the same double as rounding the true root.
    shift = 57 - (top.bit_length() - bottom.bit_length()) // 2
    if shift < 0:
        shift = 0
    square, remainder = divmod(top << 2 * shift, bottom)
    whole = math.isqrt(square)
    if remainder or whole * whole != square:
        whole |= 1
    if sign < 0:
        whole = -whole
    # Far from overflow and underflow, scaling rounds nothing, and is quicker than dividing.
    return math.ldexp(whole, -shift) if 0 < shift < 1_000 else ratio(whole, 1 << shift)
