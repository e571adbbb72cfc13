"""Mirrors the article's manual script: every step is an array sum."""

import numpy as np

from linreg.data.columns import Floats


def quantities(x: Floats, y: Floats) -> dict[str, float]:
    """Return the line's quantities for complete rows, step by step."""
    n = len(x)
    x_sum, y_sum = x.sum(), y.sum()
    x_mean, y_mean = x_sum / n, y_sum / n

    x_deviations, y_deviations = x - x_mean, y - y_mean
    sxx = (x_deviations**2).sum()
    syy = (y_deviations**2).sum()
    sxy = (x_deviations * y_deviations).sum()

    slope = sxy / sxx
    intercept = y_mean - slope * x_mean

    x_var, y_var, cov = sxx / (n - 1), syy / (n - 1), sxy / (n - 1)
    x_std, y_std = np.sqrt(x_var), np.sqrt(y_var)
    r = cov / (x_std * y_std)

    residuals = y - (intercept + slope * x)
    ssr = (residuals**2).sum()
    mse = ssr / (n - 2)
    slope_se = np.sqrt(mse) / np.sqrt(sxx)

    return dict(
        x_sum=x_sum,
        y_sum=y_sum,
        x_mean=x_mean,
        y_mean=y_mean,
        sxx=sxx,
        syy=syy,
        sxy=sxy,
        slope=slope,
        intercept=intercept,
        x_var=x_var,
        y_var=y_var,
        cov=cov,
        x_std=x_std,
        y_std=y_std,
        r=r,
        r_squared=r**2,
        ssr=ssr,
        mse=mse,
        slope_se=slope_se,
        slope_t=slope / slope_se,
    )
