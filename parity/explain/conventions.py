"""Known conventions that differ between Julia and Python, told from the inputs and the results."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import errors
from parity.values.kinds import Categorical

Numbers = NDArray[Any]
CLOSE = 1e-9
_MOST_PARAMETERS = 30
_MAD_FACTOR = 1.482602218505602
_QUANTILE_METHODS = (
    "linear", "inverted_cdf", "averaged_inverted_cdf", "closest_observation",
    "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased", "normal_unbiased",
    "lower", "higher", "midpoint", "nearest",
)  # fmt: skip


def is_close(a: Numbers, b: Any, within: float = CLOSE) -> bool:
    return bool((errors(a, np.asarray(b))[0] <= within).all())


def arrays_in(value: Any) -> Iterator[Numbers]:
    """Each array, and each single number as one."""
    if isinstance(value, Categorical):
        value = value.labels
    if isinstance(value, np.ndarray | np.number | int | float):
        yield np.asanyarray(value)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)


def sample_sizes(inputs: Any) -> list[int]:
    """What n might be: the inputs' lengths, with and without missing cells and incomplete rows."""
    sizes: dict[int, None] = {}
    incomplete: dict[int, Any] = {}
    for array in arrays_in(inputs):
        absent = np.ma.getmaskarray(array) | (np.ma.getdata(array) != np.ma.getdata(array))
        sizes |= dict.fromkeys((*array.shape, array.size, array.size - int(absent.sum())))
        if array.ndim == 1:
            incomplete[len(array)] = incomplete.get(len(array), False) | absent
    complete = [len(absent) - int(absent.sum()) for absent in incomplete.values()]
    return [n for n in dict.fromkeys([*complete, *sizes]) if n > 1][:50]


def wrap_around(julia: Numbers, python: Numbers) -> str | None:
    """On the arrays as they came, since floats would lose the bits that show it."""
    pairs = zip(julia.ravel()[:100].tolist(), python.ravel()[:100].tolist(), strict=True)
    differing = [(a, b) for a, b in pairs if a != b]
    if not differing or not all(type(each) is int for pair in differing for each in pair):
        return None
    for bits in (64, 32, 16, 8):
        fits = [
            all(-(2 ** (bits - 1)) <= pair[side] < 2**bits for pair in differing) for side in (0, 1)
        ]
        if fits[0] != fits[1] and all((a - b) % 2**bits == 0 for a, b in differing):
            return f"{'Julia' if fits[0] else 'Python'}'s integers wrap around at {bits} bits"
    return None


def moments(a: Numbers, b: Numbers, sizes: Sequence[int]) -> str | None:
    if is_close(np.abs(a - b), 3) and (is_close(a + 3, b) or is_close(a, b + 3)):
        return "an offset of 3: one side is excess kurtosis, and the other is not"
    for n in (size for size in sizes if size > 3):
        for moment, adjusted, side in ((a[:100], b[:100], "Python"), (b[:100], a[:100], "Julia")):
            forms = {
                "skewness": moment * math.sqrt(n * (n - 1)) / (n - 2),
                "kurtosis": ((n + 1) * moment + 6) * (n - 1) / ((n - 2) * (n - 3)),
            }
            for name, expected in forms.items():
                if is_close(adjusted, expected):
                    return (
                        f"{side} gives the sample-adjusted {name}, as pandas does, "
                        f"and the other the moment form (n = {n})"
                    )
    return None


def remainder(a: Numbers, b: Numbers, inputs: Sequence[Numbers]) -> str | None:
    differing = errors(a, b)[0] > CLOSE
    if np.iscomplexobj(a + b) or not (np.sign(a) * np.sign(b) < 0)[differing].all():
        return None
    for divisor in (each.ravel() for each in inputs if each.size in (1, a.size)):
        if is_close(np.abs(a - b)[differing], np.abs(np.broadcast_to(divisor, a.shape))[differing]):
            return (
                "they differ by the divisor: Julia's % and rem keep the sign of x, while mod and "
                "Python's % take the divisor's"
            )
    return None


def quantiles(a: Numbers, b: Numbers, inputs: Sequence[Numbers]) -> str | None:
    if a.size > 20 or np.iscomplexobj(a + b):
        return None
    given = [
        each.ravel() for each in inputs if each.size <= 20 and ((each >= 0) & (each <= 1)).all()
    ]
    shares = np.unique(np.concatenate([np.arange(101) / 100, [0.025, 0.975], *given]))
    for data in [each for each in inputs if each.ndim == 1 and 2 < each.size <= 10**5][:3]:
        matches = [
            {
                method: errors(side[:, None], np.quantile(data, shares, method=method))[0] <= CLOSE  # type: ignore[call-overload]
                for method in _QUANTILE_METHODS
            }
            for side in (a, b)
        ]
        for julias, pythons in (("linear", each) for each in _QUANTILE_METHODS[1:]):
            for first, second in ((julias, pythons), (pythons, julias)):
                if (matches[0][first] & matches[1][second]).any(axis=1).all():
                    return (
                        f"two definitions of a quantile: Julia's is NumPy's method={first!r}, and "
                        f"Python's {second!r}"
                    )
    return None


def histogram_edge(a: Numbers, b: Numbers) -> str | None:
    are_counts = a.size > 1 and all(np.array_equal(each, np.abs(each).round()) for each in (a, b))
    if are_counts and np.array_equal(a[:-1], b[:-1]) and b[-1].real > a[-1].real:
        return (
            "only the last count differs: NumPy's histogram includes the last edge, and "
            "StatsBase's doesn't"
        )
    return None


def random_streams(a: Numbers, b: Numbers) -> str | None:
    if a.size < 20 or np.iscomplexobj(a + b) or not (a.std() and b.std()):
        return None
    chance = 4 / math.sqrt(a.size)
    is_alike = (
        abs(a.mean() - b.mean()) < 1.5 * chance * a.std() and abs(a.std() / b.std() - 1) < chance
    )
    if is_alike and abs(np.corrcoef(a, b)[0, 1]) < min(chance, 0.6) and (a != b).mean() > 0.4:
        return (
            "alike in mean and spread, but unrelated: the two draw different random streams even "
            "from one seed, so pass the draws in"
        )
    return None


def ratio(a: Numbers, b: Numbers, sizes: Sequence[int]) -> str | None:
    largest = np.abs(a).argmax()
    factor = float((b[largest] / a[largest]).real)
    if not 0 < factor < math.inf or not is_close(a * factor, b):
        return None
    if math.isclose(max(factor, 1 / factor), _MAD_FACTOR, rel_tol=1e-5):
        side = "Python" if factor > 1 else "Julia"
        return f"{side} scales the MAD by 1.4826, as StatsBase's mad does and scipy's doesn't"
    candidates = [
        (max(top, bottom), f"{root}({_n_less(top)}/{_n_less(bottom)})", n)
        for n in sizes
        for root, target in (("", factor), ("√", factor * factor))
        for top in range(min(n, _MOST_PARAMETERS))
        for bottom in range(min(n, _MOST_PARAMETERS))
        if math.isclose((n - top) / (n - bottom) - 1, target - 1, rel_tol=1e-7)
    ]
    if candidates:
        most, formula, n = min(candidates)
        cause = "ddof differs: Julia's var and std divide by n-1, NumPy's by n"
        cause = cause if most == 1 else "the degrees of freedom differ"
        return f"Python = Julia × {formula} with n = {n}, so {cause}"
    is_telling = a.size > 1 or factor in (0.5, 2)
    return f"a constant ratio: Python = Julia × {factor:.9g}" if is_telling else None


def _n_less(count: int) -> str:
    return f"(n-{count})" if count else "n"
