"""What the three mirrors share: the rules for odd inputs, and the quantities the article lacks."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import complete_rows, require_line
from linreg.errors import DataError

# Inside this range, no sum of squares of values, deviations or residuals leaves float64's.
SMALLEST_SPREAD, LARGEST_VALUE = 1e-130, 1e130


def run(
    mirror: Callable[[Floats, Floats], dict[str, float]], xs: Column, ys: Column
) -> dict[str, float]:
    x_origin, y_origin = _origin(xs, ys), _origin(ys, xs)
    x, y = complete_rows(
        xs.minus(x_origin) if x_origin else xs.values, ys.minus(y_origin) if y_origin else ys.values
    )
    n, dropped = len(x), len(xs.values) - len(x)
    require_line(n, dropped, constant_x=n > 0 and _is_constant(x, "x"))
    constant_y = _is_constant(y, "y")
    with np.errstate(all="ignore"):
        # The mean of a constant y may round, and would then leave a false slope and SSR.
        results = mirror(x, y - y[0] if constant_y else y)
        if constant_y:
            results.update(y_sum=n * y[0], y_mean=y[0], intercept=y[0])
        if n == 2:
            results.update(mse=np.nan, slope_se=np.nan, slope_t=np.nan)
        results["r"] = np.clip(results["r"], -1, 1)
        results["r_squared"] = np.minimum(results["r_squared"], 1)
        results["x_mean_remainder"] = (x - results["x_mean"]).mean()
        results["y_mean_remainder"] = (y - results["y_mean"]).mean()
        if x_origin or y_origin:
            results |= _moved_back(results, n, x_origin, y_origin)
        results |= _beyond_the_article(results, n)
    return {name: float(value) for name, value in results.items()} | {"n": n, "n_dropped": dropped}


def _origin(column: Column, partner: Column) -> Fraction:
    """Where rounding would cost values their differences, they are counted from one of them."""
    if not column.unrounded:
        return Fraction()
    origin = column.rows(~np.isnan(partner.values)).nearest_zero()
    is_harmless = np.array_equal(column.minus(origin), column.values - float(origin), True)
    return Fraction() if is_harmless else origin


def _moved_back(results: dict[str, float], n: int, x: Fraction, y: Fraction) -> dict[str, float]:
    x_mean = x + Fraction(results["x_mean"]) + Fraction(results["x_mean_remainder"])
    y_mean = y + Fraction(results["y_mean"]) + Fraction(results["y_mean_remainder"])
    return {
        "x_sum": float(n * x_mean),
        "y_sum": float(n * y_mean),
        "x_mean": float(x_mean),
        "y_mean": float(y_mean),
        "x_mean_remainder": float(x_mean - Fraction(float(x_mean))),
        "y_mean_remainder": float(y_mean - Fraction(float(y_mean))),
        "intercept": float(y_mean - Fraction(results["slope"]) * x_mean),
    }


def _is_constant(values: Floats, name: str) -> bool:
    """Also refuses the values whose squares a mirror can't hold."""
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > LARGEST_VALUE or 0 < high - low < SMALLEST_SPREAD:
        raise DataError(f"the squares of {name} overflow or underflow; use the precise variant")
    return low == high


def _beyond_the_article(results: dict[str, float], n: int) -> dict[str, float]:
    intercept_se = results["slope_se"] * np.sqrt(results["sxx"] / n + results["x_mean"] ** 2)
    return {
        "adj_r_squared": 1 - results["mse"] / results["y_var"],
        "intercept_se": intercept_se,
        "intercept_t": results["intercept"] / intercept_se,
    }
