"""A far-off value made of nines is refused until the user says what it is."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import linreg

from commands import run

MONTHS = np.arange(30)
CO2 = np.where(MONTHS % 9 == 8, -99.99, 315.5 + MONTHS)


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def advice_in(message):
    """Return the options that a refusal gives for missing values, and those for data."""
    found = re.search(r"If that means missing, pass (.*)\. If it is data, pass (.*)", message)
    return map(shlex.split, found.groups())


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("variant", ["precise", "manual"])
def test_fit_file_refuses_a_code_until_it_is_called_missing_or_data(write, variant):
    path = write(table(x=MONTHS, y=CO2))
    with pytest.raises(linreg.DataError, match=r"'y' has -99\.99 in 3 rows"):
        linreg.fit_file(path, variant=variant)
    fit = linreg.fit_file(path, variant=variant, na="-99.99")
    assert (fit.slope, fit.n_dropped) == (pytest.approx(1), 3)
    kept = linreg.fit_file(path, variant=variant, not_na="-99.99")
    assert kept == linreg.fit(MONTHS, CO2, variant=variant)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    "options", [[], ["--degree", "2"], ["--formula", "y ~ x"], ["--variant", "scipy"]]
)
def test_the_commands_advice_works_both_ways(tmp_path, suffix, options):
    frame, path = pd.DataFrame({"x": MONTHS, "y": CO2}), tmp_path / f"co2.{suffix}"
    getattr(frame, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    refusal = run("linreg", "fit", path, *options)
    assert (refusal.code, refusal.out) == (2, "")
    fits = [run("linreg", "fit", path, *options, *say, "--json") for say in advice_in(refusal.err)]
    assert [fit.json["n"] for fit in fits] == [27, 30]


@pytest.mark.parametrize("code", [-99.99, 9.99e20])
def test_a_code_that_was_stored_as_float32_is_still_known(tmp_path, code):
    path = tmp_path / "co2.parquet"
    y = np.where(CO2 < 0, code, CO2).astype(np.float32)
    pd.DataFrame({"x": MONTHS, "y": y}).to_parquet(path)
    missing, data = advice_in(run("linreg", "fit", path).err)
    assert run("linreg", "fit", path, *missing, "--json").json["n"] == 27
    assert run("linreg", "fit", path, *data, "--json").json["n"] == 30


def test_describe_names_every_code_at_once(write):
    path = write(table(a=CO2, b=np.where(MONTHS < 2, 9999, MONTHS)))
    missing, data = advice_in(run("linreg", "describe", path).err)
    for options, counts in ((missing, [27, 28]), (data, [30, 30])):
        described = run("linreg", "describe", path, *options, "--json").json
        assert [column["count"] for column in described.values()] == counts


def test_the_advice_spares_a_column_in_which_the_code_is_data(write):
    path = write(table(**{"x": np.arange(90, 120), "no. of kids": [99, 98, *MONTHS[2:] % 5]}))
    missing, _ = advice_in(run("linreg", "fit", path).err)
    assert missing == ["--na", "no. of kids=99", "--na", "no. of kids=98"]
    assert run("linreg", "fit", path, *missing, "--json").json["n"] == 28
    assert linreg.fit_file(path, na=["2=99", "2=98"]).n == 28


def test_a_code_is_found_among_decimal_commas(write):
    path = write(table(x=MONTHS, y=CO2).replace(",", ";").replace(".", ","))
    fits = [
        run("linreg", "fit", path, *options, "--json")
        for options in advice_in(run("linreg", "fit", path).err)
    ]
    assert [fit.json["n"] for fit in fits] == [27, 30]


@pytest.mark.parametrize(
    "x",
    [
        [0, 0, 1, 1],
        [0, 0, 1, 10, 100, 100],
        [0, 0, 0, 315, 316, 317],
        [-500, -500, 1, 2, 3],
        [0, 1, 0, 9],
        [43, 99],
        [60, 80, 99, 99],
        [-120, -99, -99, 5, 40],
        [4.99, 9.99, 9.99, 2.49],
    ],
    ids=str,
)
def test_other_values_are_fitted_without_a_word(write, x):
    done = run("linreg", "fit", write(table(x=x, y=np.arange(len(x)) % 3)))
    assert (done.code, done.err) == (0, "")
    assert "--na" not in done.out


@pytest.mark.usefixtures("either_way")
@seed(17)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    values=st.lists(st.integers(1, 40), min_size=4, max_size=12),
    code=st.sampled_from([-9.99, -99, -999.9, -9999, 99, 99.99, 999, 9999.9, -9.99e8, 9.99e20]),
    copies=st.integers(1, 4),
    shuffler=st.randoms(),
)
def test_a_code_is_found_wherever_it_stands(write, values, code, copies, shuffler):
    y = [*values, *[code] * copies]
    shuffler.shuffle(y)
    x = 2000 + np.arange(len(y))
    path = write(table(x=x, y=y))
    with pytest.raises(linreg.DataError, match=f" in {copies} row"):
        linreg.fit_file(path)
    assert linreg.fit_file(path, na=str(code)).n == len(values)
    assert linreg.fit_file(path, not_na=str(code)) == linreg.fit(x, y)
