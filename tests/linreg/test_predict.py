import datetime
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

import linreg

from samples import X, Y

FIT = linreg.fit(X, Y)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.999])
def test_agrees_with_statsmodels_at_any_level(level):
    new_x = np.array([-3, 6.5, 40])
    theirs = sm.OLS(Y, sm.add_constant(X)).fit().get_prediction(sm.add_constant(new_x))
    for kind in ("confidence", "prediction"):
        ours = FIT.predict(new_x, kind, level)
        expected = theirs.conf_int(obs=kind == "prediction", alpha=1 - level)
        np.testing.assert_allclose(np.column_stack([ours.lower, ours.upper]), expected, rtol=1e-9)


def test_keeps_its_digits_on_timestamps():
    steps, y = [0, 1, 3], [1.0, 2.5, 3.0]
    far, near = linreg.fit([1.7e12 + step for step in steps], y), linreg.fit(steps, y)
    assert Fraction(far.x_mean) != Fraction(1.7e12) + Fraction(4, 3)
    assert far.predict(1.7e12 + 5, "prediction") == pytest.approx(
        near.predict(5, "prediction"), rel=1e-14
    )


def test_a_number_gives_a_number_and_missing_stays_in_place():
    assert FIT.predict(15) == 539
    assert isinstance(FIT.predict(15, "confidence").lower, float)
    np.testing.assert_array_equal(FIT.predict([0, None]), [-61, np.nan])
    np.testing.assert_array_equal(FIT.residuals([0, 1, None], [5, None, 1]), [66, np.nan, np.nan])
    assert (FIT.residuals(X, Y) ** 2).sum() == FIT.ssr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((1, "band"), "interval must be"),
        ((1, "confidence", 95), "level must be"),
        (("one",), "text"),
        ((datetime.date(2020, 1, 1),), "made on numbers"),
    ],
)
def test_names_the_cause_of_a_bad_call(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        FIT.predict(*arguments)


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_refuses_a_slope_that_float64_cannot_hold(scale):
    with pytest.raises(linreg.DataError, match="rescale"):
        linreg.fit(X / scale, Y * scale).predict(1 / scale)
