"""The figures that others printed: the article, R, PSPP, StatsBase.jl and NIST."""

import json
import math

import pytest

import linreg

from commands import run
from samples import ARTICLE, CASES, IRIS, ROOT, Y

PUBLISHED = json.loads((ROOT / "tests/support/published.json").read_text())
R_ARTICLE, R_IRIS = PUBLISHED["R 4.2.2, lm and predict, 95%"].values()


def to_digits(text, digits):
    return pytest.approx(float(text), rel=10.0**-digits, abs=0)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["fit"], "manual"),
        (["fit", "--variant", "manual"], "manual"),
        (["fit", "--variant", "scipy"], "built-in"),
        (["fit", "--variant", "unicode"], "unicode"),
        (["describe"], "additional"),
    ],
)
def test_prints_the_articles_bytes(arguments, printed):
    expected = (ROOT / f"fixtures/article/{printed}.txt").read_bytes()
    assert run("linreg", *arguments, ARTICLE, "--article").out.encode() == expected


@pytest.mark.parametrize("command", ["fit", "describe"])
def test_never_prints_minus_zero(write, command):
    printed = run(
        "linreg", command, write("x,y\n-.001,-.001\n0.1,-.002\n0.7,-.004\n"), "--article"
    ).out
    assert " 0.00" in printed
    assert "-0.00" not in printed


@pytest.mark.parametrize("variant", linreg.VARIANTS)
@pytest.mark.parametrize(
    ("columns", "r"), [((ARTICLE,), R_ARTICLE), ((IRIS, "petal_length", "petal_width"), R_IRIS)]
)
def test_agrees_with_r(variant, columns, r):
    fit = linreg.fit_file(*columns, variant=variant)
    for name, bounds in fit.confint()._asdict().items():
        ours = [getattr(fit, name + suffix) for suffix in ("", "_se", "_t", "_p")]
        assert [*ours, *bounds] == [to_digits(text, 11) for text in r[name].values()]
    ours = [fit.n, math.sqrt(fit.mse), fit.r, fit.r_squared, fit.adj_r_squared, fit.ssr, fit.mse]
    names = ["n", "sigma", "r", "r_squared", "adj_r_squared", "ss_residual", "mse"]
    assert ours == [to_digits(r[name], 13) for name in names]
    for x, expected in r["predict"].items():
        for kind in ("confidence", "prediction"):
            names = ["fit", f"{kind}95_lower", f"{kind}95_upper"]
            assert list(fit.predict(float(x), kind)) == [
                to_digits(expected[name], 11) for name in names
            ]


@pytest.mark.parametrize("variant", linreg.VARIANTS)
def test_agrees_with_nist_on_norris(variant):
    certified = {
        "slope": 1.00211681802045,
        "intercept": -0.262323073774029,
        "slope_se": 0.429796848199937e-3,
        "intercept_se": 0.232818234301152,
        "r_squared": 0.999993745883712,
        "ssr": 26.6173985294224,
        "mse": 0.782864662630069,
    }
    fit = linreg.fit_file(CASES / "norris.csv", variant=variant)
    for name, value in certified.items():
        # The intercept is 420 - 420.3, which costs the mirrors three digits.
        digits = 12 if name == "intercept" and variant != "precise" else 13
        assert getattr(fit, name) == to_digits(value, digits), name


def test_gives_both_conventions_of_skewness_and_kurtosis():
    ours, pspp, julia = (
        linreg.describe(Y),
        PUBLISHED["PSPP 1.6.2, the article's y"],
        PUBLISHED["StatsBase.jl 0.34.12"],
    )
    for name in ("skewness", "kurtosis"):
        assert getattr(ours, name) == to_digits(julia[f"{name} of the article's y"], 14)
        assert getattr(ours, f"adjusted_{name}") == to_digits(pspp[name], 14)
    assert linreg.describe([2, 3, 3, 1, 1, 2]).mode == float(julia["mode of 2,3,3,1,1,2"])
