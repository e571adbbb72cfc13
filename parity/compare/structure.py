"""Walk two plain values side by side, down to the numbers and strings."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import CELLS_KEY, as_cells, is_cells, kind_of, like, sparse_cells
from parity.compare.models import Models, models_of
from parity.values.kinds import MISSING, Attributes, Categorical, Labelled, Sparse

ABSENT = object()  # stands opposite a key that only one side has


class Step(NamedTuple):
    """One level down. A key may hold dots or brackets, so names alone can't tell what is inside."""

    text: str
    key: Any = None


Place = tuple[Step, ...]
Adjust = Callable[[Place, Any, Any], tuple[Any, Any]]


class Pair(NamedTuple):
    place: Place
    left: Any
    right: Any
    mismatch: str | None = None  # if None, both sides are arrays of one shape
    left_out: str | None = None  # what comparing those arrays doesn't show
    positions: NDArray[np.int64] | None = None  # of each cell, in a sparse matrix
    models: Models | None = None  # the fitted models that it is a field of


def name_of(place: Place) -> str:
    return "".join(step.text for step in place).removeprefix(".") if place else "result"


def pairs(
    left: Any, right: Any, sides: tuple[str, str], place: Place = (), adjust: Adjust | None = None
) -> Iterator[Pair]:
    """`sides` says what to call the two in a mismatch. `adjust` may rearrange them."""
    if left is ABSENT or right is ABSENT:
        holder = sides[1] if left is ABSENT else sides[0]
        key = "" if isinstance(place[-1].key, str) else ", with a number as its key"
        yield Pair(place, left, right, f"only {holder} has it{key}")
        return
    if models := models_of(left, right, len(place)):
        for pair in pairs(*models.records(), sides, place, adjust):
            yield pair._replace(models=models)
        return
    if isinstance(left, Categorical) and isinstance(right, Categorical):
        yield from pairs(left.levels, right.levels, sides, _inside(place, "levels"), adjust)
        yield from pairs(left.ordered, right.ordered, sides, _inside(place, "ordered"), adjust)
    left_out = _left_out(left, right)
    left = like(left, right)
    right = like(right, left)
    if adjust:
        left, right = adjust(place, left, right)
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            items = left.get(key, ABSENT), right.get(key, ABSENT)
            for pair in pairs(*items, sides, _inside(place, key), adjust):
                yield pair._replace(left_out=left_out) if left_out and not pair.left_out else pair
                left_out = None  # once is enough
    elif isinstance(left, Sparse) and isinstance(right, Sparse) and left.shape == right.shape:
        positions, *cells = sparse_cells(left, right)
        yield Pair(place, cells[0], cells[1], positions=positions)
    elif is_cells(left) and is_cells(right) and np.shape(left) == np.shape(right):
        yield Pair(place, as_cells(left, right), as_cells(right, left), left_out=left_out)
    elif _are_rows(left, right):
        if not len(left):
            yield Pair(place, np.empty(0), np.empty(0))
        for index, items in enumerate(zip(left, right, strict=True)):
            first, second = (MISSING if item is np.ma.masked else item for item in items)
            for pair in pairs(first, second, sides, (*place, Step(f"[{index}]")), adjust):
                yield pair._replace(left_out=left_out) if left_out and not pair.left_out else pair
                left_out = None
    else:
        kinds = f"{sides[0]} has {kind_of(left)}, {sides[1]} {kind_of(right)}"
        yield Pair(place, left, right, kinds)


def is_text(cells: NDArray[Any]) -> bool:
    return cells.dtype == object


def _inside(place: Place, key: Any) -> Place:
    return (*place, Step(f".{key}", key))


def _left_out(left: Any, right: Any) -> str | None:
    if isinstance(right, Attributes):
        return f"of the {type(right.holder).__name__} that holds it, what Julia has no field for"
    parts = []
    if isinstance(left, dict) and CELLS_KEY in left and not isinstance(right, dict):
        names = ", ".join(name for name in left if name != CELLS_KEY)
        parts.append(f"the fields of Julia's struct ({names:.60}), beyond its values")
    is_series = isinstance(right, Labelled)
    if is_series and right.has_own_labels and not isinstance(like(left, right), dict):
        parts.append("its pandas index, as only the values were compared, in order")
    if isinstance(left, Categorical) != isinstance(right, Categorical):
        parts.append("its levels" if is_series else "its levels, which only one side has")
    return "; ".join(parts) or None


def _are_rows(left: Any, right: Any) -> bool:
    """A list or a tuple stands for an array with the same rows."""
    is_sequence = [isinstance(each, list | tuple) for each in (left, right)]
    has_rows = all(
        isinstance(each, list | tuple) or getattr(each, "ndim", 0) for each in (left, right)
    )
    return any(is_sequence) and has_rows and len(left) == len(right)
