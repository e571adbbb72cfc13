"""Each contender prepares its input, untimed, and returns the work to time.

The work gives the slope, the intercept, and the slope's standard error, t and p.
"""

import math
from functools import partial

import duckdb
import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy import special, stats

import linreg

QUANTITIES = ("slope", "intercept", "slope_se", "slope_t", "slope_p")


def read(fit):
    return fit.slope, fit.intercept, fit.slope_se, fit.slope_t, fit.slope_p


def with_test(slope, intercept, se, n):
    t = slope / se if se else math.inf
    return slope, intercept, se, t, 2 * special.stdtr(n - 2, -abs(t))


def from_moments(n, x_mean, y_mean, sxx, syy, sxy):
    slope = sxy / sxx
    se = math.sqrt(max(syy - slope * sxy, 0) / (n - 2) / sxx)
    return with_test(slope, y_mean - slope * x_mean, se, n)


def variant(name, x, y):
    return lambda: read(linreg.fit(x, y, variant=name))


def linregress(x, y):
    def work():
        fit = stats.linregress(x, y)
        return fit.slope, fit.intercept, fit.stderr, fit.slope / fit.stderr, fit.pvalue

    return work


def polyfit(x, y):
    def work():
        (slope, intercept), covariance = np.polyfit(x, y, 1, cov=True)
        return with_test(slope, intercept, math.sqrt(covariance[0, 0]), len(x))

    return work


def statsmodels(x, y):
    design = np.column_stack([np.ones_like(x), x])

    def work():
        fit = sm.OLS(y, design).fit()
        return fit.params[1], fit.params[0], fit.bse[1], fit.tvalues[1], fit.pvalues[1]

    return work


def polars(x, y):
    frame, a, b, n = pl.DataFrame({"x": x, "y": y}), pl.col("x"), pl.col("y"), len(x)
    moments = dict(a=a.mean(), b=b.mean(), c=a.var(), d=b.var(), e=pl.cov(a, b))

    def work():
        x_mean, y_mean, *variances = frame.select(**moments).row(0)
        return from_moments(n, x_mean, y_mean, *(each * (n - 1) for each in variances))

    return work


def duck(x, y):
    database = duckdb.connect()
    database.from_arrow(pl.DataFrame({"x": x, "y": y}).to_arrow()).create("data")
    sums = ", ".join(
        f"regr_{name}(y, x)" for name in ("count", "avgx", "avgy", "sxx", "syy", "sxy")
    )
    return lambda: from_moments(*database.execute(f"select {sums} from data").fetchone())


CONTENDERS = {
    **{f"linreg {name}": partial(variant, name) for name in linreg.VARIANTS},
    "scipy.stats.linregress": linregress,
    "numpy.polyfit": polyfit,
    "statsmodels": statsmodels,
    "polars": polars,
    "DuckDB": duck,
}
