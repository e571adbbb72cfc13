"""Solve a linear model exactly, in rational arithmetic. This shares no code with linreg."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any

from parity.errors import ParityError
from parity.referee.regression.distributions import (
    Real,
    critical_t,
    mp,
    two_sided_p,
    upper_tail_of_f,
)
from parity.referee.regression.exact_values import (
    INFINITY,
    UNDEFINED,
    ExactValue,
    approximate,
    exact_ratio,
    exact_root,
)
from parity.referee.regression.sums import Column, Matrix, product_sums, require_rows

LEVEL = 0.95  # of every confidence interval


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
    """The least-squares solution as rationals, and the statistics that follow from it.

    A is the model matrix and W holds the weights. A statistic that the data leaves undefined, as
    when there are no more rows than terms, is `UNDEFINED`.
    """

    n: int
    rows: int  # of weight above 0
    has_intercept: bool
    estimates: list[Fraction]
    inverse: Matrix  # of AᵀWA, times `divisor`
    divisor: Fraction
    column_squares: list[Fraction]  # the diagonal of AᵀWA
    column_spreads: list[Fraction]  # the same, centred as total_squares is
    y_squares: Fraction
    total_squares: Fraction  # about y's mean if there is an intercept, else about 0
    residual_squares: Fraction

    @property
    def df_resid(self) -> int:
        """The degrees of freedom of the residuals."""
        return self.n - len(self.estimates)

    @property
    def df_model(self) -> int:
        """The number of terms, not counting an intercept."""
        return len(self.estimates) - self.has_intercept

    @cached_property
    def inverse_diagonal(self) -> list[Fraction]:
        """The variance of each coefficient, for residuals of variance 1."""
        return [row[index] / self.divisor for index, row in enumerate(self.inverse)]

    @cached_property
    def coef(self) -> list[ExactValue]:
        """The coefficient of each term."""
        return [exact_ratio(estimate) for estimate in self.estimates]

    @cached_property
    def se(self) -> list[ExactValue]:
        """The standard error of each coefficient."""
        if not self.df_resid:
            return [UNDEFINED for _ in self.estimates]
        return [exact_root(variance) for variance in self._variances]

    @cached_property
    def t(self) -> list[ExactValue]:
        """Each coefficient over its standard error."""
        if not self.df_resid:
            return [UNDEFINED for _ in self.estimates]
        return list(map(_t_statistic, self.estimates, self._variances))

    @cached_property
    def p(self) -> list[ExactValue]:
        """The two-sided p-value of each coefficient."""
        return [approximate(two_sided_p(t.value, self.df_resid)) for t in self.t]

    @property
    def critical_t(self) -> Real:
        """Half the width of a confidence interval, in standard errors."""
        return critical_t(LEVEL, self.df_resid) if self.df_resid else mp.nan

    @cached_property
    def lower(self) -> list[ExactValue]:
        """The lower end of each coefficient's confidence interval."""
        pairs = zip(self.coef, self._margins, strict=True)
        return [approximate(coef.value - margin, margin) for coef, margin in pairs]

    @cached_property
    def upper(self) -> list[ExactValue]:
        """The upper end of each coefficient's confidence interval."""
        pairs = zip(self.coef, self._margins, strict=True)
        return [approximate(coef.value + margin, margin) for coef, margin in pairs]

    @cached_property
    def vcov(self) -> list[list[ExactValue]]:
        """The covariance matrix of the coefficients."""
        if not self.df_resid:
            return [[UNDEFINED for _ in row] for row in self.inverse]
        factor = self._mean_square / self.divisor
        return [[exact_ratio(cell, factor) for cell in row] for row in self.inverse]

    @property
    def ssr(self) -> ExactValue:
        """The sum of the squared residuals."""
        return exact_ratio(self.residual_squares)

    @cached_property
    def mse(self) -> ExactValue:
        """The sum of the squared residuals over their degrees of freedom."""
        return exact_ratio(self._mean_square) if self.df_resid else UNDEFINED

    @property
    def r_squared(self) -> ExactValue:
        """The share of `total_squares` that the model explains."""
        if not self.total_squares:
            return UNDEFINED
        return exact_ratio(1 - self.residual_squares / self.total_squares)

    @property
    def adj_r_squared(self) -> ExactValue:
        """R², adjusted for the number of terms."""
        if not (self.total_squares and self.df_resid):
            return UNDEFINED
        df_total = self.n - self.has_intercept
        return exact_ratio(1 - self._mean_square * df_total / self.total_squares)

    @property
    def f(self) -> ExactValue:
        """The F statistic of all the terms but an intercept."""
        if not (self.total_squares and self.df_resid and self.df_model):
            return UNDEFINED
        if not self.residual_squares:
            return INFINITY
        explained = self.total_squares - self.residual_squares
        return exact_ratio(explained / self.df_model / self._mean_square)

    @property
    def f_p(self) -> ExactValue:
        """The p-value of the F statistic."""
        return approximate(upper_tail_of_f(self.f.value, self.df_model, self.df_resid))

    @cached_property
    def _mean_square(self) -> Fraction:
        return self.residual_squares / self.df_resid

    @cached_property
    def _variances(self) -> list[Fraction]:
        return [self._mean_square * cell for cell in self.inverse_diagonal]

    @cached_property
    def _margins(self) -> list[Real]:
        return [self.critical_t * se.value for se in self.se]


def exact_model(
    columns: Sequence[Column],
    y: Column,
    *,
    has_intercept: bool,
    weights: Column | None = None,
    counts: Column | None = None,
) -> ExactModel:
    """Fit y on the columns exactly, or raise ParityError if the data allows no single answer.

    `columns` is the whole model matrix, with its column of ones and no missing values.
    `has_intercept` centres R² and F. `weights` are precisions, and a row of weight 0 doesn't
    count in n. `counts` are frequencies, and n is their sum.
    """
    _validate(columns, y, weights, counts)
    row_weights = counts if weights is None else weights
    sums = product_sums([*columns, y], row_weights)
    terms = len(columns)
    rows = len(y) if row_weights is None else sum(1 for weight in row_weights if weight)
    if rows < terms:
        raise ParityError(f"{terms} terms need at least {terms} rows, and there are {rows}")
    weight_sum, *column_sums, _ = sums[0]
    n = rows if counts is None else int(weight_sum)
    model = solve_sums(sums, range(1, terms + 1), n=n, rows=rows, has_intercept=has_intercept)
    if has_intercept:
        # The columns combine to a constant just if they fit a column of ones perfectly.
        fit_of_ones = [_dot(row, column_sums) for row in model.inverse]
        if _dot(fit_of_ones, column_sums) != weight_sum * model.divisor:
            raise ParityError("has_intercept is set, but the columns don't combine to a constant")
    return model


def solve_sums(
    sums: Matrix, terms: Sequence[int], *, n: int, rows: int, has_intercept: bool
) -> ExactModel:
    """Solve the normal equations, or raise SingularError.

    `sums` comes from `product_sums`, with y as the last column. `terms` are the indices in `sums`
    of the model's columns, where 0 stands for the column of ones.
    """
    y = len(sums) - 1

    def spread(column: int) -> Fraction:
        """Return a column's sum of squares, about its mean if there is an intercept."""
        squares, total, weight_sum = sums[column][column], sums[0][column], sums[0][0]
        return squares - total**2 / weight_sum if has_intercept else squares

    inverse, divisor = _inverse([[sums[i][j] for j in terms] for i in terms])
    products_with_y = [sums[term][y] for term in terms]
    estimates = [_dot(row, products_with_y) / divisor for row in inverse]
    return ExactModel(
        n=n,
        rows=rows,
        has_intercept=has_intercept,
        estimates=estimates,
        inverse=inverse,
        divisor=divisor,
        column_squares=[sums[term][term] for term in terms],
        column_spreads=[spread(term) for term in terms],
        y_squares=sums[y][y],
        total_squares=spread(y),
        residual_squares=sums[y][y] - _dot(estimates, products_with_y),
    )


def by_term(terms: Sequence[str], **kinds: Sequence[Any]) -> dict[str, Any]:
    """Name each value as a report does, such as `se[x]`.

    Each keyword gives a value for each term. `vcov` gives a matrix, whose upper triangle gets
    names such as `vcov[x, z]`.
    """
    matrix = kinds.pop("vcov", ())
    named = {}
    for kind, values in kinds.items():
        for term, value in zip(terms, values, strict=True):
            named[f"{kind}[{term}]"] = value
    for i, row in enumerate(matrix):
        for j in range(i, len(terms)):
            named[f"vcov[{terms[i]}, {terms[j]}]"] = row[j]
    return named


def _validate(
    columns: Sequence[Column], y: Column, weights: Column | None, counts: Column | None
) -> None:
    """Raise ParityError if the arguments of `exact_model` don't make a model."""
    if not len(columns):
        raise ParityError("the model matrix has no columns")
    require_rows(len(y))
    if weights is not None and counts is not None:
        raise ParityError("give weights or counts, not both")
    row_weights = counts if weights is None else weights
    for column in (*columns, row_weights):
        if column is not None and len(column) != len(y):
            raise ParityError(f"y has {len(y)} rows, but a column has {len(column)}")
    if row_weights is not None and any(weight < 0 for weight in row_weights):
        raise ParityError("a weight or count is negative")
    if counts is not None and any(count % 1 for count in counts):
        raise ParityError("a count is not a whole number")


def _t_statistic(estimate: Fraction, variance: Fraction) -> ExactValue:
    if variance:
        return exact_root(estimate**2 / variance, sign=estimate)
    if not estimate:
        return UNDEFINED
    return INFINITY if estimate > 0 else ExactValue(-INFINITY.value, -INFINITY.nearest)


def _dot(left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    return sum(map(mul, left, right), Fraction(0))


def _inverse(matrix: Matrix) -> tuple[Matrix, Fraction]:
    """Return a symmetric matrix's inverse as cells over one divisor, or raise SingularError."""
    if len(matrix) == 2:  # so that a line needn't wait for python-flint to load
        (a, b), (_, d) = matrix
        determinant = a * d - b**2
        if not determinant:
            raise SingularError(1 if a else 0)
        return [[d, -b], [-b, a]], determinant

    from flint import fmpq, fmpq_mat

    rationals = fmpq_mat([[fmpq(*cell.as_integer_ratio()) for cell in row] for row in matrix])
    try:
        inverse, divisor = rationals.solve(rationals**0).numer_denom()  # quicker than `inv`
    except ZeroDivisionError:
        echelon, _ = rationals.rref()
        raise SingularError(next(i for i in range(len(matrix)) if echelon[i, i] == 0)) from None
    cells = [[Fraction(int(cell)) for cell in row] for row in inverse.tolist()]
    return cells, Fraction(int(divisor))
