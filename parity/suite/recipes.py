"""Make long datasets from integers, so that every processor gets the same rows."""

# The tests that we print for users hold the source of `long_rows` and `long_model`. So those two
# use no imports, and are described in comments, which are not printed.
# ruff: noqa: D103

import inspect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats


# Return shuffled x with repeats, and y on a weak line that drifts, so that every row matters.
def long_rows(rows: int, offset: int) -> tuple[list[int], list[int]]:
    x = [i * 7919 % 2003 - 900 for i in range(rows)]
    y = [x[i] // 16 + i * i % 1009 + i // 256 - 500 for i in range(rows)]
    return [offset + value for value in x], y


# Return a model matrix with an intercept, two numbers and a factor, and its y.
def long_model(rows: int, offset: int) -> tuple[list[list[int]], list[int]]:
    x = [[1, offset + i * 7919 % 2003, i * i % 101 - 50, int(i % 3 == 1)] for i in range(rows)]
    y = [(a - offset) // 16 - b + 9 * g + i**3 % 1009 + i // 64 for i, (_, a, b, g) in enumerate(x)]
    return x, y


class RowRecipe(NamedTuple):
    """A call of `long_rows` or `long_model`, which stands for the rows that it makes."""

    function: Callable[[int, int], tuple[object, object]]
    rows: int
    offset: int = 0

    def columns(self) -> tuple[Floats, Floats]:
        """Return x and y."""
        x, y = self.function(self.rows, self.offset)
        return np.array(x, np.float64), np.array(y, np.float64)

    def as_code(self) -> str:
        """Return Python source that defines x and y."""
        call = f"{self.function.__name__}({self.rows}, {self.offset})"
        return f"{inspect.getsource(self.function)}\nx, y = {call}"
