"""Prove that Python and Julia compute the same numbers, and see who is right when they don't."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from parity.errors import ParityError
from parity.rules import Differs, Tolerance, UpTo
from parity.values.both import Both

__all__ = ["Both", "Differs", "ParityError", "Tolerance", "UpTo", "assert_right", "by_fields"]


def by_fields(
    module: ModuleType, function: Callable[..., Any], rename: Mapping[str, str] | None = None
) -> Callable[..., Any]:
    """Return `function` as an audit calls it, with an object in place of each struct's fields.

    The `check` that an audit prints uses this where an argument is a struct, an enum or a Symbol.

    Args:
        module: The Python library, whose classes pair with Julia's structs by name.
        function: One of its functions, methods or classes.
        rename: From Julia's names to Python's, as for `check`.
    """
    from parity.library.audit import pasting  # not at the top: pytest imports us in every run

    return pasting.by_fields(module, function, rename)


def assert_right(
    function: Callable[..., object] | str,
    x: object,
    y: object,
    *,
    model: bool = False,
    weights: object = None,
    counts: object = None,
) -> None:
    """Raise AssertionError unless the regression `function(x, y)` is right by exact arithmetic.

    The function is also called on two easy datasets. What it gives there, it must give on yours.

    Args:
        function: The regression. It takes float64 arrays, and returns a mapping or an object with
            any of linreg's quantities, such as `slope`, or scipy's names for them. For a model it
            returns the coefficients, or a result with `coef` or statsmodels' `params`.
            A callable runs in this process. A name, "MODULE:FUNCTION" or "FILE.py:FUNCTION", runs
            in a process of its own, for at most PARITY_TIMEOUT seconds a call (default: 600).
        x: The predictor. With `model`, the model matrix, with its column of ones if it has one.
        y: The response. For a line, x and y may hold None or NaN for missing values.
        model: Whether to judge a linear model, as `parity check --models` does, and not a line.
        weights: Each row's precision, for a model. The function gets it as `weights=`.
        counts: Each row's frequency, for a model. The function gets it as `counts=`.

    Raises:
        AssertionError: A value is wrong, loses digits or is absent, or the function fails to
            answer. The message describes the worst fault.
        ParityError: Nothing could be decided, the data has no single answer, the arguments don't
            fit the function, or a named function can't be loaded or runs out of time.
        linreg.DataError: A line's x and y are not columns of numbers of the same length.

    Example:
        >>> assert_right(scipy.stats.linregress, [1, 2, 3, 4], [1, 3, 2, 5])
    """
    __tracebackhide__ = True
    # Not at the top: pytest imports us in every run.
    from parity.suite.assertion import fault_of

    if fault := fault_of(function, x, y, model=model, weights=weights, counts=counts):
        raise AssertionError(fault)
