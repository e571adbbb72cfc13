"""For each quantity that can cancel to nothing, the size below which it is zero on this data."""

from collections.abc import Sequence

from parity.referee.regression.least_squares import Exact, Sample, as_real
from parity.referee.regression.linear import ExactModel, by_term
from parity.referee.regression.student import Real, mp

_ZERO = 1e-12  # of a quantity's natural size: below it, float64 keeps hardly 3 digits
_ROUNDING = 1e-15  # of a column's size: a few ulps of the data itself
_LARGEST_SHARE = 1e-6  # so that no offset turns a visible slope or residual into zero


def zero_sizes(sample: Sample, exact: dict[str, Exact]) -> dict[str, Real]:
    n, df = sample.n, max(sample.n - 2, 1)
    x_size, y_size, x_spread, y_spread = (
        mp.sqrt(as_real(squares))
        for squares in (sample.x_squares, sample.y_squares, sample.sxx, sample.syy)
    )
    offsets = x_size / x_spread + y_size / y_spread if y_spread else 0
    share = min(_ZERO + _ROUNDING * offsets, _LARGEST_SHARE)
    residual = share * (y_spread or y_size)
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
    for name in ("slope", "intercept"):
        if (standard_error := exact[f"{name}_se"].value) > 0:
            sizes[f"{name}_t"] = min(sizes[name] / standard_error, _LARGEST_SHARE)
    return sizes


def model_zero_sizes(model: ExactModel, terms: Sequence[str]) -> dict[str, Real]:
    df = max(model.df_resid, 1)
    y_size, y_spread = (mp.sqrt(as_real(each)) for each in (model.y_squares, model.total_squares))
    parts = zip(model.estimates, model.column_squares, strict=True)
    fit_size = y_size + sum(mp.sqrt(as_real(each**2 * squares)) for each, squares in parts)
    share = min(_ZERO + (_ROUNDING * fit_size / y_spread if y_spread else 0), _LARGEST_SHARE)
    residual = share * (y_spread or y_size)
    # Not from the inverse: collinear columns must not turn a visible coefficient into zero.
    coef = [
        residual / mp.sqrt(as_real(spread))
        if spread
        else _ZERO * y_size / mp.sqrt(as_real(squares))
        for spread, squares in zip(model.column_spreads, model.column_squares, strict=True)
    ]
    zero_se = [residual * mp.sqrt(as_real(row[i]) / df) for i, row in enumerate(model.inverse)]
    se = [each.value if model.df_resid else mp.zero for each in model.se]
    sizes = by_term(
        terms,
        coef=coef,
        lower=coef,
        upper=coef,
        se=zero_se,
        t=[min(a / b, _LARGEST_SHARE) if b else 0 for a, b in zip(coef, se, strict=True)],
        vcov=[
            [max(zero_se[i] * zero_se[j], share * a * b) for j, b in enumerate(se)]
            for i, a in enumerate(se)
        ],
    )
    sizes |= {"ssr": residual**2, "mse": residual**2 / df, "f": share * df}
    return sizes | {"r_squared": share, "adj_r_squared": share}
