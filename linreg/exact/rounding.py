"""Round a ratio of integers, or its root, once."""

import math


def ratio(top: int, bottom: int) -> float:
    """Python rounds the quotient of two integers correctly. Add IEEE's infinities and NaN."""
    try:
        return top / bottom
    except (OverflowError, ZeroDivisionError):
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan


def root(top: int, bottom: int, sign: int = 1) -> float:
    """The correctly rounded √(top / bottom)."""
    if bottom == 0:
        return ratio(top * sign, 0)
    # Take at least 56 bits and set the last if anything was cut off: rounding that to 53 bits
    # gives the same double as rounding the true root.
    shift = max(0, 57 - (top.bit_length() - bottom.bit_length()) // 2)
    square, remainder = divmod(top << 2 * shift, bottom)
    whole = math.isqrt(square)
    whole |= remainder != 0 or whole * whole != square
    return ratio(-whole if sign < 0 else whole, 1 << shift)
