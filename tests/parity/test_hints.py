"""The hint that a failure gives at its cause."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from parity.compare.fields import compare
from parity.explain.failures import explain
from parity.explain.hints import hint
from parity.values.plain import result_to_plain, to_plain

from project import failure_of
from samples import Y
from values import DIFFERING, TURN, M, Q, V

SAME = "Base:identity"
MOMENT = "moment(k) = sum((y .- sum(y) / length(y)) .^ k) / length(y)"
SKEWNESS = f"Base:y -> ({MOMENT}; moment(3) / moment(2)^1.5)"
KURTOSIS = f"Base:y -> ({MOMENT}; moment(4) / moment(2)^2 - 3)"

# Julia's function, the port, their arguments, and words of the hint.
CASES = {
    "overflow": ("Base:^", pow, [3, 41], "Julia's integers wrap around at 64 bits"),
    "remainder": ("Base:rem", np.mod, [-7.0, 3.0], "Julia's % and rem"),
    "remainders": ("Base:rem.", np.mod, [[-7, 7], 3], "Julia's % and rem"),
    "mad": (
        "Statistics:y -> 1.482602218505602 * median(abs.(y .- median(y)))",
        stats.median_abs_deviation,
        [Y],
        "Julia scales the MAD by 1.4826, as StatsBase's mad does and scipy's doesn't; if that",
    ),
    "quantile": (
        "Statistics:y -> quantile(y, 0.3)",
        lambda y: np.quantile(y, 0.3, method="hazen"),
        [Y],
        "'hazen'",
    ),
    "histogram": ("Base:() -> [3, 2, 1]", lambda: [3, 2, 2], [], "last edge"),
    "random": (
        "Random:() -> randn(Xoshiro(0), 100)",
        lambda: np.random.RandomState(0).normal(size=100),
        [],
        "random streams",
    ),
    "eigenvectors": (SAME, lambda q: -q[:, TURN], [Q], 'UpTo("order", "sign")'),
    "std": ("Statistics:std", np.std, [Y], "√((n-1)/n) with n = 13, so ddof"),
    "var": ("Statistics:var", np.var, [Y], "× ((n-1)/n) with n = 13, so ddof"),
    "freedom": (
        "Base:(v, y) -> v / sqrt(length(y) - 3)",
        lambda v, y: v / math.sqrt(len(y) - 2),
        [V, Y],
        "√((n-3)/(n-2)) with n = 13, so the degrees of freedom",
    ),
    "skewness": (
        SKEWNESS,
        lambda y: pd.Series(y).skew(),
        [Y],
        "Python gives the sample-adjusted skewness",
    ),
    "kurtosis": (KURTOSIS, lambda y: pd.Series(y).kurt(), [Y], "sample-adjusted kurtosis"),
    "excess": (KURTOSIS, lambda y: stats.kurtosis(y, fisher=False), [Y], "excess kurtosis"),
    "order": (SAME, lambda v: v[::-1], [V], "another order"),
    "order of text": (SAME, lambda v: v[::-1], [["a", "b"]], "another order"),
    "transposed": (SAME, np.transpose, [M], "transposed"),
    "transposed rows": (SAME, np.transpose, [list(M)], "transposed"),
    "transposed square": (SAME, np.transpose, [M[:, :2]], "transposed"),
    "reshape": (
        "Base:v -> reshape(v, 3, 2)",
        lambda v: v.reshape(3, 2),
        [M.ravel()],
        "column order",
    ),
    "column": (SAME, lambda v: v[:, None], [V], "axis of length 1"),
    "indices": ("Base:() -> [3, 7]", lambda: [2, 6], [], "counts from 1"),
    "sign": (SAME, np.negative, [V], "opposite sign"),
    "signs": (SAME, np.abs, [V], "signs flipped"),
    "float32": (SAME, np.float32, [V], "float32"),
    "noise": ("Base:() -> [5.0, 1e-16]", lambda: [5.0, -3e-16], [], "noise around zero"),
    "ratio": (SAME, lambda v: v * 1.7, [V], "× 1.7"),
    "nan": (SAME, lambda v: v * math.nan, [V], "missing rows"),
}


@pytest.mark.parametrize("case", CASES)
def test_hints_at_the_cause(julia_parity, case):
    reference, port, args, words = CASES[case]
    lines = failure_of(julia_parity.check, reference, port, *args).splitlines()
    (line,) = [line for line in lines if line.startswith("  hint: ")]
    assert words in line


# These sweep about 300 pairs of values. Through the fixture, each would need its own recording.


@pytest.mark.parametrize("power", [-100, -66, -20, 30, 66])
@pytest.mark.parametrize(
    ("julia", "python"),
    [
        (Y.std(ddof=1), Y.std()),
        (V, V * 1.7),
        (V, V.astype(np.float32)),
        (V, V[::-1] * 1.1),
        ([5.0, 1e-16], [5.0, -3e-16]),
        ([5.0, 2e-20], [5.0, 1e-20]),
    ],
)
def test_a_hint_is_the_same_at_any_scale_and_advises_no_tolerance(julia, python, power):
    sides = [np.array(side, float) for side in (julia, python)]
    scaled = hint(*(np.asarray(np.ldexp(side, power)) for side in sides), [Y])
    assert scaled == hint(*sides, [Y])
    assert "olerance" not in str(scaled)


def test_gives_no_hint_for_unrelated_numbers():
    for julia, python in np.random.default_rng(0).normal(size=(200, 2)):
        assert hint(np.array(julia), np.array(python), [Y, np.arange(150.0)]) is None


@pytest.mark.parametrize("case", DIFFERING)
def test_any_difference_fails_and_can_be_explained(case):
    julia, python = DIFFERING[case]
    comparison = compare(to_plain(julia), result_to_plain(python))
    assert not comparison.holds
    assert explain(comparison)
