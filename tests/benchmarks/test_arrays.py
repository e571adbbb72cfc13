"""Fits in memory. Each answer is checked before it is timed."""

import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import linreg
from parity.compare.numbers import shared_digits
from parity.errors import JuliaUnavailableError
from parity.julia import hosts
from parity.julia.session import Julia
from parity.suite.cases import stored_lines

from peers import CONTENDERS, QUANTITIES, linregress, read

SIZES = [13, 100, 1000, 10**4, 10**5, 10**6, 10**7]
TIMED = Path(__file__).with_name("timed.jl")


@cache
def data(rows):
    rng = np.random.default_rng(rows)
    x = rng.normal(50, 10, rows)
    return x, 3 * x + 7 + rng.normal(0, 5, rows)


def check_and_time(benchmark, group, name, prepare, rows):
    work = prepare(*data(rows))
    np.testing.assert_allclose(work(), read(linreg.fit(*data(rows))), rtol=1e-7)
    benchmark.group, benchmark.extra_info["name"] = group, name
    benchmark(work)
    if rows == SIZES[0]:
        benchmark.extra_info["digits"] = {
            case.name: digits(prepare, case) for case in stored_lines(HARD)
        }


HARD = ["iris", "norris", "years", "unix-seconds", "tight"]


def digits(prepare, case):
    exact = [case.truth.exact[name].nearest for name in QUANTITIES]
    with np.errstate(all="ignore"):
        return shared_digits(exact, prepare(case.x, case.y)())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CONTENDERS)
@pytest.mark.parametrize("rows", SIZES)
def test_fit(benchmark, rows, name):
    check_and_time(benchmark, f"{rows:,} rows", name, CONTENDERS[name], rows)


class JuliaClock:
    """Stands still while a call is on its way to Julia and back."""

    travel = 0.0

    @classmethod
    def now(cls):
        return time.perf_counter() - cls.travel


@pytest.fixture(scope="module")
def julia():
    with Julia(hosts.juliacall) as session:
        try:
            session.call(TIMED, "keep", (0, 0))
        except JuliaUnavailableError as error:
            pytest.skip(f"GLM.jl is not timed: {error}")
        yield session


@pytest.mark.benchmark(timer=JuliaClock.now, calibration_precision=1, max_time=0.3)
@pytest.mark.parametrize("rows", SIZES)
def test_glm(benchmark, julia, rows):
    def work():
        start = time.perf_counter()
        result = julia.call(TIMED, "timed").value
        JuliaClock.travel += time.perf_counter() - start - result["seconds"]
        return result["values"]

    def prepare(x, y):
        julia.call(TIMED, "keep", (x, y))
        return work

    check_and_time(benchmark, f"{rows:,} rows", "GLM.jl", prepare, rows)


@pytest.mark.parametrize("name", ["linreg precise", "numpy.polyfit", "polars"])
@pytest.mark.parametrize("rows", [13, 30, 100, 999])
def test_before_numba_is_loaded(benchmark, monkeypatch, rows, name):
    monkeypatch.delitem(sys.modules, "linreg.exact.line_sums.compiled", raising=False)
    check_and_time(benchmark, f"{rows} rows, before numba", name, CONTENDERS[name], rows)


KINDS = {
    "an offset of 1e9": lambda x, y: (x + 1e9, y),
    "R² of 0.999": lambda x, y: (x, 3 * x + 7 + (y - 3 * x - 7) * 0.19),
    "a perfect fit": lambda x, y: (x, 2 * x),
    "standardised columns": lambda *columns: [
        (each - each.mean()) / each.std() for each in columns
    ],
}


@pytest.mark.parametrize("name", ["linreg.fit", "exact sums alone", "polars"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", SIZES[-2:])
def test_kinds_of_data(benchmark, rows, kind, name):
    x, y = KINDS[kind](*data(rows))
    work = {
        "linreg.fit": CONTENDERS["linreg precise"](x, y),
        "exact sums alone": lambda: read(linreg.Moments(x, y).fit()),
        "polars": CONTENDERS["polars"](x, y),
    }[name]
    assert work()[0] == pytest.approx(linreg.fit(x, y).slope, rel=1e-7)
    benchmark.group, benchmark.extra_info["name"] = f"{rows:,} rows with {kind}", name
    benchmark(work)


AWKWARD = {
    "timestamps": lambda x, y: (1.7e9 + 60.0 * np.arange(len(x)), y),
    "integers": lambda x, y: (np.rint(x * 100).astype(int), np.rint(y).astype(int)),
    "missing rows": lambda x, y: (np.where(np.arange(len(x)) % 100, x, np.nan), y),
    "strided views": lambda x, y: tuple(np.column_stack([x, y]).T),
    "values from 1e-100 to 1e100": lambda x, y: (x * 10.0 ** (np.arange(len(x)) % 200 - 100), y),
}


@pytest.mark.parametrize("name", ["scipy.stats.linregress, clean", *AWKWARD])
def test_awkward_input(benchmark, name):
    x, y = AWKWARD.get(name, lambda *clean: clean)(*data(10**6))
    work = CONTENDERS["linreg precise"](x, y) if name in AWKWARD else linregress(x, y)
    assert work()[0] == pytest.approx(linreg.fit(x, y, variant="manual").slope, rel=1e-7, abs=0)
    benchmark.group, benchmark.extra_info["name"] = "1,000,000 awkward rows", name
    benchmark(work)


def pandas_describe(values):
    series = pd.Series(values)
    return series.describe(), series.mode(), series.kurt(), series.skew()


@pytest.mark.parametrize("name", ["pandas", "linreg"])
@pytest.mark.parametrize("kind", ["distinct", "rounded", "tied"])
def test_describe(benchmark, kind, name):
    x = data(10**7)[0]
    values = {"distinct": x, "rounded": x.round(1), "tied": np.tile(x[:100], 10**5)}[kind]
    assert linreg.describe(values).adjusted_skewness == pytest.approx(pd.Series(values).skew())
    benchmark.group, benchmark.extra_info["name"] = f"describe 10,000,000 {kind} values", name
    benchmark(pandas_describe if name == "pandas" else linreg.describe, values)


@pytest.mark.parametrize("name", ["statsmodels", "linreg"])
def test_predict(benchmark, name):
    (x, y), new_x = data(10**4), data(10**7)[0]
    ours, theirs, design = (
        linreg.fit(x, y),
        sm.OLS(y, sm.add_constant(x)).fit(),
        sm.add_constant(new_x),
    )
    work = {
        "linreg": lambda: ours.predict(new_x, "prediction").upper,
        "statsmodels": lambda: theirs.get_prediction(design).conf_int(obs=True)[:, 1],
    }
    np.testing.assert_allclose(work["linreg"](), work["statsmodels"](), rtol=1e-8)
    benchmark.group, benchmark.extra_info["name"] = "predict 10,000,000 intervals", name
    benchmark(work[name])
