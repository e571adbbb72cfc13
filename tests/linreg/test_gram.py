"""The kernels for many columns give the sums of Python's integers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linreg
from linreg.data.columns import Column
from linreg.data.converting import as_column
from linreg.exact import compiling
from linreg.exact.gram import matrix, products, sliced
from linreg.exact.splitting import BLOCK_ROWS

from samples import awkward_column


def plain_rows(arrays):
    return matrix.Rows(
        [Column("x", array) for array in arrays], list(map(matrix.Power, range(len(arrays))))
    )


def by_kernel(rows, is_wide):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sliced, "WIDE_COST", 0 if is_wide else 10**6)
        return matrix.gram_of(rows)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([400, 513, 1500]), st.integers(1, 3), st.booleans())
def test_the_kernel_gives_the_sums_of_pythons_integers(seed, rows, degree, is_weighted):
    rng = np.random.default_rng(seed)
    columns = [as_column(awkward_column(rng, rows), "x") for _ in range(3)]
    powers = [*(matrix.Power(0, k + 1) for k in range(degree)), matrix.Power(1), matrix.Power(2)]
    weights = np.abs(awkward_column(rng, rows) * 1.0) if is_weighted else None
    given_rows = matrix.Rows(columns, powers, weights)
    complete, dropped = matrix._complete(given_rows, given_rows)
    sums = by_kernel(given_rows, is_wide=seed % 2)
    assert (sums.matrix, sums.n_dropped) == (matrix._by_integers(complete), dropped)
    first = sum(
        Fraction(w) * complete.columns[1].at(k)
        for k, w in enumerate(complete.weights if is_weighted else [1] * complete.length)
    )
    assert Fraction(int(sums.matrix[0, degree + 1].p), int(sums.matrix[0, degree + 1].q)) == first


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 9), st.sampled_from([1, -1, 3]))
def test_any_number_of_columns_and_any_stride(seed, count, stride):
    rng = np.random.default_rng(seed)
    arrays = [(awkward_column(rng, 2100) * 1.0)[::stride] for _ in range(count)]
    rows = plain_rows(arrays)
    expected = matrix._by_integers(matrix._complete(rows, rows)[0])
    assert by_kernel(rows, is_wide=True).matrix == by_kernel(rows, is_wide=False).matrix == expected


@pytest.mark.parametrize("seed", range(20))
def test_wide_digits_with_the_largest_heads_and_tails(seed):
    rng = np.random.default_rng(seed)
    # Their products lie at or just beside the middle between two multiples of the grid, 2^98.
    sizes = [2**70, 2**70 - 2**17, 2**49 + 1, 2**48 - 1, 2**48, 2**27 - 1, 2**32 - 1, 2**31, 1]
    digits = np.zeros((6 + products.SPARE_DIGITS, BLOCK_ROWS))
    for row in digits[:6]:
        choices = rng.choice(np.array(sizes, float), 2) * rng.choice([-1, 1])
        row[:] = rng.choice(choices, BLOCK_ROWS, p=[0.99, 0.01])
    totals = np.zeros((3, 6, 6), np.int64)
    for _ in range(blocks := 2**9):
        halves = np.zeros((2, *digits.shape), np.uint32)
        products.add_wide(digits, np.full(6, 6), halves, totals)
    places = products.PLACES[products.WIDE_BITS]
    found = sum(layer.astype(object) << place for layer, place in zip(totals, places, strict=True))
    whole = np.array([list(map(int, row)) for row in digits[:6]], object)
    assert (found == whole @ whole.T * blocks).all()


@pytest.mark.parametrize("nudge", [0, 2.0**-60, -(2.0**-60), 2.0**-300, -(2.0**-300)])
def test_a_coefficient_beside_a_rounding_boundary_rounds_the_right_way(nudge):
    noise = np.random.default_rng(0).normal(size=2**15 - 2)
    y = np.r_[noise, -noise, 2.0**16, 2.0**-37, nudge, 0]  # its mean is 1, half an ulp and a little
    x = np.r_[noise**3, -(noise**3), 0, 0, 0, 0]  # its mean is 0, so the intercept is y's mean
    assert linreg.lm(x, y).coef["Intercept"] == (1 + 2.0**-52 if nudge > 0 else 1)


def test_threads_and_shares_change_no_bit(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300_000, 3))
    y = x.sum(axis=1) + rng.permutation(x[:, 0])
    whole = linreg.lm(x, y)
    monkeypatch.setattr(compiling, "most_threads", lambda: 1)
    monkeypatch.setattr(sliced, "_MOST_ROWS_A_SHARE", 2**16)
    assert linreg.lm(x, y).as_dict() == whole.as_dict()


def test_floats_take_one_wide_digit_and_dummies_a_narrow_one():
    rng = np.random.default_rng(0)
    floats = sliced._plan(*plain_rows(rng.normal(size=(5, 1000))), is_first_round=True)
    dummies = sliced._plan(*plain_rows(rng.integers(0, 2, (5, 1000)) * 1.0), is_first_round=True)
    assert (floats.bits, dummies.bits) == (products.WIDE_BITS, products.NARROW_BITS)
    assert set(floats.counts + dummies.counts) == {1}
