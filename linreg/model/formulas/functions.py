"""The functions that a formula can call: ours, formulaic's, NumPy's and its caller's."""

import builtins
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from formulaic.transforms import TRANSFORMS

from linreg.errors import DataError
from linreg.model.formulas import rowwise
from linreg.model.formulas.dates import as_days
from linreg.model.formulas.polynomials import poly
from linreg.model.formulas.syntax import Factor

# What to write in place of R's functions.
_CURES = {
    "ifelse": "np.where",
    "ns": "cr",
    "cut": "pd.cut",
    "c": "a list in [ ]",
    "pmax": "np.maximum",
    "pmin": "np.minimum",
    "relevel": "C(g, Treatment('level'))",
    "offset": "I(y - z) ~ terms",
}
_NAME_BEFORE_DOT_OR_CALL = re.compile(r"(\w+) *[.(]")


class Categories(NamedTuple):
    """Values that are marked as a factor's levels, with the options of `C`."""

    values: Any
    contrasts: Any = None
    levels: tuple[Any, ...] | None = None
    spans_intercept: bool = True


def as_categories(
    data: Any,
    contrasts: Any = None,
    *,
    levels: Iterable[Any] | None = None,
    spans_intercept: bool = True,
) -> Categories:
    """Mark values as levels. This is a formula's `C`, and takes the arguments of formulaic's."""
    values = data.values if isinstance(data, Categories) else data
    return Categories(values, contrasts, None if levels is None else tuple(levels), spans_intercept)


def _hashed(
    data: Any, levels: int, contrasts: Any = None, *, spans_intercept: bool = False
) -> Categories:
    """Hash values into so many levels, as formulaic's `hashed` does, but keep their gaps."""
    codes = rowwise.unwrapped(TRANSFORMS["hashed"](as_days(data), levels))
    values = rowwise.blanked(codes, rowwise.missing(data))
    return Categories(values, contrasts, tuple(range(levels)), spans_intercept)


def _exp10(exponent: Any) -> Any:
    return 10.0**exponent  # formulaic's is the tenth power


_PROVIDED: Mapping[str, Any] = {
    **{name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)},
    **vars(builtins),
    **TRANSFORMS,
    "C": as_categories,
    "factor": as_categories,
    "hashed": _hashed,
    "exp10": _exp10,
    "poly": poly,
}
# These learn from sums over the rows, which round.
_SUMMING = [TRANSFORMS[name] for name in ("center", "scale", "standardize", "cc", "cr")]
# These only label their argument, so they keep its gaps and need no copy of it.
LABELLERS = (as_categories, _hashed, TRANSFORMS["I"])
# Each row of their result comes from that row alone, which saves the experiments of `pooling`.
ROW_BY_ROW = (abs, round, np.where, np.round, np.clip, _exp10, poly, TRANSFORMS["bs"], *_SUMMING)
# These skip a gap by design. No experiment could show it, as the result is that of an infinity.
SKIPPING_GAPS = (np.fmax, np.fmin, np.nanmax, np.nanmin)


class Functions:
    """What the names in one formula mean, other than its columns. It can be pickled."""

    def __init__(self, callers: Mapping[str, Any]) -> None:
        self._callers = callers

    @classmethod
    def in_scope(
        cls, scope: Mapping[str, Any], formula: str, factors: Iterable[Factor]
    ) -> "Functions":
        """Take from the caller's scope the functions and modules that a formula uses."""
        # Variables are left out, so that a misspelt column can't find one.
        callers = {
            name: scope[name]
            for name in _NAME_BEFORE_DOT_OR_CALL.findall(formula)
            if is_function_or_module(scope.get(name))
        }
        passed = (name for factor in factors for name in factor.other_names)
        callers |= {name: scope[name] for name in passed if callable(scope.get(name))}
        # A caller who has imported formulaic's `C` or `poly` still gets ours.
        return cls(
            {name: value for name, value in callers.items() if value is not TRANSFORMS.get(name)}
        )

    def is_provided(self, name: str) -> bool:
        """Tell whether a name keeps its usual meaning, because the caller has no such function."""
        return name not in self._callers

    def __contains__(self, name: str) -> bool:
        return name in self._callers or name in _PROVIDED

    def __getitem__(self, name: str) -> Any:
        if name in self:
            return self._callers[name] if name in self._callers else _PROVIDED[name]
        if name in _CURES:
            hint = f"write {_CURES[name]}"
        elif name in vars(np):
            hint = f"write np.{name}"
        else:
            hint = "it can call NumPy's as np.name, and its caller's own"
        raise DataError(f"a formula has no function {name!r}; {hint}")

    def __reduce__(self) -> tuple[Any, ...]:
        # A module can't be pickled, so it goes by its name.
        functions, modules = {}, {}
        for name, value in self._callers.items():
            if inspect.ismodule(value):
                modules[name] = value.__name__
            else:
                functions[name] = value
        return _unpickle_functions, (functions, modules)


def _unpickle_functions(functions: dict[str, Any], modules: dict[str, str]) -> Functions:
    return Functions(functions | {name: import_module(path) for name, path in modules.items()})


def is_function_or_module(value: Any) -> bool:
    """Tell whether a formula may use this value from its caller's scope."""
    return callable(value) or inspect.ismodule(value)


def is_among(function: Any, functions: Iterable[Any]) -> bool:
    """Tell whether a function is one of these, without calling an `==` that it may define."""
    return any(function is known for known in functions)


def with_state(transform: Callable[..., Any], state: dict[str, Any]) -> Callable[..., Any]:
    """Return a transform such as `center`, which learns into `state` on its first call."""

    def apply(data: Any, *arguments: Any, **keywords: Any) -> Any:
        if is_among(transform, ROW_BY_ROW):  # ours and formulaic's, which take only numbers
            data = as_days(data)
        if is_among(transform, _SUMMING) and not state:
            # Its sums round, so only sorted values give the same bits in any row order.
            in_order = rowwise.for_arrays(_sorted_without_gaps, data)
            transform(in_order, *arguments, _state=state, **keywords)
        return transform(data, *arguments, _state=state, **keywords)

    return apply


def _sorted_without_gaps(array: Any) -> Any:
    values = rowwise.as_floats(array)
    is_missing = rowwise.missing(values)
    return np.sort(values[~is_missing] if is_missing.any() else values, axis=0)
