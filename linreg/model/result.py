"""A fitted linear model: a small exact state, and all that follows from it."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations_with_replacement
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from linreg.data.columns import Column, Floats
from linreg.data.converting import collected, frame_names, refuse_infinity, require_same_rows
from linreg.display import summary
from linreg.distributions import (
    Bounds,
    Interval,
    bounds_around,
    critical_t,
    prediction_around,
    require_interval,
    two_sided_p,
    upper_f_p,
)
from linreg.errors import DataError, require
from linreg.exact.balls import nearest, nearest_root
from linreg.exact.gram.matrix import Gram
from linreg.model.collinearity import require_independent
from linreg.model.prediction import Evaluator, centrable
from linreg.model.solve import Equations, NormalSolution, part_of
from linreg.model.terms import ColumnRecipe, Predictors, Terms, as_response
from linreg.model.view import ModelView

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BY_TERM = ("coef", "se", "t", "p")
_OVERALL = ("n", "n_dropped", "df_resid", "ssr", "mse", "r_squared", "adj_r_squared", "f", "f_p")


class ModelSums(NamedTuple):
    """All that a model keeps of its rows: its terms, how to make them, and their exact sums."""

    terms: Terms
    recipe: ColumnRecipe
    gram: Gram  # of ones, the predictors' powers and the response, in that order
    weighting: str | None  # "weights" or "counts"


class _Rounded(NamedTuple):
    """A model's quantities as doubles. Those with a default need residual degrees of freedom."""

    coef: list[float]
    se: list[float]
    t: list[float]
    ssr: float
    r_squared: float
    mse: float = math.nan
    sigma: float = math.nan  # the root of the MSE
    adj_r_squared: float = math.nan
    f: float = math.nan


class Model:
    """A fitted linear model, with its statistics.

    `lm` and `ModelMoments.fit` return one. It is picklable, and holds no rows. Each quantity but
    the p-values is the double nearest the exact answer, or NaN if the data leaves it undefined.

    Attributes:
        coef: The estimates, as a read-only mapping by term, with any "Intercept" first.
        se, t, p: Their standard errors, t values and two-sided p-values, likewise.
        n: The rows that were used, or with `counts` the sum of those.
        n_dropped: The rows that were dropped for a missing value.
        df_resid: The residuals' degrees of freedom: n less the number of terms.
        ssr, mse: The sum of squared residuals, with any weights, and that over `df_resid`.
        r_squared, adj_r_squared: R² and the adjusted R². Without an intercept they are uncentred.
        f, f_p: The F test of all the terms but the intercept, and its p-value.
    """

    def __init__(self, state: ModelSums) -> None:
        """Solve for the coefficients. To fit a model to data, call `lm`."""
        terms, gram, sums = state.terms, state.gram, state.gram.matrix
        n_terms = len(terms.names)
        _require_enough_rows(gram, n_terms)
        total_weight = sums[0, 0]
        self.state = state
        self.n: int = int(total_weight.p) if state.weighting == "counts" else gram.n
        self.n_dropped = gram.n_dropped
        self.df_resid = self.n - n_terms

        y = sums.nrows() - 1
        term_places = range(y - n_terms, y)  # without an intercept, this leaves out the ones
        self.equations = Equations(
            part_of(sums, term_places, term_places),
            part_of(sums, term_places, range(y, y + 1)),
            sums[y, y],
        )
        require_independent(self.equations, terms)
        self._total_squares = sums[y, y]
        if terms.has_intercept:
            self._total_squares = sums[y, y] - sums[0, y] ** 2 / total_weight

        rounded = self.equations.decide(self._round)
        self.coef = self._by_term(rounded.coef)
        self.se = self._by_term(rounded.se)
        self.t = self._by_term(rounded.t)
        self.p = self._by_term([two_sided_p(t, self.df_resid) for t in rounded.t])
        self.ssr, self.mse, self._sigma = rounded.ssr, rounded.mse, rounded.sigma
        self.r_squared, self.adj_r_squared = rounded.r_squared, rounded.adj_r_squared
        self.f = rounded.f
        self.f_p = upper_f_p(self.f, len(terms.powers), self.df_resid)

    def as_dict(self) -> dict[str, Any]:
        """Return every quantity by name, with `coef`, `se`, `t` and `p` as dicts by term."""
        by_term = {name: dict(getattr(self, name)) for name in _BY_TERM}
        return by_term | {name: getattr(self, name) for name in _OVERALL}

    def vcov(self) -> Floats:
        """Return the coefficients' covariance matrix, as an array in the order of `coef`."""
        return self.equations.decide(self._round_covariances)

    def confint(self, level: float = 0.95) -> Mapping[str, Bounds]:
        """Return the confidence interval of each coefficient.

        Args:
            level: The confidence level, between 0 and 1.

        Returns:
            A read-only mapping from each term to a named tuple of `lower` and `upper`.

        Raises:
            ValueError: If `level` is not between 0 and 1.
        """
        t = critical_t(level, self.df_resid)
        return MappingProxyType(
            {term: bounds_around(coef, t * self.se[term]) for term, coef in self.coef.items()}
        )

    def predict(self, new: Any, interval: Interval | None = None, level: float = 0.95) -> Any:
        """Return the model's value at new rows, with an interval if one is asked for.

        Args:
            new: The new rows, given as the formula's data or X was, but without y. If X was one
                column, a number will do. A missing value gives NaN.
            interval: "confidence" to bound the model, or "prediction" to bound one new row of
                weight 1.
            level: The interval's confidence level, between 0 and 1.

        Returns:
            A float for a number, and else an array. With `interval`, a `Prediction` of three of
            those.

        Raises:
            DataError: If the terms can't be made from `new`: it lacks a column, or has an infinity
                or an unknown level, or a term such as `lag(x)` depends on other rows.
            ValueError: If `interval` or `level` is not one of the above.
        """
        require_interval(interval)
        is_single = frame_names(new) is None and not np.iterable(new)
        predictors = self.state.recipe.predictors(np.ravel(new) if is_single else new)
        value, leverage = self._evaluate(
            self._evaluator, predictors, with_leverage=interval is not None
        )
        if interval is None:
            return float(value[0]) if is_single else value
        # In units of the errors' variance, the model's is the leverage, and a new row adds its own.
        margin = np.sqrt(leverage + 1 if interval == "prediction" else leverage)
        margin *= critical_t(level, self.df_resid) * self._sigma
        return prediction_around(value, margin, is_single=is_single)

    def residuals(self, data: Any, y: Any = None) -> Floats:
        """Return y minus the model, row for row, without any weights.

        Args:
            data: The formula's data, or X.
            y: The column of y, if the model was fitted to X and y.

        Returns:
            An array, with NaN where a value is missing.

        Raises:
            DataError: If y is lacking or doesn't pair up with X, or the terms can't be made.
        """
        data, recipe = collected(data), self.state.recipe
        response, holders = recipe.response(data) if y is None else (as_response(y, "y"), [y])
        predictors = recipe.predictors(data, response.values)
        evaluator, observed = self._evaluator, response.values
        if response.unrounded and self.state.terms.has_intercept:
            # Long integers would round away their residuals, so both sides count from one of them.
            origin = response.nearest_zero()
            equations = self.equations.with_response_less(fmpq(*origin.as_integer_ratio()))
            evaluator, observed = self._evaluator_for(equations), response.minus(origin)
        value, _ = self._evaluate(evaluator, predictors, with_leverage=False)
        require_same_rows([Column("X", value), response], [*predictors.holders, *holders])
        return observed - value

    def summary(self, level: float = 0.95) -> str:
        """Return the equation if it is short, a table of the terms and the statistics, as text.

        Args:
            level: The confidence level of the table's intervals, between 0 and 1.
        """
        return summary.of_fit(ModelView(self), level).as_text()

    def plot(
        self, data: Any, y: Any = None, ax: "Axes | None" = None, level: float = 0.95
    ) -> "Axes":
        """Draw the model with its data.

        If one numeric column makes all the terms, this draws the points, the curve and both bands,
        with the residuals in a panel below. Else it draws the residuals against the fitted values.

        Args:
            data: The formula's data, or X.
            y: The column of y, if the model was fitted to X and y.
            ax: The matplotlib axes to draw on, in place of a new figure.
            level: The confidence level of the bands, between 0 and 1.

        Returns:
            The axes of the main panel.

        Raises:
            DataError: If no row is complete, or `residuals` would refuse the data.
            ImportError: If matplotlib is not installed.
        """
        require("matplotlib", "plotting")
        from linreg.display import plots

        return plots.draw(ModelView(self), data, y, ax, level)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the sums, from which the rest is solved again."""
        return type(self), (self.state,)

    def __eq__(self, other: object) -> bool:
        """Tell whether both models have the same terms, n and exact sums."""
        return (
            isinstance(other, Model)
            and self.state.terms.names == other.state.terms.names
            and self.n == other.n
            and self.state.gram == other.state.gram
        )

    def __hash__(self) -> int:
        return hash(tuple(self.coef.items()))

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.state.terms.response} on {len(self.coef)} terms and "
            f"{self.n} rows>"
        )

    def _repr_html_(self) -> str:
        """Return the summary as HTML, for Jupyter."""
        return summary.of_fit(ModelView(self)).as_html()

    def _by_term(self, values: list[float]) -> Mapping[str, float]:
        """Return the values as a read-only mapping by the name of each term."""
        return MappingProxyType(dict(zip(self.state.terms.names, values, strict=True)))

    def _round(self, solution: NormalSolution) -> _Rounded:
        """Return the nearest doubles. Raise UndecidedError if the solution is too rough to tell."""
        coefficients, ssr = solution.coefficients, solution.ssr
        df, total = self.df_resid, self._total_squares
        coef = [nearest(coefficient) for coefficient in coefficients]
        r_squared = nearest(total - ssr, total)
        if df == 0:
            undefined = [math.nan for _ in coef]
            return _Rounded(coef, se=undefined, t=undefined, ssr=0.0, r_squared=r_squared)

        # Each coefficient's variance, times df. A ball times an exact 0 would be a ball again.
        is_perfect = ssr == 0 and not isinstance(ssr, arb)
        variances = [
            ssr if is_perfect else ssr * solution.inverse[term, term] for term in range(len(coef))
        ]
        df_model = len(self.state.terms.powers)
        df_total = df_model + df
        return _Rounded(
            coef,
            se=[nearest_root(variance, df) for variance in variances],
            t=[
                nearest_root(coefficient * coefficient * df, variance, coefficient)
                for coefficient, variance in zip(coefficients, variances, strict=True)
            ],
            ssr=nearest(ssr),
            r_squared=r_squared,
            mse=nearest(ssr, df),
            sigma=nearest_root(ssr, df),
            adj_r_squared=nearest(total * df - ssr * df_total, total * df),
            f=nearest((total - ssr) * df, ssr * df_model) if df_model else math.nan,
        )

    def _round_covariances(self, solution: NormalSolution) -> Floats:
        """Return the covariance matrix as the nearest doubles, as `_round` does the rest."""
        n_terms = len(self.coef)
        cells = np.full((n_terms, n_terms), math.nan)
        if self.df_resid:
            for row, column in combinations_with_replacement(range(n_terms), 2):
                product = solution.ssr * solution.inverse[row, column]
                cells[row, column] = cells[column, row] = nearest(product, self.df_resid)
        return cells

    @cached_property
    def _evaluator(self) -> Evaluator:
        return self._evaluator_for(self.equations)

    def _evaluator_for(self, equations: Equations) -> Evaluator:
        """Return what evaluates their solution at new rows, about the predictors' means."""
        sums, terms = self.state.gram.matrix, self.state.terms
        means = {
            predictor: nearest(sums[0, term], sums[0, 0])
            for predictor, term in centrable(terms).items()
        }
        return Evaluator(equations, terms, means)

    def _evaluate(
        self, evaluator: Evaluator, predictors: Predictors, *, with_leverage: bool
    ) -> tuple[Floats, Floats]:
        """Return the model's value at each row, and its leverage or else an empty array."""
        value = np.empty(predictors.length)
        leverage = np.empty(predictors.length if with_leverage else 0)
        for rows, columns in predictors.blocks():
            self._require_usable(columns)
            count = len(columns[0].values) if columns else predictors.length
            value[rows], block_leverage = evaluator.at(columns, count, with_leverage=with_leverage)
            if with_leverage:
                leverage[rows] = block_leverage
        return value, leverage

    def _require_usable(self, columns: list[Column]) -> None:
        """Raise DataError if a new column has an infinity, or dates where the fit had numbers."""
        for column, predictor in zip(columns, self.state.terms.predictors, strict=True):
            refuse_infinity(column.values, predictor.name)
            if column.is_dates and not predictor.is_dates:
                raise DataError(f"{predictor.name} holds dates, but the fit was made on numbers")


def _require_enough_rows(gram: Gram, n_terms: int) -> None:
    if gram.n < n_terms:
        message = f"{n_terms} terms need at least {n_terms} rows, but got {gram.n}"
        if gram.n_dropped:
            message += f" after dropping {gram.n_dropped} with a missing value"
        raise DataError(message)
