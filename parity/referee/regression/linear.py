"""The exact linear model with many predictors, in rationals. It shares no code with linreg."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any

from parity.errors import ParityError
from parity.referee.regression.least_squares import (
    UNDEFINED,
    Exact,
    approximate,
    exact_ratio,
    exact_root,
    exact_t,
    over_one_denominator,
    require_rows,
)
from parity.referee.regression.student import mp, two_sided_p, upper_tail_of_f

Column = Sequence[float | Fraction]
Matrix = list[list[Fraction]]
_CHUNK_ROWS = 2**15


class SingularError(ParityError):
    """A column is exactly a combination of those before it."""

    def __init__(self, column: int) -> None:
        super().__init__(
            f"the model matrix is singular: column {column}, counting from 0, is zero or exactly "
            "a combination of those before it"
        )
        self.column = column


@dataclass(frozen=True)
class ExactModel:
    """The fields are rationals. Each `Exact` below has a `.value` and the `.nearest` double."""

    n: int
    rows: int  # of weight above 0
    has_intercept: bool
    estimates: list[Fraction]
    inverse: Matrix  # of AᵀWA
    column_squares: list[Fraction]  # the diagonal of AᵀWA
    column_spreads: list[Fraction]  # the same, centred as total_squares is
    y_squares: Fraction
    total_squares: Fraction  # about y's mean if there is an intercept, else about 0
    residual_squares: Fraction

    @property
    def df_resid(self) -> int:
        return self.n - len(self.estimates)

    @property
    def df_model(self) -> int:
        return len(self.estimates) - self.has_intercept

    @cached_property
    def coef(self) -> list[Exact]:
        return [exact_ratio(estimate) for estimate in self.estimates]

    @cached_property
    def se(self) -> list[Exact]:
        return [exact_root(each) if self.df_resid else UNDEFINED for each in self._variances]

    @cached_property
    def t(self) -> list[Exact]:
        pairs = zip(self.estimates, self._variances, strict=True)
        return [exact_t(*pair) if self.df_resid else UNDEFINED for pair in pairs]

    @cached_property
    def p(self) -> list[Exact]:
        return [approximate(two_sided_p(t.value, self.df_resid)) for t in self.t]

    @cached_property
    def vcov(self) -> list[list[Exact]]:
        return [
            [exact_ratio(self._mean_square * cell) if self.df_resid else UNDEFINED for cell in row]
            for row in self.inverse
        ]

    @property
    def ssr(self) -> Exact:
        return exact_ratio(self.residual_squares)

    @property
    def mse(self) -> Exact:
        return exact_ratio(self._mean_square) if self.df_resid else UNDEFINED

    @property
    def r_squared(self) -> Exact:
        if not self.total_squares:
            return UNDEFINED
        return exact_ratio(1 - self.residual_squares / self.total_squares)

    @property
    def adj_r_squared(self) -> Exact:
        if not (self.total_squares and self.df_resid):
            return UNDEFINED
        df_total = self.n - self.has_intercept
        return exact_ratio(1 - self._mean_square * df_total / self.total_squares)

    @property
    def f(self) -> Exact:
        if not (self.total_squares and self.df_resid and self.df_model):
            return UNDEFINED
        if not self.residual_squares:
            return Exact(mp.inf, math.inf)
        explained = self.total_squares - self.residual_squares
        return exact_ratio(explained / self.df_model / self._mean_square)

    @property
    def f_p(self) -> Exact:
        return approximate(upper_tail_of_f(self.f.value, self.df_model, self.df_resid))

    @property
    def _mean_square(self) -> Fraction:
        return self.residual_squares / max(self.df_resid, 1)

    @cached_property
    def _variances(self) -> list[Fraction]:
        return [self._mean_square * row[index] for index, row in enumerate(self.inverse)]


def exact_model(
    columns: Sequence[Column],
    y: Column,
    *,
    has_intercept: bool,
    weights: Column | None = None,
    counts: Column | None = None,
) -> ExactModel:
    """`columns` is the whole model matrix, with its column of ones and no missing values.

    `has_intercept` centres R² and F. `weights` are precisions, and a row of weight 0 doesn't
    count in n. `counts` are frequencies, and n is their sum.
    """
    if not len(columns):
        raise ParityError("the model matrix has no columns")
    require_rows(len(y))
    if weights is not None and counts is not None:
        raise ParityError("give weights or counts, not both")
    row_weights = counts if weights is None else weights
    for column in (*columns, y if row_weights is None else row_weights):
        if len(column) != len(y):
            raise ParityError(f"y has {len(y)} rows, but a column has {len(column)}")
    if row_weights is not None and any(weight < 0 for weight in row_weights):
        raise ParityError("a weight or count is negative")
    if counts is not None and any(count % 1 for count in counts):
        raise ParityError("a count is not a whole number")

    *sums, y_sums, plain_sums = _product_sums([*columns, y, [1] * len(y)], row_weights)
    terms, (y_squares, y_sum), weight_sum = len(columns), y_sums[-2:], plain_sums[-1]
    rows = len(y) if row_weights is None else sum(1 for weight in row_weights if weight)
    if rows < terms:
        raise ParityError(f"{terms} terms need at least {terms} rows, and there are {rows}")
    inverse = _inverse([row[:terms] for row in sums])
    estimates = [_dot(row, y_sums) for row in inverse]
    if has_intercept and _dot([_dot(row, plain_sums) for row in inverse], plain_sums) != weight_sum:
        raise ParityError("has_intercept is set, but the columns don't combine to a constant")
    return ExactModel(
        n=rows if counts is None else int(weight_sum),
        rows=rows,
        has_intercept=has_intercept,
        estimates=estimates,
        inverse=inverse,
        column_squares=[row[index] for index, row in enumerate(sums)],
        column_spreads=[
            row[index] - has_intercept * row[-1] ** 2 / weight_sum for index, row in enumerate(sums)
        ],
        y_squares=y_squares,
        total_squares=y_squares - (y_sum**2 / weight_sum if has_intercept else 0),
        residual_squares=y_squares - _dot(estimates, y_sums),
    )


def by_term(terms: Sequence[str], **kinds: Sequence[Any]) -> dict[str, Any]:
    """Name each value as a report does, such as `se[x]`. `vcov` is a matrix: `vcov[x, z]`."""
    matrix = kinds.pop("vcov", ())
    return {
        f"{kind}[{term}]": value
        for kind, values in kinds.items()
        for term, value in zip(terms, values, strict=True)
    } | {
        f"vcov[{terms[i]}, {terms[j]}]": row[j]
        for i, row in enumerate(matrix)
        for j in range(i, len(terms))
    }


def _dot(left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    """Over the length of `left`."""
    return sum(map(mul, left, right), Fraction(0))


def _product_sums(columns: Sequence[Column], weights: Column | None) -> Matrix:
    sums = [[Fraction(0)] * len(columns) for _ in columns]
    for start in range(0, len(columns[0]), _CHUNK_ROWS):
        plain = weighted = [_integers(column, start) for column in columns]
        if weights is not None:
            factors, factor_unit = _integers(weights, start)
            weighted = [(list(map(mul, tops, factors)), unit * factor_unit) for tops, unit in plain]
        for i, (left, left_unit) in enumerate(weighted):
            for j, (right, right_unit) in enumerate(plain[: i + 1]):
                sums[i][j] += Fraction(sum(map(mul, left, right)), left_unit * right_unit)
                sums[j][i] = sums[i][j]
    return sums


def _integers(column: Column, start: int) -> tuple[list[int], int]:
    chunk = column[start : start + _CHUNK_ROWS]
    # NumPy's integers have no ratio, and would overflow.
    return over_one_denominator(chunk.tolist() if hasattr(chunk, "tolist") else chunk)


def _inverse(matrix: Matrix) -> Matrix:
    from flint import fmpq, fmpq_mat  # not needed for one predictor

    rationals = fmpq_mat([[fmpq(*cell.as_integer_ratio()) for cell in row] for row in matrix])
    try:
        inverse = rationals.inv()
    except ZeroDivisionError:
        echelon, _ = rationals.rref()
        raise SingularError(next(i for i in range(len(matrix)) if echelon[i, i] == 0)) from None
    return [[Fraction(int(cell.p), int(cell.q)) for cell in row] for row in inverse.tolist()]
