"""Read a port's fitted model by its attributes, so that no library of models is imported."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.values.kinds import Attributes, Fitted, Floats, Labelled, Problem, Record
from parity.values.plain import result_to_plain

_DEFAULT_NAME = re.compile(r"Intercept|x\d*(\^\d+)?")
_TOTALS = {  # the names that each goes by, best first
    "n": ("n",),
    "df_resid": ("df_resid",),
    "deviance": ("deviance", "ssr"),
    "r2": ("r2", "r_squared", "rsquared"),
}
# GLM.jl's names. statsmodels also has each link in lower case.
_LINKS = {
    **{name.lower(): name for name in ("Identity", "Log", "Logit", "Probit", "Cloglog", "Sqrt")},
    "inversepower": "Inverse",
    "inversesquared": "InverseSquare",
    "cauchy": "Cauchit",
    "nbinom": "NegativeBinomial",
}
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
    """None if the plain value is no fitted model."""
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
    for name, aliases in ({"coef": ("coef",), "se": ("se",)} | _TOTALS).items():
        offered = (getattr(holder, each) for each in aliases if hasattr(holder, each))
        if values := [each for each in offered if not callable(each)]:
            parts[name] = values[0]
    return _from_mappings(parts)


def _from_mappings(parts: Mapping[str, Any]) -> Fitted | None:
    coef, se = _by_term(parts.get("coef")), _by_term(parts.get("se"))
    if coef is None or se is None or coef.keys() != se.keys():
        return None
    # A second name for one total stays as it is, so that neither hides the other.
    renamed = {
        next((each for each in aliases if each in parts), name): name
        for name, aliases in _TOTALS.items()
    }
    terms = list(map(str, coef))
    return Fitted(
        terms,
        not all(map(_DEFAULT_NAME.fullmatch, terms)),
        _floats(list(coef.values())),
        _floats([se[term] for term in coef]),
        Record(
            (renamed.get(name, str(name)), result_to_plain(part))
            for name, part in parts.items()
            if name not in ("coef", "se")
        ),
        None,
    )


def _by_term(part: Any) -> Mapping[Any, Any] | None:
    """A Series is a mapping too, if its labels are distinct names."""
    if isinstance(part, Mapping):
        return part
    if not isinstance(
        series := part if isinstance(part, Labelled) else result_to_plain(part), Labelled
    ):
        return None
    labels = list(series.labels)
    if len({each for each in labels if isinstance(each, str)}) < len(labels):
        return None
    return dict(zip(labels, np.ma.filled(series.cells, np.nan), strict=True))


def _from_statsmodels(result: Any) -> Fitted | None:
    coef, problem = _floats(result.params), _problem(result)
    if coef.ndim != 1:
        return None
    labels = list(getattr(result.params, "index", ()))
    if not labels and getattr(result.model, "formula", None):  # some results lose their labels
        labels = result.model.exog_names
    is_named = len(labels) == len(coef) and any(isinstance(label, str) for label in labels)
    # A GLM's `nobs` counts rows, and its `wnobs` sums their counts, as GLM.jl's `nobs` does.
    totals = Record(n=getattr(result.model, "wnobs", result.nobs), df_resid=result.df_resid)
    for name, own in (("deviance", "deviance"), ("deviance", "ssr"), ("r2", "rsquared")):
        if hasattr(result, own):
            totals[name] = getattr(result, own)
    if problem and problem.family == "Binomial" and np.isin(problem.y, (0, 1)).all():
        totals.setdefault("deviance", -2 * result.llf)
    return Fitted(
        list(map(str, labels)) if is_named else [f"x{index + 1}" for index in range(len(coef))],
        is_named,
        coef,
        _floats(result.bse),
        Record((name, float(total)) for name, total in totals.items()),
        problem if problem and problem.matrix.shape[1] == len(coef) else None,
    )


def _problem(result: Any) -> Problem | None:
    """None for any other estimator, even a subclass: it may be right to give other numbers."""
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
        family,
        _LINKS.get(link.lower().replace("_", ""), link),
        _floats(model.exog),
        _floats(model.endog).ravel(),
        column("freq_weights", 1),
        column("weights", 1) * column("var_weights", 1) * column("n_trials", 1),
        column("offset", 0) + column("exposure", 0),  # which it keeps as its logarithm
        bool(model.k_constant),
        _covariance(result, family),
    )


def _covariance(result: Any, family: str) -> str | None:
    if result.cov_type != "nonrobust":
        return f"cov_type={result.cov_type!r}"
    scale = getattr(result.model, "scaletype", None)
    usual = 1 if family in ("Binomial", "Poisson", "NegativeBinomial") else "x2"
    is_usual = scale is None or (scale.lower() if isinstance(scale, str) else scale) == usual
    return None if is_usual else f"scale={scale!r}"


def _floats(cells: Any) -> Floats:
    return np.asarray(cells, np.float64)
