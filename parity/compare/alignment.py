"""Rearrange the port's value as an `UpTo` allows, so that it comes closest to Julia's.

Any arrangement that the rule allows is fair, so a poor choice can only raise a false alarm.
Throughout, `left` is Julia's side and `right` is the port's.
"""

import copy
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import coerce_to_match, has_rows
from parity.compare.numbers import as_inexact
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
    for how in sorted(rule.hows, key=lambda how: how == "sign"):  # signs need the final order
        if callable(how):
            left, right = _apply(how, left, "Julia's"), _apply(how, right, "the port's")
            left, right = coerce_to_match(left, right), coerce_to_match(right, left)
        elif parts := _parts(left, right):
            new_parts = _reordered(parts) if how == "order" else _with_best_signs(parts)
            right = _with_parts(right, new_parts)
    return left, right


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


# Signs


def _with_best_signs(parts: _Parts) -> dict[Any, Any]:
    """Return the port's parts of the highest rank, with each column's sign as in Julia's.

    A column takes one sign in all matrices, as U and V of an SVD need. Vectors beside matrices,
    such as the singular values, keep their signs.
    """
    ranks = {key: _rank(part.left) for key, part in parts.items() if _can_flip(part)}
    highest = max(ranks.values(), default=0)
    chosen = {key: parts[key] for key, rank in ranks.items() if rank == highest}
    gains: dict[int, float] = defaultdict(float)
    for part in chosen.values():
        for index, (left, right) in enumerate(_column_pairs(part)):
            gains[index] += _gain_from_flipping(left, right)
    return {key: _flipped(part.right, gains) for key, part in chosen.items()}


def _gain_from_flipping(left: NDArray[Any], right: NDArray[Any]) -> Any:
    """Return how much closer `-right` is to `left` than `right` is, from -1 to 1."""
    left, right = np.nan_to_num(as_inexact(left)), np.nan_to_num(as_inexact(right))
    with np.errstate(all="ignore"):
        kept, flipped = np.abs(left - right).sum(), np.abs(left + right).sum()
    return (kept - flipped) / (kept + flipped or 1)


def _flipped(side: Any, gains: dict[int, float]) -> Any:
    """Return a list or an array with the other sign in each column that gains by it."""
    signs = [-1 if gains[index] > 0 else 1 for index in range(len(_columns(side)))]
    if isinstance(side, list):
        return [sign * column for sign, column in zip(signs, side, strict=True)]
    return side * np.array(signs if _rank(side) == _MATRIX else signs[0], side.dtype)


def _rank(side: Any) -> int:
    """Return 0 for a number, 1 for a vector or a single row, and 2 for a matrix or a list."""
    if isinstance(side, list) or (side.ndim > 1 and len(side) > 1):
        return _MATRIX
    return 1 if side.ndim else 0


def _columns(side: Any) -> list[Any]:
    """Return the pieces of a list or an array that each have a sign of their own."""
    if isinstance(side, list):
        return side
    return list(np.moveaxis(side, -1, 0)) if _rank(side) == _MATRIX else [side]


def _column_pairs(part: _Part) -> list[tuple[Any, Any]]:
    return list(zip(_columns(part.left), _columns(part.right), strict=True))


def _can_flip(part: _Part) -> bool:
    """Return whether each column is an array of signed numbers, of one shape on both sides."""

    def is_signed(column: Any) -> bool:
        return isinstance(column, np.ndarray) and column.dtype.kind in "ifc"

    return all(
        is_signed(left) and is_signed(right) and left.shape == right.shape
        for left, right in _column_pairs(part)
    )


# Order


def _reordered(parts: _Parts) -> dict[Any, Any]:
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
    order = _best_order(list(arrays.values()))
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


def _best_order(parts: list[_Part]) -> NDArray[np.intp]:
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
        cost += _cost_of_matching(part, key)
    _, order = linear_sum_assignment(cost)
    return order


def _cost_of_matching(part: _Part, keys: _Part) -> Any:
    """Return how far each position of a part's left side is from each of its right side."""
    if part.left.dtype == object:  # a label matches or doesn't, and numbers outweigh it
        return (keys.left[:, :, None] != keys.right[:, None]).sum(axis=0) / 1e7
    scale = max(np.abs(keys.left).max(initial=0), np.abs(keys.right).max(initial=0)) or 1
    count = part.left.shape[-1]
    kept, flipped = np.zeros((2, count, count))
    for left, right in zip(keys.left / scale, keys.right / scale, strict=True):
        kept += np.abs(left[:, None] - right)
        flipped += np.abs(left[:, None] + right)
    # A column's sign may yet be freed by another rule.
    return np.minimum(kept, flipped + kept / 1e6) if part.left.ndim > 1 else kept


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
