"""Mirrors the article's GLM script: libraries give the line, the variances and r."""

import numpy as np
from scipy import stats

from linreg.data.columns import Floats


def quantities(x: Floats, y: Floats) -> dict[str, float]:
    """Return the line's quantities for complete rows, from scipy and NumPy."""
    n = len(x)
    line = stats.linregress(x, y)
    (x_var, cov), (_, y_var) = np.cov(x, y)
    r = np.corrcoef(x, y)[0, 1]
    sxx, syy, sxy = x_var * (n - 1), y_var * (n - 1), cov * (n - 1)

    # linregress derives its own stderr from 1 - r², which cancels to nothing on a tight fit.
    residuals = y - (line.intercept + line.slope * x)
    ssr = np.sum(residuals**2)
    mse = ssr / (n - 2)
    slope_se = np.sqrt(mse) / np.sqrt(sxx)

    return dict(
        x_sum=x.sum(),
        y_sum=y.sum(),
        x_mean=x.mean(),
        y_mean=y.mean(),
        sxx=sxx,
        syy=syy,
        sxy=sxy,
        slope=line.slope,
        intercept=line.intercept,
        x_var=x_var,
        y_var=y_var,
        cov=cov,
        x_std=np.sqrt(x_var),
        y_std=np.sqrt(y_var),
        r=r,
        r_squared=r**2,
        ssr=ssr,
        mse=mse,
        slope_se=slope_se,
        slope_t=line.slope / slope_se,
    )
