"""What `--models` judges: `linreg.lm`, or anyone's function of the model matrix and y."""

import inspect
import numbers
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

import linreg
from linreg.columns import Floats
from parity.referee.linear import by_term
from parity.report.results import Finding, Outcome
from parity.rules import Differs
from parity.suite import conventions
from parity.suite.cases import RAISED, BaseCase
from parity.suite.model_cases import ModelCase, stored_models
from parity.suite.subjects import NotANumberError, Reply, Subject, as_float

# Our name, the name in statsmodels, and the shape, where 0 stands for the number of terms.
_FIELDS: list[tuple[str, str, tuple[int, ...]]] = [
    ("coef", "params", (0,)),
    ("se", "bse", (0,)),
    ("t", "tvalues", (0,)),
    ("p", "pvalues", (0,)),
    ("confint", "conf_int", (0, 2)),
    ("vcov", "cov_params", (0, 0)),
    ("n", "nobs", ()),
    ("df_resid", "df_resid", ()),
    ("ssr", "ssr", ()),
    ("mse", "mse_resid", ()),
    ("r_squared", "rsquared", ()),
    ("adj_r_squared", "rsquared_adj", ()),
    ("f", "fvalue", ()),
    ("f_p", "f_pvalue", ()),
]


class ModelSubject(Subject):
    def takes(self, case: BaseCase) -> bool:
        """Weights and counts go only to a function that names them."""
        try:
            return case.keywords.keys() <= inspect.signature(self.function).parameters.keys()
        except (TypeError, ValueError):  # compiled functions may have no signature
            return not case.keywords

    def _easy_cases(self) -> Sequence[BaseCase]:
        return _easy_models()

    def _values(self, case: BaseCase) -> dict[str, list[float]]:
        assert isinstance(case, ModelCase)
        keywords = {name: column.copy() for name, column in case.keywords.items()}
        return model_values(self.function(case.x.copy(), case.y.copy(), **keywords), case.terms)


class OurModel(ModelSubject):
    """Held to the bit. It may refuse only columns that float64 can't tell apart, or no df."""

    is_ours = True

    def __init__(self) -> None:
        super().__init__("linreg.lm", _fit)

    def judge(self, case: BaseCase, name: str, value: float) -> Finding:
        return case.judge(name, value, to_the_bit=True)

    @cached_property
    def _usual(self) -> set[str]:
        return set(_easy_models()[0].truth.kinds)

    def _excuse(self, case: BaseCase, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        if name == RAISED and isinstance(reply, linreg.DataError):
            return conventions.excuse_for(case, outcome, self._usual, name)
        return None


def model_values(result: object, terms: Sequence[str]) -> dict[str, list[float]]:
    """By quantity, each value that the result gives for it."""
    fields = [
        (name, key, shape, value)
        for name, alias, shape in _FIELDS
        for key in dict.fromkeys((name, alias))
        if (value := _field(result, key)) is not None
    ]
    if not fields and (isinstance(result, list | tuple) or hasattr(result, "__array__")):
        fields = [("coef", "result", (0,), _bare_coefficients(result))]
    if fields and fields[0][0] != "coef":  # or a right n or SSR would pass for a right fit
        raise NotANumberError("its result has no coef or params")
    values: dict[str, list[float]] = {}
    for name, key, shape, value in fields:
        array = _numbers(key, value, tuple(size or len(terms) for size in shape))
        if name == "confint":
            views = [by_term(terms, lower=array[:, 0].tolist(), upper=array[:, 1].tolist())]
        elif name == "vcov":  # both triangles are judged
            views = [by_term(terms, vcov=each.tolist()) for each in (array, array.T)]
        else:
            views = [by_term(terms, **{name: array.tolist()}) if shape else {name: array.item()}]
        for view in views:
            for quantity, number in view.items():
                values.setdefault(quantity, []).append(number)
    return values


def _bare_coefficients(result: object) -> object:
    """Only the tuple of `lstsq` is unpacked: of `(coef, se)`, se would go unjudged."""
    match result:
        case tuple((np.ndarray() as coefficients, _, numbers.Integral(), _)):
            return coefficients
    return result


def _field(result: object, key: str) -> object:
    value = result.get(key) if isinstance(result, Mapping) else getattr(result, key, None)
    return value() if callable(value) else value


def _numbers(key: str, value: Any, shape: tuple[int, ...]) -> Floats:
    cells: Any = np.ma.array(
        list(value.values()) if isinstance(value, Mapping) else value, dtype=object
    )
    if cells.squeeze().shape != np.empty(shape).squeeze().shape:
        raise NotANumberError(f"its {key} has the shape {cells.shape}, not {shape}")
    return np.array([as_float(key, cell) for cell in cells.filled(np.nan).flat]).reshape(shape)


def _fit(
    x: Floats, y: Floats, weights: Floats | None = None, counts: Floats | None = None
) -> object:
    has_ones = bool((x[:, 0] == 1).all())
    return linreg.lm(x[:, has_ones:], y, intercept=has_ones, weights=weights, counts=counts)


@cache
def _easy_models() -> list[ModelCase]:
    return stored_models(["factors", "plain"])
