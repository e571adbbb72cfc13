import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure

import linreg

from samples import IRIS, X, Y


def drawn(model, *rows):
    return model.plot(*rows, ax=Figure().add_subplot())


def test_the_summary_says_when_r_squared_is_uncentred_and_rows_are_weighted():
    plain = linreg.lm(X, Y).summary(0.9)
    assert "90% lower" in plain
    assert "uncentred" not in plain
    assert "weighted" not in plain
    assert "uncentred" in linreg.lm(X, Y, intercept=False).summary()
    assert "13 rows; weighted by precisions" in linreg.lm(X, Y, weights=[2] * 13).summary()
    assert "26 rows; weighted by counts" in linreg.lm(X, Y, counts=[2] * 13).summary()


def test_names_stay_text():
    model = linreg.lm({"<b>$\x1b^$": X}, Y, degree=2)
    assert "&lt;b&gt;" in model._repr_html_()
    assert "<b>" not in model._repr_html_()
    assert "\x1b" not in model.summary()
    drawn(model, {"<b>$\x1b^$": X}, Y).figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("arguments", "degree"),
    [
        ((X, Y), 2),
        ((np.array([X], float).T, Y), 2),
        ((pd.DataFrame({"x": X}), Y), 2),
        (("y ~ x + I(x**2)", {"g": ["a"] * 13, "y": Y, "x": X}), 1),
        (("y ~ x + I(x**2)", pl.LazyFrame({"y": Y, "x": X})), 1),
    ],
)
def test_one_predictor_gives_its_curve(arguments, degree):
    rows = arguments[1:] if isinstance(arguments[0], str) else arguments
    ax = drawn(linreg.lm(*arguments, degree=degree), *rows)
    x, y = ax.lines[0].get_data()
    assert (x[0], x[-1], len(ax.figure.axes)) == (0, 12, 2)
    assert y == pytest.approx(3 * x**2 + 4 * x + 5)


def test_a_curve_over_dates_has_their_bands():
    data = {"day": np.datetime64("2024-01-01T06:00") + np.array(X, "m8[D]"), "y": Y}
    ax = drawn(linreg.lm("y ~ day", data, weights=[2] * 13), data)
    assert ax.lines[0].get_ydata()[[0, -1]] == pytest.approx([-61, 419])
    assert ax.get_legend().get_texts()[2].get_text() == "95% prediction band at weight 1"


@pytest.mark.parametrize("terms", ["sepal_length + sepal_width", "species", "C(third)", "1"])
def test_other_models_give_residuals_against_fitted_values(terms):
    iris = pd.read_csv(IRIS).assign(third=np.arange(150) % 3)
    model = linreg.lm(f"petal_width ~ {terms}", iris)
    ax = drawn(model, iris)
    assert ax.get_xlabel() == "fitted petal_width"
    expected = np.column_stack([model.predict(iris), model.residuals(iris)])
    assert np.array_equal(ax.collections[0].get_offsets(), expected)
