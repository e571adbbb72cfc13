"""For each quantity, the interval that a backward-stable algorithm could land in on this data.

A name in capitals is an interval that holds every such result. The letters are those of the
formulas in the manual. A line has an allowance of its own, because the model's is looser there.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

from parity.referee.regression.distributions import Real, mp, two_sided_p, upper_tail_of_f
from parity.referee.regression.least_squares import ExactModel, by_term
from parity.referee.regression.line import ExactLine

Interval = Any  # mpmath has no types
Allowances = dict[str, tuple[Real, Real]]  # the lowest and highest value of each quantity

iv = MPIntervalContext()
iv.prec = mp.prec
_PLUS_MINUS = iv.mpf([-1, 1])
_LIBRARY_ERROR = 1 + _PLUS_MINUS * 2.0**-26  # scipy's own p and t quantile err by up to 4e-9
_UNDERFLOW = _PLUS_MINUS * 2.0**-1022
_FIRST_ORDER = 0.1  # the largest relative move of the inverse for which its bounds hold


def line_allowances(line: ExactLine) -> Allowances:
    """Return the allowance of each of a line's quantities.

    Counts have none, and neither has what two rows leave undefined.
    """
    n, df = line.n, line.model.df_resid
    e = iv.mpf(n + 32) * 2.0**-53  # the backward error, relative to a column's norm
    dx, dy = e * _root(line.x_squares), e * _root(line.y_squares)
    x_norm, y_norm = _root(line.sxx), _root(line.syy)
    XSUM = _point(line.x_sum) + _PLUS_MINUS * iv.sqrt(n) * dx
    YSUM = _point(line.y_sum) + _PLUS_MINUS * iv.sqrt(n) * dy
    SXX = _not_negative(x_norm + _PLUS_MINUS * dx) ** 2
    SYY = _not_negative(y_norm + _PLUS_MINUS * dy) ** 2
    SXY = _point(line.sxy) + _PLUS_MINUS * (dx * y_norm + dy * x_norm + dx * dy)
    B = SXY / SXX
    SSR = _not_negative(_root(line.ssr) + _PLUS_MINUS * (dy + abs(B) * dx)) ** 2

    XMEAN, YMEAN, R = XSUM / n, YSUM / n, SXY / iv.sqrt(SXX * SYY)
    R2 = _hull(R**2, 1 - SSR / SYY)
    OFFSET = line.largest_x - XMEAN
    intervals = {
        "x_sum": XSUM,
        "y_sum": YSUM,
        "x_mean": XMEAN,
        "y_mean": YMEAN,
        "sxx": SXX,
        "syy": SYY,
        "sxy": SXY,
        "x_var": SXX / (n - 1),
        "y_var": SYY / (n - 1),
        "cov": SXY / (n - 1),
        "x_std": iv.sqrt(SXX / (n - 1)),
        "y_std": iv.sqrt(SYY / (n - 1)),
        "r": R,
        "r_squared": R2,
        "slope": B,
        "intercept": YMEAN - B * XMEAN,
        "ssr": SSR,
        "predicted": YMEAN + B * OFFSET,
    }
    if df:
        MSE, T = SSR / df, _critical_t(line.model)
        intervals["mse"] = MSE
        intervals["adj_r_squared"] = 1 - (1 - R2) * (n - 1) / df

        def standard_error(LEVERAGE: Interval) -> Interval:
            return iv.sqrt(_not_negative(MSE * LEVERAGE))

        for name, LEVERAGE in (("slope", 1 / SXX), ("intercept", iv.mpf(1) / n + XMEAN**2 / SXX)):
            intervals[f"{name}_se"] = SE = standard_error(LEVERAGE)
            intervals[f"{name}_t"] = intervals[name] / SE
            intervals[f"{name}_p"] = _p_value(intervals[f"{name}_t"], df)
            intervals |= _ends(name, intervals[name], T * SE)
        LEVERAGE = iv.mpf(1) / n + OFFSET**2 / SXX
        intervals |= _ends("confidence", intervals["predicted"], T * standard_error(LEVERAGE))
        intervals |= _ends("prediction", intervals["predicted"], T * standard_error(1 + LEVERAGE))
    return _as_allowances(intervals)


def is_determined(model: ExactModel, *, by_normal_equations: bool = False) -> bool:
    """Return whether float64 can tell the columns apart, so that the allowance is finite."""
    condition = _condition(model) ** (2 if by_normal_equations else 1)
    _, largest_move = _bounds(_backward_error(model) * condition)
    return bool(largest_move < _FIRST_ORDER)


def model_allowances(
    model: ExactModel, terms: Sequence[str], *, by_normal_equations: bool = False
) -> Allowances:
    """Return the allowance of each of a model's quantities but the counts.

    `by_normal_equations` gives the wider intervals of a solver that forms AᵀA in float64.
    """
    e, df = _backward_error(model) * _PLUS_MINUS, model.df_resid
    beta = list(map(_point, model.estimates))
    divisor = _point(model.divisor)
    inverse = [[_point(cell) / divisor for cell in row] for row in model.inverse]
    norms, r = list(map(_root, model.column_squares)), _root(model.residual_squares)
    s = list(map(_root, model.inverse_diagonal))  # how far a move of y carries each coefficient
    k = [_weighted_size(row, norms) for row in inverse]  # and how far a move of the columns does
    d = _root(model.y_squares) + _weighted_size(beta, norms)  # the size of what the fit adds up
    if by_normal_equations:
        reach, FIT_ERROR = k, e * d * _condition(model)
    else:
        reach, FIT_ERROR = s, e * d

    B = [estimate + e * (reach[i] * d + k[i] * r) for i, estimate in enumerate(beta)]
    SSR = _not_negative(r + FIT_ERROR) ** 2
    TOTAL = _not_negative(_root(model.total_squares) + e * _root(model.y_squares)) ** 2
    FITTED = _not_negative(_root(model.total_squares - model.residual_squares) + FIT_ERROR) ** 2
    R2 = _hull(FITTED / TOTAL, 1 - SSR / TOTAL)
    intervals = by_term(terms, coef=B) | dict(ssr=SSR, r_squared=R2)
    if df:
        MSE, T = SSR / df, _critical_t(model)
        C = [
            [cell + e * (reach[i] * k[j] + reach[j] * k[i]) for j, cell in enumerate(row)]
            for i, row in enumerate(inverse)
        ]
        SE = [iv.sqrt(_not_negative(MSE * row[i])) for i, row in enumerate(C)]
        pairs = list(zip(B, SE, strict=True))
        STATISTICS = [COEF / ERROR for COEF, ERROR in pairs]
        intervals |= by_term(
            terms,
            se=SE,
            t=STATISTICS,
            p=[_p_value(STATISTIC, df) for STATISTIC in STATISTICS],
            lower=[COEF - T * ERROR for COEF, ERROR in pairs],
            upper=[COEF + T * ERROR for COEF, ERROR in pairs],
            vcov=[[MSE * CELL for CELL in row] for row in C],
        )
        intervals["mse"] = MSE
        intervals["adj_r_squared"] = 1 - (1 - R2) * (df + model.df_model) / df
        if model.df_model:
            F = _hull(FITTED, TOTAL - SSR) / model.df_model / MSE
            tails = [upper_tail_of_f(end, model.df_model, df) for end in _bounds(_not_negative(F))]
            intervals |= dict(f=F, f_p=iv.mpf(sorted(tails)) * _LIBRARY_ERROR)
    if not is_determined(model, by_normal_equations=by_normal_equations):
        return dict.fromkeys(intervals, (-mp.inf, mp.inf))
    return _as_allowances(intervals)


def _as_allowances(intervals: dict[str, Interval]) -> Allowances:
    """Return the ends of each interval, widened for underflow."""
    return {name: _bounds(interval + _UNDERFLOW) for name, interval in intervals.items()}


def _critical_t(model: ExactModel) -> Interval:
    """Return the critical t as a library might compute it."""
    return iv.mpf(model.critical_t) * _LIBRARY_ERROR


def _backward_error(model: ExactModel) -> Interval:
    """Return how far a stable solver's rounding may move a column, relative to its norm."""
    return (iv.sqrt(model.rows * len(model.estimates)) + 32) * 2.0**-53


def _condition(model: ExactModel) -> Interval:
    """Return a condition number of the model matrix, with its columns scaled alike."""
    pairs = zip(model.inverse_diagonal, model.column_squares, strict=True)
    return sum(_root(cell * squares) for cell, squares in pairs)


def _weighted_size(values: Sequence[Interval], norms: Sequence[Interval]) -> Interval:
    return sum(abs(value) * norm for value, norm in zip(values, norms, strict=True))


def _point(value: Fraction) -> Interval:
    """Return a narrow interval around a rational."""
    return iv.mpf(value.numerator) / value.denominator


def _root(value: Fraction) -> Interval:
    return iv.sqrt(_point(value))


def _bounds(interval: Interval) -> tuple[Real, Real]:
    """Return an interval's ends. If either is NaN, they are both infinite."""
    low, high = map(mp.make_mpf, interval._mpi_)
    return (-mp.inf, mp.inf) if math.isnan(low) or math.isnan(high) else (low, high)


def _not_negative(interval: Interval) -> Interval:
    """Return the interval with any negative end raised to 0."""
    return iv.mpf([max(0, end) for end in _bounds(interval)])


def _hull(first: Interval, second: Interval) -> Interval:
    """Return the smallest interval that holds both."""
    ends = (*_bounds(first), *_bounds(second))
    return iv.mpf([min(ends), max(ends)])


def _p_value(T: Interval, df: int) -> Interval:
    """Return the two-sided p-values that a library might give for any t in the interval."""
    smallest, largest = _bounds(abs(T))
    return iv.mpf([two_sided_p(largest, df), two_sided_p(smallest, df)]) * _LIBRARY_ERROR


def _ends(name: str, CENTRE: Interval, MARGIN: Interval) -> dict[str, Interval]:
    """Return the two ends of a confidence interval, by their names in reports."""
    return {f"{name}_lower": CENTRE - MARGIN, f"{name}_upper": CENTRE + MARGIN}
