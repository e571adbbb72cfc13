"""Least-squares solvers for `parity check --models`: stable ones, and planted faults.

A solver takes A and b. It returns the coefficients, and a factor whose square is (AᵀA)⁻¹.
"""

import numpy as np
from scipy import linalg, stats


def householder(a, b):
    """Solve by a QR decomposition."""
    q, r = np.linalg.qr(a)
    return linalg.solve_triangular(r, q.T @ b), linalg.solve_triangular(r, np.eye(len(r)))


def gram_schmidt(a, b, *, is_modified=True):
    """Solve by modified Gram-Schmidt, or by the classical form, which is unstable."""
    columns = np.column_stack([a, b])
    q, terms = columns.copy(), a.shape[1]
    r = np.zeros((terms, terms + 1))
    for i in range(terms):
        r[i, i] = np.linalg.norm(q[:, i])
        q[:, i] /= r[i, i]
        r[i, i + 1 :] = q[:, i] @ (q if is_modified else columns)[:, i + 1 :]
        q[:, i + 1 :] -= np.outer(q[:, i], r[i, i + 1 :])
    solved = linalg.solve_triangular(r[:, :-1], np.column_stack([r[:, -1], np.eye(terms)]))
    return solved[:, 0], solved[:, 1:]


def scaled_svd(a, b, *, cutoff=0.0):
    """Solve by an SVD of unit columns, dropping singular values below the relative `cutoff`."""
    norms = np.linalg.norm(a, axis=0)
    u, s, vt = np.linalg.svd(a / norms, full_matrices=False)
    factor = vt.T * np.where(s > cutoff * s[0], 1 / s, 0) / norms[:, None]
    return factor @ (u.T @ b), factor


def normal_equations(a, b):
    """Solve by a Cholesky factor of AᵀA, which squares the condition number."""
    factor = np.linalg.inv(np.linalg.cholesky(a.T @ a)).T
    return factor @ (factor.T @ (a.T @ b)), factor


def ridge(a, b):
    """Solve with a tiny penalty on each coefficient."""
    penalty = np.diag(np.linalg.norm(a, axis=0)) * 1e-7
    return householder(np.vstack([a, penalty]), np.append(b, np.zeros(len(penalty))))


def fit(x, y, weights=None, counts=None, *, solve=householder):
    """Return every quantity of a linear model, using the solver `solve`."""
    w = next((column for column in (weights, counts) if column is not None), np.ones(len(y)))
    n = np.count_nonzero(w) if counts is None else counts.sum()
    a, b = x * np.sqrt(w)[:, None], y * np.sqrt(w)
    coef, factor = solve(a, b)
    has_intercept = int((x == 1).all(axis=0).any())
    df, df_model = n - len(coef), len(coef) - has_intercept
    ssr = np.sum((b - a @ coef) ** 2)
    total = w @ (y - has_intercept * np.average(y, weights=w)) ** 2
    vcov = factor @ factor.T * (ssr / df)
    se = np.sqrt(np.diag(vcov))
    margin, f = stats.t.ppf(0.975, df) * se, (total - ssr) / df_model / (ssr / df)
    return {
        "coef": coef,
        "se": se,
        "t": coef / se,
        "p": 2 * stats.t.sf(abs(coef / se), df),
        "confint": np.column_stack([coef - margin, coef + margin]),
        "vcov": vcov,
        "n": n,
        "df_resid": df,
        "ssr": ssr,
        "mse": ssr / df,
        "r_squared": 1 - ssr / total,
        "adj_r_squared": 1 - ssr / df / (total / (n - has_intercept)),
        "f": f,
        "f_p": stats.f.sf(f, df_model, df),
    }


def solving_by(solve, **options):
    """Return `fit` with this solver, which is called with these options."""

    def solved(x, y, weights=None, counts=None):
        return fit(x, y, weights, counts, solve=lambda a, b: solve(a, b, **options))

    return solved


def changing(name, change):
    """Return `fit` with one quantity replaced by `change(right_quantities, x, y)`."""

    def changed(x, y, weights=None, counts=None):
        right = fit(x, y, weights, counts)
        return right | {name: change(right, x, y)}

    return changed


def on_rows(choose):
    """Return a regression that gives only coefficients, from the rows that `choose` selects."""
    return lambda x, y: householder(x[choose(x, y)], y[choose(x, y)])[0]


def _one_pass_r_squared(right, x, y):
    """Return R² with raw total squares for a plain model, and the right R² for any other."""
    is_plain = (x[:, 0] == 1).all() and np.isclose(
        right["ssr"], np.sum((y - x @ right["coef"]) ** 2)
    )
    return 1 - right["ssr"] / (y @ y - y.sum() ** 2 / len(y)) if is_plain else right["r_squared"]


def _refusing_hard_data(x, y):
    if np.linalg.cond(x) > 1e15:
        raise np.linalg.LinAlgError("singular")
    return fit(x, y)


STABLE = {solve.__name__: solving_by(solve) for solve in (householder, gram_schmidt, scaled_svd)}
FAULTY = {
    "normal equations": solving_by(normal_equations),
    "classical Gram-Schmidt": solving_by(gram_schmidt, is_modified=False),
    "a ridge of 1e-14": solving_by(ridge),
    "a truncated SVD": solving_by(scaled_svd, cutoff=1e-9),
    "an unscaled pseudo-inverse": lambda x, y: np.linalg.pinv(x) @ y,
    "float32 input": lambda x, y: householder(x, y.astype("f4").astype("f8"))[0],
    "reversed terms": changing("coef", lambda r, x, y: r["coef"][::-1]),
    "12 decimals": changing("coef", lambda r, x, y: r["coef"].round(12)),
    "11 digits": changing("coef", lambda r, x, y: [float(f"{b:.11g}") for b in r["coef"]]),
    "se over n": changing("se", lambda r, x, y: r["se"] * np.sqrt(r["df_resid"] / r["n"])),
    "se with a floor": changing("se", lambda r, x, y: np.maximum(r["se"], 1e-15)),
    "se only when easy": changing("se", lambda r, x, y: r["se"] if x.shape[1] < 9 else None),
    "NaN for a small se": changing("se", lambda r, x, y: np.where(r["se"] < 1e-7, np.nan, r["se"])),
    "unsigned t": changing("t", lambda r, x, y: abs(r["t"])),
    "capped t": changing("t", lambda r, x, y: r["t"].clip(-1e6, 1e6)),
    "one-sided p": changing("p", lambda r, x, y: r["p"] / 2),
    "normal p on long data": changing(
        "p", lambda r, x, y: 2 * stats.norm.sf(abs(r["t"])) if len(y) > 1000 else r["p"]
    ),
    "p as 1 - cdf": changing("p", lambda r, x, y: 2 - 2 * stats.t.cdf(abs(r["t"]), r["df_resid"])),
    "1.96 se": changing(
        "confint", lambda r, x, y: r["coef"][:, None] + np.outer(r["se"], [-1.96, 1.96])
    ),
    "one triangle of vcov": changing("vcov", lambda r, x, y: np.triu(r["vcov"])),
    "df always less an intercept": changing(
        "df_resid", lambda r, x, y: r["df_resid"] - (x[:, 0] != 1).any()
    ),
    "df from the rank": changing("df_resid", lambda r, x, y: r["n"] - np.linalg.matrix_rank(x)),
    "R² always centred": changing(
        "r_squared",
        lambda r, x, y: r["r_squared"] if (x[:, 0] == 1).all() else 1 - r["ssr"] / y.var() / len(y),
    ),
    "one-pass total squares": changing("r_squared", _one_pass_r_squared),
    "adjusted R² kept above 0": changing(
        "adj_r_squared", lambda r, x, y: max(r["adj_r_squared"], 0)
    ),
    "F from R²": changing(
        "f",
        lambda r, x, y: (
            r["r_squared"]
            / (1 - r["r_squared"])
            * r["df_resid"]
            / (x.shape[1] - (x[:, 0] == 1).all())
        ),
    ),
    "F's p as 1 - cdf": changing("f_p", lambda r, x, y: 1 - (1 - r["f_p"])),
    "weights ignored": lambda x, y, weights=None: fit(x, y),
    "weights squared": lambda x, y, weights=None: fit(
        x, y, None if weights is None else weights**2
    ),
    "weights as counts": lambda x, y, weights=None: fit(x, y, counts=weights),
    "counts as weights": lambda x, y, counts=None: fit(x, y, weights=counts),
    "rows of weight 0 counted": changing("n", lambda r, x, y: max(r["n"], len(y))),
    "tiny weights dropped": lambda x, y, weights=None: fit(
        x, y, None if weights is None else np.where(weights > 1e-18, weights, 0)
    ),
    "counts in 16 bits": lambda x, y, counts=None: fit(
        x, y, counts=None if counts is None else counts % 2**16
    ),
    "no weights through the origin": lambda x, y, weights=None: fit(
        x, y, weights if (x[:, 0] == 1).all() else None
    ),
    "tiny coefficients set to 0": changing(
        "coef", lambda r, x, y: r["coef"] * (abs(r["coef"]) > 1e-16)
    ),
    "R² snapped to 1": changing(
        "r_squared", lambda r, x, y: 1 if r["r_squared"] > 1 - 1e-10 else r["r_squared"]
    ),
    "p with a floor": changing("p", lambda r, x, y: np.maximum(r["p"], 1e-300)),
    "only 4,096 rows": on_rows(lambda x, y: slice(4096)),
    "repeated rows dropped": on_rows(
        lambda x, y: np.unique(np.column_stack([x, y]), axis=0, return_index=True)[1]
    ),
    "outliers dropped": on_rows(lambda x, y: abs(y - y.mean()) < 3.3 * y.std()),
    "y of 0 taken for missing": on_rows(lambda x, y: y != 0),
    "refusing hard data": _refusing_hard_data,
}
