"""Linear models. Each contender prepares its input, untimed, and gives the coefficients."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression

import linreg


@cache
def data(rows, predictors):
    rng = np.random.default_rng(predictors)
    x = rng.normal(5, 2, (rows, predictors))
    return x, 7 + x @ rng.normal(size=predictors) + rng.normal(size=rows)


def ours(x, y):
    return lambda: list(linreg.lm(x, y).coef.values())


def polars_report(x, y):
    frame = pl.DataFrame(x)
    report, frame = (
        polars_ds.lin_reg_report(*frame.columns, target="y", add_bias=True),
        frame.with_columns(y=y),
    )
    return lambda: np.roll(frame.select(report).to_series().struct.field("beta"), 1)


def scikit_learn(x, y):
    def work():
        fit = LinearRegression().fit(x, y)
        return [fit.intercept_, *fit.coef_]

    return work


def lstsq(x, y):
    design = sm.add_constant(x)
    return lambda: np.linalg.lstsq(design, y, rcond=None)[0]


def statsmodels(x, y):
    design = sm.add_constant(x)

    def work():
        fit = sm.OLS(y, design).fit()
        return fit.bse, fit.params

    return lambda: work()[1]


CONTENDERS = {
    "linreg.lm": ours,
    "polars-ds": polars_report,
    "scikit-learn": scikit_learn,
    "numpy.linalg.lstsq": lstsq,
    "statsmodels": statsmodels,
}


@pytest.mark.parametrize("name", CONTENDERS)
@pytest.mark.parametrize(("rows", "predictors"), [(10**6, 3), (10**6, 10), (10**5, 50)])
def test_matrix(benchmark, rows, predictors, name):
    work = CONTENDERS[name](*data(rows, predictors))
    np.testing.assert_allclose(work(), ours(*data(rows, predictors))(), rtol=1e-7)
    benchmark.group, benchmark.extra_info["name"] = f"{rows:,} × {predictors}", name
    benchmark(work)


@pytest.mark.parametrize("name", ["linreg.lm", "statsmodels"])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("rows", [100, 10**4, 10**6])
def test_formula(benchmark, rows, weights, name):
    x, y = data(rows, 3)
    groups = np.array(list("abcd"))[np.arange(rows) % 4]
    table = pd.DataFrame({"y": y, "a": x[:, 0], "b": x[:, 1], "w": x[:, 2] ** 2, "g": groups})
    formula, weighting = "y ~ a * b + g", table[weights] if weights else 1.0
    work = {
        "linreg.lm": lambda: linreg.lm(formula, table, weights=weights).se["a"],
        "statsmodels": lambda: smf.wls(formula, table, weights=weighting).fit().bse["a"],
    }
    assert work["linreg.lm"]() == pytest.approx(work["statsmodels"](), rel=1e-7)
    benchmark.group = f"a {'weighted ' * bool(weights)}formula on {rows:,} rows"
    benchmark.extra_info["name"] = name
    benchmark(work[name])


@pytest.mark.parametrize("name", ["linreg.lm", "statsmodels"])
def test_intervals_of_an_interaction(benchmark, name):
    # Far from zero, an interaction leaves many rows too ill-conditioned for float64.
    x, y = data(10**5, 3)
    groups = np.array(list("abcd"))[np.arange(len(y)) % 4]
    table, formula = pd.DataFrame({"y": y, "a": 5 * x[:, 0] + 25, "g": groups}), "y ~ a * g"
    model, theirs = linreg.lm(formula, table), smf.ols(formula, table).fit()
    work = {
        "linreg.lm": lambda: model.predict(table, "prediction").upper,
        "statsmodels": lambda: theirs.get_prediction(table).conf_int(obs=True)[:, 1],
    }
    np.testing.assert_allclose(work["linreg.lm"](), work["statsmodels"](), atol=1e-8)
    benchmark.group, benchmark.extra_info["name"] = "100,000 intervals of an interaction", name
    benchmark(work[name])
