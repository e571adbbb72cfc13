"""Every quantity as one ratio of exact integers, or its root, rounded once."""

import math

from linreg.columns import FINEST_TICKS_A_DAY
from linreg.inputs import require_line
from linreg.sums import Sums


def quantities(sums: Sums, *, x_is_dates: bool = False) -> dict[str, float]:
    ticks = FINEST_TICKS_A_DAY if x_is_dates else 1
    if x_is_dates:
        sums = sums.scaled(1, ticks)  # so that x and y have one denominator
    n, df, one = sums.n, sums.n - 2, ticks << sums.scale
    # n · one² times the sums about the means.
    xx = n * sums.xx - sums.x * sums.x
    yy = n * sums.yy - sums.y * sums.y
    xy = n * sums.xy - sums.x * sums.y
    require_line(n, sums.n_dropped, constant_x=xx == 0)

    per_sum = n * one * one
    per_variance = per_sum * (n - 1)
    explained, total = xy * xy, xx * yy
    unexplained = total - explained
    height = sums.y * sums.xx - sums.x * sums.xy  # intercept · xx · one
    x_mean, y_mean = _ratio(sums.x, n * one), _ratio(sums.y, n * one)
    return {
        "n": n,
        "n_dropped": sums.n_dropped,
        "x_sum": _ratio(sums.x, one),
        "y_sum": _ratio(sums.y, one),
        "x_mean": x_mean,
        "y_mean": y_mean,
        "sxx": _ratio(xx, per_sum),
        "syy": _ratio(yy, per_sum),
        "sxy": _ratio(xy, per_sum),
        "x_var": _ratio(xx, per_variance),
        "y_var": _ratio(yy, per_variance),
        "cov": _ratio(xy, per_variance),
        "x_std": _root(xx, per_variance),
        "y_std": _root(yy, per_variance),
        "r": _root(explained, total, sign=xy),
        "r_squared": _ratio(explained, total),
        "adj_r_squared": _ratio(total * df - unexplained * (n - 1), total * df),
        "slope": _ratio(xy, xx),
        "intercept": _ratio(height, xx * one),
        "ssr": _ratio(unexplained, xx * per_sum),
        "mse": _ratio(unexplained, xx * per_sum * df),
        "slope_se": _root(unexplained, xx * xx * df),
        "intercept_se": _root(unexplained * sums.xx, xx * xx * per_sum * df),
        "slope_t": _root(explained * df, unexplained, sign=xy),
        "intercept_t": _root(height * height * n * df, unexplained * sums.xx, sign=height),
        "x_mean_remainder": _remainder(sums.x, n * one, x_mean),
        "y_mean_remainder": _remainder(sums.y, n * one, y_mean),
    }


def _remainder(top: int, bottom: int, rounded: float) -> float:
    rounded_top, rounded_bottom = rounded.as_integer_ratio()
    return (top * rounded_bottom - rounded_top * bottom) / (bottom * rounded_bottom)


def _ratio(top: int, bottom: int) -> float:
    """Python rounds the quotient of two integers correctly. Add IEEE's infinities and NaN."""
    try:
        return top / bottom
    except (OverflowError, ZeroDivisionError):
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan


def _root(top: int, bottom: int, sign: int = 1) -> float:
    """The correctly rounded √(top / bottom)."""
    if bottom == 0:
        return _ratio(top * sign, 0)
    # Take at least 56 bits and set the last if anything was cut off: rounding that to 53 bits
    # gives the same double as rounding the true root.
    shift = max(0, 57 - (top.bit_length() - bottom.bit_length()) // 2)
    square, remainder = divmod(top << 2 * shift, bottom)
    root = math.isqrt(square)
    root |= remainder != 0 or root * root != square
    return _ratio(-root if sign < 0 else root, 1 << shift)
