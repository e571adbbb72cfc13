"""A formula's `poly`: the orthonormal polynomials of R and formulaic, whatever the row order."""

from typing import Any, NamedTuple

import numpy as np
from formulaic.materializers.types import FactorValues
from formulaic.transforms import stateful_transform

from linreg.data.columns import Floats
from linreg.errors import DataError
from linreg.model.formulas import rowwise
from linreg.model.terms import require_few_terms


class _RecurrenceStep(NamedTuple):
    """One step: the next monic polynomial is (x - shift) * current - ratio * previous."""

    shift: float
    ratio: float
    norm: float  # of that next one, on the rows that were fitted


@stateful_transform  # type: ignore[untyped-decorator]
def poly(x: Any, degree: int = 1, raw: bool = False, _state: Any = None) -> Any:
    """Return a column for each degree from 1. The first call learns the basis into `_state`."""
    if not isinstance(degree, int) or degree < 1:
        raise DataError(f"poly takes one column and a whole degree from 1, not {degree!r:.40}")
    require_few_terms(degree)
    x = rowwise.as_floats(x)
    if raw:
        return np.array([x**exponent for exponent in range(1, degree + 1)]).T
    if not _state:
        # The sums round, so only sorted values give the same bits in any row order.
        _state["steps"] = _recurrence(np.sort(x[~np.isnan(x)]), degree)
    columns = np.empty((degree, len(x)))
    previous, current = np.zeros(1), np.ones(1)
    for column, (shift, ratio, norm) in zip(columns, _state["steps"], strict=True):
        previous, current = current, _next_polynomial(x, shift, ratio, current, previous)
        np.divide(current, norm, out=column)
    return FactorValues(columns.T, column_names=tuple(map(str, range(1, degree + 1))))


def _recurrence(x: Floats, degree: int) -> list[_RecurrenceStep]:
    """Return the steps that make polynomials orthogonal on these values, which are sorted."""
    if len(x) and (distinct := np.count_nonzero(x[1:] != x[:-1]) + 1) <= degree:
        raise DataError(
            f"poly of degree {degree} needs {degree + 1} different values, but got {distinct}"
        )
    steps = []
    previous, current = np.zeros(1), np.ones(1)
    squares, total, ratio = np.ones(1), np.float64(len(x)), 0.0
    for _ in range(degree):
        shift = float((x * squares).sum() / total)
        previous, current = current, _next_polynomial(x, shift, ratio, current, previous)
        squares = current * current
        earlier_total, total = total, squares.sum()
        steps.append(_RecurrenceStep(shift, ratio, float(np.sqrt(total))))
        ratio = float(total / earlier_total)
    return steps


def _next_polynomial(
    x: Floats, shift: float, ratio: float, current: Floats, previous: Floats
) -> Floats:
    """Return the values of the next monic polynomial, from those of the last two."""
    values = x - shift
    values *= current
    values -= ratio * previous
    return values
