"""Combine several runs of one function, cell by cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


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
