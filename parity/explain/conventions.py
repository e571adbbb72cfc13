"""Hints for two sides whose values differ in a known way. `hints.HINTS` lists them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import errors
from parity.explain.difference import CLOSE, Difference, common_ratio, is_close, with_rule

_SAMPLED_CELLS = 100  # enough to know a formula by
_MOST_PARAMETERS = 30
_MOST_QUANTILES = 20
_MAD_FACTOR = 1.482602218505602
_DEFAULT_QUANTILE_METHOD = "linear"  # of both languages, as NumPy names it
_OTHER_QUANTILE_METHODS = (
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
)


def integer_wrap_around(difference: Difference) -> str | None:
    """Spot integers that overflowed on one side only."""
    if difference.julia.shape != difference.python.shape:
        return None
    # The arrays as they came, since floats would lose the bits that show it.
    julia = difference.julia.ravel()[:_SAMPLED_CELLS].tolist()
    python = difference.python.ravel()[:_SAMPLED_CELLS].tolist()
    differing = [(a, b) for a, b in zip(julia, python, strict=True) if a != b]
    if not differing or not all(type(a) is int and type(b) is int for a, b in differing):
        return None
    for bits in (64, 32, 16, 8):
        signed_or_not = range(-(2 ** (bits - 1)), 2**bits)
        julia_fits = all(a in signed_or_not for a, _ in differing)
        python_fits = all(b in signed_or_not for _, b in differing)
        if julia_fits != python_fits and all((a - b) % 2**bits == 0 for a, b in differing):
            side = "Julia" if julia_fits else "Python"
            return with_rule(f"{side}'s integers wrap around at {bits} bits")
    return None


def one_sided_nan(difference: Difference) -> str | None:
    """Spot a cell that is NaN or missing on one side only."""
    python_is_none = np.ma.is_masked(difference.python) and not difference.python.ndim
    if not difference.has_one_sided_nan or python_is_none:
        return None
    return (
        "only one side is NaN or missing: do both drop missing rows? "
        "Or did GLM.jl drop a column, which dropcollinear=false prevents?"
    )


def nan_for_missing(difference: Difference) -> str | None:
    """Spot two sides that agree but for how they mark a gap."""
    if not difference.numbers or difference.julia.shape != difference.python.shape:
        return None
    one_has_missing = np.ma.is_masked(difference.julia) != np.ma.is_masked(difference.python)
    if one_has_missing and is_close(*difference.numbers):
        return "one side has NaN where the other has missing"
    return None


def sign_of_remainder(difference: Difference) -> str | None:
    """Spot remainders of opposite signs, which lie one divisor apart."""
    if not difference.finite or difference.finite.is_complex:
        return None
    julia, python = difference.finite
    differing = difference.differing
    if not (np.sign(julia) * np.sign(python) < 0)[differing].all():
        return None
    for divisor in difference.input_numbers:
        if divisor.size not in (1, julia.size):
            continue
        divisors = np.broadcast_to(divisor.ravel(), julia.shape)
        if is_close(np.abs(julia - python)[differing], np.abs(divisors)[differing]):
            return with_rule(
                "they differ by the divisor: Julia's % and rem keep the sign of x, while mod and "
                "Python's % take the divisor's"
            )
    return None


def signs_flipped(difference: Difference) -> str | None:
    """Spot cells that differ only in sign."""
    if not difference.finite:
        return None
    julia, python = difference.finite
    if is_close(np.abs(julia), np.abs(python)):
        return "the same sizes with some signs flipped"
    return None


def offset_of_one(difference: Difference) -> str | None:
    """Spot whole numbers that are all one apart, as indices are."""
    if not difference.finite:
        return None
    julia, python = difference.finite
    if not (np.array_equal(julia, julia.round()) and np.array_equal(python, python.round())):
        return None
    if (julia - python == 1).all():
        cause = "Python is lower by one: Julia counts from 1, Python from 0"
        if julia.size == 1:
            cause += ", or int() truncates"
    elif (python - julia == 1).all():
        cause = "Python is higher by one"
    else:
        return None
    return f"{cause}; if that is meant, check a function that shifts the port's result"


def excess_kurtosis(difference: Difference) -> str | None:
    """Spot cells that are all 3 apart."""
    if not difference.finite:
        return None
    julia, python = difference.finite
    if not is_close(np.abs(julia - python), 3):
        return None
    if is_close(julia + 3, python) or is_close(julia, python + 3):
        return with_rule("an offset of 3: one side is excess kurtosis, and the other is not")
    return None


def sample_adjusted_moment(difference: Difference) -> str | None:
    """Spot a skewness or a kurtosis that only one side adjusts for the sample's size."""
    if not difference.finite:
        return None
    julia, python = (side[:_SAMPLED_CELLS] for side in difference.finite)
    for n in (size for size in difference.sample_sizes if size > 3):
        for side, adjusted, moment in (("Python", python, julia), ("Julia", julia, python)):
            adjustments = {
                "skewness": moment * math.sqrt(n * (n - 1)) / (n - 2),
                "kurtosis": ((n + 1) * moment + 6) * (n - 1) / ((n - 2) * (n - 3)),
            }
            for name, expected in adjustments.items():
                if is_close(adjusted, expected):
                    return with_rule(
                        f"{side} gives the sample-adjusted {name}, as pandas does, "
                        f"and the other the moment form (n = {n})"
                    )
    return None


def histogram_edge(difference: Difference) -> str | None:
    """Spot counts that agree but for the last, where the port's is higher."""
    if not difference.finite:
        return None
    julia, python = difference.finite
    are_counts = all(np.array_equal(side, np.abs(side).round()) for side in (julia, python))
    if julia.size < 2 or not are_counts:
        return None
    if np.array_equal(julia[:-1], python[:-1]) and python[-1].real > julia[-1].real:
        return with_rule(
            "only the last count differs: NumPy's histogram includes the last edge, and "
            "StatsBase's doesn't"
        )
    return None


def single_precision(difference: Difference) -> str | None:
    """Spot close numbers of which only one side's fit in a float32."""
    if not difference.finite:
        return None
    julia, python = difference.finite
    if errors(julia, python).absolute.max() >= 1e-5 * np.abs(julia).max():
        return None
    julia_fits = np.array_equal(julia.astype(np.complex64), julia)
    python_fits = np.array_equal(python.astype(np.complex64), python)
    if julia_fits == python_fits:
        return None
    side = "Julia" if julia_fits else "Python"
    return f"{side}'s values have float32 precision"


def scaled_mad(difference: Difference) -> str | None:
    """Spot the factor that makes a median absolute deviation estimate a standard deviation."""
    cause = _mad_cause(difference.ratio) if difference.ratio else None
    return with_rule(cause) if cause else None


def _mad_cause(ratio: float) -> str | None:
    """Return which side scales the MAD, if that explains the ratio of Python to Julia."""
    if not math.isclose(max(ratio, 1 / ratio), _MAD_FACTOR, rel_tol=1e-5):
        return None
    side = "Python" if ratio > 1 else "Julia"
    return f"{side} scales the MAD by 1.4826, as StatsBase's mad does and scipy's doesn't"


def constant_ratio(difference: Difference) -> str | None:
    """Spot one ratio between all cells, such as another ddof gives."""
    if not difference.finite or not difference.ratio:
        return None
    return _ratio_cause(difference.ratio, difference.finite.julia.size, difference.sample_sizes)


def _ratio_cause(ratio: float, cell_count: int, sample_sizes: Sequence[int]) -> str | None:
    """Return the ratio as one of degrees of freedom, or else as a number if it is no accident."""
    candidates = [
        (max(top, bottom), f"{root}({_n_minus(top)}/{_n_minus(bottom)})", n)
        for n in sample_sizes
        for root, target in (("", ratio), ("√", ratio * ratio))
        for top in range(min(n, _MOST_PARAMETERS))
        for bottom in range(min(n, _MOST_PARAMETERS))
        if math.isclose((n - top) / (n - bottom) - 1, target - 1, rel_tol=1e-7)
    ]
    if candidates:
        parameters, formula, n = min(candidates)
        if parameters == 1:
            cause = "ddof differs: Julia's var and std divide by n-1, NumPy's by n"
        else:
            cause = "the degrees of freedom differ"
        return f"Python = Julia × {formula} with n = {n}, so {cause}"
    if cell_count > 1 or ratio in (0.5, 2):  # any two single numbers have some ratio
        return f"a constant ratio: Python = Julia × {ratio:.9g}"
    return None


def _n_minus(count: int) -> str:
    return f"(n-{count})" if count else "n"


def quantile_method(difference: Difference) -> str | None:
    """Spot the same quantiles of an input under two definitions, of which one is the default."""
    if not difference.finite or difference.finite.is_complex:
        return None
    julia, python = difference.finite
    if julia.size > _MOST_QUANTILES:
        return None
    inputs = difference.input_numbers
    given = [
        array.ravel()
        for array in inputs
        if array.size <= _MOST_QUANTILES and ((array >= 0) & (array <= 1)).all()
    ]
    shares = np.unique(np.concatenate([np.arange(101) / 100, [0.025, 0.975], *given]))
    samples = [array for array in inputs if array.ndim == 1 and 2 < array.size <= 10**5]
    for sample in samples[:3]:
        if methods := _quantile_methods(julia, python, sample, shares):
            julias, pythons = methods
            return with_rule(
                f"two definitions of a quantile: Julia's is NumPy's method={julias!r}, and "
                f"Python's {pythons!r}"
            )
    return None


def _quantile_methods(
    julia: NDArray[Any], python: NDArray[Any], sample: NDArray[Any], shares: NDArray[Any]
) -> tuple[str, str] | None:
    """Return a method for each side that gives each of its cells at the same share, or None."""
    julia_matches, python_matches = {}, {}  # a row for each cell, and a column for each share
    for method in (_DEFAULT_QUANTILE_METHOD, *_OTHER_QUANTILE_METHODS):
        quantiles = np.quantile(sample, shares, method=method)  # type: ignore[call-overload]
        julia_matches[method] = errors(julia[:, None], quantiles).relative <= CLOSE
        python_matches[method] = errors(python[:, None], quantiles).relative <= CLOSE
    default = _DEFAULT_QUANTILE_METHOD
    for other in _OTHER_QUANTILE_METHODS:
        for julias, pythons in ((default, other), (other, default)):
            if (julia_matches[julias] & python_matches[pythons]).any(axis=1).all():
                return julias, pythons
    return None


def ratio_where_they_differ(difference: Difference) -> str | None:
    """Spot one ratio between the cells that differ, beside other cells that agree."""
    if not difference.finite or difference.differing.all():
        return None
    julia, python = (side[difference.differing] for side in difference.finite)
    ratio = common_ratio(julia, python)
    if not ratio:
        return None
    cause = _mad_cause(ratio) or _ratio_cause(ratio, julia.size, difference.sample_sizes)
    return f"where they differ, {cause}" if cause else None


def noise_around_zero(difference: Difference) -> str | None:
    """Spot cells that share no digit, but are tiny beside those that agree."""
    if not difference.finite or difference.differing.all():
        return None
    # The cells that agree are the only scale that the others can be small against.
    scale = np.abs(difference.finite.julia[~difference.differing]).max()
    julia, python = (side[difference.differing] for side in difference.finite)
    is_small = max(np.abs(julia).max(), np.abs(python).max()) < 1e-12 * scale
    if is_small and errors(julia, python).relative.max() > 0.1:
        return (
            "they differ only in values under 1e-12 of the largest: noise around zero if the "
            "exact values are 0, and a real difference if not"
        )
    return None


def random_streams(difference: Difference) -> str | None:
    """Spot two uncorrelated samples of about the same mean and spread."""
    if not difference.finite or difference.finite.is_complex:
        return None
    julia, python = difference.finite
    if julia.size < 20 or not (julia.std() and python.std()):
        return None
    chance = 4 / math.sqrt(julia.size)  # four standard errors
    is_alike = (
        abs(julia.mean() - python.mean()) < 1.5 * chance * julia.std()
        and abs(julia.std() / python.std() - 1) < chance
    )
    if not is_alike:
        return None
    is_uncorrelated = abs(np.corrcoef(julia, python)[0, 1]) < min(chance, 0.6)
    if is_uncorrelated and (julia != python).mean() > 0.4:
        return (
            "alike in mean and spread, but unrelated: the two draw different random streams even "
            "from one seed, so pass the draws in"
        )
    return None
