"""Files, and whole processes."""

import os

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import linreg
from parity.julia import installation

from commands import python
from samples import ARTICLE

PLAIN_JULIACALL = """
from juliacall import Main
Main.seval("using GLM")
print(Main.seval("coef(lm(@formula(y ~ x), (x=0.0:12, y=[3x^2 + 4x + 5 for x in 0.0:12])))"))
"""
PLAIN_SCIPY = f"""
import pandas, scipy.stats
data = pandas.read_csv({str(ARTICLE)!r})
print(scipy.stats.linregress(data.x, data.y))
"""


@pytest.mark.parametrize("name", ["pandas.read_csv", "linreg.fit_file"])
@pytest.mark.parametrize("decimals", [2, 17])
@pytest.mark.parametrize("rows", [100, 1000])
def test_small_file(benchmark, tmp_path, rows, decimals, name):
    path, rng = tmp_path / "data.csv", np.random.default_rng(rows)
    x = rng.normal(50, 10, rows)
    table = pd.DataFrame({"x": x, "y": 3 * x + rng.normal(size=rows)}).round(decimals)
    table.to_csv(path, index=False)
    assert linreg.fit_file(path) == linreg.fit(table.x, table.y)
    benchmark.group = f"a CSV of {rows:,} rows, with up to {decimals} decimals"
    benchmark.extra_info["name"] = name
    benchmark(pd.read_csv if name == "pandas.read_csv" else linreg.fit_file, path)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("large") / "data.csv", np.random.default_rng(0)
    x = rng.normal(50, 10, 10**7)
    y = 3 * x + rng.normal(size=len(x))
    pl.DataFrame({"x": x, "y": y}).write_csv(path)
    yield path, linreg.fit(x, y).slope
    path.unlink()


@pytest.mark.parametrize("name", ["DuckDB", "linreg.fit_file", "polars"])
def test_large_file(benchmark, large, name):
    path, slope = large
    work = {
        "DuckDB": lambda: duckdb.read_csv(path).aggregate("regr_slope(y, x)").fetchall()[0][0],
        "linreg.fit_file": lambda: linreg.fit_file(path).slope,
        "polars": lambda: pl.scan_csv(path).select(pl.cov("x", "y") / pl.var("x")).collect().item(),
    }[name]
    assert work() == pytest.approx(slope, rel=1e-9)
    benchmark.group, benchmark.extra_info["name"] = "a CSV of 10,000,000 rows", name
    benchmark(work)


@pytest.mark.parametrize(
    ("group", "name", "arguments"),
    [
        ("a fit, whole process", "pandas and scipy.stats", ["-c", PLAIN_SCIPY]),
        ("a fit, whole process", "linreg fit", ["-m", "linreg", "fit", ARTICLE]),
        ("GLM.jl, whole process", "one fit through juliacall", ["-c", PLAIN_JULIACALL]),
        ("GLM.jl, whole process", "parity check --live", ["-m", "parity", "check", "--live"]),
        ("GLM.jl, whole process", "parity check", ["-m", "parity", "check"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_whole_process(benchmark, group, name, arguments):
    if (
        "GLM" in group
        and installation.EXE not in os.environ
        and python("-m", "parity", "check", "--live").code == 2
    ):
        pytest.skip("GLM.jl is not installed")
    assert python(*arguments).code == 0
    benchmark.group, benchmark.extra_info["name"] = group, name
    benchmark(python, *arguments)
