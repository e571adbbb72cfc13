"""Prove that Python and Julia compute the same numbers, and see who is right when they don't."""

from collections.abc import Callable

from parity.errors import ParityError
from parity.rules import Differs, Tolerance, UpTo
from parity.values.both import Both

__all__ = ["Both", "Differs", "ParityError", "Tolerance", "UpTo", "assert_right"]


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

    `function` may be named as for `--candidate`. If nothing can be decided, raise ParityError.
    With `model`, x is a model matrix, as for `--models`.
    """
    __tracebackhide__ = True
    # Not at the top: pytest imports us in every run.
    from parity.suite.assertion import fault_of

    if fault := fault_of(function, x, y, model=model, weights=weights, counts=counts):
        raise AssertionError(fault)
