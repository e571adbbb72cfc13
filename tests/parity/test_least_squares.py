"""The referee's exact line, and its verdicts."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from parity.errors import ParityError
from parity.referee.regression import distributions
from parity.referee.regression.exact_values import exact_root
from parity.referee.regression.truth import LineTruth
from parity.report.results import Verdict
from parity.suite.cases import Case, stored_lines
from parity.suite.subjects import Subject

from algorithms import FAULTY, STABLE
from samples import X, Y, extreme, ordinary

CASES = stored_lines()
ARTICLE = LineTruth(X.tolist(), Y.tolist())


def test_gives_the_articles_numbers_exactly():
    exact = {name: value.nearest for name, value in ARTICLE.exact.items()}
    expected = dict(
        slope=40, intercept=-61, ssr=18018, slope_se=3, slope_t=40 / 3, intercept_se=math.sqrt(450)
    )
    assert exact.items() >= expected.items()


@pytest.mark.parametrize("df", [1, 2, 5, 148])
@pytest.mark.parametrize("t", [1e-8, 0.7, 2.99, 3.01, 40, 1e9])
def test_its_t_distribution_is_mpmaths(df, t):
    with mpmath.workprec(300):
        expected = mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)
        assert abs(distributions.two_sided_p(distributions.mp.mpf(t), df) / expected - 1) < 1e-25


def test_roots_round_correctly_at_and_beside_a_tie():
    tie = Fraction(2**53 + 1) ** 2
    assert exact_root(tie).nearest == 2**53
    assert exact_root(tie + Fraction(1, 10**200)).nearest == 2**53 + 2


@pytest.mark.parametrize(
    ("slope", "verdict"),
    [
        (40 + 1e-14, Verdict.RIGHT),
        (40 + 1e-9, Verdict.LOSES_DIGITS),
        (40.001, Verdict.WRONG),
        (math.nan, Verdict.WRONG),
        (math.inf, Verdict.WRONG),
    ],
)
def test_verdicts(slope, verdict):
    assert ARTICLE.judge("slope", slope).verdict == verdict


def test_noise_around_an_exact_zero_is_right():
    flat = LineTruth([1.0, 2.0, 3.0], [1.0, 5.0, 1.0])
    noise = flat.judge("slope", 1e-17)
    assert (noise.verdict, noise.digits, noise.error) == (Verdict.RIGHT, None, 1e-17)
    assert (
        flat.judge("slope", 1e-10).verdict == flat.judge("slope", math.nan).verdict == Verdict.WRONG
    )


def test_the_precise_standard_fails_one_ulp():
    assert ARTICLE.judge("slope", math.nextafter(40, 41), to_the_bit=True).verdict.fails


@pytest.mark.parametrize("dataset", [ordinary, extreme])
def test_the_exact_value_is_always_allowed(dataset):
    for seed in range(1, 40):
        truth = LineTruth(*dataset(seed))
        for name, (low, high) in truth.allowed.items():
            exact = truth.exact[name].value
            assert low <= exact <= high or mpmath.isnan(exact), (seed, name)


@pytest.mark.parametrize("fault", FAULTY)
def test_the_default_cases_catch_a_planted_fault(fault):
    outcomes = Subject(fault, FAULTY[fault]).run_all(CASES)
    caught = [outcome for outcome in outcomes if outcome.failures]
    assert any(outcome.raised is None for outcome in caught) or (fault == "raises" and caught)


def test_stable_algorithms_raise_no_alarm():
    cases = [*CASES, *(Case(str(seed), *ordinary(seed)) for seed in range(150))]
    for name, function in STABLE.items():
        for case, outcome in zip(cases, Subject(name, function).run_all(cases), strict=True):
            assert not outcome.failures, (name, case.name)


@pytest.mark.parametrize("seed", range(30))
def test_under_6_digits_is_never_right_and_under_3_fails_on_the_users_data(seed):
    rng = np.random.default_rng(seed)
    x, y = (
        rng.permutation(8) * 4.0 + rng.random(8) + rng.choice([-1, 1]) * 10.0 ** rng.integers(16)
        for _ in "xy"
    )
    truth = LineTruth(x, y)
    for name, exact in truth.exact.items():
        if exact.nearest and not name.endswith("_p"):
            near = truth.judge(name, exact.nearest * (1 + 2e-6), far_off_fails=True)
            assert near.verdict != Verdict.RIGHT, name
            far = truth.judge(name, exact.nearest * (1 - 2e-3), far_off_fails=True)
            assert far.verdict.fails, name


def test_a_p_value_is_far_off_by_its_logarithm():
    truth = LineTruth((X + 1e14).tolist(), Y.tolist())
    p = truth.exact["slope_p"].nearest
    verdicts = [truth.judge("slope_p", p * k, far_off_fails=True).verdict for k in (1.01, 1.03)]
    assert verdicts == [Verdict.UNDECIDABLE, Verdict.WRONG]


def test_refuses_too_many_rows_at_once():
    with pytest.raises(ParityError, match="limited to 5,000,000 rows"):
        LineTruth(range(5_000_001), range(5_000_001))


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([], [], "at least 2 complete rows"),
        ([1, 2], [1, math.nan], "at least 2 complete rows"),
        ([3, 3, 3], [1, 2, 3], "with different x"),
        ([1, 2, math.inf], [1, 2, 3], "an infinity"),
    ],
)
def test_data_without_a_line_names_its_cause(x, y, message):
    with pytest.raises(ParityError, match=message):
        LineTruth(x, y)
