"""A hint is a repair that closes the gap, on the given inputs and on others."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from scipy import stats

from parity.compare.fields import compare
from parity.explain.failures import explain
from parity.values.plain import result_to_plain, to_plain

from project import failure_of
from samples import Y
from values import DIFFERING, M, V

SAME = "Base:identity"
MOMENT = "moment(k) = sum((y .- sum(y) / length(y)) .^ k) / length(y)"
SKEWNESS = f"Base:y -> ({MOMENT}; moment(3) / moment(2)^1.5)"
KURTOSIS = f"Base:y -> ({MOMENT}; moment(4) / moment(2)^2 - 3)"
FOURIER = "Base:x -> [sum(x .* cispi.(-2k .* (0:length(x)-1) ./ length(x))) for k in 1:2]"
SQUARE = np.array([[4.0, 1.5, 0.5], [2.0, 3.0, 1.0], [0.25, 1.0, 2.0]])
SERIES = np.array([0.7, 2.9, 1.3, 4.1, 3.7, 5.3])
TIES = np.array([2.0, 1.0, 3.0] * 4)


def remainder(x):
    return x % 7


def upper_median(x):
    return sorted(x)[len(x) // 2]


def eigenvectors(a):
    vectors = np.linalg.eigh(a + a.T).eigenvectors
    return vectors * np.sign(vectors[0])


def hints_of(check, *args, **options):
    lines = failure_of(check, *args, **options).splitlines()
    return "\n".join(line for line in lines if line.startswith("hint: "))


# Julia's function, the port, their arguments, and words of the hint.
REPAIRED = {
    "ddof": ("Statistics:std", np.std, [Y], "`std(x, ddof=1)` in place of `std(x)` closes"),
    "ddof as a ratio": ("Statistics:var", np.var, [Y], "by n/(n-1), as another ddof would"),
    "rem": ("Base:rem", np.mod, [-7.0, 3.0], "fmod(x, y)` in place of `remainder(x, y)`"),
    "literal divisor": ("Base:x -> x % 7", remainder, [-12], "`np.fmod(x, 7)` in place of `x % 7`"),
    "overflow": ("Base:^", pow, [3, 41], "integers around at 64 bits"),
    "mad": (
        "Statistics:y -> 1.482602218505602 * median(abs.(y .- median(y)))",
        stats.median_abs_deviation,
        [Y],
        "scale='normal'",
    ),
    "quantile": (
        "Statistics:y -> quantile(y, 0.3)",
        lambda y: np.quantile(y, 0.3, method="hazen"),
        [Y],
        "method='linear'",
    ),
    "skewness": (SKEWNESS, lambda y: stats.skew(y, bias=False), [Y], "bias=True"),
    "excess": (KURTOSIS, lambda y: stats.kurtosis(y, fisher=False), [Y], "subtracting 3 from"),
    "shift": ("Base:x -> [0; x[1:end-1]]", lambda x: x, [SERIES], "a shift by one"),
    "axis": ("Base:a -> cumsum(a; dims=1)", lambda a: np.cumsum(a, axis=1), [SQUARE], "axis=0"),
    "product": ("Base:*", lambda a, b: b @ a, [SQUARE, SERIES[:3]], "`a @ b` in place of `b @ a`"),
    "cancellation": ("Base:expm1", lambda x: math.exp(x) - 1, [1e-10], "`np.expm1(x)`"),
    "conjugate": (FOURIER, lambda x: np.fft.ifft(x)[1:3] * len(x), [SERIES], "the conjugate"),
    "transposed": (SAME, np.transpose, [M], "transposing"),
    "reshape": ("Base:v -> reshape(v, 3, :)", lambda v: v.reshape(3, -1), [SERIES], "order='F'"),
    "column": (SAME, lambda v: v[:, None], [V], "axes of length 1"),
    "flattened": ("Base:x -> (x[1], x[2:end])", lambda x: x, [SERIES], "flattening both"),
    "indices": ("Base:argmax", np.argmax, [SERIES], "adding 1 to Python's value"),
    "name": (
        "Base:x -> (total=sum(x), top=maximum(x))",
        lambda x: {"sum": x.sum(), "top": x.max()},
        [SERIES],
        "naming Python's field sum as Julia's total",
    ),
    "a missing integer": (
        "Base:x -> [missing; round.(Int, 100x)]",
        lambda x: np.append(np.nan, np.rint(100 * x)),
        [SERIES],
        "counting a missing value as NaN",
    ),
    "ratio": (SAME, lambda v: v * 1.6, [V], "by 0.625"),
    "eigenvectors": (
        "LinearAlgebra:a -> (v = eigvecs(Symmetric(a + a')); v .* sign.(v[3:3, :]))",
        eigenvectors,
        [np.kron(SQUARE, [[1.0, 0.3], [0.3, 2.0]])],
        'UpTo("sign")',
    ),
}
# These fit a convention by chance, or fit none.
UNREPAIRED = {
    "a bool": ("Base:x -> x > 0", lambda x: math.isclose(x, 0), [2.0]),
    "a count": ("Base:x -> count(>(1), x)", lambda x: len(x) // 2, [SERIES[:5] + 0.1]),
    "a cut-off": (
        "LinearAlgebra:a -> diag(pinv(a))",
        lambda a: pd.Series(np.diag(a)).rdiv(1),
        [np.diag([1.0, 1.0, 1e-20])],
    ),
    "no sort at all": ("Base:sortperm", lambda x: list(range(1, len(x) + 1)), [TIES]),
    "random draws": (
        "Random:n -> randn(Xoshiro(0), n)",
        lambda n: np.random.RandomState(0).normal(size=n),
        [50],
    ),
    # A careless repair would lose what these differ in.
    "a zero for a missing value": (
        "Base:x -> [missing; round.(Int, 100x[2:end])]",
        lambda x: np.rint(100 * x).astype(int).clip(max=np.sign(np.arange(len(x))) * 10**9),
        [SERIES],
    ),
    "the last digits of long integers": (
        "Base:x -> 10^15 .+ round.(Int, 100x)",
        lambda x: np.rint(np.arcsinh(x)).astype(int) + 10**15,
        [SERIES],
    ),
    "an infinity beside wrong values": (
        "Base:x -> [Inf; tanh.(x)]",
        lambda x: np.append(np.inf, np.arcsinh(x)),
        [SERIES],
    ),
    "no inputs to vary": ("Base:() -> [3, 7]", lambda: [2, 6], []),
}


@pytest.mark.parametrize("case", REPAIRED)
def test_a_repair_that_works_is_the_hint(julia_parity, case):
    reference, port, args, words = REPAIRED[case]
    assert words in hints_of(julia_parity.check, reference, port, *args)


@pytest.mark.parametrize("case", UNREPAIRED)
def test_a_coincidence_gets_no_hint(julia_parity, case):
    reference, port, args = UNREPAIRED[case]
    assert not hints_of(julia_parity.check, reference, port, *args)


def test_ties_get_a_stable_sort_and_no_rule(julia_parity):
    def port(x):
        return np.argsort(x, kind="heapsort") + 1

    hints = hints_of(julia_parity.check, "Base:sortperm", port, np.tile(TIES, 4))
    assert "kind='stable'" in hints
    assert "UpTo" not in hints


def test_a_shrunk_example_gets_no_hint_that_fits_it_alone(julia_parity):
    samples = st.lists(st.integers(0, 50).map(float), min_size=1, max_size=6)
    assert not hints_of(julia_parity.hunt, "Statistics:median", upper_median, samples, examples=30)


def test_one_cause_of_several_fields_is_said_once(julia_parity):
    def port(x):
        spread = np.std(x)
        return {"spread": spread, "scores": x / spread, "band": 2 * spread}

    reference = "Statistics:x -> (spread=std(x), scores=x ./ std(x), band=2std(x))"
    (hint,) = hints_of(julia_parity.check, reference, port, SERIES).splitlines()
    assert hint.startswith("hint: `np.std(x, ddof=1)` in place of `np.std(x)` (test_hints.py:")


def test_trying_edits_leaves_the_port_and_its_files_alone(julia_parity, tmp_path):
    seen = set()

    def port(x):
        scale = 2 + 1
        seen.add(scale)
        if scale != 3:
            (tmp_path / "spoilt").touch()
        return x * scale

    failure_of(julia_parity.check, "Base:x -> 2x", port, SERIES)
    assert port(1) == 3
    assert seen == {3}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("case", DIFFERING)
def test_any_difference_fails_and_can_be_explained(case):
    julia, python = DIFFERING[case]
    comparison = compare(to_plain(julia), result_to_plain(python))
    assert not comparison.holds
    assert explain(comparison)
