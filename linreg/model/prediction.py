"""A model's value and leverage at new rows, to 12 digits however ill-conditioned it is."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import comb
from operator import mul
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from linreg.data.columns import Column, Floats
from linreg.exact.balls import precision
from linreg.model.solve import Equations
from linreg.model.terms import Terms

_ERROR = 1e-12
_CELLS_AT_A_TIME = 2**16


class Evaluator:
    """A fitted model, made ready to be evaluated at new rows.

    It works in float64 about the predictors' `means`, with a bound on the error, and in balls for
    the rows where that bound is too large.
    """

    def __init__(self, equations: Equations, terms: Terms, means: Mapping[int, float]) -> None:
        self._equations, self._terms = equations, terms
        self._centres = [Fraction(means.get(index, 0)) for index in range(len(terms.predictors))]
        shift = shift_matrix(terms, self._centres)
        for bits, solution in equations.in_balls():
            with precision(bits):
                change = arb_mat(shift)
                column = arb_mat([[value] for value in solution.coefficients])
                coefficients = change.transpose() * column
                inverse = change.transpose() * solution.inverse * change
                if _are_sharp(inverse[k, k] for k in range(inverse.nrows())):
                    self._coefficients, self._slack = _with_slack(coefficients)
                    self._inverse, self._inverse_slack = _with_slack(inverse)
                    break

    def at(
        self, columns: Sequence[Column], rows: int, *, with_leverage: bool
    ) -> tuple[Floats, Floats]:
        """Return the value at each row, and the leverages, which are empty unless asked for."""
        value, leverage = np.empty(rows), np.empty(rows if with_leverage else 0)
        step = max(1, _CELLS_AT_A_TIME // len(self._terms.names))
        for start in range(0, rows, step):
            chosen = slice(start, min(rows, start + step))
            part = [column.rows(chosen) for column in columns]
            value[chosen], leverage[chosen] = self._at_few(part, chosen.stop - start, with_leverage)
        return value, leverage

    def _at_few(
        self, columns: Sequence[Column], rows: int, with_leverage: bool
    ) -> tuple[Floats, Floats]:
        """Return what `at` does, for rows so few that all their terms fit the cache."""
        with np.errstate(all="ignore"):
            offsets = [
                column.minus(centre) for column, centre in zip(columns, self._centres, strict=True)
            ]
            ones = [np.ones(rows)] if self._terms.has_intercept else []
            z = np.array([*ones, *(offsets[column] ** k for column, k in self._terms.powers)])
            sizes = np.abs(z)
            value = (self._coefficients.T @ z)[0]
            is_sure = (self._slack.T @ sizes)[0] < _ERROR * np.abs(value)
            leverage = np.empty(0)
            if with_leverage:
                leverage = (self._inverse @ z * z).sum(axis=0)
                is_sure &= (self._inverse_slack @ sizes * sizes).sum(axis=0) < _ERROR * leverage
        is_sure |= np.isnan(z).any(axis=0)
        if len(doubtful := np.flatnonzero(~is_sure)):
            value[doubtful], leverages = self._in_balls(
                [column.rows(doubtful) for column in columns], len(doubtful), with_leverage
            )
            if with_leverage:
                leverage[doubtful] = leverages
        return value, leverage

    def _in_balls(
        self, columns: Sequence[Column], count: int, with_leverage: bool
    ) -> tuple[list[float], list[float]]:
        """Return the values, and any leverages asked for, from balls that are sharp enough."""
        # Most of a large factor's columns are zero in these rows, and balls are slow.
        nonzero = {index for index, column in enumerate(columns) if column.values.any()}
        ones = [1] if self._terms.has_intercept else []
        numbered = enumerate(self._terms.powers, len(ones))
        powers = {place: power for place, power in numbered if power.column in nonzero}
        places = [*range(len(ones)), *powers]
        if not places:
            return [0.0] * count, [0.0] * count
        for bits, solution in self._equations.in_balls():
            with precision(bits):
                cells = {index: _as_balls(columns[index]) for index in nonzero}
                terms = [[arb(one)] * count for one in ones]
                for column, k in powers.values():
                    terms.append(cells[column] if k == 1 else [cell**k for cell in cells[column]])
                rows = list(zip(*terms, strict=True))
                z = arb_mat(rows)
                values = (z * arb_mat([[solution.coefficients[i]] for i in places])).entries()
                leverages = []
                if with_leverage:
                    inverse = arb_mat([[solution.inverse[i, j] for j in places] for i in places])
                    pairs = zip((z * inverse).tolist(), rows, strict=True)
                    leverages = [sum(map(mul, weighted, row)) for weighted, row in pairs]
                if _are_sharp([*values, *leverages]):
                    break
        return list(map(float, values)), list(map(float, leverages))


def centrable(terms: Terms) -> dict[int, int]:
    """Return the predictors whose origin can move, each with the index of its own term.

    That takes an intercept, and every power below the predictor's highest.
    """
    if not terms.has_intercept:
        return {}
    places = {power: place for place, power in enumerate(terms.powers, 1)}
    fixed = {column for column, k in places if k > 1 and (column, k - 1) not in places}
    return {
        column: place for (column, k), place in places.items() if k == 1 and column not in fixed
    }


def shift_matrix(terms: Terms, centres: Sequence[Fraction]) -> Any:
    """Return T, such that the terms are T times the terms of the centred predictors."""
    first = int(terms.has_intercept)
    places = {tuple(power): place for place, power in enumerate(terms.powers, first)}
    shift = fmpq_mat(len(terms.names), len(terms.names))
    shift[0, 0] = 1
    for (column, k), row in places.items():
        centre = fmpq(*centres[column].as_integer_ratio())
        for lower in range(k + 1) if centre else [k]:
            place = places[column, lower] if lower else 0
            shift[row, place] = comb(k, lower) * centre ** (k - lower)
    return shift


def _with_slack(balls: Any) -> tuple[Floats, Floats]:
    """Return the nearest floats, and a bound on the error that each brings to a sum of products."""
    middles = np.array([list(map(float, row)) for row in balls.tolist()])
    radii = np.array([[float(ball.rad()) for ball in row] for row in balls.tolist()])
    # A sum's own rounding, and that of the differences and their powers.
    return middles, np.abs(middles) * ((len(middles) * 5 + 8) * 2.0**-53) + radii + 2.0**-1060


def _as_balls(column: Column) -> list[Any]:
    """Return a column's unrounded values as balls."""
    if not column.unrounded:
        return list(map(arb, column.values.tolist()))
    parts, divisor = column.unrounded
    cells = zip(*(part.tolist() for part in parts), strict=True)
    return [sum(map(arb, summands)) / divisor for summands in cells]


def _are_sharp(balls: Any) -> bool:
    """Tell whether each ball has 50 right bits, or is too small for float64."""
    # A zero never has a right bit, but its ball shrinks below float64's range.
    return all(ball.rel_accuracy_bits() > 50 or float(ball.abs_upper()) == 0 for ball in balls)
