"""What every variant must do."""

import dataclasses
import datetime
import math
import pickle
import re
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import linreg
from parity.suite.cases import Case
from parity.suite.subjects import our_variants

from samples import ROOT, X, Y, extreme, ordinary


@pytest.fixture(params=linreg.VARIANTS)
def fit(request):
    return lambda *args, **kwargs: linreg.fit(*args, variant=request.param, **kwargs)


@pytest.mark.parametrize("dataset", [ordinary, extreme])
def test_is_right_or_refuses_extreme_squares(dataset):
    # Not by `parity check --data`, which excuses neither conditioning nor range in a user's data.
    for seed in range(60):
        case = Case("", *dataset(seed))
        for variant in our_variants():
            assert not variant.run(case).failures, (variant.name, seed)


@pytest.mark.parametrize(
    "holder",
    [
        list,
        iter,
        lambda v: v.astype(np.float32),
        lambda v: v.astype(np.int16),
        lambda v: v.astype(">f8"),
        lambda v: np.repeat(v, 2)[::2],
        lambda v: [Decimal(value) for value in v],
        lambda v: pd.Series(v, index=X[::-1], dtype="Int64"),
        pl.Series,
        pa.array,
    ],
)
def test_takes_any_holder_of_numbers(fit, holder):
    assert fit(holder(X), holder(Y)) == fit(X, Y)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_takes_columns_by_name(fit, frame):
    data = frame({"Week day": [*X, None], "sales": [*Y, 1.0]})
    found = fit("week_day", "sales", data=data)
    assert (found.slope, found.n_dropped) == (fit(X, Y).slope, 1)
    assert "sales = -61 + 40 * Week day" in found.summary()
    with pytest.raises(linreg.DataError, match="Did you mean 'sales'"):
        fit("Week day", "sale", data=data)


@pytest.mark.parametrize(
    "y",
    [
        [*Y, math.nan],
        [*Y, None],
        [*Y, pd.NA],
        np.ma.array([*Y, 7], mask=[False] * 13 + [True]),
        pd.array([*Y, None], "Float64"),
    ],
)
def test_drops_a_missing_row_whole(fit, y):
    found = fit([*X, 1e6], y)
    assert found == dataclasses.replace(fit(X, Y), n_dropped=1)
    assert "1 dropped" in found.summary()


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([], [], "at least 2 rows"),
        ([1, 2], [1, None], "after dropping 1"),
        ([0.1, 0.1, 0.1], [1, 2, 3], "x is constant"),
        ([1, 2, 3], [1, 2], "unequal lengths: 3 and 2"),
        ([1, 2, math.inf], [1, 2, 3], "x holds an infinity at index 2"),
        ([*range(5000), math.nan], [*range(5000), -math.inf], "y holds an infinity at index 5000"),
        ([1, "2", 3], [1, 2, 3], "text at index 1"),
        ("a", "b", "data="),
        ([[1, 2], [3, 4]], [1, 2], "one-dimensional"),
        ([[1, 2], [3]], [1, 2], "one-dimensional"),
        ([1j, 2, 3], [1, 2, 3], "not real numbers"),
        ([10**400, 2, 3], [1, 2, 3], "too large"),
        ([1, 2], pd.to_datetime(["2020-01-01", "2020-01-02"]), "only as x"),
    ],
)
def test_names_the_cause_of_bad_data(fit, x, y, cause):
    with pytest.raises(linreg.DataError, match=cause):
        fit(x, y)


def test_two_rows_give_the_line_alone(fit):
    found = fit([1.1, 2.7], [0.3, 4.1])
    assert found.slope == pytest.approx(2.375, rel=1e-14)
    undefined = [
        found.mse,
        found.slope_se,
        found.intercept_t,
        found.slope_p,
        *found.confint().slope,
    ]
    assert np.isnan(undefined).all()


def test_constant_y_is_exactly_flat(fit):
    found = fit([1, 2, 4], [0.1, 0.1, 0.1])
    assert (found.slope, found.ssr, found.intercept, found.intercept_p) == (0, 0, 0.1, 0)
    assert np.isnan([found.r, found.r_squared, found.slope_t, found.slope_p]).all()


def test_a_perfect_fit_has_an_infinite_t(fit):
    found = fit([1, 2, 3], [-2, -4, -6])
    assert (found.ssr, found.slope_se, found.slope_t, found.slope_p) == (0, 0, -math.inf, 0)
    assert np.isnan([found.intercept_t, found.intercept_p]).all()


@pytest.mark.parametrize(
    "dates",
    [
        [datetime.date(2024, 1, day) for day in (1, 2, 4)],
        np.array(["2024-01-01", "2024-01-02", "2024-01-04"], "datetime64[ns]"),
        pl.Series([datetime.date(2024, 1, day) for day in (1, 2, 4)]),
        pd.Series(pd.to_datetime([f"2024-01-0{day} 01:00+01:00" for day in (1, 2, 4)])),
    ],
)
def test_dates_are_days_since_1970(fit, dates):
    found = fit(dates, [1, 3, 6])
    assert found == fit([19723, 19724, 19726], [1, 3, 6])
    assert "per day" in found.summary()
    assert found.predict(datetime.date(2024, 1, 3)) == found.predict(19725)


def test_a_fit_is_frozen_and_holds_no_rows(fit):
    found = fit(np.arange(900.0), np.arange(900.0) ** 2)
    assert pickle.loads(pickle.dumps(found)) == found
    assert len(pickle.dumps(found)) < 1500
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.slope = 0


def test_no_two_unicode_spellings_are_one_name():
    source = (ROOT / "linreg/line/variants/unicode.py").read_text("utf-8")
    code = re.sub('(?s)""".*?"""', "", source)
    spellings = {word for word in re.split(r"[^\w\u0300-\u036f]+", code) if word.isidentifier()}
    folded = {}
    for word in spellings:
        folded.setdefault(unicodedata.normalize("NFKC", word), set()).add(word)
    assert {"x̄", "xᵢ", "ŷᵢ", "ϵᵢ", "Σx"} <= spellings
    assert [words for words in folded.values() if len(words) > 1] == []


def test_a_slope_of_zero_predicts_though_r_is_noise():
    flat = dataclasses.replace(
        linreg.fit([-1, 0, 1], [1, 4, 1], variant="scipy"), slope=0.0, r=3e-18
    )
    assert flat.predict(5) == 2


@pytest.mark.parametrize(("x", "y"), [([1, 2, 3], [2, 4, 6]), ([1, 2], [3, 7]), (X, [5] * 13)])
def test_a_result_with_undefined_quantities_equals_itself(fit, x, y):
    for make in (fit, linreg.lm, lambda x, y: linreg.describe(y)):
        first, second = make(x, y), pickle.loads(pickle.dumps(make(x, y)))
        assert first == first == second
        assert hash(first) == hash(second)
        assert first != make(x, np.add(y, 1))
