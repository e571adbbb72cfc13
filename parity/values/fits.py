"""Read a port's fitted model by its attributes, so that no library of models is imported."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.values.kinds import Attributes, Fitted, Floats, Labelled, Problem, Record
from parity.values.plain import result_to_plain

# The names that a library gives to the columns of a bare matrix.
_DEFAULT_NAME = re.compile(r"Intercept|x\d*(\^\d+)?")
_TOTALS = {  # the names that each goes by, best first
    "n": ("n",),
    "df_resid": ("df_resid",),
    "deviance": ("deviance", "ssr"),
    "r2": ("r2", "r_squared", "rsquared"),
}
_ATTRIBUTES = {"coef": ("coef",), "se": ("se",)} | _TOTALS
# GLM.jl's names. statsmodels also has each link in lower case.
_LINKS = {
    **{name.lower(): name for name in ("Identity", "Log", "Logit", "Probit", "Cloglog", "Sqrt")},
    "inversepower": "Inverse",
    "inversesquared": "InverseSquare",
    "cauchy": "Cauchit",
    "nbinom": "NegativeBinomial",
}
# The family and link of each statsmodels class that has only one.
_FAMILIES = {
    "OLS": ("Normal", "Identity"),
    "WLS": ("Normal", "Identity"),
    "Logit": ("Binomial", "Logit"),
    "Probit": ("Binomial", "Probit"),
    "Poisson": ("Poisson", "Log"),
}
# A model keeps any option that it is given, but fits with these alone.
_OPTIONS = {
    "OLS": (),
    "WLS": ("weights",),
    "Logit": ("offset",),
    "Probit": ("offset",),
    "Poisson": ("offset", "exposure"),
    "GLM": ("offset", "exposure", "freq_weights", "var_weights", "n_trials"),
}


def fitted_of(value: Any) -> Fitted | None:
    """Return the fitted model that a plain value holds, or None if it is no such model."""
    if isinstance(value, Fitted):
        return value
    if isinstance(value, dict):
        return _from_mappings(value)
    if not isinstance(value, Attributes):
        return None
    holder = value.holder
    if all(hasattr(holder, name) for name in ("model", "params", "bse", "nobs", "df_resid")):
        return _from_statsmodels(holder)
    parts = {}
    for name, aliases in _ATTRIBUTES.items():
        offered = (getattr(holder, alias) for alias in aliases if hasattr(holder, alias))
        values = [value for value in offered if not callable(value)]
        if values:
            parts[name] = values[0]
    return _from_mappings(parts)


def _from_mappings(parts: Mapping[str, Any]) -> Fitted | None:
    """Return the model whose `coef` and `se` are mappings over the same terms, or None."""
    coef, se = _by_term(parts.get("coef")), _by_term(parts.get("se"))
    if coef is None or se is None or coef.keys() != se.keys():
        return None
    # A second name for one total stays as it is, so that neither hides the other.
    renamed = {
        next((alias for alias in aliases if alias in parts), name): name
        for name, aliases in _TOTALS.items()
    }
    terms = list(map(str, coef))
    return Fitted(
        terms=terms,
        is_named=not all(map(_DEFAULT_NAME.fullmatch, terms)),
        coef=_floats(list(coef.values())),
        se=_floats([se[term] for term in coef]),
        totals=Record(
            (renamed.get(name, str(name)), result_to_plain(part))
            for name, part in parts.items()
            if name not in ("coef", "se")
        ),
        problem=None,
    )


def _by_term(part: Any) -> Mapping[Any, Any] | None:
    """Return a mapping, or a Series with distinct names as one. Return None for anything else."""
    if isinstance(part, Mapping):
        return part
    series = part if isinstance(part, Labelled) else result_to_plain(part)
    if not isinstance(series, Labelled):
        return None
    labels = list(series.labels)
    if len({label for label in labels if isinstance(label, str)}) < len(labels):
        return None
    return dict(zip(labels, np.ma.filled(series.cells, np.nan), strict=True))


def _from_statsmodels(result: Any) -> Fitted | None:
    """Return the model in a result of statsmodels, or None if it has several responses."""
    coef, problem = _floats(result.params), _problem(result)
    if coef.ndim != 1:
        return None
    labels = list(getattr(result.params, "index", ()))
    if not labels and getattr(result.model, "formula", None):  # some results lose their labels
        labels = result.model.exog_names
    is_named = len(labels) == len(coef) and any(isinstance(label, str) for label in labels)
    # A GLM's `nobs` counts rows, and its `wnobs` sums their counts, as GLM.jl's `nobs` does.
    totals = Record(n=getattr(result.model, "wnobs", result.nobs), df_resid=result.df_resid)
    for name, attribute in (("deviance", "deviance"), ("deviance", "ssr"), ("r2", "rsquared")):
        if hasattr(result, attribute):
            totals[name] = getattr(result, attribute)
    if problem and problem.family == "Binomial" and np.isin(problem.y, (0, 1)).all():
        totals.setdefault("deviance", -2 * result.llf)
    terms = list(map(str, labels)) if is_named else [f"x{index + 1}" for index in range(len(coef))]
    return Fitted(
        terms=terms,
        is_named=is_named,
        coef=coef,
        se=_floats(result.bse),
        totals=Record((name, float(total)) for name, total in totals.items()),
        problem=problem if problem and problem.matrix.shape[1] == len(coef) else None,
    )


def _problem(result: Any) -> Problem | None:
    """Return what statsmodels was asked to fit, or None for an estimator that we don't know."""
    # Even a subclass of one that we know may be right to give other numbers.
    model, kind = result.model, type(result.model).__name__
    is_penalised = hasattr(result, "regularized") or type(result).__name__.startswith("L1")
    is_restricted = is_penalised or hasattr(result, "constraints")
    if kind not in _OPTIONS or is_restricted or model.exog is None:
        return None
    family, link = _FAMILIES.get(kind) or (
        type(model.family).__name__.replace("Gaussian", "Normal"),
        type(model.family.link).__name__,
    )

    def column(name: str, default: float) -> Floats:
        cells = getattr(model, name, None) if name in _OPTIONS[kind] else None
        return np.broadcast_to(_floats(default if cells is None else cells), len(model.exog))

    return Problem(
        family=family,
        link=_LINKS.get(link.lower().replace("_", ""), link),
        matrix=_floats(model.exog),
        y=_floats(model.endog).ravel(),
        counts=column("freq_weights", 1),
        precisions=column("weights", 1) * column("var_weights", 1) * column("n_trials", 1),
        offset=column("offset", 0) + column("exposure", 0),  # it keeps exposure as its logarithm
        is_centred=bool(model.k_constant),
        covariance=_covariance_option(result, family),
    )


def _covariance_option(result: Any, family: str) -> str | None:
    """Return the option that asks for other than the usual standard errors, or None."""
    if result.cov_type != "nonrobust":
        return f"cov_type={result.cov_type!r}"
    scale = getattr(result.model, "scaletype", None)
    usual = 1 if family in ("Binomial", "Poisson", "NegativeBinomial") else "x2"
    is_usual = scale is None or (scale.lower() if isinstance(scale, str) else scale) == usual
    return None if is_usual else f"scale={scale!r}"


def _floats(cells: Any) -> Floats:
    return np.asarray(cells, np.float64)
