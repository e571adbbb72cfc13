"""The exact line: a model of two terms, with the sums and predictions that only a line reports."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from parity.errors import ParityError
from parity.referee.regression.distributions import mp
from parity.referee.regression.exact_values import (
    UNDEFINED,
    ExactValue,
    approximate,
    as_real,
    exact_ratio,
    exact_root,
)
from parity.referee.regression.least_squares import ExactModel, SingularError, solve_sums
from parity.referee.regression.sums import Column, product_sums, require_rows

TERMS = {"slope": 1, "intercept": 0}  # the index of each in the model, in the order of reports


@dataclass(frozen=True)
class ExactLine:
    """The line through the complete rows, and their exact sums."""

    model: ExactModel
    n: int
    n_dropped: int
    x_sum: Fraction
    y_sum: Fraction
    x_squares: Fraction
    y_squares: Fraction
    sxx: Fraction  # this and the next two are about the means
    syy: Fraction
    sxy: Fraction
    ssr: Fraction
    largest_x: float  # where predictions are made


def exact_line(x: Column, y: Column) -> ExactLine:
    """Fit a line exactly to the rows without a NaN, or raise ParityError if they fix no line."""
    require_rows(len(x))
    xs, ys = _complete_rows(x, y)
    n = len(xs)
    sums = product_sums([xs, ys])
    try:
        model = solve_sums(sums, terms=[0, 1], n=n, rows=n, has_intercept=True)
    except SingularError:
        raise ParityError("a line needs at least 2 complete rows with different x") from None
    _, x_sum, y_sum = sums[0]
    _, x_squares = model.column_squares
    _, sxx = model.column_spreads
    _, slope = model.estimates
    return ExactLine(
        model=model,
        n=n,
        n_dropped=len(x) - n,
        x_sum=x_sum,
        y_sum=y_sum,
        x_squares=x_squares,
        y_squares=model.y_squares,
        sxx=sxx,
        syy=model.total_squares,
        sxy=slope * sxx,
        ssr=model.residual_squares,
        largest_x=float(np.max(xs)),
    )


def line_values(line: ExactLine) -> dict[str, ExactValue]:
    """Return the exact value of each of a line's quantities, in the order of reports."""
    model, n, sxx, syy, sxy = line.model, line.n, line.sxx, line.syy, line.sxy
    values = {
        "n": exact_ratio(n),
        "n_dropped": exact_ratio(line.n_dropped),
        "df_resid": exact_ratio(model.df_resid),
        "x_sum": exact_ratio(line.x_sum),
        "y_sum": exact_ratio(line.y_sum),
        "x_mean": exact_ratio(line.x_sum / n),
        "y_mean": exact_ratio(line.y_sum / n),
        "sxx": exact_ratio(sxx),
        "syy": exact_ratio(syy),
        "sxy": exact_ratio(sxy),
        "x_var": exact_ratio(sxx / (n - 1)),
        "y_var": exact_ratio(syy / (n - 1)),
        "cov": exact_ratio(sxy / (n - 1)),
        **{term: model.coef[index] for term, index in TERMS.items()},
        "ssr": model.ssr,
        "x_std": exact_root(sxx / (n - 1)),
        "y_std": exact_root(syy / (n - 1)),
        "r": exact_root(sxy**2 / (sxx * syy), sign=sxy) if syy else UNDEFINED,
        "r_squared": model.r_squared,
        "adj_r_squared": model.adj_r_squared,
        "mse": model.mse,
    }
    for term, index in TERMS.items():
        values[f"{term}_se"] = model.se[index]
        values[f"{term}_t"] = model.t[index]
        values[f"{term}_p"] = model.p[index]
        values[f"{term}_lower"] = model.lower[index]
        values[f"{term}_upper"] = model.upper[index]
    return values | _predictions(line)


def _predictions(line: ExactLine) -> dict[str, ExactValue]:
    """Return the prediction at the largest x, and the ends of its two intervals."""
    model, y_mean = line.model, line.y_sum / line.n
    _, slope = model.estimates
    offset = Fraction(line.largest_x) - line.x_sum / line.n
    predicted, y_size = as_real(y_mean + slope * offset), as_real(abs(y_mean))
    leverage = Fraction(1, line.n) + offset**2 / line.sxx
    values = {"predicted": approximate(predicted, y_size)}
    for interval, share in (("confidence", leverage), ("prediction", 1 + leverage)):
        margin = model.critical_t * mp.sqrt(model.mse.value * as_real(share))
        values[f"{interval}_lower"] = approximate(predicted - margin, margin + y_size)
        values[f"{interval}_upper"] = approximate(predicted + margin, margin + y_size)
    return values


def _complete_rows(x: Column, y: Column) -> tuple[Any, Any]:
    """Return x and y as arrays, without the rows in which either is NaN."""
    xs, ys = np.asarray(x, np.float64), np.asarray(y, np.float64)
    is_missing = np.isnan(xs) | np.isnan(ys)
    if is_missing.any():
        return xs[~is_missing], ys[~is_missing]
    return xs, ys
