"""Propose ways to mend the value of one field, from how it differs on the given inputs.

A repair must change only what its words name. So none drops a mask or turns an integer into a
float on the way, either of which could close a gap by itself.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.alignment import aligned
from parity.compare.numbers import as_inexact
from parity.compare.walking import arrays_in
from parity.rules import UpTo

_LONGEST_SHIFT, _SHORTEST_OVERLAP = 2, 2
_MOST_PARAMETERS = 5
_ROUNDING_OF_ZERO = 1e-12  # of the largest value


class Sides(NamedTuple):
    """Both sides of one field, and the plain inputs that gave them."""

    julia: Any
    python: Any
    inputs: Any


class Repair(NamedTuple):
    """A way to make two sides agree. `mend` may raise where it doesn't apply."""

    action: str  # the subject of "closes the gap"
    mend: Callable[[Sides], Sides]
    advice: str = ""
    may_follow_sizes: bool = False  # then inputs of other sizes may need another one


def repairs_of(sides: Sides) -> Iterator[Repair]:
    """Yield the repairs to try, the most telling first."""
    yield _of_both("dropping the axes of length 1", np.squeeze)
    yield _of_python("transposing Python's value", np.transpose)
    yield _of_both("flattening both values", lambda value: _flat(value, "C"))
    yield Repair("filling Python's array by columns, as order='F' does,", _filled_by_columns)
    yield _of_both("flattening both values by columns", lambda value: _flat(value, "F"))
    yield _of_python("taking the conjugate of Python's value", np.conj)
    yield _of_python("negating Python's value", np.negative)
    yield _of_python("reversing Python's value", lambda value: value[::-1])
    yield _of_python("sorting Python's value", np.sort)
    yield from _shifts()
    yield from _wrap_arounds()
    yield _of_both("counting a missing value as NaN", _with_nan_as_missing)
    yield _of_both("taking values under 1e-12 of the largest for zero", _without_specks)
    if _are_numbers(sides.julia) and _are_numbers(sides.python):
        yield from _ratios_of_sizes()
        yield from _constants(sides)
        yield from _freedoms(sides)


def _of_python(action: str, change: Callable[[Any], Any]) -> Repair:
    return Repair(action, lambda sides: sides._replace(python=change(sides.python)))


def _of_both(action: str, change: Callable[[Any], Any]) -> Repair:
    return Repair(action, lambda sides: Sides(change(sides.julia), change(sides.python), None))


def _are_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iufc" and value.size > 0


def _filled_by_columns(sides: Sides) -> Sides:
    return sides._replace(python=sides.python.ravel().reshape(sides.julia.shape, order="F"))


def _flat(value: Any, order: Any) -> Any:
    if not isinstance(value, dict | list | tuple):
        return np.ravel(value, order)
    parts = [_flat(item, order) for item in (value.values() if isinstance(value, dict) else value)]
    if len({part.dtype.kind for part in parts}) > 1:
        raise ValueError("no one type holds them all exactly")
    return np.ma.concatenate(parts)


def _with_nan_as_missing(cells: NDArray[Any]) -> Any:
    return np.ma.masked_where(cells != cells, cells)


def _without_specks(cells: NDArray[Any]) -> Any:
    largest = np.ma.masked_invalid(np.abs(cells)).max()
    return np.ma.where(np.abs(cells) < _ROUNDING_OF_ZERO * largest, 0, cells)


def _shifts() -> Iterator[Repair]:
    """Yield each shift of a series against the other. What then has no partner is left out."""

    def shifted(julia_start: int, python_start: int, sides: Sides) -> Sides:
        julia, python = sides.julia[julia_start:], sides.python[python_start:]
        length = min(len(julia), len(python))
        # Any shift would fit a flat series, or one of which next to nothing is left.
        is_flat = length < _SHORTEST_OVERLAP or (julia[:length] == julia[0]).all()
        if is_flat or abs(len(julia) - len(python)) > _LONGEST_SHIFT:
            raise ValueError("too little overlaps")
        julia, python = julia[:length], python[:length]
        if _are_numbers(julia) and _are_numbers(python):  # a series may cross zero, up to rounding
            python = np.ma.where(np.ma.filled(julia == 0, False), _without_specks(python), python)
        return Sides(julia, python, None)

    for steps, words in enumerate(("one", "two"), 1):
        ahead = f"[i + {steps}]"
        for theirs, ours, starts in (("[i]", ahead, (0, steps)), (ahead, "[i]", (steps, 0))):
            action = f"a shift by {words}, so that Python's {ours} stands for Julia's {theirs},"
            yield Repair(action, functools.partial(shifted, *starts), may_follow_sizes=True)
    yield Repair("cutting the longer of the two at its end", functools.partial(shifted, 0, 0))


def _wrap_arounds() -> Iterator[Repair]:
    def wrapped(cells: NDArray[Any], bits: int) -> Any:
        return np.frompyfunc(int.__mod__, 2, 1)(cells.astype(object), 2**bits)

    for bits in (64, 32, 16, 8):
        action = f"wrapping both sides' integers around at {bits} bits"
        yield _of_both(action, functools.partial(wrapped, bits=bits))


def _ratios_of_sizes() -> Iterator[Repair]:
    """Yield the factors by which other degrees of freedom scale a variance or its root."""

    def scaled(sides: Sides, top: int, bottom: int, power: float) -> Sides:
        n = max(max(cells.shape, default=0) for cells in arrays_in(sides.inputs))
        return sides._replace(python=sides.python * ((n - top) / (n - bottom)) ** power)

    terms = ["n", *(f"(n-{count})" for count in range(1, _MOST_PARAMETERS + 1))]
    for fewer in range(_MOST_PARAMETERS):
        for top, bottom in ((fewer, fewer + 1), (fewer + 1, fewer)):
            ratio = f"{terms[top]}/{terms[bottom]}"
            for factor, power in ((ratio, 1), (f"√({ratio})", 0.5)):
                action = f"multiplying Python's value by {factor}, as another ddof would,"
                yield Repair(action, functools.partial(scaled, top=top, bottom=bottom, power=power))


def _constants(sides: Sides) -> Iterator[Repair]:
    """Yield the offset and the factor that take Python's cell to Julia's where that is largest."""
    if sides.julia.shape != sides.python.shape:
        return
    largest = np.abs(as_inexact(sides.julia)).argmax()
    julia, python = sides.julia.item(largest), sides.python.item(largest)
    offset, factor = julia - python, julia / python if python else math.nan
    action = f"subtracting {-offset:.9g} from" if offset.real < 0 else f"adding {offset:.9g} to"
    yield _of_python(f"{action} Python's value", lambda value: value + offset)
    yield _of_python(f"multiplying Python's value by {factor:.9g}", lambda value: value * factor)


def _freedoms(sides: Sides) -> Iterator[Repair]:
    """Yield the freedoms that columns of length 1 have, as eigenvectors do."""
    # For other values, a rule that frees signs or order would let a plainly wrong port pass.
    if not sides.julia.ndim or not np.allclose(np.linalg.norm(sides.julia, axis=0), 1):
        return
    freedoms: dict[Any, str] = {
        ("sign",): "flipping some of Python's unit vectors",
        ("phase",): "turning the phases of Python's unit vectors",
        ("order", "sign"): "reordering and flipping Python's unit vectors",
    }
    for hows, action in freedoms.items():
        names = ", ".join(f'"{how}"' for how in hows)
        advice = f"if they are eigenvectors or the like, UpTo({names}) allows that"
        yield Repair(action, functools.partial(_up_to, UpTo(*hows, reason=action)), advice)


def _up_to(rule: UpTo, sides: Sides) -> Sides:
    return Sides(*aligned(rule, sides.julia, sides.python), None)
