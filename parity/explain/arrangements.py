"""Hints for two sides that hold the same values in other places. `hints.HINTS` lists them."""

from typing import Literal

import numpy as np

from parity.compare.alignment import aligned
from parity.explain.difference import Difference, is_close, with_rule
from parity.rules import UpTo

_ANOTHER_ORDER = "the same values in another order"


def text_in_another_order(difference: Difference) -> str | None:
    """Spot the same strings in another order."""
    if difference.numbers or difference.julia.size < 2:
        return None
    if sorted(map(str, difference.julia.flat)) == sorted(map(str, difference.python.flat)):
        return with_rule(_ANOTHER_ORDER, 'UpTo("order")')
    return None


def axis_of_length_one(difference: Difference) -> str | None:
    """Spot shapes that differ only in axes of length 1, as a vector and a column do."""
    if not difference.rearrangeable:
        return None
    julia, python = map(np.squeeze, difference.rearrangeable)
    if julia.shape == python.shape and is_close(julia.ravel(), python.ravel()):
        return "the same values, but one side has an axis of length 1"
    return None


def transposed(difference: Difference) -> str | None:
    """Spot a matrix opposite its transpose."""
    if not difference.rearrangeable:
        return None
    julia, python = difference.rearrangeable
    if julia.ndim > 1 and julia.T.shape == python.shape and is_close(julia.T, python):
        return "the same values, transposed"
    return None


def column_order(difference: Difference) -> str | None:
    """Spot an array that one side filled by columns, and the other by rows."""
    if not difference.rearrangeable:
        return None
    julia, python = difference.rearrangeable
    if julia.ndim < 2 and python.ndim < 2:
        return None
    julia_rows, python_rows = julia.ravel(), python.ravel()
    matches = is_close(julia.ravel("F"), python_rows) or is_close(julia_rows, python.ravel("F"))
    if matches and not is_close(julia_rows, python_rows):
        return "the same values in column order: Julia reshapes as order='F' does"
    return None


def up_to_sign_or_order(difference: Difference) -> str | None:
    """Spot a difference that an `UpTo` would allow, by trying each."""
    if not difference.rearrangeable or difference.julia.shape != difference.python.shape:
        return None
    julia, python = difference.rearrangeable
    causes: dict[tuple[Literal["sign", "order"], ...], str] = {
        ("sign",): "the opposite sign, in whole columns" if julia.ndim > 1 else "the opposite sign",
        ("order",): _ANOTHER_ORDER,
        ("order", "sign"): "the same columns in another order, some with the opposite sign",
    }
    for hows, cause in causes.items():
        if is_close(*aligned(UpTo(*hows, reason=cause), julia, python)):
            names = ", ".join(f'"{how}"' for how in hows)
            return with_rule(cause, f"UpTo({names})")
    return None


def any_other_arrangement(difference: Difference) -> str | None:
    """Spot two sides that agree once all their cells are sorted."""
    if not difference.rearrangeable:
        return None
    julia, python = difference.rearrangeable
    if not is_close(np.sort(julia, axis=None), np.sort(python, axis=None)):
        return None
    return _ANOTHER_ORDER if julia.shape == python.shape else "the same values in another shape"
