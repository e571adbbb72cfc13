import math
import multiprocessing
import os
import pickle
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg import distributions
from linreg.exact.line_sums import compiled, kernel, uncompiled
from linreg.exact.rounding import root
from parity.referee.regression import distributions as exact_student
from parity.referee.regression.truth import LineTruth

from commands import python
from samples import X, Y, awkward_column, extreme

DATASETS = int(os.environ.get("PRECISE_DATASETS", "400"))


def noisy(n):
    rng = np.random.default_rng(n)
    x = rng.normal(size=n)
    return x, 2 * x + rng.normal(size=n)


def test_no_bit_differs_from_the_arbiter_on_either_path():
    for seed in range(DATASETS):
        x, y = extreme(seed)
        assert compiled.sum_rows(x, y) == uncompiled.sum_rows(x, y), seed
        truth = LineTruth(x.tolist(), y.tolist())
        found = linreg.fit(x, y).as_dict()
        wrong = [name for name in found if truth.judge(name, found[name], to_the_bit=True).verdict]
        assert not wrong, seed


FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(FINITE, FINITE), max_size=40))
def test_the_paths_agree_on_any_doubles(rows):
    x, y = np.array(rows).reshape(-1, 2).T.copy()
    assert compiled.sum_rows(x, y) == uncompiled.sum_rows(x, y)


@pytest.mark.parametrize("power", [-1030, -1000, 0, 1000])
def test_full_blocks_of_the_largest_slices_stay_exact(power):
    half = 0.5 - 2.0**-10
    steps = [kernel.SLICE**-step for step in range(4)]
    values = [
        2**20 - 2.0**-33,
        2**20 - 1 + half * sum(steps[:2]),
        half * sum(steps[:3]),
        2.0**-11 + 2.0**-63,
    ]
    for value in values:
        x = np.ldexp(np.r_[values[0], np.full(2 * kernel.BLOCK_ROWS, value)], power)
        assert compiled.sum_rows(x, -x) == uncompiled.sum_rows(x, -x)


@given(st.integers(0, 10**6), st.sampled_from([64, 300, 2048, 4200]))
def test_numpys_slices_give_the_sums_of_pythons_integers(seed, rows):
    rng = np.random.default_rng(seed)
    x, y = (awkward_column(rng, rows) * 1.0 for _ in "xy")
    assert uncompiled.sum_rows(x, y) == uncompiled._by_integers(x, y)


def test_a_root_exactly_between_two_doubles_rounds_to_even():
    assert root((2**53 + 1) ** 2, 1) == 2**53
    assert root((2**53 + 3) ** 2, 1) == 2**53 + 4
    assert root((2**53 + 1) ** 2 * 10**90 + 1, 10**90) == 2**53 + 2


@pytest.mark.parametrize("df", [1, 2, 3, 11, 300, 10**4, 10**7, 10**10])
def test_the_t_distribution_has_11_digits(df):
    for t in [1e-200, 1e-9, 0.3, 1, 2.9, 3.1, 12, 36, 2e4, 1e9, 1e100, 1e153, 1e300]:
        exact = float(exact_student.two_sided_p(exact_student.mp.mpf(t), df))
        assert distributions.two_sided_p(t, df) == pytest.approx(exact, rel=1e-11, abs=2.0**-1022)
    for level in [1e-6, 0.5, 0.95, 0.999, 1 - 1e-9]:
        exact = float(exact_student.critical_t(level, df))
        assert distributions.critical_t(level, df) == pytest.approx(exact, rel=1e-11, abs=0)


def test_order_parts_and_threads_leave_the_bits():
    x, y = noisy(300_001)
    whole = linreg.fit(x, y)
    order = np.random.default_rng(0).permutation(len(x))
    cuts = [0, 1, 40, 70_000]
    parts = map(linreg.Moments, np.split(x[order], cuts), np.split(y[order], cuts))
    total = sum(pickle.loads(pickle.dumps(part)) for part in parts)
    assert total == linreg.Moments(x, y)
    assert total.fit() == whole
    assert len(pickle.dumps(total)) < 1000
    assert compiled.sum_rows(x, y) == uncompiled.sum_rows(x, y)


def test_moments_refuse_what_has_no_line():
    with pytest.raises(linreg.DataError, match="at least 2 rows"):
        linreg.Moments().fit()
    with pytest.raises(linreg.DataError, match="dates in one part"):
        linreg.Moments(X, Y) + linreg.Moments(X.astype("datetime64[D]"), Y)


def test_contiguous_input_is_not_copied():
    x, y = noisy(10**6)
    x.flags.writeable = False
    linreg.fit(x, y)
    tracemalloc.start()
    linreg.fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_works_after_a_fork():
    x, y = noisy(400_000)
    expected = linreg.fit(x, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(linreg.fit, (x, y)).get(60) == expected


def test_works_with_nowhere_to_write_a_cache(tmp_path):
    package = shutil.copytree(
        Path(linreg.__file__).parent,
        tmp_path / "linreg",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    # A file in the folder's place stops root too, which permissions would not.
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    blocker = package / "__pycache__"
    code = (
        "import linreg; print(linreg.__file__, linreg.fit(range(5000), range(0, 10000, 2)).slope)"
    )
    done = python(
        "-c", code, cwd=tmp_path, HOME=str(blocker), XDG_CACHE_HOME=str(blocker), NUMBA_CACHE_DIR=""
    )
    assert done.out.split() == [str(package / "__init__.py"), "2.0"], done.err


def test_small_fits_load_nothing_heavy():
    code = "import linreg, sys; linreg.fit(range(999), range(999)); print(*sys.modules)"
    loaded = set(python("-c", code).out.split())
    assert "linreg" in loaded
    assert not loaded & {"numba", "pandas", "scipy.stats", "matplotlib", "flint", "parity"}


@pytest.mark.parametrize("scale", [2.0**531, 2.0**-531])
def test_works_where_squares_leave_the_range(scale):
    fit, plain = linreg.fit(X * scale, Y * scale), linreg.fit(X, Y)
    assert (fit.slope, fit.slope_t, fit.intercept) == (40, plain.slope_t, -61 * scale)
    assert (
        fit.predict(15 * scale, "prediction").upper == plain.predict(15, "prediction").upper * scale
    )
    assert fit.sxx == math.inf or fit.sxx < 1e-300


@pytest.mark.parametrize("variant", linreg.VARIANTS)
def test_a_fit_has_exactly_its_declared_fields(variant):
    fit = linreg.fit(X, Y, variant=variant)
    assert vars(fit) == vars(linreg.Fit(**vars(fit)))
