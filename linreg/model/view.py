"""Describe a fitted model to the display."""

import contextlib
from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpq_mat

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, collected, frame_names
from linreg.display import summary
from linreg.display.equations import Curve, Equation, Spread, equation_for
from linreg.display.protocol import Coefficient, CurvePlot, ResidualPlot, rows_to_plot
from linreg.display.text import number, shortened
from linreg.distributions import Interval, Prediction
from linreg.errors import DataError
from linreg.exact.balls import UndecidedError, nearest
from linreg.exact.gram.matrix import Rationals
from linreg.model.prediction import centrable, shift_matrix
from linreg.model.solve import NormalSolution
from linreg.model.terms import as_response, power_name

if TYPE_CHECKING:
    from linreg.model.result import Model

_MOST_TERMS_IN_AN_EQUATION = 4
_WEIGHTING_TEXTS = {
    None: "",
    "weights": "; weighted by precisions",
    "counts": "; weighted by counts, which add up to that number",
}


class ModelView:
    """A `Model` as a `linreg.display.protocol.View`.

    For a model from a file, `x_columns` and `weights_column` name the columns that it used, and
    `file_notes` say how they were read.
    """

    noun = "model"

    def __init__(
        self,
        model: "Model",
        x_columns: Sequence[str] = (),
        weights_column: str | None = None,
        file_notes: Sequence[str] = (),
    ) -> None:
        self._model = model
        self._terms = model.state.terms
        self._x_columns = x_columns
        self._weights_column = weights_column
        self._file_notes = file_notes
        self.response = self._terms.response
        self.assumes_unit_weight = model.state.weighting == "weights"

    def headline(self, longest_name: int | None = None) -> str:
        """Return the equation if it is short and reproduces the fit, else the number of terms."""
        response, count = shortened(self.response, longest_name), len(self._model.coef)
        if count <= _MOST_TERMS_IN_AN_EQUATION and (equation := equation_for(self.curve())):
            return equation.text(response, self._term_texts(equation, longest_name))
        return f"{response} on {count} terms"

    def notes(self) -> list[str]:
        """Return the number of rows and their weighting, the unit of dates and any file's notes."""
        model = self._model
        rows = summary.rows_text(model.n, model.n_dropped) + _WEIGHTING_TEXTS[model.state.weighting]
        return [rows, *map(summary.dates_text, self._date_predictors()), *self._file_notes]

    def coefficients(self, level: float) -> dict[str, Coefficient]:
        """Return each term's coefficient, with its confidence interval at `level`."""
        model = self._model
        return {
            term: Coefficient(
                model.coef[term], model.se[term], model.t[term], model.p[term], bounds
            )
            for term, bounds in model.confint(level).items()
        }

    def statistics(self) -> list[str]:
        """Return a line on R², one on the residuals, and one on F if there are terms to test."""
        model = self._model
        r_squared = summary.r_squared_text(model.r_squared, model.adj_r_squared)
        if not self._terms.has_intercept:
            r_squared += " (uncentred, as there is no intercept)"
        lines = [r_squared, summary.residuals_text(model.ssr, model.mse, model.df_resid)]
        if df_model := len(self._terms.powers):
            degrees = f"{df_model} and {model.df_resid} degrees of freedom"
            lines.append(f"F {number(model.f)} on {degrees}, p {number(model.f_p, 4)}")
        return lines

    def curve(self) -> Curve:
        """Return what printed coefficients are checked against."""
        return _ModelCurve(self._model)

    def predict(self, row: Any, interval: Interval, level: float) -> Prediction[Floats]:
        """Return the prediction at new rows, given as `Model.predict` takes them."""
        prediction: Prediction[Floats] = self._model.predict(row, interval, level)
        return prediction

    def plot_rows(self, x: Any, y: Any) -> CurvePlot | ResidualPlot:
        """Return the rows against the sole predictor if there is one, else the fitted values.

        `x` and `y` are X and y, or a formula's data and None.
        """
        data = collected(x)
        residuals = Column("a residual", self._model.residuals(data, y))
        if y is None:
            response, _ = self._model.state.recipe.response(data)
        else:
            response = as_response(y, self.response)
        predictor = self._sole_predictor(data)
        if predictor is None:
            fitted = Column(self.response, response.values - residuals.values)
            fitted, residuals = rows_to_plot(fitted, residuals)
            return ResidualPlot(fitted.values, residuals.values)

        def predict(grid: Column, interval: Interval, level: float) -> Prediction[Floats]:
            return self.predict({predictor.name: grid}, interval, level)

        xs, response, residuals = rows_to_plot(predictor, response, residuals)
        return CurvePlot(xs, response, residuals.values, predict)

    def as_json(self, level: float) -> dict[str, Any]:
        """Return the columns' names, every quantity, the intervals at `level` and any notes."""
        model = self._model
        record: dict[str, Any] = {"x": list(self._x_columns), "y": self.response}
        if dates := self._date_predictors():
            record["x_unit"] = dict.fromkeys(dates, summary.DATE_UNIT)
        if self._weights_column is not None:
            record[str(model.state.weighting)] = self._weights_column
        record |= {"has_intercept": self._terms.has_intercept, **model.as_dict(), "level": level}
        intervals = model.confint(level)
        record["lower"] = {term: bounds.lower for term, bounds in intervals.items()}
        record["upper"] = {term: bounds.upper for term, bounds in intervals.items()}
        if self._file_notes:
            record["notes"] = list(self._file_notes)
        return record

    def point_as_json(self, values: Mapping[str, float | str]) -> dict[str, float | str]:
        """Return each predictor's value under its name."""
        return dict(values)

    def _date_predictors(self) -> list[str]:
        """Return the names of the predictors that hold dates."""
        return [predictor.name for predictor in self._terms.predictors if predictor.is_dates]

    def _term_texts(self, equation: Equation, longest_name: int | None) -> list[str | None]:
        """Return each term as the equation writes it, with None for the intercept."""
        terms = self._terms
        texts: list[str | None] = [None] if terms.has_intercept else []
        for name, (column, exponent) in zip(terms.power_names, terms.powers, strict=True):
            predictor = terms.predictors[column].name
            if predictor in equation.origins:
                texts.append(power_name(equation.predictor_text(predictor, longest_name), exponent))
            else:
                texts.append(shortened(name, longest_name))
        return texts

    def _sole_predictor(self, data: Any) -> Column | None:
        """Return a column of numbers or dates that is enough to predict from, if there is one."""
        predictors, names = self._terms.predictors, frame_names(data)
        if names is None and len(predictors) == 1:
            [(_, [column])] = self._model.state.recipe.predictors(data).blocks()
            return column._replace(name=predictors[0].name, is_dates=predictors[0].is_dates)
        if not names or not predictors:
            return None
        # A formula may make several terms of one column, so ask the model which one will do.
        for name in names:
            with contextlib.suppress(DataError):
                column = as_column(data[name], str(name))._replace(name=str(name))
                [present] = rows_to_plot(column)
                # An odd share of the range, which is no level of a factor made of numbers.
                between = 0.618034 * present.values.min() + 0.381966 * present.values.max()
                self._model.predict({column.name: [between]})
                return column
        return None


class _ModelCurve:
    """A `Model` as a `linreg.display.equations.Curve`, from its exact sums."""

    def __init__(self, model: "Model") -> None:
        self._terms, self._sums = model.state.terms, model.state.gram.matrix
        self._equations = model.equations

    def response_spread(self) -> Spread:
        """Return the response's mean and variance."""
        return self._spread(self._sums.nrows() - 1)

    def movable_predictors(self) -> Mapping[str, Spread]:
        """Return the mean and variance of each predictor whose origin can move."""
        places = centrable(self._terms).items()
        return {self._terms.predictors[index].name: self._spread(term) for index, term in places}

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        """Return the coefficients for predictors less their origins."""
        if not origins:
            return self._equations.decide(lambda found: list(map(nearest, found.coefficients)))
        rows = self._shift(origins, 1).transpose().tolist()

        def shifted(solution: NormalSolution) -> list[float]:
            return [nearest(sum(map(mul, solution.coefficients, row))) for row in rows]

        return self._equations.decide(shifted)

    def is_within(
        self,
        mean_square: Fraction,
        coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:
        """Tell whether these coefficients give the fitted values to within this mean square.

        They are for the predictors less their `origins`.
        """
        given = fmpq_mat([[_rational(value)] for value in coefficients])
        if origins:
            given = self._shift(origins, -1).transpose() * given
        # The residuals are orthogonal to the terms, so any other SSR is larger by just that gap.
        least = self._equations.ssr_of(given) - _rational(mean_square) * self._sums[0, 0]

        def compare(solution: NormalSolution) -> bool:
            if not (solution.ssr >= least or solution.ssr < least):
                raise UndecidedError
            return bool(solution.ssr >= least)

        return self._equations.decide(compare)

    def _shift(self, origins: Mapping[str, Fraction], sign: int) -> Rationals:
        """Return `shift_matrix` for the origins times a sign."""
        names = (predictor.name for predictor in self._terms.predictors)
        return shift_matrix(self._terms, [sign * origins.get(name, Fraction()) for name in names])

    def _spread(self, place: int) -> Spread:
        """Return the weighted mean and variance of the column at this place in the sums."""
        total, squares = (self._sums[row, place] / self._sums[0, 0] for row in (0, place))
        mean, mean_square = (Fraction(int(value.p), int(value.q)) for value in (total, squares))
        return Spread(mean, mean_square - mean**2)


def _rational(value: Fraction) -> Any:
    return fmpq(value.numerator, value.denominator)
