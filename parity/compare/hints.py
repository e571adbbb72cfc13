"""Guess the cause of a difference from the numbers. A hint never changes a verdict."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import as_inexact, errors
from parity.compare.structure import is_text
from parity.values import Categorical

Numbers = NDArray[Any]
_CLOSE = 1e-9
_MOST_PARAMETERS = 30


def sample_sizes(inputs: Any) -> list[int]:
    """What n might be: the inputs' lengths, with and without missing cells and incomplete rows."""
    sizes: dict[int, None] = {}
    incomplete: dict[int, Any] = {}
    for array in _arrays(inputs):
        absent = np.ma.getmaskarray(array) | (np.ma.getdata(array) != np.ma.getdata(array))
        sizes |= dict.fromkeys((*array.shape, array.size, array.size - int(absent.sum())))
        if array.ndim == 1:
            incomplete[len(array)] = incomplete.get(len(array), False) | absent
    complete = [len(absent) - int(absent.sum()) for absent in incomplete.values()]
    return [n for n in dict.fromkeys([*complete, *sizes]) if n > 1][:50]


def hint(julia: Any, python: Any, sizes: Sequence[int] = ()) -> str | None:
    if not isinstance(julia, np.ndarray) or not isinstance(python, np.ndarray):
        return None
    if is_text(julia) or is_text(python):
        same = julia.size > 1 and sorted(map(str, julia.flat)) == sorted(map(str, python.flat))
        return "the same values in another order" if same else None
    with np.errstate(all="ignore"):
        a, b = (
            np.where(np.ma.getmaskarray(each), np.nan, as_inexact(each)) for each in (julia, python)
        )
        found = _arrangement(a, b)
        if found or a.shape != b.shape:
            return found
        if not np.array_equal(np.isnan(a), np.isnan(b)):
            is_none = np.ma.is_masked(python) and not python.ndim
            return (
                None if is_none else "only one side is NaN or missing: do both drop missing rows?"
            )
        if _close(a, b) and np.ma.is_masked(julia) != np.ma.is_masked(python):
            return "one side has NaN where the other has missing"
        finite = np.isfinite(a) & np.isfinite(b)
        a, b = a[finite], b[finite]
        if _close(a, b):
            return None
        differing = errors(a, b)[0] > _CLOSE
        return (
            _sign_or_offset(a, b)
            or _convention(a, b, sizes)
            or _single_precision(a, b)
            or _ratio(a, b, sizes)
            or (None if differing.all() else _partial(a, b, differing, sizes))
        )


def _arrays(value: Any) -> Iterator[Numbers]:
    if isinstance(value, Categorical):
        value = value.labels
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays(item)


def _close(a: Numbers, b: Any) -> bool:
    return bool((errors(a, np.asarray(b))[0] <= _CLOSE).all())


def _arrangement(a: Numbers, b: Numbers) -> str | None:
    if a.size != b.size or (a.shape == b.shape and _close(a, b)):
        return None
    if (
        a.shape != b.shape
        and np.squeeze(a).shape == np.squeeze(b).shape
        and _close(a.ravel(), b.ravel())
    ):
        return "the same values, but one side has an axis of length 1"
    if a.ndim > 1 and a.T.shape == b.shape and _close(a.T, b):
        return "the same values, transposed"
    if not _close(a.ravel(), b.ravel()) and (
        _close(a.ravel("F"), b.ravel()) or _close(a.ravel(), b.ravel("F"))
    ):
        return "the same values in column order: Julia reshapes as order='F' does"
    if _close(np.sort(a, axis=None), np.sort(b, axis=None)):
        return "the same values in another " + ("order" if a.shape == b.shape else "shape")
    return None


def _sign_or_offset(a: Numbers, b: Numbers) -> str | None:
    if _close(a, -b):
        return "the opposite sign"
    if _close(np.abs(a), np.abs(b)):
        return "the same sizes with some signs flipped, as in a QR or an eigenvector"
    are_whole = np.array_equal(a, a.round()) and np.array_equal(b, b.round())
    if are_whole and np.array_equal(a - b, np.ones(a.shape)):
        return "Python is lower by one: Julia counts from 1, Python from 0"
    if are_whole and np.array_equal(b - a, np.ones(a.shape)):
        return "Python is higher by one"
    if _close(np.abs(a - b), 3) and (_close(a + 3, b) or _close(a, b + 3)):
        return "an offset of 3: one side is excess kurtosis, and the other is not"
    return None


def _convention(a: Numbers, b: Numbers, sizes: Sequence[int]) -> str | None:
    for n in (size for size in sizes if size > 3):
        for moment, adjusted, side in ((a[:100], b[:100], "Python"), (b[:100], a[:100], "Julia")):
            forms = {
                "skewness": moment * math.sqrt(n * (n - 1)) / (n - 2),
                "kurtosis": ((n + 1) * moment + 6) * (n - 1) / ((n - 2) * (n - 3)),
            }
            for name, expected in forms.items():
                if _close(adjusted, expected):
                    return (
                        f"{side} gives the sample-adjusted {name}, as pandas does, "
                        f"and the other the moment form (n = {n})"
                    )
    return None


def _single_precision(a: Numbers, b: Numbers) -> str | None:
    if errors(a, b)[1].max() >= 1e-5 * np.abs(a).max():
        return None
    julia, python = (np.array_equal(each.astype(np.complex64), each) for each in (a, b))
    side = "Julia" if julia else "Python"
    return None if julia == python else f"{side}'s values have float32 precision"


def _partial(a: Numbers, b: Numbers, differing: Any, sizes: Sequence[int]) -> str | None:
    """Where some elements agree. They are the only scale that the others can be small against."""
    scale, a, b = np.abs(a[~differing]).max(), a[differing], b[differing]
    if ratio := _ratio(a, b, sizes):
        return f"where they differ, {ratio}"
    is_small = max(np.abs(a).max(), np.abs(b).max()) < 1e-12 * scale
    if is_small and errors(a, b)[0].max() > 0.1:  # two noises share no digit
        return (
            "they differ only in values under 1e-12 of the largest: noise around zero if the "
            "exact values are 0, and a real difference if not"
        )
    return None


def _ratio(a: Numbers, b: Numbers, sizes: Sequence[int]) -> str | None:
    largest = np.abs(a).argmax()
    ratio = float((b[largest] / a[largest]).real)
    if not 0 < ratio < math.inf or not _close(a * ratio, b):
        return None
    found = [
        (max(top, bottom), f"{root}({_n_less(top)}/{_n_less(bottom)})", n)
        for n in sizes
        for root, target in (("", ratio), ("√", ratio * ratio))
        for top in range(min(n, _MOST_PARAMETERS))
        for bottom in range(min(n, _MOST_PARAMETERS))
        if math.isclose((n - top) / (n - bottom) - 1, target - 1, rel_tol=1e-7)
    ]
    if found:
        most, formula, n = min(found)
        cause = "ddof differs: Julia's var and std divide by n-1, NumPy's by n"
        cause = cause if most == 1 else "the degrees of freedom differ"
        return f"Python = Julia × {formula} with n = {n}, so {cause}"
    return (
        f"a constant ratio: Python = Julia × {ratio:.9g}"
        if a.size > 1 or ratio in (0.5, 2)
        else None
    )


def _n_less(count: int) -> str:
    return f"(n-{count})" if count else "n"
