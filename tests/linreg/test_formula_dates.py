"""Dates in a formula's code: real dates where it asks for them, and day counts elsewhere."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import linreg

from commands import run

RNG = np.random.default_rng(0)
DATE = pd.Series(pd.date_range("2020-01-01", periods=80, freq="9D"))
DATA = pd.DataFrame({"date": DATE, "x": RNG.uniform(1, 9, 80), "y": RNG.normal(size=80)})
ONE_DAY, EPOCH = pd.Timedelta(days=1), pd.Timestamp("1970-01-01")
DAYS = (DATE - EPOCH) / ONE_DAY


def coefficients(model):
    return list(model.coef.values())


def month_of(dates):
    return pd.to_datetime(dates).dt.month


def is_weekend(dates):
    return dates.dt.day_of_week >= 5


def years(dates):
    return np.asarray(dates, float) / 365.25


ROW_BY_ROW = [
    ("C(pd.to_datetime(date).dt.month)", "C(v)", DATE.dt.month),
    ("C(date.dt.month)", "C(v)", DATE.dt.month),
    ("C(month_of(date))", "C(v)", DATE.dt.month),
    ("C(pd.DatetimeIndex(date).month)", "C(v)", DATE.dt.month),
    ("C([day.month for day in date])", "C(v)", DATE.dt.month),
    ("date.dt.day_name()", "v", DATE.dt.day_name()),
    ("C(date.dt.to_period('Q'))", "v", DATE.dt.to_period("Q").astype(str)),
    ("C(date.astype(str).str[:4])", "C(v)", DATE.dt.year),
    ("C(date.map(str).str[:4])", "C(v)", DATE.dt.year),
    ("C([str(day)[:4] for day in date])", "C(v)", DATE.dt.year),
    ("C([f'{day.year}Q{day.quarter}' for day in date])", "v", DATE.dt.to_period("Q").astype(str)),
    ("C([day.year > 2020 for day in date])", "C(v)", DATE.dt.year),
    ("C([date.year > 2020 for date in Q('date')])", "C(v)", DATE.dt.year),
    ("I([a * (day.year > 2020) for a, day in zip(x, date)])", "v", DATA.x * (DATE.dt.year > 2020)),
    ("C((date >= '2021-01-01').map(str))", "C(v)", DATE.dt.year),
    ("I(pd.to_datetime(date).dt.year)", "v", DATE.dt.year),
    ("I(date.dt.isocalendar().week)", "v", DATE.dt.isocalendar().week),
    ("I(date.dt.is_leap_year)", "v", DATE.dt.is_leap_year),
    ("is_weekend(date)", "v", is_weekend(DATE)),
    ("I(date >= '2021-01-01')", "v", DATE >= "2021-01-01"),
    ("I(date == '2020-01-10')", "v", DATE == "2020-01-10"),
    ("date.between('2020-06-01', '2021-01-01')", "v", DATE.between("2020-06-01", "2021-01-01")),
    ("I(month_of(date) * date)", "v", DATE.dt.month * DAYS),
    ("I(pd.to_datetime(date))", "v", DAYS),
    ("I(date.dt.date)", "v", DAYS),
    ("I(date - pd.Timestamp('2020-01-01'))", "v", DAYS - DAYS[0]),
    ("I((date - pd.Timestamp('2020-01-01')) / 365.25)", "v", (DAYS - DAYS[0]) / 365.25),
    ("sqrt(date - pd.Timestamp('2020-01-01'))", "sqrt(v)", DAYS - DAYS[0]),
    ("poly(date - pd.Timestamp('2020-01-01'), 2)", "poly(v, 2)", DAYS - DAYS[0]),
]


@pytest.mark.parametrize(("term", "plain", "values"), ROW_BY_ROW)
def test_code_gets_real_dates_and_keeps_their_gaps(term, plain, values):
    is_gap = DATA.index % 13 == 5
    data = DATA.assign(date=DATE.mask(is_gap))
    model = linreg.lm(f"y ~ x + {term}", data)
    expected = linreg.lm(f"y ~ x + {plain}", DATA.assign(v=values)[~is_gap])
    assert (coefficients(model), model.n_dropped) == (coefficients(expected), is_gap.sum())
    fitted = data.y - model.residuals(data)
    for rows in (slice(3, 9), slice(4, 5), slice(5, 6)):
        np.testing.assert_allclose(model.predict(data[rows]), fitted[rows], rtol=1e-9)


def test_days_since_the_first_date_are_fitted_but_depend_on_other_rows():
    model = linreg.lm("y ~ I((date - date.min()).dt.days)", DATA)
    assert coefficients(model) == coefficients(linreg.lm(DAYS - DAYS[0], DATA.y))
    with pytest.raises(linreg.DataError, match="depends on other rows"):
        model.predict(DATA[:1])


TIMES = DATE + pd.to_timedelta(RNG.integers(0, 86_400, 80), unit="s")


@pytest.mark.parametrize("dates", [DATE, TIMES], ids=["days", "times"])
@pytest.mark.parametrize(
    ("term", "can_predict"),
    [
        ("poly(date, 2)", True),
        ("center(date)", True),
        ("scale(date):x", True),
        ("bs(date, df=4)", True),
        ("I(date / 365.25)", True),
        ("I(date - 18262)", True),
        ("I(date > 18500)", True),
        ("C(date // 365)", True),
        ("log(date)", True),
        ("date.astype(int)", True),
        ("date.round()", True),
        ("np.round(date.clip(0), -1)", True),
        ("years(date)", True),
        ("np.digitize(date, [18500])", True),
        ("np.interp(date, [18300, 18800], [0, 1])", True),
        ("I(x * date.isin([18262]) + date)", True),
        ("I([day / 7 for day in date])", True),
        ("C(pd.to_datetime(date, unit='D').dt.month)", True),
        ("I(date - date.mean())", False),
        ("I((date - date.min()) / 365.25)", False),
        ("poly(date - date.min(), 2)", False),
        ("date.rolling(3).mean()", False),
    ],
)
def test_code_for_day_counts_has_the_bits_that_it_has_on_numbers(term, can_predict, dates):
    data = DATA.assign(date=dates)
    counted = DATA.assign(date=(dates - EPOCH) / ONE_DAY)
    model, expected = (linreg.lm(f"y ~ {term}", rows) for rows in (data, counted))
    assert model.as_dict() == expected.as_dict()
    rows = slice(4, 9) if can_predict else slice(None)
    for new in (data, counted):
        np.testing.assert_array_equal(model.predict(new[rows]), expected.predict(counted[rows]))


def test_a_date_that_only_new_rows_hold_is_still_compared_as_a_date():
    model = linreg.lm("y ~ I(x * (date != '2030-01-01'))", DATA)
    new = {"x": 5, "date": np.datetime64("2030-01-01")}
    assert model.predict(new) == pytest.approx(model.coef["Intercept"])


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pa.table, lambda d: d.to_dict("list")]
)
def test_dates_keep_the_time_zone_that_they_were_fitted_in(frame):
    local = TIMES.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    model = pickle.loads(
        pickle.dumps(linreg.lm("y ~ I(date.dt.hour)", frame(DATA.assign(date=local))))
    )
    expected = linreg.lm(local.dt.hour, DATA.y)
    assert coefficients(model) == coefficients(expected)
    assert (
        model.predict({"date": TIMES[:3]}).tolist() == expected.predict(local.dt.hour[:3]).tolist()
    )


@pytest.mark.parametrize(
    ("dates", "part", "values"),
    [
        (np.datetime64("2024-01-01", "ns") + np.arange(80), "nanosecond", np.arange(80)),
        (np.datetime64("1500") + 9 * np.arange(80), "year", 1500 + 9 * np.arange(80)),
    ],
)
def test_code_gets_the_finest_and_the_oldest_dates_as_they_are(dates, part, values):
    model = linreg.lm(f"y ~ I(date.dt.{part})", {"date": dates, "y": DATA.y})
    assert coefficients(model) == coefficients(linreg.lm(values, DATA.y))


def test_a_slip_in_code_for_dates_is_reported_as_it_fails_on_dates():
    with pytest.raises(linreg.DataError, match="no attribute 'mnth'"):
        linreg.lm("y ~ I(date.dt.mnth)", DATA)


@pytest.mark.parametrize("dates", [DATE, TIMES], ids=["days", "times"])
@pytest.mark.parametrize("term", ["C(date.dt.month)", "I(date >= '2021-01-01')", "poly(date, 2)"])
def test_the_command_gives_code_a_files_dates(write, tmp_path, term, dates):
    data, formula = DATA.assign(date=dates), f"y ~ {term}"
    options = ["--predict", "2021-03-05", "--plot", tmp_path / "out.svg", "--json"]
    done = run("linreg", "fit", write(data.to_csv(index=False)), "--formula", formula, *options)
    model = linreg.lm(formula, data)
    assert done.json["coef"] == model.coef
    expected = model.predict({"date": np.datetime64("2021-03-05")})
    assert done.json["predictions"][0]["predicted"] == expected
