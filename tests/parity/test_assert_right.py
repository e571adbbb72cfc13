"""`parity.assert_right` on lines."""

import inspect
import math

import numpy as np
import pytest

import linreg
from parity import ParityError, assert_right

from algorithms import STABLE, complete, one_pass, two_pass, with_formula
from samples import X, Y

STEPS, NOISY = np.arange(5.0), np.array([1.0, 3, 2, 5, 4])


def giving(**values):
    return lambda x, y: values


def test_passes_a_stable_algorithm_and_fails_an_unstable_one():
    assert_right(two_pass, X + 1e9, Y)
    with pytest.raises(AssertionError, match="slope is wrong"):
        assert_right(one_pass, X + 1e9, Y)


@pytest.mark.parametrize("slope", [-12345, 0.802, math.nan, math.inf])
@pytest.mark.parametrize(("x_offset", "y_offset"), [(1e15, 0), (1e15, 1e15)])
def test_a_slope_far_off_fails_whatever_the_allowance(slope, x_offset, y_offset):
    with pytest.raises(AssertionError, match=r"(?s)slope is wrong.*conditioning"):
        assert_right(giving(slope=slope), STEPS + x_offset, NOISY + y_offset)


def test_a_slope_5_percent_off_fails_on_audio_timestamps():
    seconds = np.arange(480_000) / 48_000
    too_steep = with_formula(slope=lambda q: 1.05 * q["sxy"] / q["sxx"])
    with pytest.raises(AssertionError, match="slope is wrong"):
        assert_right(too_steep, 1.7e9 + seconds, 2 * seconds + np.arange(480_000) % 7 / 100)


def test_conditioning_is_not_blamed_for_a_plain_fault():
    with pytest.raises(AssertionError, match="x_mean is wrong") as failure:
        assert_right(giving(slope=0.9, x_mean=1), STEPS + 1e15, NOISY)
    assert "conditioning" not in str(failure.value)


@pytest.mark.parametrize(
    ("y", "wrong"),
    [
        ((STEPS - 2) ** 2, dict(slope=0.5)),
        (2 * STEPS, dict(ssr=1)),
        (2 * STEPS, dict(slope_p=0.9)),
        (2 * STEPS, dict(slope_t=-1e9)),
        (NOISY, dict(ssr=0)),
    ],
)
def test_an_offset_does_not_make_everything_zero(y, wrong):
    with pytest.raises(AssertionError, match="is wrong"):
        assert_right(giving(**wrong), STEPS + 1e15, y)


@pytest.mark.parametrize("function", STABLE.values(), ids=STABLE)
@pytest.mark.parametrize(
    "y", [0.1 * X + 0.3, 0.3 * X, 0.1 * X + 1e6, 0.1 * (X - 6) ** 2, 0 * X + 0.1, 0 * X]
)
def test_noise_around_a_zero_raises_no_alarm(function, y):
    assert_right(function, X / 10, y)


@pytest.mark.parametrize(
    ("function", "x", "y"),
    [
        (giving(slope=0.80001), STEPS + 1e15, NOISY),
        (giving(n=5, slope=0.80001), STEPS + 1e15, NOISY),
        (giving(slope_se=math.nan), [1, 2], [3, 5]),
    ],
)
def test_no_decided_value_is_no_pass(function, x, y):
    with pytest.raises(ParityError, match="nothing was decided"):
        assert_right(function, x, y)


def test_a_quantity_given_only_on_easy_data_fails():
    def shy(x, y):
        return two_pass(x, y) | ({"slope": None} if x.max() > 1e6 else {})

    with pytest.raises(AssertionError, match="slope is not given"):
        assert_right(shy, X + 1e9, Y)


def test_an_overflow_on_the_users_data_fails():
    assert_right(linreg.fit, X * 1e160, Y)
    with pytest.raises(AssertionError, match="slope is wrong"):
        assert_right(two_pass, X * 1e160, Y * 1e160)


def test_missing_values_may_spread_or_be_dropped_but_not_read_as_zero():
    x, y = [*X, 20], [*Y, None]
    assert_right(two_pass, x, y)
    assert_right(lambda x, y: two_pass(*complete(x, y)), x, y)
    with pytest.raises(AssertionError, match="slope is wrong"):
        assert_right(lambda x, y: two_pass(x, np.nan_to_num(y)), x, y)


def test_a_result_in_place_of_the_function_is_named():
    with pytest.raises(ParityError, match="takes a function, not a dict"):
        assert_right(two_pass(X, Y), X, Y)


def test_weights_need_a_model_and_a_function_that_takes_them():
    with pytest.raises(ParityError, match="takes weights only with model=True"):
        assert_right(two_pass, X, Y, weights=X + 1)
    with pytest.raises(ParityError, match="has no parameter counts"):
        assert_right(giving(coef=[1]), X[:, None], Y, model=True, counts=X + 1)


def test_help_documents_every_parameter():
    for name in inspect.signature(assert_right).parameters:
        assert f"\n    {name}: " in inspect.getdoc(assert_right)
