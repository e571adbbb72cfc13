"""Refuse a name that a formula can't find, and say what to write in its place."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from linreg.data.names import find_name, loosely
from linreg.errors import DataError
from linreg.model.formulas.functions import Functions, is_function_or_module
from linreg.model.formulas.syntax import Factor, names_in

# Python's spelling of R's and Julia's constants.
_CONSTANTS = {
    "TRUE": "True",
    "T": "True",
    "true": "True",
    "FALSE": "False",
    "F": "False",
    "false": "False",
    "NULL": "None",
    "nothing": "None",
    "NA": "np.nan",
    "NaN": "np.nan",
    "missing": "np.nan",
    "Inf": "np.inf",
    "pi": "np.pi",
}


def require_known_names(
    factor: Factor, functions: Functions, offered: Sequence[Any], scope: Mapping[str, Any]
) -> None:
    """Refuse a factor that reads a name which is neither an `offered` column nor a function."""
    spellings = [str(key) for key in offered]
    if factor.code is None:
        unknown = [] if factor.name in spellings else [factor.name]
    else:
        unknown = [name for name in factor.other_names if name not in functions]
    for name in unknown:
        is_misspelt = loosely(name) in map(loosely, spellings)
        if not is_misspelt and _is_variable(name, scope):
            raise DataError(f"no column is named {name!r}. {_variable_cure(name, scope[name])}")
        if not is_misspelt and factor.code and name in _CONSTANTS:
            raise DataError(
                f"no column is named {name!r}. A formula is Python, so for that constant write "
                f"{_CONSTANTS[name]}"
            )
        dotted = (longer for longer in names_in(factor.name) if longer.startswith(f"{name}."))
        raise unknown_column(next(dotted, name), offered)


def unknown_column(name: str, offered: Sequence[Any]) -> DataError:
    """Return the error for a name that no column has exactly, or raise a better one."""
    spellings = [str(key) for key in offered]
    meant = spellings[find_name(name, spellings)]
    return DataError(f"no column is named {name!r}. Did you mean {meant!r}?")


@contextmanager
def noting_variables(factors: Iterable[Factor], scope: Mapping[str, Any]) -> Iterator[None]:
    """Add the cure to an error, if a caller's variable has the name of a function, as `lag` may."""
    try:
        yield
    except DataError as error:
        for factor in factors:
            for name in factor.other_names:
                if _is_variable(name, scope):
                    raise DataError(f"{error}. {_variable_cure(name, scope[name])}") from error
        raise


def _is_variable(name: str, scope: Mapping[str, Any]) -> bool:
    return name in scope and not is_function_or_module(scope[name])


def _variable_cure(name: str, value: Any) -> str:
    """Return the sentence that says how to bring a variable's value into a formula."""
    if isinstance(value, numbers.Number):
        cure = f"write the number into the formula, as an f-string does with {{{name}}}"
    elif isinstance(value, np.ndarray) or hasattr(value, "to_numpy"):
        cure = "make it a column of the data"
    else:
        cure = "write its value into the formula, or make it a column of the data"
    return f"A formula can't read your variable {name}: {cure}"
