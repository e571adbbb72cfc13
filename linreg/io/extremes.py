"""Track the range of each column over the rows that a fit uses."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats


class Extremes:
    """The least and the greatest of the values seen so far, as `bounds`."""

    def __init__(self) -> None:
        self.bounds = math.inf, -math.inf

    def add(self, values: Floats) -> None:
        """Widen the bounds to hold these values, none of which is NaN."""
        least, most = self.bounds
        self.bounds = float(values.min(initial=least)), float(values.max(initial=most))


def are_complete(columns: Sequence[Column]) -> NDArray[np.bool_]:
    """Return for each row whether every column has a value in it."""
    return ~reduce(np.logical_or, (np.isnan(column.values) for column in columns))
