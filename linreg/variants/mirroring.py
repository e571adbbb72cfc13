"""What the three mirrors share: the rules for odd inputs, and the quantities the article lacks."""

from collections.abc import Callable

import numpy as np

from linreg.errors import DataError
from linreg.inputs import Floats, complete_rows, require_line

# Inside this range, no sum of squares of values, deviations or residuals leaves float64's.
SMALLEST_SPREAD, LARGEST_VALUE = 1e-130, 1e130


def run(
    mirror: Callable[[Floats, Floats], dict[str, float]], x: Floats, y: Floats
) -> dict[str, float]:
    rows = len(x)
    x, y = complete_rows(x, y)
    n = len(x)
    require_line(n, rows - n, constant_x=n > 0 and _is_constant(x, "x"))
    constant_y = _is_constant(y, "y")
    with np.errstate(all="ignore"):
        # The mean of a constant y may round, and would then leave a false slope and SSR.
        found = mirror(x, y - y[0] if constant_y else y)
        if constant_y:
            found.update(y_sum=n * y[0], y_mean=y[0], intercept=y[0])
        if n == 2:
            found.update(mse=np.nan, slope_se=np.nan, slope_t=np.nan)
        found.update(r=np.clip(found["r"], -1, 1), r_squared=np.minimum(found["r_squared"], 1))
        found.update(_beyond_the_article(found, x))
    return {name: float(value) for name, value in found.items()} | {"n": n, "n_dropped": rows - n}


def _is_constant(values: Floats, name: str) -> bool:
    """Also refuses the values whose squares a mirror can't hold."""
    low, high = float(values.min()), float(values.max())
    if max(-low, high) > LARGEST_VALUE or 0 < high - low < SMALLEST_SPREAD:
        raise DataError(f"the squares of {name} overflow or underflow; use the precise variant")
    return low == high


def _beyond_the_article(found: dict[str, float], x: Floats) -> dict[str, float]:
    n = len(x)
    intercept_se = found["slope_se"] * np.sqrt(found["sxx"] / n + found["x_mean"] ** 2)
    return {
        "adj_r_squared": 1 - found["mse"] / found["y_var"],
        "intercept_se": intercept_se,
        "intercept_t": found["intercept"] / intercept_se,
        "x_mean_remainder": (x - found["x_mean"]).mean(),
    }
