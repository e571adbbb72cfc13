"""The result of fitting a line, and what follows from it: intervals, predictions and residuals."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, as_pair, refuse_infinity
from linreg.display import summary
from linreg.distributions import (
    Bounds,
    Interval,
    Prediction,
    bounds_around,
    critical_t,
    prediction_around,
    require_interval,
    two_sided_p,
)
from linreg.errors import DataError, require
from linreg.line.view import LineView

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConfidenceIntervals(NamedTuple):
    """The confidence intervals of a line's slope and intercept."""

    slope: Bounds
    intercept: Bounds

    def as_dict(self) -> dict[str, float]:
        """Return the four ends, named `slope_lower` and so on."""
        return {
            "slope_lower": self.slope.lower,
            "slope_upper": self.slope.upper,
            "intercept_lower": self.intercept.lower,
            "intercept_upper": self.intercept.upper,
        }


class SourceColumns(NamedTuple):
    """What a fit remembers about the columns that it was made from."""

    x_name: str = "x"
    y_name: str = "y"
    x_is_dates: bool = False
    x_range: Bounds | None = None  # for a file, whose rows the caller never sees

    @classmethod
    def of(cls, x: Column, y: Column) -> Self:
        """Return the names of two columns, and whether x holds dates."""
        return cls(x.name, y.name, x.is_dates)


def nan_safe_key(quantities: Mapping[str, float]) -> tuple[float | None, ...]:
    """Return quantities in a form that equals itself, which one with a NaN would not."""
    return tuple(None if math.isnan(value) else value for value in quantities.values())


@dataclass(frozen=True, eq=False)
class Fit:
    """The line y = intercept + slope · x, with its statistics.

    `fit`, `fit_file` and `Moments.fit` return one. It is frozen and picklable, and holds no rows.
    Two fits are equal if all their quantities are. A quantity that the data leaves undefined, such
    as a standard error from two rows, is NaN.

    Attributes:
        slope, intercept: The estimates. If x holds dates, the slope is per day.
        slope_se, intercept_se: Their standard errors.
        slope_t, intercept_t: Each estimate over its standard error.
        slope_p, intercept_p: The two-sided p-values of those.
        n, n_dropped: The rows that were used, and those dropped for a missing value.
        df_resid: The residuals' degrees of freedom, n - 2.
        ssr, mse: The sum of squared residuals, and that over n - 2.
        r, r_squared, adj_r_squared: Pearson's r, R² and the adjusted R².
        x_sum, y_sum, x_mean, y_mean: The sums and means.
        sxx, syy, sxy: The sums of squares and products about the means.
        x_var, y_var, cov, x_std, y_std: The variances, covariance and standard deviations, with
            n - 1.
        variant: The name of the variant that computed them.
    """

    n: int
    n_dropped: int
    df_resid: int
    x_sum: float
    y_sum: float
    x_mean: float
    y_mean: float
    sxx: float
    syy: float
    sxy: float
    x_var: float
    y_var: float
    cov: float
    x_std: float
    y_std: float
    r: float
    r_squared: float
    adj_r_squared: float
    slope: float
    intercept: float
    ssr: float
    mse: float
    slope_se: float
    intercept_se: float
    slope_t: float
    intercept_t: float
    slope_p: float
    intercept_p: float
    # The fields that aren't compared are no quantities, so `as_dict` leaves them out.
    variant: str = field(compare=False)
    source: SourceColumns = field(compare=False, repr=False)
    # What rounding took off the means, without which timestamps predict with half their digits.
    x_mean_remainder: float = field(compare=False, repr=False)
    y_mean_remainder: float = field(compare=False, repr=False)

    def as_dict(self) -> dict[str, float]:
        """Return every quantity by name."""
        names = [declared.name for declared in fields(self) if declared.compare]
        return {name: getattr(self, name) for name in names}

    def confint(self, level: float = 0.95) -> ConfidenceIntervals:
        """Return the confidence intervals of the slope and the intercept.

        Args:
            level: The confidence level, between 0 and 1.

        Returns:
            A named tuple of `slope` and `intercept`, each with a `lower` and an `upper` end.

        Raises:
            ValueError: If `level` is not between 0 and 1.
        """
        t = critical_t(level, self.df_resid)
        return ConfidenceIntervals(
            slope=bounds_around(self.slope, t * self.slope_se),
            intercept=bounds_around(self.intercept, t * self.intercept_se),
        )

    @overload
    def predict(self, new_x: Any, interval: None = None, level: float = 0.95) -> Any: ...
    @overload
    def predict(self, new_x: Any, interval: Interval, level: float = 0.95) -> Prediction[Any]: ...
    def predict(self, new_x: Any, interval: Interval | None = None, level: float = 0.95) -> Any:
        """Return the line's value at `new_x`, with an interval if one is asked for.

        Args:
            new_x: A number or a date, or a column of them. A missing value gives NaN.
            interval: "confidence" to bound the line, or "prediction" to bound one new row.
            level: The interval's confidence level, between 0 and 1.

        Returns:
            A float for one number or date, and else an array. With `interval`, a `Prediction` of
            three of those.

        Raises:
            DataError: If `new_x` holds text or an infinity, or dates where the fit had numbers; or
                if the slope or the spread of x is beyond float64's range.
            ValueError: If `interval` or `level` is not one of the above.
        """
        require_interval(interval)
        is_single = isinstance(new_x, str) or not np.iterable(new_x)
        offsets = self._minus_x_mean(as_column(np.ravel(new_x) if is_single else new_x, "new_x"))
        value = self.y_mean + self.slope * offsets
        if interval is None:
            return float(value[0]) if is_single else value
        # In units of x's spread, so that no square overflows at any scale of the data.
        spread = self.x_std * math.sqrt((self.n - 1) / self.n)
        offsets /= spread
        margin = np.hypot(offsets, math.sqrt(self.n + 1) if interval == "prediction" else 1.0)
        margin *= critical_t(level, self.df_resid) * (self.slope_se * spread)
        return prediction_around(value, margin, is_single=is_single)

    def residuals(self, x: Any, y: Any) -> Floats:
        """Return y minus the line, row for row.

        Args:
            x: The column of x, which need not be the one that was fitted.
            y: The column of y, of the same length.

        Returns:
            An array, with NaN where x or y is missing.

        Raises:
            DataError: If the columns don't pair up, or `predict` would refuse x.
        """
        xs, ys = as_pair(x, y)
        y_offsets = ys.minus(Fraction(self.y_mean) + Fraction(self.y_mean_remainder))
        return y_offsets - self.slope * self._minus_x_mean(xs)

    def summary(self, level: float = 0.95) -> str:
        """Return the equation, a table of the coefficients and the statistics, as text.

        Args:
            level: The confidence level of the table's intervals, between 0 and 1.
        """
        return summary.of_fit(LineView(self), level).as_text()

    def plot(self, x: Any, y: Any, ax: "Axes | None" = None, level: float = 0.95) -> "Axes":
        """Draw the points, the line and both bands, with the residuals in a panel below.

        Args:
            x: The column of x, which the fit doesn't keep.
            y: The column of y. More than 5,000 points are drawn as their density.
            ax: The matplotlib axes to draw on, in place of a new figure.
            level: The confidence level of the bands, between 0 and 1.

        Returns:
            The axes of the upper panel.

        Raises:
            DataError: If no row is complete, or a value is infinite.
            ImportError: If matplotlib is not installed.
        """
        require("matplotlib", "plotting")
        from linreg.display import plots

        return plots.draw(LineView(self), x, y, ax, level)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fit):
            return NotImplemented
        return nan_safe_key(self.as_dict()) == nan_safe_key(other.as_dict())

    def __hash__(self) -> int:
        return hash(nan_safe_key(self.as_dict()))

    def _repr_html_(self) -> str:
        """Return the summary as HTML, for Jupyter."""
        return summary.of_fit(LineView(self)).as_html()

    def _minus_x_mean(self, x: Column) -> Floats:
        """Return x less the unrounded mean, or raise DataError if the line can't be used there."""
        if x.is_dates and not self.source.x_is_dates:
            raise DataError(f"{x.name} holds dates, but the fit was made on numbers")
        refuse_infinity(x.values, x.name)
        self._require_in_range()
        return x.minus(Fraction(self.x_mean) + Fraction(self.x_mean_remainder))

    def _require_in_range(self) -> None:
        """Raise DataError if a number that predictions rest on has overflowed or underflowed."""
        # A zero may be true or an underflow. For the slope r tells which, and for its error t does.
        nonzero = [self.x_std]
        slope_by_r = abs(self.r) * self.y_std / (self.x_std or math.inf)
        is_flat = self.slope == 0 and slope_by_r >= sys.float_info.min  # then a mirror's r is noise
        if abs(self.r) > 0 and not is_flat:
            nonzero.append(self.slope)
        if math.isfinite(self.slope_t):
            nonzero.append(self.slope_se)
        if not all(sys.float_info.min <= abs(value) < math.inf for value in nonzero):
            raise DataError(
                "the slope or the spread of x is beyond float64's range; rescale x or y"
            )


def make_fit(quantities: Mapping[str, Any], variant: str, source: SourceColumns) -> Fit:
    """Return the fit with a variant's quantities, adding the degrees of freedom and p-values."""
    df = quantities["n"] - 2
    fit = object.__new__(Fit)  # a frozen class's __init__ takes a tenth of a small fit's time
    vars(fit).update(
        quantities,
        df_resid=df,
        slope_p=two_sided_p(quantities["slope_t"], df),
        intercept_p=two_sided_p(quantities["intercept_t"], df),
        variant=variant,
        source=source,
    )
    return fit
