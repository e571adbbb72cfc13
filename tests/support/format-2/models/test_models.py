"""A check for each form that a recording of format 2 can hold only with Julia packages."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

FIT = "GLM:d -> lm(@formula(y ~ x + g), d)"


def table(rows):
    index = np.arange(rows)
    groups = pd.Categorical(np.array(["u", "v", "w"])[index % 3], ["w", "u", "v"])
    return pd.DataFrame({"x": index / 7, "y": index * index % 11 + index / 3, "g": groups})


def fit(data):
    return smf.ols("y ~ x + g", data).fit()


def test_categorical(julia_parity):
    julia_parity.check("Base:identity", lambda x: x, table(5).g)


def test_zlib(julia_parity):
    julia_parity.check(FIT, fit, table(20))


def test_columns(julia_parity):
    julia_parity.check(FIT, fit, table(1000))


def test_columns_beside_gaps(julia_parity):
    data = table(1000)
    data.loc[[3, 500], "x"] = np.nan
    julia_parity.check(FIT, fit, data)
