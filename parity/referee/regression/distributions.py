"""The t and F distributions in high precision, for the referee."""

import decimal
from functools import cache
from itertools import count
from typing import Any

import mpmath

Real = Any  # mpmath has no types

mp = mpmath.mp.clone()  # a candidate may use mpmath's global precision
mp.prec = 160
_DIGITS = 50
_CONVERGED = decimal.Decimal.from_float(2.0**-100)
_TINY = decimal.Decimal("1e-50")


def two_sided_p(t: Real, df: int) -> Real:
    """Return the chance that Student's t with `df` degrees of freedom lies beyond ±`t`."""
    return upper_tail_of_f(t * t, 1, df, far_from=min(9, df))


def upper_tail_of_f(f: Real, df_model: int, df: int, far_from: int | None = None) -> Real:
    """Return the chance that F with `df_model` and `df` degrees of freedom exceeds `f`.

    It has two equal forms, each quick on its own side of `far_from`, or else of about the mean.
    """
    if mp.isnan(f):
        return mp.nan
    if mp.isinf(f) or f == 0:
        return mp.mpf(f == 0)
    a, b = mp.mpf(df) / 2, mp.mpf(df_model) / 2
    x, rest = df / (df + df_model * f), df_model * f / (df + df_model * f)
    front = x**a * rest**b / _beta(df, df_model)
    is_far = x < (a + 1) / (a + b + 2) if far_from is None else f > far_from
    if is_far:
        return front * _beta_fraction(a, b, x) / a
    return 1 - front * _beta_fraction(b, a, rest) / b


@cache
def critical_t(level: float, df: int) -> Real:
    """Return the t whose two-sided p-value is 1 - `level`."""
    # Newton's method: p is convex in t, so from 0 it climbs to the root without passing it.
    t, step = mp.mpf(0), mp.inf
    while step > t * mp.ldexp(1, -80):
        density = (1 + t * t / df) ** (-mp.mpf(df + 1) / 2) / (mp.sqrt(df) * _beta(df, 1))
        step = (two_sided_p(t, df) - (1 - mp.mpf(level))) / (2 * density)
        t += step
    return t


@cache
def _beta(df: int, df_model: int) -> Real:
    """Return B(df/2, df_model/2), which normalises the F distribution."""
    return mp.beta(mp.mpf(df) / 2, mp.mpf(df_model) / 2)


def _beta_fraction(a: Real, b: Real, x: Real) -> Real:
    """Evaluate the continued fraction of the incomplete beta function (DLMF 8.17.22).

    This is Lentz's method. mpmath's own `betainc` sums a series, which doesn't converge in time
    for a large df. Python's decimals are many times quicker than mpmath's numbers.
    """
    with decimal.localcontext(decimal.Context(_DIGITS, decimal.ROUND_HALF_EVEN)):
        a, b, x = (decimal.Decimal(mp.nstr(number, _DIGITS)) for number in (a, b, x))
        value, upper, lower = map(decimal.Decimal, (1, 1, 0))
        for index in count(1):
            m = index // 2
            top = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
            term = top * x / ((a + index - 1) * (a + index))
            # A tiny number stands in for a zero, which the method would divide by.
            lower = 1 / ((1 + term * lower) or _TINY)
            upper = (1 + term / upper) or _TINY
            value *= upper * lower
            if index % 2 and abs(upper * lower - 1) < _CONVERGED:
                break
    return 1 / mp.mpf(str(value))
