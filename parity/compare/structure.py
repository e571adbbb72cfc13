"""Walk two plain values side by side, down to the numbers and strings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.values import MISSING, Categorical, Record

ABSENT = object()  # stands opposite a key that only one side has
TYPE_NAME = "typeof"  # the field that the bridge adds to a struct whose name matters


class Step(NamedTuple):
    """One level down. A key may hold dots or brackets, so names alone can't tell what is inside."""

    text: str
    key: Any = None


Place = tuple[Step, ...]


class Pair(NamedTuple):
    place: Place
    left: Any
    right: Any
    mismatch: str | None = None  # if None, both sides are arrays of one shape
    left_out: str | None = None  # what comparing those arrays doesn't show


def name_of(place: Place) -> str:
    return "".join(step.text for step in place).removeprefix(".") if place else "result"


def pairs(left: Any, right: Any, sides: tuple[str, str], place: Place = ()) -> Iterator[Pair]:
    """`sides` says what to call the two in a mismatch."""
    if isinstance(left, Categorical) and isinstance(right, Categorical):
        yield from pairs(left.levels, right.levels, sides, _inside(place, "levels"))
        yield from pairs(left.ordered, right.ordered, sides, _inside(place, "ordered"))
    is_one_categorical = isinstance(left, Categorical) != isinstance(right, Categorical)
    left, right = (each.labels if isinstance(each, Categorical) else each for each in (left, right))
    left, right = _stacked(left, right), _stacked(right, left)
    if left is ABSENT or right is ABSENT:
        holder = sides[1] if left is ABSENT else sides[0]
        key = "" if isinstance(place[-1].key, str) else ", with a number as its key"
        yield Pair(place, left, right, f"only {holder} has it{key}")
    elif isinstance(left, dict) and isinstance(right, dict):
        if TYPE_NAME in left and isinstance(right, Record) and right.type_name:
            right = {TYPE_NAME: right.type_name} | right
        for key in left | right:
            yield from pairs(
                left.get(key, ABSENT), right.get(key, ABSENT), sides, _inside(place, key)
            )
    elif _is_cells(left) and _is_cells(right) and np.shape(left) == np.shape(right):
        levels = "its levels, which only one side has" if is_one_categorical else None
        yield Pair(place, _as_cells(left, right), _as_cells(right, left), left_out=levels)
    elif _are_rows(left, right):
        if not len(left):
            yield Pair(place, np.empty(0), np.empty(0))
        for index, items in enumerate(zip(left, right, strict=True)):
            first, second = (MISSING if item is np.ma.masked else item for item in items)
            yield from pairs(first, second, sides, (*place, Step(f"[{index}]")))
    else:
        yield Pair(place, left, right, f"{sides[0]} has {_kind(left)}, {sides[1]} {_kind(right)}")


def is_text(cells: NDArray[Any]) -> bool:
    return cells.dtype == object


def _inside(place: Place, key: Any) -> Place:
    return (*place, Step(f".{key}", key))


def _is_cells(value: Any) -> bool:
    return not isinstance(value, dict | list | tuple)


def _as_cells(value: Any, opposite: Any) -> NDArray[Any]:
    if type(value) is int and isinstance(opposite, float) and 2**63 <= abs(value) < 2**1023:
        value = float(value)
    if value is None or value is MISSING:
        return np.ma.MaskedArray(0.0, True)
    # An integer beyond 64 bits becomes an object, and is then compared exactly, like text.
    return np.asanyarray(value, object if isinstance(value, str) else None)


def _stacked(rows: Any, other: Any) -> Any:
    """Equal rows opposite a matrix are one field, not one a row."""
    if not (isinstance(rows, list | tuple) and rows and getattr(other, "ndim", 0) > 1):
        return rows
    if all(isinstance(row, np.ndarray) and row.shape == rows[0].shape for row in rows):
        return np.ma.stack(rows) if any(map(np.ma.is_masked, rows)) else np.stack(rows)
    return rows


def _are_rows(left: Any, right: Any) -> bool:
    """A list or a tuple stands for an array with the same rows."""
    is_sequence = [isinstance(each, list | tuple) for each in (left, right)]
    has_rows = all(
        isinstance(each, list | tuple) or getattr(each, "ndim", 0) for each in (left, right)
    )
    return any(is_sequence) and has_rows and len(left) == len(right)


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        return f"the fields {', '.join(map(str, value)):.60}"
    if isinstance(value, list | tuple):
        return f"{len(value)} items"
    return (
        f"shape {value.shape}"
        if isinstance(value, np.ndarray)
        else f"the single value {value!r:.30}"
    )
