"""Every quantity as one ratio of exact integers, or its root, rounded once."""

from linreg.columns import FINEST_TICKS_A_DAY
from linreg.inputs import require_line
from linreg.rounding import ratio, root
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
    x_mean, y_mean = ratio(sums.x, n * one), ratio(sums.y, n * one)
    return {
        "n": n,
        "n_dropped": sums.n_dropped,
        "x_sum": ratio(sums.x, one),
        "y_sum": ratio(sums.y, one),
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
        "adj_r_squared": ratio(total * df - unexplained * (n - 1), total * df),
        "slope": ratio(xy, xx),
        "intercept": ratio(height, xx * one),
        "ssr": ratio(unexplained, xx * per_sum),
        "mse": ratio(unexplained, xx * per_sum * df),
        "slope_se": root(unexplained, xx * xx * df),
        "intercept_se": root(unexplained * sums.xx, xx * xx * per_sum * df),
        "slope_t": root(explained * df, unexplained, sign=xy),
        "intercept_t": root(height * height * n * df, unexplained * sums.xx, sign=height),
        "x_mean_remainder": _remainder(sums.x, n * one, x_mean),
        "y_mean_remainder": _remainder(sums.y, n * one, y_mean),
    }


def _remainder(top: int, bottom: int, rounded: float) -> float:
    rounded_top, rounded_bottom = rounded.as_integer_ratio()
    return (top * rounded_bottom - rounded_top * bottom) / (bottom * rounded_bottom)
