"""Fit a linear model to a formula and its data, or to a matrix: at once, or in parts."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from linreg.data.columns import Floats
from linreg.data.converting import collected, column_named
from linreg.errors import DataError
from linreg.exact.gram.matrix import COMPILE_FROM_CELLS, Gram, Power, Rows, gram_of
from linreg.model.result import State
from linreg.model.terms import Design, as_response, as_weights, from_matrix
from linreg.shown_model import Model


def lm(
    x: Any, y: Any = None, *, data: Any = None, intercept: bool = True, degree: int = 1,
    weights: Any = None, counts: Any = None,
) -> Model:  # fmt: skip
    """Fit `lm("y ~ a + b", data)` or `lm(X, y)` by least squares, with every digit right.

    `weights` are precisions, and `counts` are frequencies; beside a formula, either may name a
    column. A row with a missing value is dropped and counted. Bad data raises `DataError`.
    """
    given = y if data is None else data
    return Model(
        state_of(problem_of(x, given, intercept, degree, weights, counts, _callers_scope()))
    )


class ModelMoments:
    """The exact sums of some rows, for `lm`'s arguments. They add up to the bits of one fit."""

    __slots__ = ("_state",)

    def __init__(
        self, x: Any, y: Any = None, *, data: Any = None, intercept: bool = True, degree: int = 1,
        weights: Any = None, counts: Any = None,
    ) -> None:  # fmt: skip
        given, scope = y if data is None else data, _callers_scope()
        problem = problem_of(x, given, intercept, degree, weights, counts, scope, is_part=True)
        self._state = state_of(problem)

    def fit(self) -> Model:
        return Model(self._state)

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, ModelMoments):
            return NotImplemented
        total = object.__new__(type(self))
        total._state = joined(self._state, other._state)
        return total

    def __radd__(self, other: int) -> Self:
        return self if other == 0 else NotImplemented  # sum() starts from 0

    def __repr__(self) -> str:
        return f"<ModelMoments of {self._state.gram.n} rows>"


class Problem(NamedTuple):
    """The rows to fit, before they are summed."""

    design: Design
    weights: Floats | None = None
    weighting: str | None = None  # "weights" or "counts"


def problem_of(
    x: Any, y: Any, intercept: bool, degree: int, weights: Any, counts: Any,
    scope: Mapping[str, Any], *, is_part: bool = False,
) -> Problem:  # fmt: skip
    """Check `lm`'s arguments and make the terms. `scope` has the functions a formula may call."""
    if weights is not None and counts is not None:
        raise DataError("give weights or counts, not both")
    weighting, holder = ("counts", counts) if weights is None else ("weights", weights)
    if isinstance(x, str):
        from linreg.model.formulas import (
            design as formulas,  # formulaic and pandas are slow to load
        )

        if not intercept or degree != 1:
            raise DataError("a formula sets its own terms: write 0 + for no intercept, and I(x**2)")
        y = collected(y)
        holder = column_named(y, holder) if isinstance(holder, str) else holder
        values = None if holder is None else as_response(holder, weighting).values
        design = formulas.from_formula(x, y, scope, values, is_part=is_part)
    elif isinstance(holder, str):
        raise DataError(f"{weighting} can name a column only beside a formula")
    else:
        design = from_matrix(x, y, intercept=intercept, degree=degree)
    if holder is None:
        return Problem(design)
    return Problem(design, as_weights(holder, weighting, design.response, y), weighting)


def state_of(problem: Problem, compile_from_cells: int = COMPILE_FROM_CELLS) -> State:
    """Sum the rows exactly."""
    (terms, recipe, predictors, response), weights, weighting = problem
    powers = [*terms.powers, Power(len(terms.predictors))]
    total: Gram | None = None
    for chosen, columns in predictors.blocks():
        own_weights = None if weights is None else weights[chosen]
        rows = Rows([*columns, response.rows(chosen)], powers, own_weights)
        gram = gram_of(rows, compile_from_cells)
        total = total + gram if total else gram
    assert total, "there is a block even of no rows"
    return State(terms, recipe, total, weighting)


def joined(first: State, second: State) -> State:
    """A part with no rows may not know the terms, or that a column holds dates."""
    for empty, other in ((second, first), (first, second)):
        if not empty.gram.n:
            dropped = other.gram.n_dropped + empty.gram.n_dropped
            return other._replace(gram=type(other.gram)(other.gram.n, dropped, other.gram.matrix))
    first.terms.require_row_by_row()
    second.terms.require_row_by_row()
    if first.terms.meaning != second.terms.meaning or first.weighting != second.weighting:
        raise DataError(
            "the parts have different terms. Give each factor its levels, as a category or by "
            "C(g, levels=[...]), and use no transform that learns from the rows, such as center"
        )
    return first._replace(gram=first.gram + second.gram)


def _callers_scope() -> Mapping[str, Any]:
    frame = sys._getframe(2)
    return {**frame.f_globals, **frame.f_locals}
