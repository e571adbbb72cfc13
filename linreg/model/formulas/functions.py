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

_CURES = {  # for R's names
    "ifelse": "np.where", "ns": "cr", "cut": "pd.cut", "c": "a list in [ ]", "pmax": "np.maximum",
    "pmin": "np.minimum", "relevel": "C(g, Treatment('level'))", "offset": "I(y - z) ~ terms",
}  # fmt: skip
_LEARNERS = [TRANSFORMS[name] for name in ("center", "scale", "standardize", "cc", "cr")]


class Categories(NamedTuple):
    """Values that are to be a factor's levels."""

    values: Any
    contrasts: Any = None
    levels: tuple[Any, ...] | None = None
    spans_intercept: bool = True


def as_categories(
    data: Any, contrasts: Any = None, *, levels: Iterable[Any] | None = None,
    spans_intercept: bool = True,
) -> Categories:  # fmt: skip
    """Mark values as levels. This is a formula's `C`, and takes the arguments of formulaic's."""
    values = data.values if isinstance(data, Categories) else data
    return Categories(values, contrasts, None if levels is None else tuple(levels), spans_intercept)


def _hashed(
    data: Any, levels: int, contrasts: Any = None, *, spans_intercept: bool = False
) -> Categories:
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
# These only label their argument, so they keep its gaps and need no copy of it.
LABELLERS = (as_categories, _hashed, TRANSFORMS["I"])
# Each row of their result comes from that row alone, which saves the experiment.
ROW_BY_ROW = (abs, round, np.where, np.round, np.clip, _exp10, poly, TRANSFORMS["bs"], *_LEARNERS)
# These skip a gap by design. No experiment could show it, as the result is that of an infinity.
SKIPPING_GAPS = (np.fmax, np.fmin, np.nanmax, np.nanmin)


class Functions:
    """What the names in one formula mean, other than its columns. It can be pickled."""

    def __init__(self, callers: Mapping[str, Any]) -> None:
        self._callers = callers

    @classmethod
    def in_scope(cls, scope: Mapping[str, Any], formula: str, read: Iterable[str]) -> "Functions":
        """Take the caller's functions and modules. A misspelt column must not find a variable."""
        named = {name: scope[name] for name in re.findall(r"(\w+) *[.(]", formula) if name in scope}
        named |= {name: scope[name] for name in read if callable(scope.get(name))}
        return cls(
            {
                name: value
                for name, value in named.items()
                if (callable(value) or inspect.ismodule(value))
                and value is not TRANSFORMS.get(name)
            }
        )

    def __contains__(self, name: str) -> bool:
        return name in self._callers or name in _PROVIDED

    def __getitem__(self, name: str) -> Any:
        if name in self:
            return self._callers[name] if name in self._callers else _PROVIDED[name]
        cure = _CURES.get(name) or (f"np.{name}" if name in vars(np) else None)
        hint = f"write {cure}" if cure else "it can call NumPy's as np.name, and its caller's own"
        raise DataError(f"a formula has no function {name!r}; {hint}")

    def is_provided(self, name: str) -> bool:
        return name not in self._callers

    def __reduce__(self) -> tuple[Any, ...]:
        held = self._callers
        modules = {name: value.__name__ for name, value in held.items() if inspect.ismodule(value)}
        return _imported, ({name: held[name] for name in held.keys() - modules.keys()}, modules)


def _imported(functions: dict[str, Any], modules: dict[str, str]) -> Functions:
    return Functions(functions | {name: import_module(path) for name, path in modules.items()})


def remembering(transform: Callable[..., Any], state: dict[str, Any]) -> Callable[..., Any]:
    """Return a transform such as `center`, which learns into `state` on its first call."""

    def apply(data: Any, *arguments: Any, **keywords: Any) -> Any:
        if transform in ROW_BY_ROW:  # ours and formulaic's, which take only numbers
            data = as_days(data)
        if transform in _LEARNERS and not state:
            # Its sums round, so only sorted values give the same bits in any row order.
            transform(
                rowwise.for_arrays(_sorted_values, data), *arguments, _state=state, **keywords
            )
        return transform(data, *arguments, _state=state, **keywords)

    return apply


def _sorted_values(array: Any) -> Any:
    values = rowwise.as_floats(array)
    is_missing = rowwise.missing(values)
    return np.sort(values[~is_missing] if is_missing.any() else values, axis=0)
