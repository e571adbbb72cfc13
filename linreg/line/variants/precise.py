"""Compute every quantity as one ratio of integers, or its root, rounded once."""

from collections.abc import Callable

from linreg.data.columns import FINEST_TICKS_A_DAY, Column
from linreg.data.converting import require_line
from linreg.exact.line_sums import Sums, column_sums
from linreg.exact.line_sums.sums import Centred, Whole
from linreg.exact.rounding import ratio, root

_BOUNDS_PAY_FROM_ROWS = 20_000


def of_columns(x: Column, y: Column) -> dict[str, float]:
    """Return the line's quantities for two columns, each the double nearest the exact answer."""
    # Bounded sums are quicker than exact ones, and give the same bits if they give any.
    if len(x.values) >= _BOUNDS_PAY_FROM_ROWS and (settled := _from_bounds(x, y)):
        return settled
    return quantities(column_sums(x, y), x_is_dates=x.is_dates)


def _from_bounds(x: Column, y: Column) -> dict[str, float] | None:
    """Return the quantities from sums with error bounds, or None if a rounding stays in doubt."""
    from linreg.exact.balls import UndecidedError, nearest, nearest_root, precision
    from linreg.exact.line_sums.compiled import estimate

    parts = x.exact.parts + y.exact.parts
    if len(parts) > 2:  # a column has digits that one double can't hold
        return None
    bounded = estimate(*parts)
    if not bounded:
        return None
    try:
        with precision():
            return _round(bounded, x.exact.divisor, nearest, nearest_root)
    except UndecidedError:
        return None


def quantities(sums: Sums, *, x_is_dates: bool = False) -> dict[str, float]:
    """Return the line's quantities from exact sums. Raise DataError if they make no line."""
    centred = sums.centred()
    require_line(sums.n, sums.n_dropped, constant_x=centred.xx == 0)
    return _round(centred, FINEST_TICKS_A_DAY if x_is_dates else 1, ratio, root)


def _round(
    sums: Centred, ticks: int, ratio: Callable[..., float], root: Callable[..., float]
) -> dict[str, float]:
    """Return each quantity as a quotient or its root, which `ratio` or `root` rounds once.

    The sums count x in `ticks` to its unit, which for dates is a day.
    """
    n, n_dropped, scale, x, y, xx, yy, xy = sums
    if ticks > 1:  # so that x and y have one denominator
        y, yy, xy = y * ticks, yy * ticks**2, xy * ticks
    df = n - 2
    one = ticks << scale  # the integer that stands for 1 in the sums
    per_sum = n * one * one
    per_variance = per_sum * (n - 1)
    explained, total = xy * xy, xx * yy
    unexplained = total - explained
    height = y * xx - x * xy  # intercept · xx · n · one
    spread = unexplained * (xx + x * x)  # the second factor is n · Σx² · one²
    x_mean, y_mean = ratio(x, n * one), ratio(y, n * one)
    return {
        "n": n,
        "n_dropped": n_dropped,
        "x_sum": ratio(x, one),
        "y_sum": ratio(y, one),
        "x_mean": x_mean,
        "y_mean": y_mean,
        "sxx": ratio(xx, per_sum),
        "syy": ratio(yy, per_sum),
        "sxy": ratio(xy, per_sum),
        "x_var": ratio(xx, per_variance),
        "y_var": ratio(yy, per_variance),
        "cov": ratio(xy, per_variance),
        "x_std": root(xx, per_variance),
        "y_std": root(yy, per_variance),
        "r": root(explained, total, sign=xy),
        "r_squared": ratio(explained, total),
        "adj_r_squared": ratio(explained * (n - 1) - total, total * df),
        "slope": ratio(xy, xx),
        "intercept": ratio(height, xx * (n * one)),
        "ssr": ratio(unexplained, xx * per_sum),
        "mse": ratio(unexplained, xx * (per_sum * df)),
        "slope_se": root(unexplained, xx * xx * df),
        "intercept_se": root(spread, xx * xx * (per_sum * n * df)),
        "slope_t": root(explained * df, unexplained, sign=xy),
        "intercept_t": root(height * height * df, spread, sign=height),
        "x_mean_remainder": _remainder(x, n * one, x_mean),
        "y_mean_remainder": _remainder(y, n * one, y_mean),
    }


def _remainder(top: Whole, bottom: int, rounded: float) -> float:
    """Return what `rounded` lacks of top / bottom."""
    rounded_top, rounded_bottom = rounded.as_integer_ratio()
    return float((top * rounded_bottom - rounded_top * bottom) / (bottom * rounded_bottom))
