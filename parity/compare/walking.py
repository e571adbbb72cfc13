"""Combine several runs of one function, cell by cell."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import Labelled


def cellwise(combine: Callable[..., NDArray[Any]], first: Any, *others: Any) -> Any:
    """Of floats that have one shape in every run. All else is None."""
    is_alike = all(type(other) is type(first) for other in others)
    if isinstance(first, dict) and is_alike:
        return type(first)(
            (key, cellwise(combine, item, *(other.get(key) for other in others)))
            for key, item in first.items()
        )
    if isinstance(first, list | tuple) and is_alike and len(set(map(len, (first, *others)))) == 1:
        return type(first)(cellwise(combine, *items) for items in zip(first, *others, strict=True))
    if not is_alike or not isinstance(first, float | complex | np.ndarray):
        return None
    arrays = [np.asanyarray(each) for each in (first, *others)]
    if any(each.shape != arrays[0].shape or each.dtype.kind not in "fc" for each in arrays):
        return None
    with np.errstate(all="ignore"):
        cells = combine(*arrays)
    return cells if cells.ndim else None if np.ma.is_masked(cells) else cells.item()


def revised(combine: Callable[..., NDArray[Any]], first: Any, *others: Any) -> Any:
    """Like `cellwise`, but keep the first run's value wherever the runs can't be combined."""
    is_alike = all(type(other) is type(first) for other in others)
    if isinstance(first, Labelled) and is_alike:
        cells = revised(combine, first.cells, *(other.cells for other in others))
        return Labelled(cells, first.labels)
    if isinstance(first, dict) and is_alike:
        return type(first)(
            (key, revised(combine, item, *(other.get(key) for other in others)))
            for key, item in first.items()
        )
    if isinstance(first, list | tuple) and is_alike and len(set(map(len, (first, *others)))) == 1:
        return type(first)(revised(combine, *items) for items in zip(first, *others, strict=True))
    combined = cellwise(combine, first, *others)
    if combined is None:
        return first
    return np.ma.MaskedArray(combined, first.mask) if np.ma.is_masked(first) else combined


def cells_in(value: Any) -> Iterator[complex]:
    """Yield every float and complex number in a plain value."""
    if isinstance(value, Labelled):
        yield from cells_in(value.cells)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from cells_in(item)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "fc":
        yield from np.ma.compressed(value).tolist()
    elif isinstance(value, float | complex):
        yield value
