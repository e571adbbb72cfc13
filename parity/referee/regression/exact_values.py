"""A quantity's exact value, together with the float64 that is nearest to it."""

import math
from fractions import Fraction
from typing import NamedTuple

from parity.referee.regression.distributions import Real, mp

_OVERFLOW = Fraction(2**1024)  # where infinity lies, for the purpose of rounding


class ExactValue(NamedTuple):
    """The true value of a quantity, in high precision and rounded to float64."""

    value: Real  # NaN where the quantity is undefined
    nearest: float
    # Set for what need not be correctly rounded: the size that an error is measured against.
    scale: Real | None = None


UNDEFINED = ExactValue(mp.nan, math.nan)
INFINITY = ExactValue(mp.inf, math.inf)


def as_real(value: Fraction) -> Real:
    """Return a rational as a high-precision float."""
    return mp.mpf(value.numerator) / value.denominator


def exact_ratio(value: Fraction | int, factor: Fraction | int = 1) -> ExactValue:
    """Return a rational times a factor, with its correct rounding."""
    # Not as a Fraction: reducing it to lowest terms takes most of the time for a wide model.
    top, bottom = value.numerator * factor.numerator, value.denominator * factor.denominator
    try:
        nearest = top / bottom
    except OverflowError:
        nearest = math.inf if top > 0 else -math.inf
    return ExactValue(mp.mpf(top) / bottom, nearest)


def exact_root(square: Fraction, sign: Fraction | int = 1) -> ExactValue:
    """Return the square root of a rational, with its correct rounding and the sign of `sign`."""
    root = mp.sqrt(as_real(square))
    # mpmath proposes a double. Squaring the midpoints to its neighbours settles the rounding.
    nearest = float(root)
    for towards in (0.0, math.inf):
        neighbour = math.nextafter(nearest, towards)
        midpoint = (_as_rational(nearest) + _as_rational(neighbour)) / 2
        if square == midpoint**2:
            nearest = exact_ratio(midpoint).nearest
        elif (square > midpoint**2) == (towards > 0):
            nearest = neighbour
    return ExactValue(-root, -nearest) if sign < 0 else ExactValue(root, nearest)


def approximate(value: Real, other_terms: Real = 0) -> ExactValue:
    """Return a value that need not be correctly rounded, such as a p-value.

    `other_terms` is the size of the terms that may have cancelled in it. A sum near zero has only
    their absolute accuracy.
    """
    return ExactValue(value, float(value), abs(value) + other_terms)


def _as_rational(size: float) -> Fraction:
    return _OVERFLOW if math.isinf(size) else Fraction(size)
