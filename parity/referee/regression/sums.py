"""The sums of products that least squares starts from, in exact arithmetic."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from parity.errors import ParityError

MOST_ROWS = 5_000_000
_CHUNK_ROWS = 2**15  # bounds the memory, since every cell becomes a Python integer

Column = Sequence[float | Fraction]
Matrix = list[list[Fraction]]


class _ScaledColumn(NamedTuple):
    """Cells as integers over one denominator, which add far faster than fractions do."""

    numerators: list[int]
    denominator: int


def require_rows(rows: int) -> None:
    """Raise ParityError if there are too many rows for exact arithmetic."""
    if rows > MOST_ROWS:
        raise ParityError(
            f"exact arithmetic is limited to {MOST_ROWS:,} rows; check a sample of them"
        )


def product_sums(columns: Sequence[Column], weights: Column | None = None) -> Matrix:
    """Return the symmetric matrix AᵀWA, where A is a column of ones followed by `columns`.

    So its first row holds the sum of the weights, and then the weighted sum of each column.
    """
    size = 1 + len(columns)
    sums = [[Fraction(0)] * size for _ in range(size)]
    for start in range(0, len(columns[0]), _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        plain = [_scaled(column[rows]) for column in columns]
        if weights is None:
            weighted = plain
            sums[0][0] += len(plain[0].numerators)
        else:
            factors = _scaled(weights[rows])
            weighted = [_product(column, factors) for column in plain]
            sums[0][0] += _sum(factors)
        for i, left in enumerate(weighted, 1):
            sums[i][0] += _sum(left)
            for j, right in enumerate(plain[:i], 1):
                sums[i][j] += _sum_of_products(left, right)
    return [[sums[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]


def _scaled(cells: Column) -> _ScaledColumn:
    """Put the cells over one denominator, or raise ParityError if one is not finite."""
    if hasattr(cells, "tolist"):  # NumPy's integers have no ratio, and would overflow
        cells = cells.tolist()
    try:
        ratios = [cell.as_integer_ratio() for cell in cells]
    except OverflowError:
        raise ParityError("the data holds an infinity") from None
    except ValueError:
        raise ParityError("the data holds a NaN; leave out incomplete rows") from None
    common = math.lcm(*{bottom for _, bottom in ratios})
    return _ScaledColumn([top * (common // bottom) for top, bottom in ratios], common)


def _product(left: _ScaledColumn, right: _ScaledColumn) -> _ScaledColumn:
    numerators = list(map(mul, left.numerators, right.numerators))
    return _ScaledColumn(numerators, left.denominator * right.denominator)


def _sum(column: _ScaledColumn) -> Fraction:
    return Fraction(sum(column.numerators), column.denominator)


def _sum_of_products(left: _ScaledColumn, right: _ScaledColumn) -> Fraction:
    numerator = sum(map(mul, left.numerators, right.numerators))
    return Fraction(numerator, left.denominator * right.denominator)
