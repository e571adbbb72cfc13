"""A fitted linear model: a small exact state, and all that follows from it."""

import math
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from linreg.data.columns import Column, Floats
from linreg.data.converting import frame_names, refuse_infinity, require_same_rows
from linreg.distributions import critical_t, two_sided_p, upper_f_p
from linreg.errors import DataError
from linreg.exact.balls import nearest, nearest_root
from linreg.exact.gram.matrix import Gram
from linreg.line.result import Bounds, Interval, Prediction, require_interval
from linreg.model.collinearity import require_independent
from linreg.model.prediction import Predicting, centrable
from linreg.model.solve import Equations, Solution, part_of
from linreg.model.surface import Surface
from linreg.model.terms import Recipe, Terms, as_response

QUANTITIES = ("n", "n_dropped", "df_resid", "ssr", "mse", "r_squared", "adj_r_squared", "f", "f_p")


class State(NamedTuple):
    terms: Terms
    recipe: Recipe
    gram: Gram  # of ones, the predictors' powers and the response
    weighting: str | None  # "weights" or "counts"


class _Rounded(NamedTuple):
    coef: list[float]
    se: list[float]
    t: list[float]
    ssr: float
    mse: float
    sigma: float
    r_squared: float
    adj_r_squared: float
    f: float


class Estimates:
    """It holds no rows. All but the p-values are the doubles nearest the exact answers."""

    def __init__(self, state: State) -> None:
        self.state = state
        terms, sums = state.terms, state.gram.matrix
        size, last = len(terms.names), sums.nrows() - 1
        self.n: int = int(sums[0, 0].p) if state.weighting == "counts" else state.gram.n
        self.n_dropped, self.df_resid = state.gram.n_dropped, self.n - size
        if state.gram.n < size:
            message = f"{size} terms need at least {size} rows, but got {state.gram.n}"
            if self.n_dropped:
                message += f" after dropping {self.n_dropped} with a missing value"
            raise DataError(message)
        used, y = range(last - size, last), range(last, last + 1)
        self._equations = Equations(
            part_of(sums, used, used), part_of(sums, used, y), sums[last, last]
        )
        self._total = sums[last, last] - terms.has_intercept * sums[0, last] ** 2 / sums[0, 0]
        require_independent(self._equations, terms)
        self._rounded = rounded = self._equations.decide(self._round)
        self.coef, self.se, self.t = map(self._by_term, (rounded.coef, rounded.se, rounded.t))
        self.p = self._by_term([two_sided_p(t, self.df_resid) for t in rounded.t])
        self.ssr, self.mse, self.f = rounded.ssr, rounded.mse, rounded.f
        self.r_squared, self.adj_r_squared = rounded.r_squared, rounded.adj_r_squared
        self.f_p = upper_f_p(self.f, size - terms.has_intercept, self.df_resid)

    def as_dict(self) -> dict[str, Any]:
        """Every quantity by name."""
        by_term = {name: dict(getattr(self, name)) for name in ("coef", "se", "t", "p")}
        return by_term | {name: getattr(self, name) for name in QUANTITIES}

    def vcov(self) -> Floats:
        """The coefficients' covariance matrix, in the order of `coef`."""

        def rounded(solution: Solution) -> Floats:
            cells = np.empty((len(self.coef),) * 2)
            for row, column in zip(
                *map(np.ndarray.tolist, np.triu_indices(len(cells))), strict=True
            ):
                product = solution.ssr * solution.inverse[row, column]
                cells[row, column] = cells[column, row] = (
                    nearest(product, self.df_resid) if self.df_resid else math.nan
                )
            return cells

        return self._equations.decide(rounded)

    def confint(self, level: float = 0.95) -> Mapping[str, Bounds]:
        t = critical_t(level, self.df_resid)
        return MappingProxyType(
            {
                name: Bounds(coef - t * self.se[name], coef + t * self.se[name])
                for name, coef in self.coef.items()
            }
        )

    def predict(self, new: Any, interval: Interval | None = None, level: float = 0.95) -> Any:
        """The model at new rows, given as the data or X was: a number for a number, else an array.

        A confidence interval bounds the model, and a prediction interval one new row of weight 1.
        """
        require_interval(interval)
        is_single = frame_names(new) is None and not np.iterable(new)
        value, leverage = self._at(
            np.ravel(new) if is_single else new, with_leverage=bool(interval)
        )
        if interval is None:
            return float(value[0]) if is_single else value
        margin = np.sqrt(leverage + (interval == "prediction"))
        margin *= critical_t(level, self.df_resid) * self._rounded.sigma
        parts: tuple[Any, ...] = (value, value - margin, value + margin)
        return Prediction(*(float(part[0]) if is_single else part for part in parts))

    def residuals(self, data: Any, y: Any = None) -> Floats:
        """Of a formula's data, or of X and y. Unweighted, and NaN where a value is missing."""
        response = self.state.recipe.response(data) if y is None else as_response(y, "y")
        value = self._at(data, response.values, with_leverage=False)[0]
        require_same_rows([Column("X", value), response], [data, y])
        return response.values - value

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.state,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimates) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(tuple(self.coef.items()))

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.state.terms.response} on {len(self.coef)} terms and "
            f"{self.n} rows>"
        )

    def _identity(self) -> tuple[Any, ...]:
        return self.state.terms.names, self.n, self.state.gram

    def _by_term(self, values: list[float]) -> Mapping[str, float]:
        return MappingProxyType(dict(zip(self.state.terms.names, values, strict=True)))

    def _round(self, solution: Solution) -> _Rounded:
        inverse, coefficients, ssr = solution
        df, total, has_intercept = self.df_resid, self._total, self.state.terms.has_intercept
        df_model = len(coefficients) - has_intercept
        is_perfect = ssr == 0 and not isinstance(ssr, arb)  # a ball times an exact 0 is a ball
        variances = [
            ssr if is_perfect else ssr * inverse[at, at] for at in range(len(coefficients))
        ]
        coef, r_squared = list(map(nearest, coefficients)), nearest(total - ssr, total)
        if not df:
            undefined = [math.nan] * len(coef)
            return _Rounded(
                coef, undefined, undefined, 0.0, math.nan, math.nan, r_squared, math.nan, math.nan
            )
        return _Rounded(
            coef,
            [nearest_root(variance, df) for variance in variances],
            [
                nearest_root(b * b * df, variance, b)
                for b, variance in zip(coefficients, variances, strict=True)
            ],
            nearest(ssr),
            nearest(ssr, df),
            nearest_root(ssr, df),
            r_squared,
            nearest(total * df - ssr * (self.n - has_intercept), total * df),
            nearest((total - ssr) * df, ssr * df_model) if df_model else math.nan,
        )

    @cached_property
    def _predicting(self) -> Predicting:
        sums, terms = self.state.gram.matrix, self.state.terms
        means = {at: nearest(sums[0, term], sums[0, 0]) for at, term in centrable(terms).items()}
        return Predicting(self._equations, terms, means)

    def _at(
        self, data: Any, response: Floats | None = None, *, with_leverage: bool
    ) -> tuple[Floats, Floats]:
        predictors = self.state.recipe.predictors(data, response)
        value = np.empty(predictors.length)
        leverage = np.empty(predictors.length if with_leverage else 0)
        for rows, columns in predictors.blocks():
            for column, known in zip(columns, self.state.terms.predictors, strict=True):
                refuse_infinity(column.values, known.name)
                if column.is_dates and not known.is_dates:
                    raise DataError(f"{known.name} holds dates, but the fit was made on numbers")
            count = len(columns[0].values) if columns else predictors.length
            value[rows], own = self._predicting.at(columns, count, with_leverage=with_leverage)
            if with_leverage:
                leverage[rows] = own
        return value, leverage


def surface_of(model: Estimates) -> Surface:
    """Return what the model's printed equation is checked against."""
    return Surface(model.state.terms, model.state.gram.matrix, model._equations)
