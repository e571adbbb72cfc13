"""Prove that Python and Julia compute the same numbers, and see who is right when they don't."""

from collections.abc import Callable
from typing import Any

from parity.errors import ParityError
from parity.tolerances import Differs, Tolerance

__all__ = ["Differs", "ParityError", "Tolerance", "assert_right"]


def assert_right(function: Callable[..., Any], x: Any, y: Any) -> None:
    """Raise AssertionError unless the regression `function(x, y)` is right by exact arithmetic."""
    __tracebackhide__ = True
    from parity.regression.report import fault_of  # not at the top: pytest imports us in every run

    if fault := fault_of(function, x, y):
        raise AssertionError(fault)
