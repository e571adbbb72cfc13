"""Rearrange the port's value as an `UpTo` allows. Any way is fair, so it seeks the best."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import like
from parity.compare.numbers import as_inexact
from parity.errors import ParityError
from parity.explain.conventions import arrays_in
from parity.rules import UpTo
from parity.values.plain import result_to_plain

_MOST_MATCHED = 1_000  # more are sorted, which near ties can fool into a false alarm
Part = NDArray[Any] | list[Any]
Parts = dict[Any, tuple[Any, Any]]


def aligned(rule: UpTo, left: Any, right: Any) -> tuple[Any, Any]:
    for how in sorted(rule.hows, key=lambda each: each == "sign"):
        if callable(how):
            left, right = _applied(how, left, "Julia's"), _applied(how, right, "the port's")
            left, right = like(left, right), like(right, left)
        elif parts := _parts(left, right):
            right = _with_parts(right, _reordered(parts) if how == "order" else _signed(parts))
    return left, right


def _applied(function: Callable[[Any], Any], value: Any, whose: str) -> Any:
    try:
        return result_to_plain(function(value), "UpTo's result")
    except Exception as error:
        raise ParityError(f"UpTo's function fails on {whose} value: {error!r:.200}") from None


def _parts(left: Any, right: Any) -> Parts:
    """The arrays and lists that both sides have alike: the value itself, or those in it."""
    if isinstance(left, dict) and isinstance(right, dict):
        sides = {key: (left[key], right[key]) for key in left if key in right}
    elif isinstance(left, tuple) and isinstance(right, list | tuple) and not _are_numbers(left):
        sides = dict(enumerate(zip(left, right, strict=False)))
    else:
        sides = {None: (left, right)}
    parts: Parts = {}
    for key, (first, second) in sides.items():
        first, second = like(first, second), like(second, first)
        if isinstance(first, dict) and any(each.ndim for each in arrays_in(first)):
            raise ParityError(f"UpTo can't reach into {key}; name a field of it instead")
        if isinstance(first, list) and isinstance(second, list | tuple | np.ndarray):
            if np.ndim(second) if isinstance(second, np.ndarray) else True:
                parts |= {key: (first, list(second))} if len(first) == len(second) else {}
        elif all(isinstance(each, np.ndarray) or _are_numbers(each) for each in (first, second)):
            first, second = np.asanyarray(first), np.asanyarray(second)
            parts |= {key: (first, second)} if first.shape == second.shape else {}
    return parts


def _are_numbers(value: Any) -> bool:
    items = value if isinstance(value, tuple) else [value]
    return all(isinstance(each, int | float | complex) for each in items)


def _with_parts(right: Any, parts: dict[Any, Part]) -> Any:
    if None in parts:
        return parts[None]
    if isinstance(right, dict):
        return right | parts
    return tuple(parts.get(index, item) for index, item in enumerate(right)) if parts else right


def _signed(parts: Parts) -> dict[Any, Part]:
    """One sign for a column in all matrices, as U and V need. Vectors beside them keep theirs."""
    columns = {key: [_columns(each) for each in pair] for key, pair in parts.items()}
    numeric = {key: pair for key, pair in columns.items() if _can_flip(*pair)}
    ranks = {key: _rank(parts[key][0]) for key in numeric}
    chosen = {key: numeric[key] for key in numeric if ranks[key] == max(ranks.values())}
    gains: dict[int, float] = defaultdict(float)
    for left, right in chosen.values():
        for index, pair in enumerate(zip(left, right, strict=True)):
            a, b = (np.nan_to_num(as_inexact(each)) for each in pair)
            with np.errstate(all="ignore"):
                kept, turned = np.abs(a - b).sum(), np.abs(a + b).sum()
            gains[index] += (kept - turned) / (kept + turned or 1)
    flipped: dict[Any, Part] = {}
    for key, (_, right) in chosen.items():
        signs, whole = [-1 if gains[index] > 0 else 1 for index in range(len(right))], parts[key][1]
        if isinstance(whole, list):
            flipped[key] = [sign * each for sign, each in zip(signs, right, strict=True)]
        else:
            flipped[key] = whole * np.array(signs if ranks[key] == 2 else signs[0], whole.dtype)
    return flipped


def _rank(part: Part) -> int:
    """A list of vectors counts as a matrix, and a single row as a vector."""
    return 2 if isinstance(part, list) or (part.ndim > 1 and len(part) > 1) else min(part.ndim, 1)


def _columns(part: Part) -> list[Any]:
    if isinstance(part, list):
        return part
    return list(np.moveaxis(part, -1, 0)) if _rank(part) == 2 else [part]


def _can_flip(left: list[Any], right: list[Any]) -> bool:
    return all(
        isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape == b.shape
        and a.dtype.kind in "ifc" and b.dtype.kind in "ifc"
        for a, b in zip(left, right, strict=True)
    )  # fmt: skip


def _reordered(parts: Parts) -> dict[Any, Part]:
    """One order for all, along the last axis, so that what belongs together stays so."""
    keys = {
        key: (_spelled(left), _spelled(right)) if isinstance(left, list) else (left, right)
        for key, (left, right) in parts.items()
        if isinstance(left, list) or left.ndim
    }
    if len({left.shape[-1] for left, _ in keys.values()}) > 1:
        raise ParityError('UpTo("order") covers arrays of different lengths; name one of them')
    if not keys:
        return {}
    order, rights = _best_order(list(keys.values())), {key: parts[key][1] for key in keys}
    return {
        key: [each[index] for index in order] if isinstance(each, list) else each[..., order]
        for key, each in rights.items()
    }


def _spelled(items: list[Any]) -> NDArray[Any]:
    def spelling(item: Any) -> str:
        if isinstance(item, dict):
            return spelling([item[key] for key in sorted(item, key=str)])
        if isinstance(item, list | tuple) or np.ndim(item):
            return " ".join(map(spelling, item))
        return f"{item + 0:.7g}" if isinstance(item, int | float | np.number) else str(item)

    return np.array(list(map(spelling, items)), object)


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
        if left.dtype == object:  # a label matches or doesn't, and numbers outweigh its spelling
            cost += (first[:, :, None] != second[:, None]).sum(axis=0) / 1e7
            continue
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
