"""Timestamps and long integers are fitted as they are, and not as float64 rounds them."""

import datetime
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg

Y = [1.0, 3.0, 2.0, 5.0, 4.0]
START = 1_700_000_000_000_000_000


def exact_line(x, y):
    x, y = ([Fraction(cell) for cell in values] for values in (x, y))
    x_mean, y_mean = sum(x) / len(x), sum(y) / len(y)
    sxx = sum((a - x_mean) ** 2 for a in x)
    slope = sum((a - x_mean) * b for a, b in zip(x, y, strict=True)) / sxx
    ssr = sum((b - y_mean - slope * (a - x_mean)) ** 2 for a, b in zip(x, y, strict=True))
    return float(slope), float(y_mean - slope * x_mean), float(sxx), float(ssr)


def line(fit):
    return fit.slope, fit.intercept, fit.sxx, fit.ssr


@pytest.mark.parametrize(
    "holder",
    [
        list,
        lambda v: np.ma.array([cell or 0 for cell in v], mask=[cell is None for cell in v]),
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pd.Series(v, dtype="int64[pyarrow]"),
        lambda v: pd.Series(pd.Categorical(pd.array(v, "Int64"))),
        lambda v: pl.Series(v, dtype=pl.UInt64),
        lambda v: pl.Series(v, dtype=pl.Int128),
        pa.array,
        lambda v: pa.chunked_array([pa.array(v).dictionary_encode()]),
    ],
)
def test_long_integers_keep_every_digit_beside_a_missing_one(holder):
    x = [START + 100 * step for step in range(5)]
    fit = linreg.fit(holder([*x, None]), [*Y, 9.0])
    assert (fit.slope, fit.n_dropped) == (0.008, 1)
    assert line(fit) == exact_line(x, Y)


@pytest.mark.parametrize(
    "holder",
    [
        np.array,
        list,
        pd.Series,
        lambda v: list(pd.Series(v)),
        lambda v: pd.Series(v).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        lambda v: pl.Series(v).dt.replace_time_zone("UTC"),
        pa.array,
    ],
)
@pytest.mark.parametrize("step", [1, 1_000, 10**9])
def test_timestamps_are_exact_to_the_nanosecond(holder, step):
    ticks = START + 1 + step * np.arange(5)
    fit = linreg.fit(holder(ticks.view("M8[ns]")), Y)
    assert line(fit) == exact_line([Fraction(int(cell), 86_400 * 10**9) for cell in ticks], Y)
    np.testing.assert_allclose(
        fit.predict(holder(ticks.view("M8[ns]"))), [1.4, 2.2, 3, 3.8, 4.6], rtol=1e-11
    )


@pytest.mark.parametrize("variant", linreg.VARIANTS)
@pytest.mark.parametrize(
    ("x", "slope"),
    [
        (np.datetime64("2024-01-01", "us") + np.arange(5), 0.8 * 86_400e6),
        (np.arange(5).astype("M8[ps]"), 0.8 * 86_400e12),
        ([datetime.datetime(9999, 1, 1, microsecond=n) for n in range(5)], 0.8 * 86_400e6),
        (START + 100 * np.arange(5), 0.008),
    ],
)
def test_every_variant_is_right_on_close_ticks(variant, x, slope):
    fit, precise = linreg.fit(x, Y, variant=variant), linreg.fit(x, Y)
    assert fit.slope == pytest.approx(slope, rel=1e-14)
    assert fit.as_dict() == pytest.approx(precise.as_dict(), rel=1e-12, abs=0)
    np.testing.assert_allclose(fit.residuals(x, Y), [-0.4, 0.8, -1, 1.2, -0.6], rtol=1e-10)


LONG = st.integers(-(2**63), 2**63 - 1) | st.integers(-(2**200), 2**200) | st.floats(-1e30, 1e30)


@given(st.lists(st.tuples(LONG, LONG), min_size=1, max_size=6), st.sampled_from([1, 40]))
def test_any_integers_give_the_nearest_doubles_whole_or_in_parts(rows, repeats):
    x, y = zip(*[(0, 1), (1, 5), *rows] * repeats, strict=True)
    fit = linreg.fit(x, y)
    assert line(fit) == exact_line(x, y)
    assert (linreg.Moments(x[:2], y[:2]) + linreg.Moments(x[2:], y[2:])).fit() == fit


@given(st.lists(st.integers(0, 2**64 - 1), max_size=5), st.booleans())
def test_arrays_of_64_bits_are_exact_to_their_ends(cells, is_signed):
    x = np.array([0, 2**63 - 1, 2**63, 2**64 - 1, *cells], np.uint64)
    x = x.view(np.int64) if is_signed else x
    assert line(linreg.fit(x, x[::-1])) == exact_line(x.tolist(), x[::-1].tolist())


def test_parts_with_different_units_of_time_add_up():
    x = np.datetime64("2024-01-01T00:00:01") + np.arange(5)
    parts = linreg.Moments(x[:2], Y[:2]) + linreg.Moments(x[2:].astype("M8[ns]"), Y[2:])
    assert parts.fit() == linreg.fit(x, Y)


def test_a_null_in_an_arrow_dictionary_is_missing():
    table = pa.table(pd.DataFrame({"x": pd.Categorical([0, 1, None, 3, 4]), "y": Y}))
    assert linreg.fit("x", "y", data=table) == linreg.fit([0, 1, None, 3, 4], Y)


def test_series_with_different_indexes_are_refused():
    frame = pd.DataFrame({"x": [0, None, 2, 3], "y": [1, 2, None, 5]})
    with pytest.raises(linreg.DataError, match="different indexes"):
        linreg.fit(frame.x.dropna(), frame.y.dropna())


def test_a_lazy_frame_is_collected():
    frame = pl.DataFrame({"x": range(5), "y": Y})
    assert linreg.fit("x", "y", data=frame.lazy()) == linreg.fit(range(5), Y)
    assert linreg.describe(frame.lazy()).equals(linreg.describe(frame))
    with pytest.raises(linreg.DataError, match="pass it as data="):
        linreg.fit(frame.lazy(), Y)


@pytest.mark.parametrize(
    ("values", "mean"),
    [
        ([1e16, 1, -1e16], 1 / 3),
        ([1e308, 1e308, 1, -1e308, -1e308], 0.2),
        ([2**60 + 1, -(2**60)], 0.5),
    ],
)
def test_a_mean_survives_cancellation(values, mean):
    assert linreg.describe(values).mean == mean


def test_long_integers_are_described_by_their_exact_spread():
    near, far = (linreg.describe([start + step for step in (0, 1, 5)]) for start in (0, START))
    assert (far.std, far.range, far.skewness) == (near.std, 5, near.skewness)
    assert far.median == float(START + 1)


def test_p_has_its_digits_with_one_degree_of_freedom():
    fit = linreg.fit([0, 1, 2], [0, 1, 2e-10])
    assert fit.slope_p == pytest.approx(1 - 2 / np.pi * fit.slope_t, rel=1e-15, abs=0)
