import numpy as np
import statsmodels.formula.api as smf
from scipy import stats

import linreg


def fit_lm(flowers):
    model = smf.ols("petal_width ~ petal_length + sepal_width + species", flowers).fit()
    # statsmodels puts the category's levels first; Julia keeps the formula's order.
    order = [0, 3, 4, 1, 2]
    return {
        "coef": model.params.iloc[order],
        "se": model.bse.iloc[order],
        "r2": model.rsquared,
        "rows": model.nobs,
    }


def fit_logistic(flowers, tolerance=None):
    """Newton's method runs to full precision, so it needs no tolerance."""
    model = smf.logit("is_virginica ~ sepal_length + petal_length", flowers).fit(disp=False)
    return {"coef": model.params, "se": model.bse, "deviance": -2 * model.llf}


def shape(values):
    return {
        "skewness": stats.skew(values),
        "mode": linreg.describe(values).mode,  # scipy's breaks ties another way
        "quantiles": np.quantile(values, [0.1, 0.5, 0.9]),
    }
