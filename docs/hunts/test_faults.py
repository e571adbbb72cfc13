"""Distributions.jl and SpecialFunctions.jl against scipy, settled by mpmath.

Each expected failure is a fault of one library. `pytest --runxfail` shows it.
"""

import mpmath
import pytest
from hypothesis import strategies as st
from scipy import special, stats

from parity import Differs


def cauchy_quantile(p):
    return -mpmath.cot(mpmath.pi * p)


def rice_logpdf(ν, σ, x):
    ν, σ, x = map(mpmath.mpf, (ν, σ, x))
    return mpmath.log(x / σ**2 * mpmath.besseli(0, x * ν / σ**2)) - (x**2 + ν**2) / (2 * σ**2)


def test_besselk(julia_parity):
    orders, places = st.floats(0.01, 50), st.floats(0.001, 600)
    julia_parity.hunt(
        "SpecialFunctions:besselk", special.kv, orders, places, examples=30, oracle=mpmath.besselk
    )


@pytest.mark.xfail(reason="Julia's quantile is -Inf in the far tail")
def test_t_quantile(julia_parity):
    julia_parity.hunt(
        "Distributions:p -> quantile(TDist(1), p)",
        lambda p: stats.t(1).ppf(p),
        st.floats(1e-9, 1e-6),
        examples=30,
        oracle=cauchy_quantile,
    )


def test_scipys_t_quantile_is_right_where_julias_is_not(julia_parity):
    julia_parity.check(
        "Distributions:p -> quantile(TDist(1), p)",
        stats.t(1).ppf,
        1e-9,
        oracle=cauchy_quantile,
        fields={"result": Differs("Julia gives -Inf")},
    )


@pytest.mark.xfail(reason="Julia's density is off in the tail")
def test_rice_logpdf(julia_parity):
    julia_parity.hunt(
        "Distributions:(ν, σ, x) -> logpdf(Rician(ν, σ), x)",
        lambda ν, σ, x: stats.rice(ν / σ, scale=σ).logpdf(x),
        st.floats(0.5, 3),
        st.floats(0.15, 1),
        st.floats(0.1, 4),
        examples=30,
        oracle=rice_logpdf,
    )


@pytest.mark.xfail(reason="scipy takes the logarithm of a cdf that has underflowed")
def test_gamma_logcdf(julia_parity):
    julia_parity.hunt(
        "Distributions:(a, x) -> logcdf(Gamma(a), x)",
        lambda a, x: stats.gamma(a).logcdf(x),
        st.floats(200, 300),
        st.floats(1, 50),
        examples=30,
        oracle=lambda a, x: mpmath.log(mpmath.gammainc(a, 0, x, regularized=True)),
    )


@pytest.mark.xfail(reason="scipy loses digits beside a zero")
def test_zeta(julia_parity):
    julia_parity.hunt(
        "SpecialFunctions:zeta",
        lambda s: special.zeta(s),
        st.floats(-2, -1.9999999),
        examples=30,
        oracle=mpmath.zeta,
    )
