"""For each quantity, the interval that a backward-stable algorithm could land in on this data.

Capitals are intervals. docs/verdicts.md gives the formulas and the reasons.
"""

import math
from fractions import Fraction
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

from parity.referee.least_squares import LEVEL, Sample
from parity.referee.student import Real, critical_t, mp, two_sided_p

Interval = Any

iv = MPIntervalContext()
iv.prec = mp.prec
_PLUS_MINUS = iv.mpf([-1, 1])
_LIBRARY_ERROR = 1 + _PLUS_MINUS * 2.0**-26  # scipy's own p and t quantile err by up to 4e-9
_UNDERFLOW = _PLUS_MINUS * 2.0**-1022


def allowances(sample: Sample) -> dict[str, tuple[Real, Real]]:
    """Counts, and quantities that two rows leave undefined, have no interval."""
    n, df = sample.n, sample.n - 2
    e = iv.mpf(n + 32) * 2.0**-53
    dx, dy = e * _root(sample.x_squares), e * _root(sample.y_squares)
    x_norm, y_norm = _root(sample.sxx), _root(sample.syy)
    XSUM = _point(sample.x_sum) + _PLUS_MINUS * iv.sqrt(n) * dx
    YSUM = _point(sample.y_sum) + _PLUS_MINUS * iv.sqrt(n) * dy
    SXX = _not_negative(x_norm + _PLUS_MINUS * dx) ** 2
    SYY = _not_negative(y_norm + _PLUS_MINUS * dy) ** 2
    SXY = _point(sample.sxy) + _PLUS_MINUS * (dx * y_norm + dy * x_norm + dx * dy)
    B = SXY / SXX
    SSR = _not_negative(_root(sample.ssr) + _PLUS_MINUS * (dy + abs(B) * dx)) ** 2

    XMEAN, YMEAN, R = XSUM / n, YSUM / n, SXY / iv.sqrt(SXX * SYY)
    R2 = _hull(R**2, 1 - SSR / SYY)
    OFFSET = sample.largest_x - XMEAN
    intervals = dict(
        x_sum=XSUM, y_sum=YSUM, x_mean=XMEAN, y_mean=YMEAN, sxx=SXX, syy=SYY, sxy=SXY,
        x_var=SXX / (n - 1), y_var=SYY / (n - 1), cov=SXY / (n - 1),
        x_std=iv.sqrt(SXX / (n - 1)), y_std=iv.sqrt(SYY / (n - 1)), r=R, r_squared=R2,
        slope=B, intercept=YMEAN - B * XMEAN, ssr=SSR, predicted=YMEAN + B * OFFSET,
    )  # fmt: skip
    if df:
        MSE, T = SSR / df, iv.mpf(critical_t(LEVEL, df)) * _LIBRARY_ERROR
        intervals |= dict(mse=MSE, adj_r_squared=1 - (1 - R2) * (n - 1) / df)

        def standard_error(LEVERAGE: Interval) -> Interval:
            return iv.sqrt(_not_negative(MSE * LEVERAGE))

        for name, LEVERAGE in (("slope", 1 / SXX), ("intercept", iv.mpf(1) / n + XMEAN**2 / SXX)):
            intervals[f"{name}_se"] = SE = standard_error(LEVERAGE)
            intervals[f"{name}_t"] = intervals[name] / SE
            intervals[f"{name}_p"] = _p(intervals[f"{name}_t"], df)
            intervals |= _ends(name, intervals[name], T * SE)
        LEVERAGE = iv.mpf(1) / n + OFFSET**2 / SXX
        intervals |= _ends("confidence", intervals["predicted"], T * standard_error(LEVERAGE))
        intervals |= _ends("prediction", intervals["predicted"], T * standard_error(1 + LEVERAGE))
    return {name: _bounds(interval + _UNDERFLOW) for name, interval in intervals.items()}


def _point(value: Fraction) -> Interval:
    return iv.mpf(value.numerator) / value.denominator


def _root(value: Fraction) -> Interval:
    return iv.sqrt(_point(value))


def _bounds(interval: Interval) -> tuple[Real, Real]:
    low, high = map(mp.make_mpf, interval._mpi_)
    return (-mp.inf, mp.inf) if math.isnan(low) or math.isnan(high) else (low, high)


def _not_negative(interval: Interval) -> Interval:
    return iv.mpf([max(0, end) for end in _bounds(interval)])


def _hull(first: Interval, second: Interval) -> Interval:
    ends = (*_bounds(first), *_bounds(second))
    return iv.mpf([min(ends), max(ends)])


def _p(T: Interval, df: int) -> Interval:
    smallest, largest = _bounds(abs(T))
    return iv.mpf([two_sided_p(largest, df), two_sided_p(smallest, df)]) * _LIBRARY_ERROR


def _ends(name: str, CENTRE: Interval, MARGIN: Interval) -> dict[str, Interval]:
    return {f"{name}_lower": CENTRE - MARGIN, f"{name}_upper": CENTRE + MARGIN}
