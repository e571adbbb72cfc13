"""Fit a linear model to a formula and its data, or to a matrix: at once, or in parts."""

import sys
from collections.abc import Mapping
from typing import Any, Self

from linreg.data.converting import collected, column_named
from linreg.errors import DataError
from linreg.exact.gram.matrix import COMPILE_FROM_CELLS, Gram, Power, Rows, gram_of
from linreg.model.result import Model, ModelSums
from linreg.model.terms import Design, as_response, as_weights, from_matrix, pooling_error


def lm(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    intercept: bool = True,
    degree: int = 1,
    weights: Any = None,
    counts: Any = None,
) -> Model:
    """Fit a linear model by least squares, as `lm("y ~ a + b", data)` or `lm(X, y)`.

    Each quantity but the p-values is the double nearest the exact answer. A row with a missing
    value is dropped, and counted in `n_dropped`.

    Args:
        x: A formula in formulaic's syntax, such as "y ~ a * b + C(year) + log(c)". It is run as
            Python, so take none from a stranger. Or X: a column, a matrix, a list of rows or a
            table, without a column of ones.
        y: Beside a formula, its data: a dict, or a pandas, polars or Arrow table. Beside X, the
            column of y.
        data: A formula's data, by keyword.
        intercept: Whether to add an intercept to X. In a formula, write "0 +" for none.
        degree: The highest power to fit of each column of X, up to 30. In a formula, write
            "I(x**2)".
        weights: A column of precisions. A row of weight 0 doesn't count in `n`.
        counts: A column of whole frequencies, which add up to `n`. Beside a formula, `weights` or
            `counts` may be a column's name. Give at most one of them.

    Returns:
        The `Model`.

    Raises:
        DataError: If the formula or the data is invalid, the terms are collinear, or there are
            more terms than rows or than 600. The message names the cause.

    Example:
        >>> dict(lm([0, 1, 2, 3], [5, 12, 25, 44], degree=2).coef)
        {'Intercept': 5.0, 'x': 4.0, 'x^2': 3.0}
    """
    y_or_data = _y_or_data(y, data)
    design = build_design(x, y_or_data, intercept, degree, weights, counts, _callers_scope())
    return Model(sum_rows(design))


class ModelMoments:
    """The exact sums of some rows, from which a linear model can be fitted.

    They are picklable. Add parts with `+` or `sum`, and then call `fit`. However the rows are split
    and ordered, that gives the same bits as one `lm`.

    Every part must make the same terms. So give each factor its levels, as a category or by
    `C(g, levels=[...])`, and use no term that learns from the rows or depends on other rows.

    Args:
        x: A formula, or X.
        y: The formula's data, or the column of y.
        data, intercept, degree, weights, counts: As for `lm`.

    Raises:
        DataError: If the formula or the data is invalid.

    Example:
        >>> parts = ModelMoments([0, 1], [5, 12], degree=2), ModelMoments([2], [25], degree=2)
        >>> sum(parts).fit().coef["x^2"]
        3.0
    """

    __slots__ = ("_state",)

    def __init__(
        self,
        x: Any,
        y: Any = None,
        *,
        data: Any = None,
        intercept: bool = True,
        degree: int = 1,
        weights: Any = None,
        counts: Any = None,
    ) -> None:
        y_or_data = _y_or_data(y, data)
        scope = _callers_scope()
        design = build_design(x, y_or_data, intercept, degree, weights, counts, scope, is_part=True)
        self._state = sum_rows(design)

    def fit(self) -> Model:
        """Return the model of all the rows.

        Raises:
            DataError: If the terms are collinear, or there are more terms than rows.
        """
        return Model(self._state)

    def __add__(self, other: Self) -> Self:
        """Return the sums of both parts. Raise DataError unless they make the same terms."""
        if not isinstance(other, ModelMoments):
            return NotImplemented
        total = object.__new__(type(self))
        total._state = add_sums(self._state, other._state)
        return total

    def __radd__(self, other: int) -> Self:
        """Return these sums when they are added to 0, which is where `sum` starts."""
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<ModelMoments of {self._state.gram.n} rows>"


def build_design(
    x: Any,
    y: Any,
    intercept: bool,
    degree: int,
    weights: Any,
    counts: Any,
    scope: Mapping[str, Any],
    *,
    is_part: bool = False,
) -> Design:
    """Check `lm`'s arguments, and return the terms and weights that they make.

    `scope` has the functions that a formula may call. `is_part` says that other rows will be added.
    """
    if weights is not None and counts is not None:
        raise DataError("give weights or counts, not both")
    weighting = "counts" if weights is None else "weights"
    row_weights = counts if weights is None else weights
    if isinstance(x, str):
        # Not at the top, because formulaic and pandas are slow to load.
        from linreg.model.formulas.design import from_formula

        if not intercept or degree != 1:
            raise DataError("a formula sets its own terms: write 0 + for no intercept, and I(x**2)")
        y = collected(y)
        if isinstance(row_weights, str):
            row_weights = column_named(y, row_weights)
        values = None if row_weights is None else as_response(row_weights, weighting).values
        design = from_formula(x, y, scope, values, is_part=is_part)
    elif isinstance(row_weights, str):
        raise DataError(f"{weighting} can name a column only beside a formula")
    else:
        design = from_matrix(x, y, intercept=intercept, degree=degree)
    if row_weights is None:
        return design
    return design._replace(weights=as_weights(row_weights, weighting, design), weighting=weighting)


def sum_rows(design: Design, compile_from_cells: int = COMPILE_FROM_CELLS) -> ModelSums:
    """Return the exact sums of a design's rows, using numba from `compile_from_cells` cells."""
    response_power = Power(len(design.terms.predictors))  # the response follows the predictors
    powers = [*design.terms.powers, response_power]
    total: Gram | None = None
    for block, columns in design.predictors.blocks():
        weights = None if design.weights is None else design.weights[block]
        rows = Rows([*columns, design.response.rows(block)], powers, weights)
        gram = gram_of(rows, compile_from_cells)
        total = total + gram if total else gram
    assert total, "there is a block even of no rows"
    return ModelSums(design.terms, design.recipe, total, design.weighting)


def add_sums(first: ModelSums, second: ModelSums) -> ModelSums:
    """Return the sums of two parts' rows. Raise DataError unless they make the same terms."""
    # A part with no rows may not know the terms, or that a column holds dates.
    if not second.gram.n:
        return _with_more_dropped(first, second.gram.n_dropped)
    if not first.gram.n:
        return _with_more_dropped(second, first.gram.n_dropped)
    if pooling := first.terms.pooling or second.terms.pooling:
        raise pooling_error(pooling)
    if first.terms.meaning != second.terms.meaning or first.weighting != second.weighting:
        raise DataError(
            "the parts have different terms or responses. Give each factor its levels, as a "
            "category or by C(g, levels=[...]), and use no transform that learns from the rows, "
            "such as center"
        )
    return first._replace(gram=first.gram + second.gram)


def _with_more_dropped(sums: ModelSums, n_dropped: int) -> ModelSums:
    """Return the same sums, with `n_dropped` more rows counted as dropped."""
    gram = sums.gram
    return sums._replace(gram=Gram(gram.n, gram.n_dropped + n_dropped, gram.matrix))


def _y_or_data(y: Any, data: Any) -> Any:
    """Return whichever of these two arguments was given."""
    if y is not None and data is not None:
        raise DataError("give y or data, not both; to name columns of data, write a formula")
    return y if data is None else data


def _callers_scope() -> Mapping[str, Any]:
    """Return the names that the caller of this function's caller can see."""
    frame = sys._getframe(2)
    return {**frame.f_globals, **frame.f_locals}
