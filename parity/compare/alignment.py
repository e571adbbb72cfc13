"""Rearrange the port's value as an `UpTo` allows. Any way is fair, so it seeks the best."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import like
from parity.compare.numbers import as_inexact
from parity.errors import ParityError
from parity.rules import UpTo
from parity.values.plain import result_to_plain

_MOST_MATCHED = 1_000  # more are sorted, which near ties can fool into a false alarm
Parts = dict[Any, tuple[NDArray[Any], NDArray[Any]]]


def aligned(rule: UpTo, left: Any, right: Any) -> tuple[Any, Any]:
    for how in sorted(rule.hows, key=lambda each: each == "sign"):
        if callable(how):
            left, right = (result_to_plain(how(each), "UpTo's result") for each in (left, right))
            left, right = like(left, right), like(right, left)
        elif how == "order" and _are_items(left, right):
            right = [right[index] for index in _best_order([_spelled(left, right)])]
        elif parts := _parts(left, right):
            right = _with_parts(right, _reordered(parts) if how == "order" else _signed(parts))
    return left, right


def _are_items(left: Any, right: Any) -> bool:
    """A vector of tuples or records, and not a tuple of several results."""
    return isinstance(left, list) and isinstance(right, list | tuple) and len(left) == len(right)


def _spelled(left: list[Any], right: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    def spelling(item: Any) -> str:
        if isinstance(item, dict):
            return spelling([item[key] for key in sorted(item, key=str)])
        if isinstance(item, list | tuple) or np.ndim(item):
            return " ".join(map(spelling, item))
        return f"{item:.7g}" if isinstance(item, int | float | np.number) else str(item)

    first, second = (np.array(list(map(spelling, each)), object) for each in (left, right))
    return first, second


def _parts(left: Any, right: Any) -> Parts:
    """The arrays of one shape on both sides: the value itself, or those directly in it."""
    if isinstance(left, dict) and isinstance(right, dict):
        sides = {key: (left[key], right[key]) for key in left if key in right}
    elif isinstance(left, tuple) and isinstance(right, list | tuple) and any(map(np.ndim, left)):
        sides = dict(enumerate(zip(left, right, strict=False)))
    else:
        sides = {None: (left, right)}
    parts = {}
    for key, (first, second) in sides.items():
        first, second = (
            np.asanyarray(each) if _is_array(each) else None
            for each in (like(first, second), like(second, first))
        )
        if first is not None and second is not None and first.shape == second.shape:
            parts[key] = first, second
    return parts


def _is_array(value: Any) -> bool:
    items = value if isinstance(value, tuple) else [value]
    return isinstance(value, np.ndarray) or all(
        isinstance(each, int | float | complex) for each in items
    )


def _with_parts(right: Any, parts: dict[Any, NDArray[Any]]) -> Any:
    if None in parts:
        return parts[None]
    if isinstance(right, dict):
        return right | parts
    return tuple(parts.get(index, item) for index, item in enumerate(right)) if parts else right


def _signed(parts: Parts) -> dict[Any, NDArray[Any]]:
    """Beside a matrix, a vector keeps its sign: it holds the eigenvalues."""
    numeric = {key: pair for key, pair in parts.items() if pair[1].dtype.kind in "ifc"}
    rank = min(2, max((left.ndim for left, _ in numeric.values()), default=0))
    flipped = {}
    for key, (left, right) in numeric.items():
        if left.ndim >= rank and left.dtype != object:
            a, b = np.nan_to_num(as_inexact(left)), np.nan_to_num(as_inexact(right))
            with np.errstate(all="ignore"):
                kept, turned = (np.abs(each).sum(0 if rank else None) for each in (a - b, a + b))
            flipped[key] = right * np.where(turned < kept, -1, 1).astype(right.dtype)
    return flipped


def _reordered(parts: Parts) -> dict[Any, NDArray[Any]]:
    """One order for all, along the last axis, so that what belongs together stays so."""
    arrays = {key: pair for key, pair in parts.items() if pair[0].ndim}
    if len({left.shape[-1] for left, _ in arrays.values()}) > 1:
        raise ParityError('UpTo("order") covers arrays of different lengths; name one of them')
    if not arrays:
        return {}
    order = _best_order(list(arrays.values()))
    return {key: right[..., order] for key, (_, right) in arrays.items()}


def _best_order(arrays: list[tuple[NDArray[Any], NDArray[Any]]]) -> NDArray[np.intp]:
    """Which of the right side's positions to take for each of the left's."""
    count = arrays[0][0].shape[-1]
    if not count:
        return np.empty(0, np.intp)
    keys = [_as_keys(left, right) for left, right in arrays]
    a, b = (np.vstack([pair[side] for pair in keys]) for side in (0, 1))
    if (len(a) == 1 and not np.iscomplexobj(a)) or count > _MOST_MATCHED:
        order: NDArray[np.intp] = np.empty(count, np.intp)
        order[np.lexsort(a[::-1])] = np.lexsort(b[::-1])
        return order
    from scipy.optimize import linear_sum_assignment

    cost = np.zeros((count, count))
    for (first, second), (left, _) in zip(keys, arrays, strict=True):
        scale = max(np.abs(first).max(initial=0), np.abs(second).max(initial=0)) or 1
        kept, turned = np.zeros((2, count, count))
        for own, other in zip(first / scale, second / scale, strict=True):
            kept += np.abs(own[:, None] - other)
            turned += np.abs(own[:, None] + other)
        # A column's sign may yet be freed by another rule.
        cost += np.minimum(kept, turned + kept / 1e6) if left.ndim > 1 else kept
    return linear_sum_assignment(cost)[1]


def _as_keys(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """Finite numbers for both sides, with a row for each cell of one position."""
    both = np.ma.getdata(np.ma.stack([left, right])).reshape(2, -1, left.shape[-1])
    if both.dtype.kind not in "biufc":
        return np.unique(both.astype(str), return_inverse=True)[1].reshape(both.shape).astype(float)
    missing = np.stack([np.ma.getmaskarray(each) for each in (left, right)]).reshape(both.shape)
    numbers = np.where(missing, np.nan, as_inexact(both))
    beyond = 2 * min(np.abs(numbers[np.isfinite(numbers)]).max(initial=1), 1e300)
    return np.nan_to_num(numbers, nan=2 * beyond, posinf=beyond, neginf=-beyond)
