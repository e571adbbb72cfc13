"""Regressions for testing the checker: stable ones, and ones with a planted fault."""

import math

import numpy as np
from scipy import stats


def finish(n, x_mean, y_mean, sxx, syy, sxy, ssr, /, **replaced):
    """Return each quantity, computed from those before it or by its formula in `replaced`."""
    q = dict(n=n, x_mean=x_mean, y_mean=y_mean, sxx=sxx, syy=syy, sxy=sxy, ssr=ssr)
    formulas = dict(
        df_resid=lambda: n - 2,
        x_var=lambda: sxx / (n - 1),
        y_var=lambda: syy / (n - 1),
        cov=lambda: sxy / (n - 1),
        x_std=lambda: np.sqrt(q["x_var"]),
        r=lambda: sxy / np.sqrt(sxx) / np.sqrt(syy),
        r_squared=lambda: q["r"] ** 2,
        adj_r_squared=lambda: 1 - (1 - q["r_squared"]) * (n - 1) / (n - 2),
        slope=lambda: sxy / sxx,
        intercept=lambda: y_mean - q["slope"] * x_mean,
        mse=lambda: q["ssr"] / q["df_resid"],
        slope_se=lambda: np.sqrt(q["mse"] / sxx),
        intercept_se=lambda: np.sqrt(q["mse"] * (1 / n + x_mean**2 / sxx)),
        slope_t=lambda: q["slope"] / q["slope_se"],
        slope_p=lambda: 2 * stats.t.sf(abs(q["slope_t"]), n - 2),
        slope_upper=lambda: q["slope"] + stats.t.ppf(0.975, n - 2) * q["slope_se"],
    )
    for name in (*q, *formulas):
        if name in replaced:
            q[name] = replaced[name](q)
        elif name in formulas:
            q[name] = formulas[name]()
    return q


def two_pass(x, y, total=np.sum, **replaced):
    """Fit a line from centred sums, which `total` adds up."""

    def add(values):
        return np.float64(total(values))

    x_mean, y_mean = add(x) / len(x), add(y) / len(x)
    dx, dy = x - x_mean, y - y_mean
    sxx, sxy = add(dx * dx), add(dx * dy)
    ssr = add((dy - sxy / sxx * dx) ** 2)
    return finish(len(x), x_mean, y_mean, sxx, add(dy * dy), sxy, ssr, **replaced)


def plain_loops(x, y):
    """Fit a line in two passes, adding one value at a time."""

    def total(values):
        running = 0.0
        for value in values:
            running += value
        return running

    return two_pass(x, y, total)


def welford(x, y):
    """Fit a line by Welford's running means and sums."""
    x_mean = y_mean = sxx = syy = sxy = 0.0
    for n, (a, b) in enumerate(zip(x, y, strict=True), 1):
        dx, dy = a - x_mean, b - y_mean
        x_mean, y_mean = x_mean + dx / n, y_mean + dy / n
        sxx, syy, sxy = sxx + dx * (a - x_mean), syy + dy * (b - y_mean), sxy + dx * (b - y_mean)
    ssr = np.sum((y - y_mean - sxy / sxx * (x - x_mean)) ** 2)
    return finish(len(x), x_mean, y_mean, sxx, syy, sxy, ssr)


def centred_qr(x, y):
    """Fit a line by a QR decomposition of the centred data."""
    r = np.linalg.qr(np.column_stack([np.ones_like(x), x - x.mean(), y - y.mean()]), mode="r")
    sxx, sxy, ssr = r[1, 1] ** 2, r[1, 1] * r[1, 2], r[2, 2] ** 2
    return finish(len(x), x.mean(), y.mean(), sxx, r[1, 2] ** 2 + ssr, sxy, ssr)


def one_pass(x, y):
    """Fit a line from raw sums, which cancel when x has an offset."""
    n = len(x)
    slope = (n * (x @ y) - x.sum() * y.sum()) / (n * (x @ x) - x.sum() ** 2)
    return {"slope": slope, "intercept": y.mean() - slope * x.mean()}


def complete(x, y):
    """Return x and y without the rows that have a NaN."""
    keep = ~np.isnan(x + y)
    return x[keep], y[keep]


def on_rows(choose):
    """Return a regression that fits only the rows that `choose(x, y)` selects."""

    def fit(x, y):
        rows = choose(x, y)
        # Only the slope, so that a wrong count of rows doesn't give the fault away.
        return {"slope": two_pass(x[rows], y[rows])["slope"]}

    return fit


def with_formula(**replaced):
    """Return `two_pass` with other formulas for some quantities."""
    return lambda x, y: two_pass(x, y, **replaced)


STABLE = {
    "pairwise": two_pass,
    "plain loops": plain_loops,
    "fsum": lambda x, y: two_pass(x, y, math.fsum),
    "Welford": welford,
    "centred QR": centred_qr,
}

FAULTY = {
    "x variance over n": with_formula(x_var=lambda q: q["sxx"] / q["n"]),
    "y variance over n": with_formula(y_var=lambda q: q["syy"] / q["n"]),
    "covariance over n": with_formula(cov=lambda q: q["sxy"] / q["n"]),
    "std without its root": with_formula(x_std=lambda q: q["x_var"]),
    "df of n - 1": with_formula(df_resid=lambda q: q["n"] - 1),
    "MSE over n": with_formula(mse=lambda q: q["ssr"] / q["n"]),
    "p with n - 1 df": with_formula(
        slope_p=lambda q: 2 * stats.t.sf(abs(q["slope_t"]), q["n"] - 1)
    ),
    "one-sided p": with_formula(slope_p=lambda q: stats.t.sf(abs(q["slope_t"]), q["n"] - 2)),
    "p of the signed t": with_formula(slope_p=lambda q: 2 * stats.t.sf(q["slope_t"], q["n"] - 2)),
    "normal for t": with_formula(slope_p=lambda q: 2 * stats.norm.sf(abs(q["slope_t"]))),
    "p as 1 - cdf": with_formula(
        slope_p=lambda q: 2 * (1 - stats.t.cdf(abs(q["slope_t"]), q["n"] - 2))
    ),
    "1.96 for the quantile": with_formula(slope_upper=lambda q: q["slope"] + 1.96 * q["slope_se"]),
    "SSR as syy - b sxy": with_formula(ssr=lambda q: q["syy"] - q["sxy"] / q["sxx"] * q["sxy"]),
    "SE from 1 - r²": with_formula(
        slope_se=lambda q: np.sqrt((1 - q["r_squared"]) * q["syy"] / q["sxx"] / (q["n"] - 2))
    ),
    "SE over x's std": with_formula(slope_se=lambda q: np.sqrt(q["mse"] / q["x_std"])),
    "intercept SE without 1/n": with_formula(
        intercept_se=lambda q: q["slope_se"] * abs(q["x_mean"])
    ),
    "slope off by 1e-12": with_formula(slope=lambda q: q["sxy"] / q["sxx"] * (1 + 1e-12)),
    "epsilon in the divisor": with_formula(slope=lambda q: q["sxy"] / (q["sxx"] + 1e-20)),
    "slope rounded to 12 places": with_formula(slope=lambda q: round(q["sxy"] / q["sxx"], 12)),
    "NaN slope": with_formula(slope=lambda q: math.nan),
    "infinite t": with_formula(slope_t=lambda q: math.inf),
    "t without its sign": with_formula(slope_t=lambda q: abs(q["slope"]) / q["slope_se"]),
    "r without its sign": with_formula(r=lambda q: abs(q["sxy"]) / np.sqrt(q["sxx"] * q["syy"])),
    "R² as r": with_formula(r_squared=lambda q: q["r"]),
    "unadjusted R²": with_formula(adj_r_squared=lambda q: q["r_squared"]),
    "intercept's sign": with_formula(intercept=lambda q: q["y_mean"] + q["slope"] * q["x_mean"]),
    "small SSR snapped to 0": with_formula(ssr=lambda q: q["ssr"] * (q["ssr"] > 1e-15)),
    "a dropped row": lambda x, y: {"slope": two_pass(x[:-1], y[:-1])["slope"]},
    "x and y swapped": lambda x, y: {"slope": two_pass(y, x)["slope"]},
    "y sorted alone": lambda x, y: two_pass(x, np.sort(y)),
    "repeated x removed": lambda x, y: two_pass(
        *(v[np.unique(x, return_index=True)[1]] for v in (x, y))
    ),
    "the first 1,000 rows": on_rows(lambda x, y: slice(1000)),
    "the last 65,536 rows": on_rows(lambda x, y: slice(-65_536, None)),
    "whole blocks only": on_rows(lambda x, y: slice(len(x) // 4096 * 4096 or None)),
    "negative x dropped": on_rows(lambda x, y: ~(x < 0)),
    "zero y dropped": on_rows(lambda x, y: y != 0),
    "rows at the origin dropped": on_rows(lambda x, y: (x != 0) | (y != 0)),
    "repeated rows removed": on_rows(lambda x, y: np.unique([x, y], axis=1, return_index=True)[1]),
    "x without its sign": lambda x, y: two_pass(abs(x), y),
    "x sorted alone": lambda x, y: two_pass(x if np.isnan(x).any() else np.sort(x), y),
    "missing values as 0": lambda x, y: two_pass(np.nan_to_num(x), np.nan_to_num(y)),
    "one pass on long data": lambda x, y: {
        "slope": (one_pass if len(x) > 1000 else two_pass)(x, y)["slope"]
    },
    "normal for t on long data": with_formula(
        slope_upper=lambda q: (
            q["slope"]
            + q["slope_se"] * stats.t.ppf(0.975, q["n"] - 2 if q["n"] < 1000 else math.inf)
        )
    ),
    "float32 sums": lambda x, y: two_pass(x, y, lambda values: values.sum(dtype=np.float32)),
    "float32 inputs": lambda x, y: two_pass(*(v.astype(np.float32).astype(float) for v in (x, y))),
    "raw one-pass sums": one_pass,
    "no intercept": lambda x, y: {"slope": x @ y / (x @ x)},
    "raises": lambda x, y: 1 / 0,
}
