"""The range of each column over the rows that a fit uses."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats


class Extremes:
    def __init__(self) -> None:
        self.bounds = math.inf, -math.inf

    def add(self, values: Floats) -> None:
        """Widen the bounds to hold these values, none of which is NaN."""
        least, most = self.bounds
        self.bounds = float(values.min(initial=least)), float(values.max(initial=most))


class Survey:
    """What a fit tells about a file's complete rows, since its caller never sees them."""

    def __init__(self, columns: int) -> None:
        self.extremes = [Extremes() for _ in range(columns)]

    def add(self, columns: Sequence[Column], used: NDArray[np.bool_]) -> None:
        rows = slice(None) if used.all() else used  # a slice makes no copy
        for extremes, column in zip(self.extremes, columns, strict=True):
            extremes.add(column.values[rows])


def are_complete(columns: Sequence[Column]) -> NDArray[np.bool_]:
    return ~reduce(np.logical_or, (np.isnan(column.values) for column in columns))
