"""Write a fit as an equation, with the digits that it takes to reproduce the fit.

Six digits are too few where terms cancel, as the powers of a year do. So we measure: the printed
numbers, taken exactly, must come as close to the fitted values as `_ERROR` says.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Protocol

from linreg.display.text import MOST_DIGITS, USUAL_DIGITS, number, shortened

_ERROR = Fraction(1, 10**5)  # as a root mean square over the rows, in standard deviations of y
_FLOAT_ERROR = Fraction(1, 10**14)  # of y's size, which will do if y hardly varies
_MOST_DIGITS_WITHOUT_ORIGINS = 15
_LONGEST_ORIGIN = 25  # in digits, beyond which it gets an exponent


class Spread(NamedTuple):
    """A column's mean, and the mean square about it."""

    mean: Fraction
    variance: Fraction


class Curve(Protocol):
    """A fit, as its equation needs it. Origins and spreads are by the name of a predictor."""

    def response_spread(self) -> Spread:
        """Return the mean and the variance of y."""

    def movable_predictors(self) -> Mapping[str, Spread]:
        """Return the predictors that could be counted from another origin."""

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        """Return the coefficients, the intercept first, for predictors less their origins."""

    def is_within(
        self,
        mean_square: Fraction,
        coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:
        """Tell whether these coefficients miss the fitted values by at most `mean_square`."""


class Equation(NamedTuple):
    """Coefficients that reproduce a fit when they are printed to `digits` significant digits."""

    coefficients: Sequence[float]
    digits: int
    origins: Mapping[str, Decimal]  # by name, for the predictors that aren't counted from 0

    def text(self, response: str, terms: Sequence[str | None]) -> str:
        """Return the equation, given the text of each term, which is None for the intercept."""
        parts: list[str] = []
        for term, value in zip(terms, self.coefficients, strict=True):
            if parts:
                parts += ["-" if value < 0 else "+", number(abs(value), self.digits)]
            else:
                parts.append(number(value, self.digits))
            if term is not None:
                parts.append(f"* {term}")
        return f"{response} = {' '.join(parts)}"

    def predictor_text(self, name: str, longest_name: int | None) -> str:
        """Return a predictor's name, less its origin if it has one, as in "(year - 2012)"."""
        text = shortened(name, longest_name)
        origin = self.origins.get(name)
        if not origin:
            return text
        sign = "+" if origin < 0 else "-"
        layout = "f" if abs(origin.adjusted()) < _LONGEST_ORIGIN else "e"
        return f"({text} {sign} {origin.copy_abs():{layout}})"


def digits_for(curve: Curve) -> int | None:
    """Return the digits with which the plain coefficients reproduce the fit, or None if none do."""
    plain = _with_fewest_digits(curve, {})
    return plain.digits if plain else None


def equation_for(curve: Curve) -> Equation | None:
    """Return the plain equation, or one about round origins if that would strain float64.

    Return None if neither reproduces the fit.
    """
    plain = _with_fewest_digits(curve, {})
    if plain and plain.digits <= _MOST_DIGITS_WITHOUT_ORIGINS:
        return plain
    origins = {}
    for name, spread in curve.movable_predictors().items():
        if origin := _round_origin(spread):
            origins[name] = origin
    return _with_fewest_digits(curve, origins) or plain


def _with_fewest_digits(curve: Curve, origins: Mapping[str, Decimal]) -> Equation | None:
    """Return the shortest equation about these origins that reproduces the fit, if any does."""
    exact_origins = {name: Fraction(origin) for name, origin in origins.items()}
    coefficients = curve.coefficients_from(exact_origins)
    if not all(map(math.isfinite, coefficients)):
        return None
    response = curve.response_spread()
    allowed = max(response.variance * _ERROR**2, (response.mean * _FLOAT_ERROR) ** 2)
    for digits in range(USUAL_DIGITS, MOST_DIGITS + 1):
        printed = [Fraction(f"{value:.{digits}g}") for value in coefficients]
        if curve.is_within(allowed, printed, exact_origins):
            return Equation(coefficients, digits, origins)
    return None


def _round_origin(spread: Spread) -> Decimal:
    """Return the mean, rounded to the first digit of the standard deviation."""
    top, bottom = spread.variance.as_integer_ratio()
    place = math.floor((math.log10(top) - math.log10(bottom)) / 2) if top else 0
    return Decimal(f"{round(spread.mean / Fraction(10) ** place)}e{place}")
