"""For each quantity that can cancel to nothing, the size below which it is zero on this data."""

from collections.abc import Sequence
from fractions import Fraction

from parity.referee.regression.distributions import Real, mp
from parity.referee.regression.exact_values import as_real
from parity.referee.regression.least_squares import ExactModel, by_term
from parity.referee.regression.line import TERMS, ExactLine

_ZERO = 1e-12  # of a quantity's natural size: below it, float64 keeps hardly 3 digits
_ROUNDING = 1e-15  # of a column's size: a few ulps of the data itself
_LARGEST_SHARE = 1e-6  # so that no offset turns a visible slope or residual into zero


def line_zero_sizes(line: ExactLine) -> dict[str, Real]:
    """Return the size below which each of a line's quantities counts as zero."""
    n, df = line.n, max(line.model.df_resid, 1)
    x_size, y_size = _root(line.x_squares), _root(line.y_squares)
    x_spread, y_spread = _root(line.sxx), _root(line.syy)
    offsets = x_size / x_spread + y_size / y_spread if y_spread else 0
    share = min(_ZERO + _ROUNDING * offsets, _LARGEST_SHARE)
    residual = share * (y_spread or y_size)  # the residuals' norm is zero up to this
    x_mean, y_mean = _ZERO * x_size / mp.sqrt(n), _ZERO * y_size / mp.sqrt(n)
    slope = residual / x_spread
    slope_se = slope / mp.sqrt(df)
    intercept_se = slope_se * x_size / mp.sqrt(n)
    sizes = {
        "x_sum": n * x_mean,
        "y_sum": n * y_mean,
        "x_mean": x_mean,
        "y_mean": y_mean,
        "syy": residual**2,
        "y_var": residual**2 / (n - 1),
        "y_std": residual / mp.sqrt(n - 1),
        "sxy": residual * x_spread,
        "cov": residual * x_spread / (n - 1),
        "r": share,
        "r_squared": share,
        "adj_r_squared": share,
        "slope": slope,
        "intercept": y_mean,
        "predicted": y_mean,
        "ssr": residual**2,
        "mse": residual**2 / df,
        "slope_se": slope_se,
        "intercept_se": intercept_se,
    }
    for end in ("lower", "upper"):
        sizes[f"slope_{end}"] = slope
        sizes[f"intercept_{end}"] = y_mean + intercept_se
        sizes[f"confidence_{end}"] = sizes[f"prediction_{end}"] = y_mean + residual / mp.sqrt(df)
    for term, index in TERMS.items():
        standard_error = line.model.se[index].value
        if standard_error > 0:
            sizes[f"{term}_t"] = min(sizes[term] / standard_error, _LARGEST_SHARE)
    return sizes


def model_zero_sizes(model: ExactModel, terms: Sequence[str]) -> dict[str, Real]:
    """Return the size below which each of a model's quantities counts as zero."""
    df = max(model.df_resid, 1)
    y_size, y_spread = _root(model.y_squares), _root(model.total_squares)
    parts = zip(model.estimates, model.column_squares, strict=True)
    fit_size = y_size + sum(_root(estimate**2 * squares) for estimate, squares in parts)
    rounding = _ROUNDING * fit_size / y_spread if y_spread else 0
    share = min(_ZERO + rounding, _LARGEST_SHARE)
    residual = share * (y_spread or y_size)  # the residuals' norm is zero up to this

    # Not from the inverse: collinear columns must not turn a visible coefficient into zero.
    zero_coef = [
        residual / _root(spread) if spread else _ZERO * y_size / _root(squares)
        for spread, squares in zip(model.column_spreads, model.column_squares, strict=True)
    ]
    zero_se = [residual * mp.sqrt(as_real(cell) / df) for cell in model.inverse_diagonal]
    exact_se = [se.value if model.df_resid else mp.zero for se in model.se]
    zero_t = [
        min(size / se, _LARGEST_SHARE) if se else 0
        for size, se in zip(zero_coef, exact_se, strict=True)
    ]
    indices = range(len(terms))
    zero_vcov = [
        [max(zero_se[i] * zero_se[j], share * exact_se[i] * exact_se[j]) for j in indices]
        for i in indices
    ]
    return {
        **by_term(terms, coef=zero_coef, lower=zero_coef, upper=zero_coef),
        **by_term(terms, se=zero_se, t=zero_t, vcov=zero_vcov),
        "ssr": residual**2,
        "mse": residual**2 / df,
        "f": share * df,
        "r_squared": share,
        "adj_r_squared": share,
    }


def _root(value: Fraction) -> Real:
    return mp.sqrt(as_real(value))
