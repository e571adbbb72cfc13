"""Work through a large array in blocks, so that no temporary value is as large as the array."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

BLOCK_CELLS = 2**14  # a few of them fit in a processor's cache


def blocks_of(shape: tuple[int, ...]) -> Iterator[tuple[Any, ...]]:
    """Yield the index of each block of an array of this shape, row by row."""
    if math.prod(shape) <= BLOCK_CELLS:
        yield (...,)
    elif rows := BLOCK_CELLS // math.prod(shape[1:]):
        yield from ((slice(start, start + rows),) for start in range(0, shape[0], rows))
    else:
        yield from ((row, *rest) for row in range(shape[0]) for rest in blocks_of(shape[1:]))


def map_blocks(function: Callable[..., Any], dtype: DTypeLike, *arrays: Any) -> NDArray[Any]:
    """Return the result of an elementwise function of arrays that have one shape."""
    result = np.empty(arrays[0].shape, dtype)
    for block in blocks_of(result.shape):
        result[block] = function(*(array[block] for array in arrays))
    return result


def have_same_bits(a: Any, b: Any) -> bool:
    """Return whether both are unmasked arrays of one dtype and shape, with the same bytes."""
    if not (type(a) is type(b) is np.ndarray and a.dtype == b.dtype and a.shape == b.shape):
        return False
    return a is b or all(a[block].tobytes() == b[block].tobytes() for block in blocks_of(a.shape))
