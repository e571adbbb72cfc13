"""Call a regression, and read its result as plain numbers.

A candidate's process runs this too, so it imports nothing heavier than NumPy.
"""

import inspect
import math
import numbers
import warnings
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import numpy.ma  # now, before a candidate's folder can hide a module that it needs
from numpy.typing import NDArray

Regression = Callable[..., object]  # of x and y, and for a model perhaps weights or counts
# By our name for a field, its value under each name that the result has for it. A line's value is
# a float, and a model's may also be a list, or a list of rows.
Fields = dict[str, list[Any]]

# The names in scipy's LinregressResult.
_LINE_ALIASES = {
    "r": "rvalue",
    "slope_p": "pvalue",
    "slope_se": "stderr",
    "intercept_se": "intercept_stderr",
}
# Our name, the name in statsmodels, and the shape, where 0 stands for the number of terms.
_MODEL_FIELDS: list[tuple[str, str, tuple[int, ...]]] = [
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


class Request(NamedTuple):
    """One call of a regression. x is a column for a line, and a matrix for a model."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    keywords: Mapping[str, NDArray[np.float64]]
    line_quantities: Sequence[str] = ()


class Raised(NamedTuple):
    """The function raised an exception, or its result could not be read."""

    text: str
    may_be_refusal: bool  # a result that is no number refuses nothing
    error: BaseException | None = None  # known only in the process that raised it


class Died(NamedTuple):
    """The function's process ended with no answer."""

    text: str


Reply = Fields | Raised | Died


class NotANumberError(TypeError):
    """A result holds something else where a number belongs."""


class InProcess(NamedTuple):
    """A function that is called in the current process."""

    function: Regression

    @property
    def parameters(self) -> list[str]:
        try:
            return list(inspect.signature(self.function).parameters)
        except (TypeError, ValueError):  # compiled functions may have no signature
            return []

    def ask(self, request: Request) -> Fields | Raised:
        """Call the function on copies of the data, and read its result."""
        keywords = {name: column.copy() for name, column in request.keywords.items()}
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.function(request.x.copy(), request.y.copy(), **keywords)
                if request.x.ndim == 1:
                    return line_fields(result, request.line_quantities)
                return model_fields(result, request.x.shape[1])
        except (Exception, SystemExit) as error:
            text = " ".join(f"{type(error).__name__}: {error}".split())[:160]
            return Raised(text, not isinstance(error, NotANumberError), error)


def line_fields(result: object, names: Sequence[str]) -> Fields:
    """Read those of a line's quantities that the result gives."""
    fields: Fields = {}
    for name in names:
        for key in filter(None, (name, _LINE_ALIASES.get(name))):
            value = _look_up(result, key)
            if value is not None and not callable(value):  # a method, such as a Series' cov
                fields.setdefault(name, []).append(_as_float(key, value))
    return fields


def model_fields(result: object, terms: int) -> Fields:
    """Read those of a model's fields that the result gives."""
    found = [
        (name, key, shape, value)
        for name, alias, shape in _MODEL_FIELDS
        for key in dict.fromkeys((name, alias))
        if (value := _look_up_or_call(result, key)) is not None
    ]
    if not found and (isinstance(result, list | tuple) or hasattr(result, "__array__")):
        found = [("coef", "result", (0,), _bare_coefficients(result))]
    if found and found[0][0] != "coef":  # or a right n or SSR would pass for a right fit
        raise NotANumberError("its result has no coef or params")
    fields: Fields = {}
    for name, key, shape, value in found:
        array = _as_array(key, value, tuple(size or terms for size in shape))
        fields.setdefault(name, []).append(array.tolist())
    return fields


def _bare_coefficients(result: object) -> object:
    """Only the tuple of `lstsq` is unpacked: of `(coef, se)`, se would go unjudged."""
    match result:
        case tuple((np.ndarray() as coefficients, _, numbers.Integral(), _)):
            return coefficients
    return result


def _look_up(result: object, key: str) -> object:
    return result.get(key) if isinstance(result, Mapping) else getattr(result, key, None)


def _look_up_or_call(result: object, key: str) -> object:
    value = _look_up(result, key)
    return value() if callable(value) else value


def _as_array(key: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    cells: Any = np.ma.array(
        list(value.values()) if isinstance(value, Mapping) else value, dtype=object
    )
    if cells.squeeze().shape != np.empty(shape).squeeze().shape:
        raise NotANumberError(f"its {key} has the shape {cells.shape}, not {shape}")
    return np.array([_as_float(key, cell) for cell in cells.filled(np.nan).flat]).reshape(shape)


def _as_float(name: str, value: object) -> float:
    array = np.asarray(value)
    is_number = isinstance(value, numbers.Real | Decimal) or array.dtype.kind in "fiu"
    if array.size != 1 or not is_number or isinstance(value, bool):
        raise NotANumberError(f"its {name} is {value!r:.40}, not a number")
    return math.nan if np.ma.is_masked(value) else float(array.item())
