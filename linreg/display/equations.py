"""Write a fit as an equation, with the digits that it takes to reproduce the fit.

Six digits are too few where terms cancel, as the powers of a year do. So we measure: the printed
numbers, taken exactly, must come as close to the fitted values as `_ERROR` says.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Protocol

from linreg.line.result import Line, Spread

_ERROR = Fraction(1, 10**5)  # as a root mean square over the rows, in standard deviations of y
_FLOAT_ERROR = Fraction(1, 10**14)  # of y's size, which will do if y hardly varies
LEAST_DIGITS, _MOST_PLAIN_DIGITS, _MOST_DIGITS = 6, 15, 17
_TOO_FEW_DIGITS = (
    "The estimates cancel, so even 17 digits of them don't give the fitted values; predict does"
)


class Curve(Protocol):
    """A fit, as its equation needs it. Origins and spreads are by the name of a predictor."""

    def response_spread(self) -> Spread: ...

    def movable_predictors(self) -> Mapping[str, Spread]:
        """Return the predictors that could be counted from another origin."""

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        """Return the coefficients, the intercept first, for predictors less their origins."""

    def is_within(
        self, mean_square: Fraction, coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:  # fmt: skip
        """Tell whether these coefficients come so close to the fitted values."""


class Equation(NamedTuple):
    coefficients: Sequence[float]
    digits: int
    origins: Mapping[str, Decimal]


def digits_for(curve: Curve) -> tuple[int, list[str]]:
    """Return the digits with which the coefficients reproduce the fit, and a note if none do."""
    if plain := _with_fewest_digits(curve, {}):
        return plain.digits, []
    return _MOST_DIGITS, [_TOO_FEW_DIGITS]


def equation_for(curve: Curve) -> Equation | None:
    """Return the plain equation, or one about round origins if that would strain float64."""
    plain = _with_fewest_digits(curve, {})
    if plain and plain.digits <= _MOST_PLAIN_DIGITS:
        return plain
    origins = {name: _round_origin(spread) for name, spread in curve.movable_predictors().items()}
    return _with_fewest_digits(curve, {name: at for name, at in origins.items() if at}) or plain


def _with_fewest_digits(curve: Curve, origins: Mapping[str, Decimal]) -> Equation | None:
    exact_origins = {name: Fraction(origin) for name, origin in origins.items()}
    coefficients = curve.coefficients_from(exact_origins)
    if not all(map(math.isfinite, coefficients)):
        return None
    mean, variance = curve.response_spread()
    allowed = max(variance * _ERROR**2, (mean * _FLOAT_ERROR) ** 2)
    for digits in range(LEAST_DIGITS, _MOST_DIGITS + 1):
        printed = [Fraction(f"{value:.{digits}g}") for value in coefficients]
        if curve.is_within(allowed, printed, exact_origins):
            return Equation(coefficients, digits, origins)
    return None


def _round_origin(spread: Spread) -> Decimal:
    """Return the mean, rounded to the first digit of the standard deviation."""
    top, bottom = spread.variance.as_integer_ratio()
    place = math.floor((math.log10(top) - math.log10(bottom)) / 2) if top else 0
    return Decimal(f"{round(spread.mean / Fraction(10) ** place)}e{place}")


def line_curve(line: Line) -> Curve | None:
    """Return the line as a `Curve`, unless its numbers are beyond float64's range."""
    numbers = line.slope, line.x_std, line.y_std, line.x_mean_remainder, line.y_mean_remainder
    return _LineCurve(line) if all(map(math.isfinite, numbers)) else None


class _LineCurve:
    def __init__(self, line: Line) -> None:
        self._line, self._slope = line, Fraction(line.slope)
        self._x = self._spread(line.x_mean, line.x_mean_remainder, line.x_std)
        self._y = self._spread(line.y_mean, line.y_mean_remainder, line.y_std)

    def response_spread(self) -> Spread:
        return self._y

    def movable_predictors(self) -> Mapping[str, Spread]:
        return {self._line.source.x_name: self._x}

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        if not origins:
            return self._line.intercept, self._line.slope
        return float(self._y.mean - self._slope * self._mean_from(origins)), self._line.slope

    def is_within(
        self, mean_square: Fraction, coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:  # fmt: skip
        intercept, slope = coefficients
        at_mean = intercept + slope * self._mean_from(origins) - self._y.mean
        return at_mean**2 + (slope - self._slope) ** 2 * self._x.variance <= mean_square

    def _mean_from(self, origins: Mapping[str, Fraction]) -> Fraction:
        return self._x.mean - origins.get(self._line.source.x_name, 0)

    def _spread(self, mean: float, remainder: float, std: float) -> Spread:
        variance = Fraction(std) ** 2 * (self._line.n - 1) / self._line.n
        return Spread(Fraction(mean) + Fraction(remainder), variance)
