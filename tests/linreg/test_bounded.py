"""The quick sums give the bits of the exact ones, or say that they can't."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import linreg
from linreg.data.converting import as_pair
from linreg.exact.balls import UndecidedError, nearest, nearest_root
from linreg.exact.line_sums import column_sums
from linreg.exact.line_sums.compiled import estimate
from linreg.line.variants import precise

ROWS = 50_000


def exactly(x, y):
    return linreg.Moments(x, y).fit()


@st.composite
def datasets(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    x = draw(st.sampled_from([rng.normal, rng.exponential, rng.standard_cauchy]))(size=ROWS)
    y = draw(st.sampled_from([0, 3])) * x + rng.normal(size=ROWS) * draw(st.sampled_from([1, 0.01]))
    offsets, scales = st.sampled_from([0, 5, 1e3, -1e9]), st.sampled_from([1, 1e-60, 1e90])
    x, y = ((column + draw(offsets)) * draw(scales) for column in (x, y))
    if draw(st.booleans()):
        x, y = x - x.mean(), y - y.mean()
    for odd in draw(st.lists(st.sampled_from([np.nan, 1e300, 1e-300, 0.0]), max_size=2)):
        x[rng.integers(ROWS)] = odd
    return np.sort(x) if draw(st.booleans()) else x, y


def sample_is_awkward(x, y):
    """Tell whether the kernel's sample has a gap or a huge value, or lies almost on a line."""
    x, y = x[:: ROWS // 64], y[:: ROWS // 64]
    if not (np.abs(x) < 1e300).all():
        return True
    return 1 - np.corrcoef(x, y)[0, 1] ** 2 < 2.0**-21


@settings(max_examples=150)
@given(datasets())
def test_the_bounds_hold_the_exact_sums_and_the_bits_are_the_same(dataset):
    assert linreg.fit(*dataset) == exactly(*dataset)
    close = estimate(*dataset)
    assert close is not None or sample_is_awkward(*dataset)
    assume(close is not None)  # so that every example that counts has its bounds checked
    exact = column_sums(*as_pair(*dataset)).centred()
    assert (close.n, close.n_dropped) == (exact.n, exact.n_dropped)
    with ctx.workprec(10_000):
        for name, degree in {"x": 1, "y": 1, "xx": 2, "yy": 2, "xy": 2}.items():
            value = arb((getattr(exact, name), -exact.scale * degree))
            assert getattr(close, name).contains(value)
    # An endless bound would hold anything.
    assert min(close.xx.rel_accuracy_bits(), close.yy.rel_accuracy_bits()) > 53


@pytest.mark.parametrize("offset", [0, 50, 1e9])
def test_ordinary_data_needs_no_exact_sums(monkeypatch, offset):
    x, noise = np.random.default_rng(0).normal(size=(2, 600_000))
    expected = exactly(x + offset, 3 * x + noise / 10)
    monkeypatch.setattr(precise, "column_sums", None)
    assert linreg.fit(x + offset, 3 * x + noise / 10) == expected


@pytest.mark.parametrize("tiny", [0, 2.0**-20, 2.0**-27 * 1.1, 2.0**-30 * 1.1, 1e-30])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_columns_that_sum_to_about_zero(monkeypatch, tiny, is_mirrored):
    x, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    y = x + noise
    if is_mirrored:
        x, y = np.r_[x, -x], np.r_[y, -y]
    else:
        x, y = x - x.mean(), y - y.mean()
    x = np.r_[x, tiny, -tiny * (1 - 2.0**-53)]
    y = np.r_[y, 0, 0]
    expected = exactly(x, y)
    monkeypatch.setattr(precise, "column_sums", None)
    assert repr(linreg.fit(x, y)) == repr(expected)


@pytest.mark.parametrize("nudge", [0, 2.0**-70, -(2.0**-70), 2.0**-300, -(2.0**-300)])
@pytest.mark.parametrize("last_bit", [0, 2.0**-32])
def test_a_sum_beside_a_rounding_boundary_rounds_the_right_way(nudge, last_bit):
    x, y = np.random.default_rng(1).integers(1, 60, (2, ROWS)).astype(float)
    x[1:4] = 2.0**-33, nudge, last_bit  # the sum lies in [2^20, 2^21), so 2^-33 is half an ulp
    below = x[4:].sum() + x[0] + last_bit
    rounds_up = nudge > 0 or (nudge == 0 and last_bit)
    assert estimate(x, y)
    assert linreg.fit(x, y).x_sum == (below + 2.0**-32 if rounds_up else below)
    assert linreg.fit(x, y) == exactly(x, y)


@pytest.mark.parametrize(
    "rounding",
    [
        lambda: nearest(arb(2**200 + 2**147, 1)),
        lambda: nearest(arb(0, 1), 2**1000),
        lambda: nearest(1, arb(1, 1)),
        lambda: nearest(arb("nan")),
        lambda: nearest_root(arb((2**53 + 1) ** 2, 1)),
        lambda: nearest_root(4, 1, sign=arb(1, 2)),
    ],
)
def test_a_bound_across_a_boundary_decides_nothing(rounding):
    with ctx.workprec(256), pytest.raises(UndecidedError):
        rounding()


def test_an_infinity_is_named():
    x, y = np.random.default_rng(2).normal(size=(2, ROWS))
    y[12_345] = np.inf
    with pytest.raises(linreg.DataError, match="y holds an infinity at index 12345"):
        linreg.fit(x, y)


def test_threads_share_no_precision():
    x, noise = np.random.default_rng(3).normal(size=(2, ROWS))
    fit, before = partial(linreg.fit, x + 1e9, x + noise), sys.getswitchinterval()
    expected, bits = fit().predict(1e9), ctx.prec
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = set(pool.map(lambda _: fit().predict(1e9), range(1_000)))
    finally:
        sys.setswitchinterval(before)
    assert (found, ctx.prec) == ({expected}, bits)
