"""Rearrange the port's value as an `UpTo` allows, so that it comes closest to Julia's.

Any arrangement that the rule allows is fair, so a poor choice can only raise a false alarm.
Throughout, `left` is Julia's side and `right` is the port's.
"""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import coerce_to_match, has_rows
from parity.compare.numbers import as_inexact
from parity.compare.signs import with_best_factors
from parity.compare.walking import arrays_in
from parity.errors import ParityError
from parity.rules import UpTo
from parity.values.plain import result_to_plain

_MOST_MATCHED = 1_000  # more are sorted, which near ties can fool into a false alarm
_MATRIX = 2  # as a rank


class _Part(NamedTuple):
    """Two lists of one length, or two arrays of one shape: Julia's and the port's."""

    left: Any
    right: Any


_Parts = dict[Any, _Part]  # by key or index in the value; None stands for the whole value


def aligned(rule: UpTo, left: Any, right: Any) -> tuple[Any, Any]:
    """Return both values as the rule has them compared. Only a function changes `left`."""
    frees_phase = "phase" in rule.hows
    for how in sorted(rule.hows, key=lambda how: how in ("sign", "phase")):  # they need the order
        if callable(how):
            left, right = _apply(how, left, "Julia's"), _apply(how, right, "Python's")
            left, right = coerce_to_match(left, right), coerce_to_match(right, left)
        elif how != "rounding" and (parts := _parts(left, right)):
            right = _with_parts(right, _rearranged(parts, how, frees_phase=frees_phase))
    return left, right


def _rearranged(parts: _Parts, how: str, *, frees_phase: bool) -> dict[Any, Any]:
    """Return those of the port's parts that take another order, sign or phase."""
    # The rows of an SVD's Vt go with the columns of its U, so Vt is arranged as V.
    adjoints = {key for key in parts if _is_adjoint(key, parts)}
    parts = parts | {key: _Part(*map(_adjoint, parts[key])) for key in adjoints}
    if how == "order":
        new_parts = _reordered(parts, frees_phase=frees_phase)
    else:
        new_parts = with_best_factors(parts, frees_phase=frees_phase)
    return {key: _adjoint(part) if key in adjoints else part for key, part in new_parts.items()}


def _is_adjoint(key: Any, parts: _Parts) -> bool:
    """Return whether a part is an SVD's Vt: by its name, or after U and S by its shape.

    Raise ParityError for a square one in a tuple, since what is free in V would spoil a Vt.
    """
    left, right = parts[key]
    if isinstance(left, list) or left.ndim != _MATRIX or right.dtype.kind not in "ifc":
        return False
    if isinstance(key, str):
        return key.lower().replace("_", "") in ("vt", "vh")
    rows, columns = left.shape
    shapes = {place: getattr(part.left, "shape", ()) for place, part in parts.items()}
    u, s = list(shapes.get(0, ())), list(shapes.get(1, ()))
    if key != 2 or len(u) != _MATRIX or not s or s[-1] != min(u[-1], rows):
        return False
    if rows == columns > 1:
        raise ParityError(
            "UpTo can't tell whether the third item is V or Vt; name it first, as in "
            'UpTo(lambda r: dict(U=r[0], S=r[1], Vt=r[2]), "sign", reason=...)'
        )
    return bool(s[-1] == u[-1] == rows != columns)


def _adjoint(matrix: NDArray[Any]) -> NDArray[Any]:
    return matrix.conj().T


def _apply(function: Callable[[Any], Any], value: Any, whose: str) -> Any:
    """Return the plain result of the user's function, or raise ParityError if that fails."""
    try:
        # On a copy, or what it changes would be recorded as Julia's answer.
        return result_to_plain(function(copy.deepcopy(value)), "UpTo's result")
    except Exception as error:
        raise ParityError(f"UpTo's function fails on {whose} value: {error!r:.200}") from None


def _parts(left: Any, right: Any) -> _Parts:
    """Return the arrays and lists that both sides have alike: the value itself, or those in it."""
    if isinstance(left, dict) and isinstance(right, dict):
        candidates = {key: (left[key], right[key]) for key in left if key in right}
    elif isinstance(left, tuple) and isinstance(right, list | tuple) and not _are_numbers(left):
        candidates = dict(enumerate(zip(left, right, strict=False)))
    else:
        candidates = {None: (left, right)}
    parts = {key: _as_part(key, *sides) for key, sides in candidates.items()}
    return {key: part for key, part in parts.items() if part is not None}


def _as_part(key: Any, left: Any, right: Any) -> _Part | None:
    """Return the two values as a part, or None if they can't be rearranged."""
    left, right = coerce_to_match(left, right), coerce_to_match(right, left)
    is_nested = key is not None
    if is_nested and isinstance(left, dict) and any(array.ndim for array in arrays_in(left)):
        raise ParityError(f"UpTo can't reach into {key}; name a field of it instead")
    if isinstance(left, list) and has_rows(right):
        return _Part(left, list(right)) if len(left) == len(right) else None
    if all(isinstance(side, np.ndarray) or _are_numbers(side) for side in (left, right)):
        left, right = np.asanyarray(left), np.asanyarray(right)
        kinds = {left.dtype.kind, right.dtype.kind}
        mixes_times_and_others = len(kinds) > 1 and not kinds.isdisjoint("mM")
        if left.shape == right.shape and not mixes_times_and_others:
            return _Part(left, right)
    return None


def _are_numbers(value: Any) -> bool:
    """Return whether the value is a number or a tuple of numbers."""
    items = value if isinstance(value, tuple) else [value]
    return all(isinstance(item, int | float | complex) for item in items)


def _with_parts(right: Any, new_parts: dict[Any, Any]) -> Any:
    """Return the port's value with its rearranged parts put in."""
    if None in new_parts:
        return new_parts[None]
    if isinstance(right, dict):
        return right | new_parts
    if not new_parts:
        return right
    return tuple(new_parts.get(index, item) for index, item in enumerate(right))


def _reordered(parts: _Parts, *, frees_phase: bool) -> dict[Any, Any]:
    """Return the port's parts in Julia's order, along their last axis.

    All parts take one order, so that what belongs together stays together.
    """
    arrays: _Parts = {}
    for key, part in parts.items():
        if isinstance(part.left, list):
            arrays[key] = _Part(_as_labels(part.left), _as_labels(part.right))
        elif part.left.ndim:
            arrays[key] = part
    if len({part.left.shape[-1] for part in arrays.values()}) > 1:
        raise ParityError('UpTo("order") covers arrays of different lengths; name one of them')
    if not arrays:
        return {}
    order = _best_order(list(arrays.values()), frees_phase=frees_phase)
    return {key: _in_order(parts[key].right, order) for key in arrays}


def _in_order(side: Any, order: NDArray[np.intp]) -> Any:
    return [side[index] for index in order] if isinstance(side, list) else side[..., order]


def _as_labels(items: list[Any]) -> NDArray[Any]:
    """Return a text for each item of a list, by which equal items can be matched."""

    def label(item: Any) -> str:
        if isinstance(item, dict):
            return label([item[key] for key in sorted(item, key=str)])
        if isinstance(item, list | tuple) or np.ndim(item):
            return " ".join(map(label, item))
        if isinstance(item, int | float | np.number) and not isinstance(item, np.timedelta64):
            return f"{item + 0:.7g}"  # adding 0 drops the sign of -0.0
        return str(item)

    return np.array(list(map(label, items)), object)


def _best_order(parts: list[_Part], *, frees_phase: bool) -> NDArray[np.intp]:
    """Return which of the right side's positions to take for each of the left's."""
    count = parts[0].left.shape[-1]
    if not count:
        return np.empty(0, np.intp)
    keys = [_sort_keys(part) for part in parts]
    left = np.vstack([key.left for key in keys])
    right = np.vstack([key.right for key in keys])
    if (len(left) == 1 and not np.iscomplexobj(left)) or count > _MOST_MATCHED:
        order: NDArray[np.intp] = np.empty(count, np.intp)
        order[np.lexsort(left[::-1])] = np.lexsort(right[::-1])
        return order
    from scipy.optimize import linear_sum_assignment  # it is slow to import

    cost = np.zeros((count, count))
    for part, key in zip(parts, keys, strict=True):
        cost += _cost_of_matching(part, key, frees_phase=frees_phase)
    _, order = linear_sum_assignment(cost)
    return order


def _cost_of_matching(part: _Part, keys: _Part, *, frees_phase: bool) -> Any:
    """Return how far each position of a part's left side is from each of its right side."""
    if part.left.dtype == object:  # a label matches or doesn't, and numbers outweigh it
        return (keys.left[:, :, None] != keys.right[:, None]).sum(axis=0) / 1e7
    scale = max(np.abs(keys.left).max(initial=0), np.abs(keys.right).max(initial=0)) or 1
    if frees_phase and part.left.ndim > 1:
        return _distances_at_best_phase(keys.left / scale, keys.right / scale)
    count = part.left.shape[-1]
    kept, flipped = np.zeros((2, count, count))
    for left, right in zip(keys.left / scale, keys.right / scale, strict=True):
        kept += np.abs(left[:, None] - right)
        flipped += np.abs(left[:, None] + right)
    # A column's sign may yet be freed by another rule.
    return np.minimum(kept, flipped + kept / 1e6) if part.left.ndim > 1 else kept


def _distances_at_best_phase(left: NDArray[Any], right: NDArray[Any]) -> Any:
    """Return how close a change of phase can bring each column of `right` to each of `left`."""
    squares = (np.abs(left) ** 2).sum(axis=0)[:, None] + (np.abs(right) ** 2).sum(axis=0)
    return np.sqrt((squares - 2 * np.abs(_adjoint(left) @ right)).clip(min=0))


def _sort_keys(part: _Part) -> _Part:
    """Return each side as a matrix of finite numbers, with a column for each position."""
    both = np.ma.getdata(np.ma.stack(list(part))).reshape(2, -1, part.left.shape[-1])
    if both.dtype.kind not in "biufc":
        _, codes = np.unique(both.astype(str), return_inverse=True)
        return _Part(*codes.reshape(both.shape).astype(float))
    missing = np.stack([np.ma.getmaskarray(side) for side in part]).reshape(both.shape)
    numbers = np.where(missing, np.nan, as_inexact(both))
    beyond = 2 * min(np.abs(numbers[np.isfinite(numbers)]).max(initial=1), 1e300)
    return _Part(*np.nan_to_num(numbers, nan=2 * beyond, posinf=beyond, neginf=-beyond))
