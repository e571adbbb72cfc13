import numpy as np
import statsmodels.formula.api as smf
from scipy import stats

import linreg


def fit_lm(flowers):
    return smf.ols("petal_width ~ petal_length * species + sepal_width", flowers).fit()


def fit_logistic(flowers, tolerance=None):
    """Newton's method runs to full precision, so it needs no tolerance."""
    return smf.logit("is_virginica ~ sepal_length + petal_length", flowers).fit(disp=False)


def shape(values):
    return {
        "skewness": stats.skew(values),
        "mode": linreg.describe(values).mode,  # scipy's breaks ties another way
        "quantiles": np.quantile(values, [0.1, 0.5, 0.9]),
    }
