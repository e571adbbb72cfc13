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
    """Return a mirror's quantities for two columns, with those that the article lacks.

    Missing values, a constant y, two rows and long integers are treated as `precise` treats them.
    """
    x_origin, y_origin = _origin(xs, ys), _origin(ys, xs)
    x, y = complete_rows(
        xs.minus(x_origin) if x_origin else xs.values, ys.minus(y_origin) if y_origin else ys.values
    )
    n, dropped = len(x), len(xs.values) - len(x)
    require_line(n, dropped, constant_x=n > 0 and _checked_range(x, "x") == 0)
    constant_y = _checked_range(y, "y") == 0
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
    """Return 0, or one of the values to count from if rounding would lose their differences."""
    if not column.unrounded:
        return Fraction()
    origin = column.rows(~np.isnan(partner.values)).nearest_zero()
    exact_offsets, rounded_offsets = column.minus(origin), column.values - float(origin)
    is_harmless = np.array_equal(exact_offsets, rounded_offsets, equal_nan=True)
    return Fraction() if is_harmless else origin


def _moved_back(
    results: dict[str, float], n: int, x_origin: Fraction, y_origin: Fraction
) -> dict[str, float]:
    """Return the quantities that depend on the origins, counted from 0 again."""
    x_mean = x_origin + Fraction(results["x_mean"]) + Fraction(results["x_mean_remainder"])
    y_mean = y_origin + Fraction(results["y_mean"]) + Fraction(results["y_mean_remainder"])
    return {
        "x_sum": float(n * x_mean),
        "y_sum": float(n * y_mean),
        "x_mean": float(x_mean),
        "y_mean": float(y_mean),
        "x_mean_remainder": float(x_mean - Fraction(float(x_mean))),
        "y_mean_remainder": float(y_mean - Fraction(float(y_mean))),
        "intercept": float(y_mean - Fraction(results["slope"]) * x_mean),
    }


def _checked_range(values: Floats, name: str) -> float:
    """Return the maximum less the minimum. Raise DataError if a mirror can't square the values."""
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > LARGEST_VALUE or 0 < high - low < SMALLEST_SPREAD:
        raise DataError(f"the squares of {name} overflow or underflow; use the precise variant")
    return high - low


def _beyond_the_article(results: dict[str, float], n: int) -> dict[str, float]:
    """Return the quantities that the article's scripts don't compute."""
    intercept_se = results["slope_se"] * np.sqrt(results["sxx"] / n + results["x_mean"] ** 2)
    return {
        "adj_r_squared": 1 - results["mse"] / results["y_var"],
        "intercept_se": intercept_se,
        "intercept_t": results["intercept"] / intercept_se,
    }
