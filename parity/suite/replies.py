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
# The names in statsmodels.
_MODEL_ALIASES = {
    "coef": "params",
    "se": "bse",
    "t": "tvalues",
    "p": "pvalues",
    "confint": "conf_int",
    "vcov": "cov_params",
    "n": "nobs",
    "mse": "mse_resid",
    "r_squared": "rsquared",
    "adj_r_squared": "rsquared_adj",
    "f": "fvalue",
    "f_p": "f_pvalue",
}
_MODEL_SCALARS = ("n", "df_resid", "ssr", "mse", "r_squared", "adj_r_squared", "f", "f_p")


class RegressionCall(NamedTuple):
    """One call of a regression. x is a column for a line, and a matrix for a model."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    row_weights: Mapping[str, NDArray[np.float64]]  # passed by keyword
    quantities: Sequence[str]  # the names to look for in a line's result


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
        """The names of the function's parameters."""
        try:
            return list(inspect.signature(self.function).parameters)
        except (TypeError, ValueError):  # compiled functions may have no signature
            return []

    def ask(self, call: RegressionCall) -> Fields | Raised:
        """Call the function on copies of the data, and read its result."""
        keywords = {name: column.copy() for name, column in call.row_weights.items()}
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.function(call.x.copy(), call.y.copy(), **keywords)
                if call.x.ndim == 1:
                    return _line_fields(result, call.quantities)
                return model_fields(result, call.x.shape[1])
        except (Exception, SystemExit) as error:
            text = " ".join(f"{type(error).__name__}: {error}".split())[:160]
            return Raised(text, may_be_refusal=not isinstance(error, NotANumberError), error=error)


def _line_fields(result: object, names: Sequence[str]) -> Fields:
    """Read those of a line's quantities that the result gives."""
    fields: Fields = {}
    for name in names:
        for key in _keys(name, _LINE_ALIASES):
            value = _look_up(result, key)
            if value is not None and not callable(value):  # a method, such as a Series' cov
                fields.setdefault(name, []).append(_as_float(key, value))
    return fields


def model_fields(result: object, terms: int) -> Fields:
    """Read those of a model's fields that the result gives, for a model of so many terms."""
    shapes: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("coef", "se", "t", "p"), (terms,)),
        "confint": (terms, 2),
        "vcov": (terms, terms),
        **dict.fromkeys(_MODEL_SCALARS, ()),
    }
    found: dict[str, dict[str, object]] = {}  # by our name, and then by the result's
    for name in shapes:
        for key in _keys(name, _MODEL_ALIASES):
            value = _look_up_or_call(result, key)
            if value is not None:
                found.setdefault(name, {})[key] = value
    if not found and (isinstance(result, list | tuple) or hasattr(result, "__array__")):
        found = {"coef": {"result": _bare_coefficients(result)}}
    if found and "coef" not in found:  # or a right n or SSR would pass for a right fit
        raise NotANumberError("its result has no coef or params")
    return {
        name: [_as_array(key, value, shapes[name]).tolist() for key, value in values.items()]
        for name, values in found.items()
    }


def _bare_coefficients(result: object) -> object:
    """Return the coefficients in the tuple of `lstsq`, or any other result as it is."""
    # No other tuple is unpacked: of `(coef, se)`, se would go unjudged.
    match result:
        case tuple((np.ndarray() as coefficients, _, numbers.Integral(), _)):
            return coefficients
    return result


def _keys(name: str, aliases: Mapping[str, str]) -> list[str]:
    """Return our name for a field, and any other that a result may use."""
    return [name, aliases[name]] if name in aliases else [name]


def _look_up(result: object, key: str) -> object:
    """Return a mapping's item or an object's attribute, or None if there is none."""
    return result.get(key) if isinstance(result, Mapping) else getattr(result, key, None)


def _look_up_or_call(result: object, key: str) -> object:
    value = _look_up(result, key)
    return value() if callable(value) else value


def _as_array(key: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Convert a field to floats of this shape, or raise NotANumberError."""
    cells: Any = np.ma.array(
        list(value.values()) if isinstance(value, Mapping) else value, dtype=object
    )
    if cells.squeeze().shape != np.empty(shape).squeeze().shape:
        raise NotANumberError(f"its {key} has the shape {cells.shape}, not {shape}")
    return np.array([_as_float(key, cell) for cell in cells.filled(np.nan).flat]).reshape(shape)


def _as_float(name: str, value: object) -> float:
    """Convert one real number to a float, with NaN if it is masked, or raise NotANumberError."""
    array = np.asarray(value)
    is_number = isinstance(value, numbers.Real | Decimal) or array.dtype.kind in "fiu"
    if array.size != 1 or not is_number or isinstance(value, bool):
        raise NotANumberError(f"its {name} is {value!r:.40}, not a number")
    return math.nan if np.ma.is_masked(value) else float(array.item())
