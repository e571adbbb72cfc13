"""The result of a fit, and what follows from it: intervals, predictions and residuals."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar, overload

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, as_pair, refuse_infinity
from linreg.distributions import critical_t, two_sided_p
from linreg.errors import DataError

Interval = Literal["confidence", "prediction"]
Values = TypeVar("Values", float, Floats)


def require_interval(interval: Interval | None) -> None:
    if interval not in (None, "confidence", "prediction"):
        raise ValueError(f"interval must be 'confidence' or 'prediction', not {interval!r}")


class Bounds(NamedTuple):
    lower: float
    upper: float


class Spread(NamedTuple):
    """A column's mean, and the mean square about it."""

    mean: Fraction
    variance: Fraction


class ConfidenceIntervals(NamedTuple):
    slope: Bounds
    intercept: Bounds

    def as_dict(self) -> dict[str, float]:
        """The four ends, named `slope_lower` and so on."""
        return {
            f"{name}_{end}": value
            for name, bounds in self._asdict().items()
            for end, value in bounds._asdict().items()
        }


class Prediction(NamedTuple, Generic[Values]):
    value: Values
    lower: Values
    upper: Values


class Source(NamedTuple):
    """What a fit knows about its columns."""

    x_name: str = "x"
    y_name: str = "y"
    x_is_dates: bool = False
    x_range: Bounds | None = None  # for a file, whose rows the caller never sees

    @classmethod
    def of(cls, x: Column, y: Column) -> "Source":
        return cls(x.name, y.name, x.is_dates)


def comparable(quantities: Mapping[str, float]) -> tuple[float | None, ...]:
    """Return quantities in a form that equals itself, which one with a NaN would not."""
    return tuple(None if math.isnan(value) else value for value in quantities.values())


@dataclass(frozen=True, eq=False)
class Line:
    """The line y = intercept + slope · x with its statistics. It holds no rows."""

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
    variant: str = field(compare=False)
    source: Source = field(compare=False, repr=False)
    # What rounding took off the means, without which timestamps predict with half their digits.
    x_mean_remainder: float = field(compare=False, repr=False)
    y_mean_remainder: float = field(compare=False, repr=False)

    @classmethod
    def of(cls, quantities: Mapping[str, Any], variant: str, source: Source) -> Self:
        df = quantities["n"] - 2
        line = object.__new__(cls)  # a frozen class's __init__ takes a tenth of a small fit's time
        vars(line).update(
            quantities,
            df_resid=df,
            slope_p=two_sided_p(quantities["slope_t"], df),
            intercept_p=two_sided_p(quantities["intercept_t"], df),
            variant=variant,
            source=source,
        )
        return line

    def as_dict(self) -> dict[str, float]:
        """Every quantity by name."""
        return {held.name: getattr(self, held.name) for held in fields(self) if held.compare}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Line):
            return NotImplemented
        return comparable(self.as_dict()) == comparable(other.as_dict())

    def __hash__(self) -> int:
        return hash(comparable(self.as_dict()))

    def confint(self, level: float = 0.95) -> ConfidenceIntervals:
        t = critical_t(level, self.df_resid)
        return ConfidenceIntervals(
            Bounds(self.slope - t * self.slope_se, self.slope + t * self.slope_se),
            Bounds(self.intercept - t * self.intercept_se, self.intercept + t * self.intercept_se),
        )

    @overload
    def predict(self, new_x: Any, interval: None = None, level: float = 0.95) -> Any: ...
    @overload
    def predict(self, new_x: Any, interval: Interval, level: float = 0.95) -> Prediction[Any]: ...
    def predict(self, new_x: Any, interval: Interval | None = None, level: float = 0.95) -> Any:
        """The line at `new_x`: a number for a number or a date, else an array.

        A confidence interval bounds the line, and a prediction interval bounds one new row.
        """
        require_interval(interval)
        is_single = isinstance(new_x, str) or not np.iterable(new_x)
        offsets = self._from_mean(as_column(np.ravel(new_x) if is_single else new_x, "new_x"))
        value = self.y_mean + self.slope * offsets
        if interval is None:
            return float(value[0]) if is_single else value
        # In units of x's spread, so that no square overflows at any scale of the data.
        spread = self.x_std * math.sqrt((self.n - 1) / self.n)
        offsets /= spread
        margin = np.hypot(offsets, math.sqrt(self.n + 1) if interval == "prediction" else 1.0)
        margin *= critical_t(level, self.df_resid) * (self.slope_se * spread)
        parts: tuple[Any, ...] = (value, value - margin, value + margin)
        return Prediction(*(float(part[0]) if is_single else part for part in parts))

    def residuals(self, x: Any, y: Any) -> Floats:
        """y minus the line, row for row: NaN where x or y is missing."""
        xs, ys = as_pair(x, y)
        return ys.minus(
            Fraction(self.y_mean) + Fraction(self.y_mean_remainder)
        ) - self.slope * self._from_mean(xs)

    def _from_mean(self, x: Column) -> Floats:
        if x.is_dates and not self.source.x_is_dates:
            raise DataError(f"{x.name} holds dates, but the fit was made on numbers")
        refuse_infinity(x.values, x.name)
        slope_by_r = abs(self.r) * self.y_std / (self.x_std or math.inf)
        is_flat = self.slope == 0 and slope_by_r >= sys.float_info.min  # then a mirror's r is noise
        # Each of these is truly zero only where its partner says so.
        factors = (
            (self.x_std, True),
            (self.slope, abs(self.r) > 0 and not is_flat),
            (self.slope_se, math.isfinite(self.slope_t)),
        )
        if any(
            is_nonzero and not sys.float_info.min <= abs(value) < math.inf
            for value, is_nonzero in factors
        ):
            raise DataError(
                "the slope or the spread of x is beyond float64's range; rescale x or y"
            )
        return x.minus(Fraction(self.x_mean) + Fraction(self.x_mean_remainder))
