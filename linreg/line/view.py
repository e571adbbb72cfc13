"""Describe a fitted line to the display."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from linreg.data.columns import Floats
from linreg.data.converting import as_pair
from linreg.display import summary
from linreg.display.equations import Curve, Spread, equation_for
from linreg.display.protocol import Coefficient, CurvePlot, rows_to_plot
from linreg.display.text import number, shortened
from linreg.distributions import Interval, Prediction

if TYPE_CHECKING:
    from linreg.line.result import Fit


class LineView:
    """A `Fit` as a `linreg.display.protocol.View`."""

    noun = "line"
    assumes_unit_weight = False

    def __init__(self, fit: "Fit") -> None:
        self._fit = fit
        self.response = fit.source.y_name

    def headline(self, longest_name: int | None = None) -> str:
        """Return the equation, or just "y on x" if no printed numbers could reproduce the line."""
        x_name, response = self._fit.source.x_name, shortened(self.response, longest_name)
        curve = self.curve()
        equation = equation_for(curve) if curve else None
        if equation is None:
            return f"{response} on {shortened(x_name, longest_name)}"
        return equation.text(response, [None, equation.predictor_text(x_name, longest_name)])

    def notes(self) -> list[str]:
        """Return the number of rows, the variant, and the unit of x if it holds dates."""
        fit = self._fit
        notes = [f"{summary.rows_text(fit.n, fit.n_dropped)}; {fit.variant} variant"]
        if fit.source.x_is_dates:
            notes.append(f"{summary.dates_text(fit.source.x_name)}: the slope is per day")
        return notes

    def coefficients(self, level: float) -> dict[str, Coefficient]:
        """Return the slope and the intercept, with confidence intervals at `level`."""
        fit, bounds = self._fit, self._fit.confint(level)
        return {
            "slope": Coefficient(fit.slope, fit.slope_se, fit.slope_t, fit.slope_p, bounds.slope),
            "intercept": Coefficient(
                fit.intercept, fit.intercept_se, fit.intercept_t, fit.intercept_p, bounds.intercept
            ),
        }

    def statistics(self) -> list[str]:
        """Return a line on r and R², and one on the residuals."""
        fit = self._fit
        return [
            f"r {number(fit.r)}, {summary.r_squared_text(fit.r_squared, fit.adj_r_squared)}",
            summary.residuals_text(fit.ssr, fit.mse, fit.df_resid),
        ]

    def curve(self) -> Curve | None:
        """Return the line as a `Curve`, or None if its numbers are beyond float64's range."""
        fit = self._fit
        numbers = fit.slope, fit.x_std, fit.y_std, fit.x_mean_remainder, fit.y_mean_remainder
        return _LineCurve(fit) if all(map(math.isfinite, numbers)) else None

    def predict(self, row: Any, interval: Interval, level: float) -> Prediction[Floats]:
        """Return the prediction at a column of x."""
        return self._fit.predict(row, interval, level)

    def plot_rows(self, x: Any, y: Any) -> CurvePlot:
        """Return the complete rows of x and y, under the names that they were fitted with."""
        xs, ys = rows_to_plot(*as_pair(x, y))
        residuals = self._fit.residuals(xs, ys)
        source = self._fit.source
        # A fit to nameless columns takes the names of those that it is drawn with.
        if source.x_name != "x":
            xs = xs._replace(name=source.x_name)
        if source.y_name != "y":
            ys = ys._replace(name=source.y_name)
        return CurvePlot(xs._replace(is_dates=source.x_is_dates), ys, residuals, self.predict)

    def as_json(self, level: float) -> dict[str, Any]:
        """Return the columns' names, the variant, every quantity and the intervals at `level`."""
        fit, source = self._fit, self._fit.source
        record: dict[str, Any] = {"x": source.x_name, "y": source.y_name, "variant": fit.variant}
        if source.x_is_dates:
            record["x_unit"] = summary.DATE_UNIT
        return {**record, **fit.as_dict(), "level": level, **fit.confint(level).as_dict()}

    def point_as_json(self, values: Mapping[str, float | str]) -> float | str:
        """Return the value of x, without its name."""
        return values[self._fit.source.x_name]


class _LineCurve:
    """A `Fit` as a `linreg.display.equations.Curve`, in exact fractions."""

    def __init__(self, fit: "Fit") -> None:
        self._fit = fit
        self._slope = Fraction(fit.slope)
        self._x = self._spread(fit.x_mean, fit.x_mean_remainder, fit.x_std)
        self._y = self._spread(fit.y_mean, fit.y_mean_remainder, fit.y_std)

    def response_spread(self) -> Spread:
        """Return the mean and the variance of y."""
        return self._y

    def movable_predictors(self) -> Mapping[str, Spread]:
        """Return the mean and the variance of x, under its name."""
        return {self._fit.source.x_name: self._x}

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        """Return the intercept and the slope, for x less any origin."""
        if not origins:
            return self._fit.intercept, self._fit.slope
        return float(self._y.mean - self._slope * self._x_mean_from(origins)), self._fit.slope

    def is_within(
        self,
        mean_square: Fraction,
        coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:
        """Tell whether these coefficients miss the fitted values by at most `mean_square`."""
        intercept, slope = coefficients
        gap_at_mean = intercept + slope * self._x_mean_from(origins) - self._y.mean
        return gap_at_mean**2 + (slope - self._slope) ** 2 * self._x.variance <= mean_square

    def _x_mean_from(self, origins: Mapping[str, Fraction]) -> Fraction:
        """Return the mean of x, less any origin."""
        return self._x.mean - origins.get(self._fit.source.x_name, 0)

    def _spread(self, mean: float, remainder: float, std: float) -> Spread:
        """Return a column's unrounded mean, and its variance over n, not n - 1."""
        variance = Fraction(std) ** 2 * (self._fit.n - 1) / self._fit.n
        return Spread(Fraction(mean) + Fraction(remainder), variance)
