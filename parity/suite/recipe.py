"""Long datasets, made from integers so that every processor gets the same rows."""

import inspect
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats


def long_rows(rows: int, offset: int) -> tuple[list[int], list[int]]:
    x = [i * 7919 % 2003 - 900 for i in range(rows)]
    y = [x[i] // 16 + i * i % 1009 + i // 256 - 500 for i in range(rows)]
    return [offset + value for value in x], y


class Recipe(NamedTuple):
    """Shuffled x with repeats, and a weak line that drifts, so that every row matters."""

    rows: int
    offset: int = 0

    def columns(self) -> tuple[Floats, Floats]:
        x, y = long_rows(self.rows, self.offset)
        return np.array(x, np.float64), np.array(y, np.float64)

    def as_code(self) -> str:
        return f"{inspect.getsource(long_rows)}\nx, y = long_rows({self.rows}, {self.offset})"


def long_model(rows: int, offset: int) -> tuple[list[list[int]], list[int]]:
    x = [[1, offset + i * 7919 % 2003, i * i % 101 - 50, int(i % 3 == 1)] for i in range(rows)]
    y = [(a - offset) // 16 - b + 9 * g + i**3 % 1009 + i // 64 for i, (_, a, b, g) in enumerate(x)]
    return x, y


class ModelRecipe(Recipe):
    """The model matrix has an intercept, two numbers and a factor."""

    def columns(self) -> tuple[Floats, Floats]:
        x, y = long_model(self.rows, self.offset)
        return np.array(x, np.float64), np.array(y, np.float64)

    def as_code(self) -> str:
        return f"{inspect.getsource(long_model)}\nx, y = long_model({self.rows}, {self.offset})"
