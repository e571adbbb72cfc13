"""Guess the cause of a difference from the numbers. A hint never changes a verdict."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from parity.compare.alignment import aligned
from parity.compare.numbers import as_inexact, errors
from parity.compare.structure import is_text
from parity.explain import conventions
from parity.explain.conventions import CLOSE, Numbers, is_close
from parity.rules import UpTo

_ONE_SIDED_NAN = (
    "only one side is NaN or missing: do both drop missing rows? "
    "Or did GLM.jl drop a column, which dropcollinear=false prevents?"
)


def hint(julia: Any, python: Any, inputs: Any = None) -> str | None:
    """Where the cause is a convention, it names the rule that would declare it."""
    if not isinstance(julia, np.ndarray) or not isinstance(python, np.ndarray):
        return None
    if julia.shape == python.shape and (wrap := conventions.wrap_around(julia, python)):
        return _declarable(wrap)
    if is_text(julia) or is_text(python):
        same = julia.size > 1 and sorted(map(str, julia.flat)) == sorted(map(str, python.flat))
        return _declarable("the same values in another order", 'UpTo("order")') if same else None
    with np.errstate(all="ignore"):
        a, b = (
            np.where(np.ma.getmaskarray(each), np.nan, as_inexact(each)) for each in (julia, python)
        )
        if (arrangement := _arrangement(a, b)) or a.shape != b.shape:
            return arrangement
        if not np.array_equal(np.isnan(a), np.isnan(b)):
            is_none = np.ma.is_masked(python) and not python.ndim
            return None if is_none else _ONE_SIDED_NAN
        if is_close(a, b) and np.ma.is_masked(julia) != np.ma.is_masked(python):
            return "one side has NaN where the other has missing"
        finite = np.isfinite(a) & np.isfinite(b)
        return None if is_close(a[finite], b[finite]) else _cause(a[finite], b[finite], inputs)


def _declarable(cause: str, rule: str = "Differs") -> str:
    return f"{cause}; if that is meant, {rule} declares it"


def _cause(a: Numbers, b: Numbers, inputs: Any) -> str | None:
    sizes = conventions.sample_sizes(inputs)
    numbers = [
        as_inexact(each) for each in conventions.arrays_in(inputs) if each.dtype.kind in "iuf"
    ]
    remainder = conventions.remainder(a, b, numbers)
    if not remainder and is_close(np.abs(a), np.abs(b)):
        return "the same sizes with some signs flipped"
    if not remainder and (offset := _offset_of_one(a, b)):
        return f"{offset}; if that is meant, check a function that shifts the port's result"
    convention = remainder or conventions.moments(a, b, sizes) or conventions.histogram_edge(a, b)
    return (
        (convention and _declarable(convention))
        or _single_precision(a, b)
        or _ratio_or_quantile(a, b, sizes, numbers)
        or _partial(a, b, sizes)
        or conventions.random_streams(a, b)
    )


def _ratio_or_quantile(
    a: Numbers, b: Numbers, sizes: Sequence[int], numbers: Sequence[Numbers]
) -> str | None:
    ratio = conventions.ratio(a, b, sizes)
    if ratio and "MAD" not in ratio:
        return ratio
    convention = ratio or conventions.quantiles(a, b, numbers)
    return convention and _declarable(convention)


def _arrangement(a: Numbers, b: Numbers) -> str | None:
    if a.size != b.size or (a.shape == b.shape and is_close(a, b)):
        return None
    is_same_flat = is_close(a.ravel(), b.ravel())
    if is_same_flat and np.squeeze(a).shape == np.squeeze(b).shape:
        return "the same values, but one side has an axis of length 1"
    if a.ndim > 1 and a.T.shape == b.shape and is_close(a.T, b):
        return "the same values, transposed"
    if not is_same_flat and (
        is_close(a.ravel("F"), b.ravel()) or is_close(a.ravel(), b.ravel("F"))
    ):
        return "the same values in column order: Julia reshapes as order='F' does"
    freedoms: dict[tuple[Literal["sign", "order"], ...], str] = {
        ("sign",): "the opposite sign" + ", in whole columns" * (a.ndim > 1),
        ("order",): "the same values in another order",
        ("order", "sign"): "the same columns in another order, some with the opposite sign",
    }
    for hows, cause in freedoms.items() if a.shape == b.shape else ():
        if is_close(*aligned(UpTo(*hows, reason=cause), a, b)):
            names = ", ".join(f'"{how}"' for how in hows)
            return _declarable(cause, f"UpTo({names})")
    if is_close(np.sort(a, axis=None), np.sort(b, axis=None)):
        return "the same values in another " + ("order" if a.shape == b.shape else "shape")
    return None


def _offset_of_one(a: Numbers, b: Numbers) -> str | None:
    if not (np.array_equal(a, a.round()) and np.array_equal(b, b.round())):
        return None
    if (a - b == 1).all():
        return (
            "Python is lower by one: Julia counts from 1, Python from 0"
            + ", or int() truncates" * (a.size == 1)
        )
    return "Python is higher by one" if (b - a == 1).all() else None


def _single_precision(a: Numbers, b: Numbers) -> str | None:
    if errors(a, b)[1].max() >= 1e-5 * np.abs(a).max():
        return None
    julia, python = (np.array_equal(each.astype(np.complex64), each) for each in (a, b))
    side = "Julia" if julia else "Python"
    return None if julia == python else f"{side}'s values have float32 precision"


def _partial(a: Numbers, b: Numbers, sizes: Sequence[int]) -> str | None:
    """Where some elements agree. They are the only scale that the others can be small against."""
    if (differing := errors(a, b)[0] > CLOSE).all():
        return None
    scale, a, b = np.abs(a[~differing]).max(), a[differing], b[differing]
    if ratio := conventions.ratio(a, b, sizes):
        return f"where they differ, {ratio}"
    is_small = max(np.abs(a).max(), np.abs(b).max()) < 1e-12 * scale
    if is_small and errors(a, b)[0].max() > 0.1:  # two noises share no digit
        return (
            "they differ only in values under 1e-12 of the largest: noise around zero if the "
            "exact values are 0, and a real difference if not"
        )
    return None
